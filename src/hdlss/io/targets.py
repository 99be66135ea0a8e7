"""The classes: which annotation holds them, and which numbers merely repeat them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hdlss.errors import listed
from hdlss.io import vocabulary
from hdlss.io.cells.numbers import MARKED_NUMBER, MISSING, NumberStyle
from hdlss.io.cells.records import joined
from hdlss.io.dataset import Dataset, find_column, folded
from hdlss.io.draft import Draft
from hdlss.io.layout.margins import are_categories, are_codes, near_edges
from hdlss.io.options import Options
from hdlss.io.sheets.sheet import Sheet
from hdlss.numerics.arrays import Floats


def candidate_targets(data: Dataset) -> list[str]:
    """Return the annotations whose values repeat as classes do, the likeliest first."""
    return _candidates(data.sheet)


def _candidates(columns: Mapping[str, Any]) -> list[str]:
    titles = [title for title, texts in columns.items() if _could_be_classes(texts)]
    return sorted(titles, key=lambda name: (not vocabulary.is_class_title(name), _is_design(name)))


def _is_design(title: str) -> bool:
    return vocabulary.describes_samples(title) and not vocabulary.is_class_title(title)


def _could_be_classes(texts: Sequence[str]) -> bool:
    distinct = set(texts) - MISSING
    measured = len(distinct) > 10 and all(map(MARKED_NUMBER.fullmatch, distinct))
    return are_categories(list(texts)) and len(distinct) <= 100 and not measured


def choose_target(draft: Draft, options: Options, sheet: Sheet | None) -> str | None:
    """Return the title of the classes: the one named, or the only one that it could be."""
    columns = draft.samples.annotations
    if options.target:
        return find_column(options.target, list(columns))
    if options.expected:
        learned = folded(options.expected.target or "")
        if not sheet:
            return None
        if found := [title for title in columns if folded(title) == learned]:
            return found[0]
    titles = [title for title in _candidates(columns) if folded(title) not in options.named]
    likely = list(filter(vocabulary.is_class_title, titles)) or [
        title for title in titles if not _is_design(title)
    ]
    if sheet and len(sheet.columns) <= 2:  # ids and one more column: nothing else is meant
        given = [
            title
            for title in sheet.columns
            if title in columns and title not in sheet.id_titles[:1]
        ]
        likely = [title for title in given if folded(title) not in options.named] or likely
    if len(likely) != 1:
        return None
    if len(columns) > 1:
        draft.notes.append(f"Took the classes from {likely[0]!r}; --target names another column.")
    return likely[0]


def blank_unknown_labels(draft: Draft, target: str, options: Options) -> None:
    """Read ``[Not Available]`` and the like as no label, provided that two classes remain."""
    texts = draft.samples.annotations[target]
    labels = set(texts) - {""}
    unknown = set(filter(vocabulary.UNKNOWN_LABEL.fullmatch, labels)) - set(options.keep)
    if unknown and len(labels - unknown) > 1:
        draft.samples.annotations[target] = ["" if text in unknown else text for text in texts]
        draft.notes.append(
            f"Read {listed(sorted(unknown))} under {target!r} as no label (--keep overrides this)."
        )


def tidy_labels(draft: Draft, title: str) -> None:
    """Merge labels that differ only as ``Case`` and ``case``, or ``1`` and ``1.0``, do."""
    texts = draft.samples.annotations[title]
    spellings = defaultdict(list)
    usual: dict[str, str] = {}
    for text, _ in Counter(texts).most_common():
        spellings[re.sub(r"(?<=\d)\.0$", "", folded(text)).rstrip(".") or text].append(text)
    for key, alike in spellings.items():
        if len(alike) > 1 and not 0 < sum(map(str.isalpha, key)) <= 2:
            usual |= dict.fromkeys(alike, alike[0])
            draft.notes.append(
                f"{title!r} has {listed(alike)}, likely a typo: all were read as {alike[0]!r}."
            )
        elif len(alike) > 1:  # such as the genotypes Aa and AA
            draft.notes.append(
                f"{title!r} has {listed(alike)}. They were kept apart; is one a typo?"
            )
    draft.samples.annotations[title] = [usual.get(text, text) for text in texts]


def set_aside_recodings(draft: Draft, target: str | None, options: Options) -> None:
    """Leave out the numeric columns that only repeat the classes or a named column.

    A measurement may separate the classes as perfectly, so values alone never decide: the title
    must read like a code, or the column hold small codes at the edge, unlike the features.
    """
    features, samples = draft.features, draft.samples
    if draft.values.ndim != 2 or len(features) < 2 or not features.named:
        return
    labels = samples.annotations[target] if target else []
    related = [target or "", *set(labels)]
    annotations = {folded(title): texts for title, texts in samples.annotations.items()}
    edges = {
        at: draft.values[samples.places, features.places[at]] for at in near_edges(len(features))
    }

    def stands_out(at: int) -> bool:
        others = [other for other in edges if other != at]
        return (
            at in near_edges(len(features), 3)
            and are_codes(edges[at])
            and 2 * sum(are_codes(edges[other]) for other in others) <= len(others)
            and not vocabulary.names_measurement(
                features.names[at], [features.names[other] for other in others]
            )
        )

    is_code = np.zeros(len(features), bool)
    for at, values in edges.items():
        name = features.names[at]
        if name in options.measured:
            continue
        if texts := annotations.get(folded(name)):
            is_named = folded(name) in options.named
            is_code[at] = _recodes(values, texts) if is_named else _repeats(values, texts)
        elif labels and _recodes(values, labels):
            is_code[at] = vocabulary.suggests_code(name, related) or stands_out(at)
            if not is_code[at] and are_codes(values):
                draft.notes.append(
                    f"Kept {name!r} as a measurement, though it has one value for each class. If "
                    "it is the class in code, name it with --metadata."
                )
    draft.drop(features, is_code, "repeating an annotation (--keep overrides this)")


def _repeats(values: Floats, texts: Sequence[str]) -> bool:
    return np.array_equal(values, NumberStyle().parse(joined(texts))[0], equal_nan=True)


def _recodes(values: Floats, labels: Sequence[str]) -> bool:
    """Tell whether each label has a single value, and not all the same one.

    A measurement found in one sample of each class would pass, so most must have a value.
    """
    known = [pair for pair in zip(labels, values.tolist(), strict=True) if not math.isnan(pair[1])]
    pairs = set(known)
    is_mapping = len({label for label, _ in pairs}) == len(pairs)
    return is_mapping and len({value for _, value in pairs}) > 1 and 2 * len(known) > len(labels)
