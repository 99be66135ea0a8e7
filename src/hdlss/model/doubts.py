"""Why a prediction may not hold, and what else was noticed about new data."""

from collections import defaultdict
from enum import Enum
from typing import NamedTuple

import numpy as np

from hdlss.errors import listed
from hdlss.numerics.arrays import Bools


class Doubt(Enum):
    """A reason to doubt one sample's class, with the words for its row."""

    OFF_SCALE = "on another scale than the training data"
    UNUSUAL = "unlike any training sample"
    MOSTLY_MISSING = "most values are missing"
    GAPS_DECIDE = "missing values could change the class"
    SHIFT_DECIDES = "a shift in level or gain could have changed the class"


class Note(NamedTuple):
    """A sentence about the data as a whole; a harmless one is not worth a warning."""

    text: str
    harmless: bool = False


class Doubts:
    """Which samples have each doubt; ``doubts[reason]`` is a row of marks to read or set."""

    def __init__(self, n_samples: int) -> None:
        self._marks = {reason: np.zeros(n_samples, dtype=bool) for reason in Doubt}

    def __getitem__(self, reason: Doubt) -> Bools:
        return self._marks[reason]

    def texts(self) -> list[str]:
        """Return each sample's reasons in words, or "" if it has none."""
        return [
            "; ".join(reason.value for reason, mark in zip(Doubt, marks, strict=True) if mark)
            for marks in zip(*self._marks.values(), strict=True)
        ]


def doubt_notes(ids: list[str], texts: list[str]) -> list[Note]:
    """Return a note for each different doubt, naming its samples."""
    samples = defaultdict(list)
    for name, text in zip(ids, texts, strict=True):
        samples[text].append(name)
    return [Note(f"Doubtful ({text}): {listed(samples[text], 20)}.") for text in samples if text]
