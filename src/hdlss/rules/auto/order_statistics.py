"""What sorting each feature's training values gives: robust moments, quantiles and ranks."""

import numpy as np

from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.jit import kernel

_LEVELS = 24
_SCREENING_LEVELS = 7
_TIE_WIDTH = 1e-4  # of a feature's range: values this close to a quantile count as equal to it


def winsorised_moments(block: Floats) -> Floats:
    """Return the columns' means and deviations with the extremes pulled in, and their ranges."""
    return _winsorise(_sorted_columns(block))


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


def _sorted_columns(block: Floats) -> Floats:
    """Return each column as a sorted row, which is quicker than sorting it in place; NaN last."""
    ordered = block.T.copy()
    ordered.sort()
    return ordered


def _missing(values: Floats) -> float:
    """A missing value ranks lower than any other, as it would if it were below detection."""
    return float(np.finfo(values.dtype).min) / 4


def _quantiles(values: Floats, levels: int) -> Floats:
    """Return evenly spaced points between each column's sorted values."""
    levels = min(levels, len(values) - 1)
    places = np.arange(1, levels + 1) * len(values) // (levels + 1)
    return _points_below(_sorted_columns(values), places, _missing(values))


@kernel
def _count_present(ordered: Floats) -> int:
    count = len(ordered)
    while count > 0 and np.isnan(ordered[count - 1]):
        count -= 1
    return count


@kernel
def _points_below(ordered: Floats, places: Ints, missing: float) -> Floats:
    points = np.empty((len(places), len(ordered)), ordered.dtype)
    for j in range(len(ordered)):
        row = ordered[j]
        absent = len(row) - _count_present(row)
        for level in range(len(places)):
            above = places[level] - absent
            points[level, j] = (row[above - 1] + row[above]) / 2 if above > 0 else missing
    return points


@kernel(reorder=True)
def _winsorise(ordered: Floats) -> Floats:
    moments = np.zeros((3, len(ordered)), ordered.dtype)
    for j in range(len(ordered)):
        row = ordered[j]
        count = _count_present(row)
        if count == 0:
            continue
        cut = (count >= 5) + count // 40
        low, high = np.float64(row[cut]), np.float64(row[count - 1 - cut])
        moments[0, j], moments[2, j] = low, row[count - 1] - row[0]
        if high > low:
            # In units of the remaining range, squares neither overflow nor lose an offset's digits.
            inner = row[cut : count - cut]
            total = square = float(cut)
            for i in range(len(inner)):
                value = (inner[i] - low) / (high - low)
                total += value
                square += value * value
            moments[0, j] = low + total / count * (high - low)
            moments[1, j] = np.sqrt(square / count - (total / count) ** 2) * (high - low)
    return moments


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
