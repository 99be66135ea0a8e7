"""Strike off what is excluded, empty or listed twice, and give the rest distinct names."""

import re
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

import numpy as np

from hdlss.audience import option
from hdlss.errors import InputError, counted, listed
from hdlss.io import vocabulary
from hdlss.io.sheets.matching import pair_ids, told_apart
from hdlss.io.unfinished_dataset import Draft

_DATE = re.compile(
    r"\d\d?-(Feb|Mar|Sep|Oct|Nov|Dec)(-\d+)?|(Mar|Sep|Dec)-\d\d|\d{4}-\d\d-\d\d( [0:]+)?"
)
_STATISTICS: dict[str, Any] = {
    "max": np.max,
    "min": np.min,
    "avg": np.mean,
    "sd": partial(np.std, ddof=1),
    "std": partial(np.std, ddof=1),
}


def refuse_long_table(draft: Draft) -> None:
    """Refuse a table in long form, whose repeated ids would pass for samples."""
    narrow, long = sorted([draft.samples, draft.features], key=len)
    if 0 < len(narrow) <= 2 and len(long) > 10 and 3 * len(set(long.names)) <= len(long):
        raise InputError(
            f"The name {long.names[0]!r} and others repeat, so this seems to have a line for each "
            f"value. Name its columns with {option('id_column')}, {option('feature_column')} and "
            f"{option('quantity')}."
        )


def exclude_named(draft: Draft, patterns: Sequence[str]) -> set[str]:
    """Leave out what matches an id, a readable name or a pattern; return the patterns unused."""
    if not patterns:
        return set()
    square = draft.kind == "distances"
    exact, unused = set(patterns), set(patterns)
    wild = [pattern for pattern in patterns if "*" in pattern]
    short = pair_ids(draft.samples.names, patterns).pairs
    for axis in draft.samples, draft.features:
        mask = np.zeros(len(axis), bool)
        aliases = axis.annotations.values() if axis is draft.features else []
        for texts in [axis.names, *aliases]:
            for at, name in enumerate(texts):
                found = [p for p in wild if fnmatchcase(name, p.replace("[", "[[]"))]
                if name in exact or (name in short and (square or axis is draft.samples)):
                    found.append(short.get(name, name))
                mask[at] |= bool(found)
                unused.difference_update(found)
        draft.drop(axis, mask, "as asked")
    return unused - draft.samples.annotations.keys()


def drop_summaries(draft: Draft, measured: set[str]) -> None:
    """Leave out the features titled as summaries, and an outermost one that adds up the rest."""
    features = draft.features
    found = vocabulary.find_summaries(features.names, are_features=True)
    if len(features) > 10:
        some = draft.block(slice(3), slice(None))
        total = np.nansum(some, axis=1)
        if total.all() and not (some < 0).any():  # centred values may add up to anything
            found |= {at for at in (0, -1) if np.allclose(2 * some[:, at], total, 1e-4, 0)}
        # A title that could be a gene's needs the values to bear it out.
        first = min((at for at in found if at > 0), default=len(features)) - 1
        if check := _STATISTICS.get(features.names[first].lower()):
            rest = np.ma.masked_invalid(some[:, :first])
            found |= (
                {first} if np.ma.allclose(check(rest, axis=1), some[:, first], rtol=0.02) else set()
            )
    mask = np.zeros(len(features), bool)
    mask[[at for at in found if features.names[at] not in measured]] = True
    draft.drop(features, mask, "summing up the others")


def note_dates(draft: Draft) -> None:
    """Point out the few names, such as SEPT2's, that a spreadsheet has turned into dates."""
    dates = [name for name in draft.features.names if "-" in name and _DATE.fullmatch(name)]
    if 0 < 10 * len(dates) < len(draft.features):
        draft.notes.append(
            f"The features {listed(dates)} look like gene names that a spreadsheet made into "
            "dates. They were kept as written, and will not match those genes elsewhere."
        )


def drop_empty_samples(draft: Draft) -> None:
    """Leave out the samples that have no value at all."""
    values, columns = draft.values, draft.features.places

    def is_empty(at: int) -> bool:
        row = draft.samples.places[at]
        if values.ndim == 1:
            return not len(values[row])
        if not all(np.isnan(draft.block([at], part)).all() for part in (slice(50), slice(None))):
            return False
        return draft.grid is None or not draft.grid.words[row, columns].any()

    draft.drop(draft.samples, list(map(is_empty, range(len(draft.samples)))), "with no values")
    if not len(draft.samples):
        raise InputError("No sample has any values.")


def tell_samples_apart(draft: Draft) -> None:
    """Drop exact copies under one id, and number the different records that share one."""
    samples = draft.samples
    repeated = {name for name, count in Counter(samples.names).items() if count > 1}
    draft.drop_copies(repeated)
    samples.names = distinct_names(samples.names, "sample", draft.notes)


def distinct_names(names: list[str], noun: str, notes: list[str]) -> list[str]:
    """Number the repeats of a name, and note it."""
    distinct = told_apart(names)
    if distinct != names:
        renamed = [new for new, old in zip(distinct, names, strict=True) if new != old]
        notes.append(
            f"Kept {counted(len(renamed), noun)} whose name was taken, as {listed(renamed)}."
        )
    return distinct
