"""What a model knows of its own site, to hold a new cohort against."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from hdlss.data.finding import Finding
from hdlss.model.step import Step
from hdlss.numerics.arrays import Floats, Ints, Table, dense

#: Fewer samples tell too little of their site, and their mean too much of each of them.
FEWEST_IN_COHORT = 10
FEWEST_FOR_A_LEVEL = 20
NOTABLE_SHIFT, BEYOND_CHANCE = 0.05, 4.0
_VARIANCE_FLOOR = 0.1  # of the median variance


class CohortShift(NamedTuple):
    """How a cohort's mean differs from training in ways that no mix of the classes explains."""

    by_feature: Floats
    #: The mean square, in standard deviations, beyond what `chance` gives.
    size: float
    chance: float


@dataclass(frozen=True, eq=False)
class Baseline(Step, kind="baseline"):
    """Prepared values and held-out scores at the average training site.

    The K x d class means are `centre` plus `gaps`, and `variance` is that within a class and site.
    Row k of `score_means` is the mean score of class k, about which scores have `score_covariance`.
    """

    centre: Floats
    gaps: Floats
    variance: Floats
    score_means: Floats
    score_covariance: Floats
    smallest_class: int

    def shift_of(self, ready: Table) -> CohortShift:
        """Measure the shift of some prepared samples."""
        values, scale = dense(ready), np.sqrt(floored(self.variance))
        shift = (values.mean(axis=0, dtype=float) - self.centre) / scale
        gaps = self.gaps / scale
        # A change of level, or of the whole profile's size, must not pass for a mix of classes.
        common = [1 / scale, self.centre / scale] if len(shift) >= FEWEST_FOR_A_LEVEL else []
        ways = np.vstack([gaps[1:], *common])
        shift -= np.linalg.lstsq(ways.T, shift)[0][: len(gaps) - 1] @ gaps[1:]
        chance = float(np.mean(self.variance / scale**2)) * (
            1 / len(values) + 1 / self.smallest_class
        )
        freedom = len(shift) - len(gaps) + 1
        # With no direction to spare, nothing shows that the cohort is not shifted.
        size = float(shift @ shift) / freedom - chance if freedom > 0 else NOTABLE_SHIFT
        return CohortShift(shift * scale, max(size, 0.0), chance)

    def notice_shift(self, ready: Table) -> list[Finding]:
        """Return a finding if these prepared samples, as a cohort, seem to be of another site."""
        if ready.shape[0] < FEWEST_IN_COHORT:
            return []
        shift = self.shift_of(ready)
        notable = shift.size > max(NOTABLE_SHIFT, BEYOND_CHANCE * shift.chance)
        return [Finding("cohort-shifted", size=float(np.sqrt(shift.size)))] * notable

    def narrowed(self, columns: Ints) -> Self:
        """Keep some of the features."""
        centre, gaps = self.centre[columns], self.gaps[:, columns]
        return replace(self, centre=centre, gaps=gaps, variance=self.variance[columns])


def floored(variance: Floats) -> Floats:
    """Return variances to divide by: one that is nearly zero may be luck."""
    varying = variance[variance > 0]
    return variance + (_VARIANCE_FLOOR * np.median(varying) if len(varying) else 1.0)
