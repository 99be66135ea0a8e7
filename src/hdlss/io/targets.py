"""The classes and the groups: which annotations hold them, and which samples have none."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

from hdlss.data.dataset import Dataset
from hdlss.data.names import find_column, folded
from hdlss.errors import InputError, counted, listed
from hdlss.io import vocabulary
from hdlss.io.cells.numbers import MARKED_NUMBER
from hdlss.io.layout.margins import are_categories
from hdlss.io.options import Options
from hdlss.io.sheets.sheet import Sheet
from hdlss.io.unfinished_dataset import Draft

#: What marks the note on labels that were taken for missing.
NO_LABEL = "as no label"


def candidate_targets(data: Dataset) -> list[str]:
    """Return the annotations whose values repeat as classes do, the likeliest first."""
    return _candidates(data.sheet)


def _candidates(columns: Mapping[str, Any]) -> list[str]:
    titles = [title for title, texts in columns.items() if _could_be_classes(texts)]
    return sorted(titles, key=lambda name: (not vocabulary.is_class_title(name), _is_design(name)))


def _is_design(title: str) -> bool:
    return vocabulary.describes_samples(title) and not vocabulary.is_class_title(title)


def _could_be_classes(texts: Sequence[str]) -> bool:
    distinct = set(texts) - {""}
    measured = len(distinct) > 10 and all(map(MARKED_NUMBER.fullmatch, distinct))
    return are_categories(list(texts), {""}) and len(distinct) <= 100 and not measured


def settle_labels(
    draft: Draft, options: Options, sheet: Sheet | None
) -> tuple[str | None, str | None]:
    """Tidy the annotations, and return the titles of the classes and of the groups."""
    samples = draft.samples
    written, samples.annotations = samples.annotations, {}
    for title, texts in written.items():
        codes = options.missing_labels | (draft.no_label.get(title, set()) - {*options.keep})
        samples.annotations[title] = ["" if text in codes else text for text in texts]
    target = _choose_target(draft, options, sheet)
    groups = find_column(options.groups, list(samples.annotations)) if options.groups else None
    for title in filter(None, [target, groups]):
        if title in draft.ambiguous:
            raise InputError(
                f"Two columns are titled {title!r}, and their values differ. Rename or remove one."
            )
        _tidy_labels(draft, title)
    remark = ""
    if target:
        _blank_unknown_labels(draft, target, options)
        pairs = zip(written[target], samples.annotations[target], strict=True)
        if blanked := [text for text, label in pairs if text and not label]:
            remark = no_label_note(blanked, target, f"--keep={min(blanked)!r}")
            draft.notes.append(remark)
    if target and not options.expected:
        unlabelled = [not text for text in samples.annotations[target]]
        if all(unlabelled):
            raise InputError(f"No sample has a value under {target!r}. {remark}".strip())
        draft.drop(samples, unlabelled, f"with no {target!r}")
    if groups:
        _check_groups(draft, groups, target)
    return target, groups


def no_label_note(texts: list[str], title: str, remedy: str) -> str:
    """Say that some samples' labels were taken for missing, and how to keep them."""
    return (
        f"Read {listed(sorted(set(texts)))} under {title!r} {NO_LABEL}, in "
        f"{counted(len(texts), 'sample')}. If that is a class, keep it with {remedy}."
    )


def _check_groups(draft: Draft, title: str, target: str | None) -> None:
    """Refuse samples without a group, unless their whole class has none, as QC samples do."""
    samples = draft.samples
    groups = samples.annotations[title]
    labels = samples.annotations[target] if target else [""] * len(samples)
    grouped = set(compress(labels, groups))
    lacking = {
        name: label
        for name, label, group in zip(samples.names, labels, groups, strict=True)
        if not group
    }
    if lacking and (not grouped or grouped.intersection(lacking.values())):
        raise InputError(
            f"{title!r} is empty for {listed(lacking)}. Give every sample a group, or leave these "
            "out with --exclude."
        )
    if lacking:
        classes = listed(dict.fromkeys(lacking.values()))
        draft.notes.append(f"No sample of {classes} has a {title!r}, so each stands alone.")


def _choose_target(draft: Draft, options: Options, sheet: Sheet | None) -> str | None:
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


def _blank_unknown_labels(draft: Draft, target: str, options: Options) -> None:
    """Read ``[Not Available]`` and the like as no label, provided that two classes remain."""
    texts = draft.samples.annotations[target]
    labels = set(texts) - {""}
    unknown = set(filter(vocabulary.UNKNOWN_LABEL.fullmatch, labels)) - set(options.keep)
    if unknown and len(labels - unknown) > 1:
        draft.samples.annotations[target] = ["" if text in unknown else text for text in texts]


def _tidy_labels(draft: Draft, title: str) -> None:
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
