"""Whether two rules evaluated on the same folds really differ."""

import numpy as np
from scipy.special import stdtr

from hdlss.numerics.arrays import Bools, Floats, Ints


def difference_p_value(
    wrong: Bools, other: Bools, weights: Floats, units: Ints, n_folds: int
) -> float:
    """Test the difference in balanced error between two sets of mistakes, each repeats x n.

    This is a paired test over the independent units, with the variance raised for overlapping
    training sets as Nadeau and Bengio (2003) raise it. They estimate the variance from the
    folds, which leaves a single repeat only four degrees of freedom.
    """
    shares = (wrong.astype(float) - other) * weights
    by_unit = np.array([np.bincount(units, repeat) for repeat in shares])
    variance = (by_unit**2).sum(axis=1).mean() * (1 / len(shares) + n_folds / (n_folds - 1))
    if variance < 1e-20:
        return 1.0
    statistic = by_unit.sum(axis=1).mean() / np.sqrt(variance)
    return float(2 * stdtr(by_unit.shape[1] - 1, -abs(statistic)))


def holm(p_values: Floats) -> Floats:
    """Correct p-values for their number, by Holm's method."""
    order = np.argsort(p_values)
    corrected = np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)
