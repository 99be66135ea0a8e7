"""Which labels mean that there is none, and which are one label spelt in two ways."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdlss.data.changes import DataChange
from hdlss.data.dataset import Texts
from hdlss.data.names import folded
from hdlss.errors import counted, listed

#: The texts that stand for no value wherever they occur.
NO_VALUE = frozenset(["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NaT", "?"])
#: Those of a table, whose exporter may also have written words that can name a class.
MISSING = NO_VALUE | {"na", "NULL", "null"}
#: What registries and spreadsheets write for a label that nobody knows.
_UNKNOWN = re.compile(
    r"\[(not \w+|unknown|discrepancy)\]|not[ _](available|reported|collected|provided)|missing"
    r"|'--|#[a-z/0]+[!?]|\.",
    re.IGNORECASE,
)


class BlankedLabels(DataChange):
    """The note that some samples' labels were taken for missing."""


def is_missing(value: Any) -> bool:
    """Tell None, NaN and pandas' NA from a label; no text is missing in this sense."""
    return value is None or (not isinstance(value, str) and str(value) in NO_VALUE)


def as_texts(values: NDArray[Any]) -> Texts:
    """Return values as text, empty for those that are missing."""
    return np.array(["" if is_missing(value) else str(value) for value in values.tolist()])


def missing_codes(own: Iterable[str], keep: Collection[str]) -> frozenset[str]:
    """Return the texts that stand for no label in a table, given the user's own codes."""
    whole = [code.removesuffix(".0") for code in own]
    codes = MISSING.union(whole, (f"{code}.0" for code in whole))
    return codes - {*keep, *(f"{name}.0" for name in keep)} | {""}


def blanked(texts: Iterable[str], codes: Collection[str] = NO_VALUE) -> list[str]:
    """Return texts with the codes among them emptied."""
    return ["" if text.strip() in codes else text for text in texts]


def without_unknown(labels: list[str], keep: Collection[str]) -> list[str]:
    """Read ``[Not Available]`` and the like as no label, provided that two classes remain."""
    classes = set(labels) - {""}
    unknown = set(filter(_UNKNOWN.fullmatch, classes)) - set(keep)
    return blanked(labels, unknown) if len(classes - unknown) > 1 else labels


def blanking_notes(
    written: Iterable[str], labels: Iterable[str], title: str, remedy: Callable[[str], str]
) -> list[str]:
    """Say which labels were taken for missing, if any; `remedy` words how to keep one."""
    lost = [text for text, label in zip(written, labels, strict=True) if text.strip() and not label]
    if not lost:
        return []
    note = (
        f"Read {listed(sorted(set(lost)))} under {title!r} as no label, in "
        f"{counted(len(lost), 'sample')}. If that is a class, keep it with {remedy(min(lost))}."
    )
    return [BlankedLabels(note)]


def merge_spellings(texts: list[str], title: str) -> tuple[list[str], list[str]]:
    """Merge labels that differ as ``Case`` and ``case``, or ``1`` and ``1.0``, do; with notes."""
    spellings = defaultdict(list)
    usual: dict[str, str] = {}
    notes: list[str] = []
    for text, _ in Counter(texts).most_common():
        spellings[re.sub(r"(?<=\d)\.0$", "", folded(text)).rstrip(".") or text].append(text)
    for key, alike in spellings.items():
        found = f"{title!r} has {listed(alike)}"
        if len(alike) > 1 and not 0 < sum(map(str.isalpha, key)) <= 2:
            usual |= dict.fromkeys(alike, alike[0])
            notes.append(DataChange(f"{found}, likely a typo: all were read as {alike[0]!r}."))
        elif len(alike) > 1:  # such as the genotypes Aa and AA
            notes.append(f"{found}. They were kept apart; is one a typo?")
    return [usual.get(text, text) for text in texts], notes
