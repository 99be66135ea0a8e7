"""The published error formulas of the rules that ignore correlation."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.special import ndtr

from hdlss.errors import InputError
from hdlss.numerics.arrays import Floats
from hdlss.theory.checks import check_range, check_sizes

Threshold = Literal["midpoint", "grand_mean"]


def fan_fan_error(
    signal: float,
    n_features: int,
    sizes: Sequence[int],
    largest_eigenvalue: float = 1.0,
    *,
    threshold: Threshold = "midpoint",
    small_sample: bool = False,
) -> Floats:
    """Return the error of naive Bayes on each class by Theorem 1 of Fan and Fan (2008).

    The formula holds for many features and many samples. It is the error itself for independent
    features, and for correlated ones an upper bound wherever it is below one half.

    Parameters
    ----------
    signal : float
        The sum over features of (difference of the class means / standard deviation) squared.
    n_features : int
    sizes : pair of int
        Training samples in each class.
    largest_eigenvalue : float
        Of the true correlation matrix.
    threshold : {"midpoint", "grand_mean"}
        The first is `DiagonalLDA`; the second carries the same argument over to `CanonicalLDA`.
    small_sample : bool
        Allow for the noise in the estimated variances, which the theorem neglects.

    Returns
    -------
    array of shape (2,)
    """
    check_range("signal", signal, 0)
    check_range("n_features", n_features, 1)
    check_range("largest_eigenvalue", largest_eigenvalue, 1, n_features)
    check_sizes(sizes, least=1)
    own = np.asarray(sizes, dtype=np.float64)
    other, n = own[::-1], own.sum()
    if threshold == "midpoint":
        margins = (signal + n_features * (1 / other - 1 / own)) / 2
    elif threshold == "grand_mean":
        margins = signal * other / n
    else:
        raise InputError(f"threshold is 'midpoint' or 'grand_mean', not {threshold!r}")
    variance = largest_eigenvalue * (signal + n_features * (1 / own).sum())
    if small_sample:
        check_range("with small_sample, the number of samples", n, 7)
        variance *= (n - 4) / (n - 6)
    return ndtr(-margins / np.sqrt(variance))


def worst_case_error(
    least_signal: float,
    n_features: int,
    sizes: Sequence[int],
    eigenvalue_limit: float = 1.0,
    *,
    threshold: Threshold = "midpoint",
    small_sample: bool = False,
) -> Floats:
    """Return the largest `fan_fan_error` on each class over a family of problems.

    The family is that of Fan and Fan and of Tamatani, Koch and Naito: every pair of Gaussian
    classes with a signal of at least `least_signal` and no eigenvalue of the correlation matrix
    above `eigenvalue_limit`. The other parameters are those of `fan_fan_error`.
    """
    # Correlation pulls an error towards one half, so a class that fares worse is worst without it.
    return np.maximum(
        *(
            fan_fan_error(
                least_signal, n_features, sizes, top, threshold=threshold, small_sample=small_sample
            )
            for top in (1.0, eigenvalue_limit)
        )
    )


def bickel_levina_bound(distance: float, condition_number: float) -> float:
    """Return the most that naive Bayes can err with known parameters (Bickel and Levina, 2004).

    Parameters
    ----------
    distance : float
        The Mahalanobis distance between the class means.
    condition_number : float
        The largest eigenvalue of the correlation matrix over the smallest. At 1 the bound is the
        error of the best possible rule.
    """
    check_range("distance", distance, 0)
    check_range("condition_number", condition_number, 1)
    return float(ndtr(-distance * np.sqrt(condition_number) / (1 + condition_number)))
