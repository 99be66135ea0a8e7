"""Each feature's rank among the training samples, counted in quantiles."""

import numpy as np

from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.jit import kernel

_LEVELS = 24
_SCREENING_LEVELS = 7
_TIE_WIDTH = 1e-4  # of a feature's range: values this close to a quantile count as equal to it


def rough_ranks(values: Floats) -> Floats:
    """Return centred float32 ranks in a few levels, which are enough to shortlist by."""
    ranks = _count_passed(_quantiles(values, _SCREENING_LEVELS), values).astype(np.float32)
    ranks -= ranks.mean(axis=0)
    return ranks


def fine_ranks(values: Floats) -> tuple[Floats, Ints]:
    """Return thresholds for `Ranks`, and the values' ranks. A tie passes one of a pair."""
    middles = _quantiles(values, _LEVELS)
    present = np.where(middles > _missing(values), middles, middles[-1])
    tie = _TIE_WIDTH * (middles[-1] - present.min(axis=0))
    thresholds = np.vstack([middles - tie, middles + tie])
    return thresholds, _count_passed(thresholds, values)


def _missing(values: Floats) -> np.floating:
    """A missing value counts as lower than any other, as it would be if it were below detection."""
    return np.finfo(values.dtype).min / 4


def _quantiles(values: Floats, levels: int) -> Floats:
    """Return evenly spaced points between each column's sorted values."""
    n, lowest = len(values), _missing(values)
    ordered = np.fmax(values, lowest)
    ordered.sort(axis=0)
    levels = min(levels, n - 1)
    above = np.arange(1, levels + 1) * n // (levels + 1)
    lower, upper = ordered[above - 1], ordered[above]
    return np.where(lower > lowest, (lower + upper) / 2, lowest)


@kernel
def _count_passed(thresholds: Floats, values: Floats) -> Ints:
    """What `Ranks` counts, several times quicker."""
    counts = np.zeros(values.shape, dtype=np.uint8)
    for start in range(0, values.shape[1], 256):
        here = slice(start, start + 256)
        for i in range(len(values)):
            row, count = values[i, here], counts[i, here]
            for level in range(len(thresholds)):
                limit = thresholds[level, here]
                for j in range(len(row)):
                    count[j] += limit[j] < row[j]
    return counts
