"""Whether two rules evaluated on the same folds really differ."""

import numpy as np
from scipy.special import stdtr

from hdlss.numerics.arrays import Bools, Floats, Ints
from hdlss.numerics.probability import balanced_weights


def difference_p_value(
    wrong: Bools, other: Bools, labels: Ints, units: Ints, fold_of: Ints
) -> float:
    """Test the difference in balanced error; `wrong`, `other` and `fold_of` are repeats x n.

    This is the corrected resampled t test of Nadeau and Bengio (2003). Its variance is never
    taken below that of a sign test on the units, since a few folds can agree by luck.
    """
    shares = (wrong.astype(float) - other) * balanced_weights(labels)
    n_folds = int(fold_of.max()) + 1
    by_fold = n_folds * np.concatenate(
        [np.bincount(folds, row, n_folds) for folds, row in zip(fold_of, shares, strict=True)]
    )
    corrected = (1 / len(by_fold) + 1 / (n_folds - 1)) * by_fold.var(ddof=1)
    variance = max(corrected, (np.bincount(units, shares.mean(axis=0)) ** 2).sum())
    if variance < 1e-20:
        return 1.0
    return float(2 * stdtr(len(by_fold) - 1, -abs(by_fold.mean()) / np.sqrt(variance)))


def holm(p_values: Floats) -> Floats:
    """Correct p-values for their number, by Holm's method."""
    order = np.argsort(p_values)
    corrected = np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)
