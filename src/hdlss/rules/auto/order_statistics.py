"""What sorting each feature's training values gives: robust moments, quantiles and ranks."""

import numpy as np

from hdlss.model.views import SmoothRanks
from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.jit import kernel

_MOST_KNOTS = 6
_PER_KNOT = 4  # values averaged, where there are that many for each of two knots
_SCREENING_LEVELS, _SCREENING_ROWS = 7, 32


def winsorised_moments(block: Floats) -> Floats:
    """Return the columns' means and deviations with the extremes pulled in, and their ranges."""
    return _winsorise(_sorted_columns(block))


def rough_ranks(values: Floats) -> Floats:
    """Return centred float32 ranks in a few levels, which are enough to shortlist by."""
    some = np.linspace(0, len(values) - 1, min(len(values), _SCREENING_ROWS)).astype(np.intp)
    return _centred_counts(_quantiles(values[some], _SCREENING_LEVELS), values)


def fit_ranks(values: Floats) -> SmoothRanks:
    """Return each column's ranking curve. Its knots are averages, so they quote no sample."""
    levels = min(max(len(values) // _PER_KNOT, 2), _MOST_KNOTS)
    return SmoothRanks(*_slice_means(_sorted_columns(values), levels))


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


@kernel
def _extremes(count: int) -> int:
    """Return how many values at each end are pulled in."""
    return (count >= 5) + count // 40


@kernel
def _slice_means(ordered: Floats, levels: int) -> tuple[Floats, Floats]:
    """Return the winsorised means of equal slices of each row, and the share that is missing."""
    knots = np.zeros((levels, len(ordered)), ordered.dtype)
    absent, means = np.ones(len(ordered), np.float32), np.empty(levels)
    for j in range(len(ordered)):
        row = ordered[j]
        count = _count_present(row)
        if count < _PER_KNOT:  # too few to average, so only their presence counts
            continue
        absent[j] = 1 - count / len(row)
        parts = min(max(count // _PER_KNOT, 2), levels)
        # Pulling in the end of a shorter slice could leave a single value.
        cut = _extremes(count) if count >= 2 * _PER_KNOT else 0
        for k in range(parts):
            start, stop = (k * count + parts // 2) // parts, ((k + 1) * count + parts // 2) // parts
            low, total = np.float64(row[max(start, cut)]), 0.0
            for i in range(start, stop):
                total += row[min(max(i, cut), count - 1 - cut)] - low  # ties stay exact
            means[k] = low + total / (stop - start)
        for level in range(levels):  # a feature with gaps has fewer slices than knots
            place = level * (parts - 1) / (levels - 1)
            k = min(int(place), parts - 2)
            knots[level, j] = means[k] + (place - k) * (means[k + 1] - means[k])
    return knots, absent


@kernel(reorder=True)
def _winsorise(ordered: Floats) -> Floats:
    moments = np.zeros((3, len(ordered)), ordered.dtype)
    for j in range(len(ordered)):
        row = ordered[j]
        count = _count_present(row)
        if count == 0:
            continue
        cut = _extremes(count)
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
def _centred_counts(thresholds: Floats, values: Floats) -> Floats:
    """Count the thresholds that each value exceeds, less the column's mean; NaN exceeds none."""
    counts, means = np.zeros(values.shape, np.float32), np.zeros(values.shape[1], np.float32)
    n = np.float32(len(values))
    for i in range(len(values)):
        row, count = values[i], counts[i]
        for level in range(len(thresholds)):
            limit = thresholds[level]
            for j in range(len(row)):
                count[j] += np.float32(limit[j] < row[j])
        for j in range(len(row)):
            means[j] += count[j]
    for i in range(len(values)):
        count = counts[i]
        for j in range(len(count)):
            count[j] -= means[j] / n
    return counts
