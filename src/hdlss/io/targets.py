"""The classes: which annotation holds them, and which numbers merely repeat them."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hdlss.errors import listed
from hdlss.io import vocabulary
from hdlss.io.dataset import Dataset, find_column, folded
from hdlss.io.draft import Draft
from hdlss.io.margins import MARGIN
from hdlss.io.numbers import MARKED_NUMBER, MISSING
from hdlss.io.options import Options
from hdlss.io.sheet import Sheet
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
    counts = Counter(text for text in texts if text not in MISSING)
    repeated = sum(count > 1 for count in counts.values())
    measured = len(counts) > 10 and all(map(MARKED_NUMBER.fullmatch, list(counts)[:3]))
    return repeated >= 2 and len(counts) <= min(100, counts.total() / 2) and not measured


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


def tidy_labels(draft: Draft, title: str) -> None:
    """Merge labels that differ only as ``Case`` and ``case`` do. ``Aa`` and ``AA`` stay apart."""
    texts = draft.samples.annotations[title]
    spellings = defaultdict(list)
    for text, _ in Counter(texts).most_common():
        spellings[folded(text) if sum(map(str.isalpha, text)) > 2 else text].append(text)
    usual = {text: alike[0] for alike in spellings.values() for text in alike}
    for alike in spellings.values():
        if len(alike) > 1:
            draft.notes.append(
                f"{title!r} has {listed(alike)}, likely a typo: all were read as {alike[0]!r}."
            )
    draft.samples.annotations[title] = [usual[text] for text in texts]


def set_aside_recodings(draft: Draft, target: str | None, options: Options) -> None:
    """Turn into annotations the numeric columns that only repeat the classes or a named column.

    A measurement may separate the classes as perfectly, so values alone never decide: the title
    must read like a code, or the column must hold small codes, stand beside the annotations and
    be unlike the features in both name and values.
    """
    features, samples = draft.features, draft.samples
    if draft.values.ndim != 2 or len(features) < 2 or not len(samples):
        return
    labels = samples.annotations[target] if target else []
    related = [target or "", *set(labels)]
    edges = sorted({*range(len(features))[:MARGIN], *range(len(features))[-MARGIN:]})
    named = (
        [at for at, name in enumerate(features.names) if folded(name) in options.named]
        if options.named
        else []
    )
    titles = {folded(title): texts for title, texts in samples.annotations.items()}
    block = draft.values[np.ix_(samples.places, features.places[edges])]
    # Among genotypes or presence calls, a column of 0 and 1 is nothing odd.
    odd = np.mean([_are_codes(column) for column in block.T]) < 0.5
    stems = Counter(_stem(features.names[at]) for at in edges)
    is_code = np.zeros(len(features), bool)
    for at in [*edges, *named]:
        name, values = features.names[at], draft.values[samples.places, features.places[at]]
        if name in options.measured:
            continue
        if folded(name) in titles and at in named:
            is_code[at] = _recodes(values, titles[folded(name)])
        elif labels and features.named and _recodes(values, labels):
            outermost = is_code[:at].all() or at == len(features) - 1
            stands_out = odd and outermost and _are_codes(values) and stems[_stem(name)] == 1
            is_code[at] = stands_out or vocabulary.suggests_code(name, related)
    draft.drop(features, is_code, "that only recodes an annotation (--keep overrides this)")


def _stem(name: str) -> str:
    return re.sub(r"\d+", "0", name)


def _are_codes(values: Floats) -> bool:
    present = np.unique(values[~np.isnan(values)])
    return bool(((present % 1 == 0) & (np.abs(present) <= len(present))).all())


def _recodes(values: Floats, labels: Sequence[str]) -> bool:
    """Tell whether each label has a single value, and not all the same one."""
    pairs = {(label, value) for label, value in zip(labels, values, strict=True) if value == value}
    return len({label for label, _ in pairs}) == len(pairs) and len({v for _, v in pairs}) > 1
