"""Why a prediction may not hold."""

from collections import defaultdict
from enum import Enum
from itertools import compress

import numpy as np

from hdlss.data.finding import Finding
from hdlss.numerics.arrays import Bools


class Doubt(Enum):
    """A reason to doubt one sample's class; the value is the code of its words."""

    OFF_SCALE = "doubt-off-scale"
    UNUSUAL = "doubt-unusual"
    MOSTLY_MISSING = "doubt-mostly-missing"
    LACKS_TABLE = "doubt-lacks-table"
    GAPS_DECIDE = "doubt-gaps-decide"
    SHIFT_DECIDES = "doubt-shift-decides"


class Doubts:
    """Which samples have each doubt; ``doubts[reason]`` is a row of marks to read or set."""

    def __init__(self, n_samples: int) -> None:
        self._marks = {reason: np.zeros(n_samples, dtype=bool) for reason in Doubt}

    def __getitem__(self, reason: Doubt) -> Bools:
        return self._marks[reason]

    def reasons(self) -> list[tuple[str, ...]]:
        """Return the codes of each sample's doubts."""
        return [
            tuple(reason.value for reason in compress(Doubt, marks))
            for marks in zip(*self._marks.values(), strict=True)
        ]

    def findings(self, ids: list[str]) -> list[Finding]:
        """Return a finding for each different set of doubts, naming its samples."""
        samples = defaultdict(list)
        for name, reasons in zip(ids, self.reasons(), strict=True):
            if reasons:
                samples[reasons].append(name)
        return [Finding("doubtful-samples", samples=samples[key], reasons=key) for key in samples]
