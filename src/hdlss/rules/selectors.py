"""Feature rankings for few samples, as score functions and scikit-learn selectors."""

from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import chdtrc, digamma, fdtrc, fdtri, zeta
from sklearn.feature_selection import SelectKBest

from hdlss.engine.inputs import check_table, encode_labels
from hdlss.numerics.arrays import Floats, Ints, Table
from hdlss.numerics.moments import class_moments
from hdlss.rules.shrinkage import ShrinkageEstimates

_ENDLESS = 1e9  # degrees of freedom at which F is taken as its limit, a scaled chi-square


def moderated_f(X: Any, y: Any) -> tuple[Floats, Floats]:
    """Return each feature's moderated F statistic (Smyth, 2004) and its p-value.

    Variances are pulled towards a prior fitted to all features, so a feature cannot rank first
    merely because its few values happen to lie close. A constant feature gets F = 0 and p = 1.
    """
    X, labels = _checked(X, y)
    moments = class_moments(X, labels, labels.max() + 1)
    between, within = (part[0] for part in moments.sums_of_squares())
    return moderated_test(between, int(labels.max()), within, moments.freedom[0])


def moderated_test(
    between: Floats, tested: int, within: Floats, freedom: float
) -> tuple[Floats, Floats]:
    """Return moderated F statistics and p-values from sums of squares and their freedoms."""
    varies = within > 0
    if not varies.any():
        return np.zeros_like(within), np.ones_like(within)
    variances = within / freedom
    variances = np.maximum(variances, 1e-5 * np.median(variances[varies]))
    logs = np.log(variances[varies]) - digamma(freedom / 2) + np.log(freedom / 2)
    excess = logs.var(ddof=1) - zeta(2, freedom / 2) if len(logs) > 1 else 0.0
    if excess <= 1e-8:  # the variances differ no more than chance makes them
        statistics = between / (tested * np.exp(logs.mean()))
        return statistics, f_tail(statistics, tested, _ENDLESS)
    # zeta(2, x) is the trigamma function; 1 / x < zeta(2, x) < 1 / x + 1 / x**2 brackets the root.
    half = brentq(lambda x: zeta(2, x) - excess, 0.5 / excess, 2 / excess + 2, rtol=1e-13)
    prior = np.exp(logs.mean() + digamma(half) - np.log(half))
    total = 2 * half + freedom
    statistics = between * total / (tested * (2 * half * prior + freedom * variances))
    return statistics, f_tail(statistics, tested, total)


def f_tail(statistics: Floats, tested: int, freedom: float) -> Floats:
    """Return upper tail probabilities of the F distribution.

    The exact function costs more than all the rest of a test, so for many statistics it serves
    only those with p < 0.001, and a Chebyshev interpolant (good to 1e-9) serves the bulk.
    """

    def exact(values: Floats) -> Floats:
        if freedom >= _ENDLESS:  # where older SciPy's fdtrc keeps only four digits
            return chdtrc(tested, tested * values)
        return fdtrc(tested, freedom, values)

    if len(statistics) < 2000:
        return exact(statistics)
    ratio = tested / freedom
    edge = np.sqrt(np.log1p(ratio * fdtri(tested, freedom, 0.999)))
    smooth = np.sqrt(np.log1p(ratio * statistics))
    p_values = np.polynomial.Chebyshev.interpolate(
        lambda s: exact(np.expm1(s * s) / ratio), 30 + min(tested, 60), [0, edge]
    )(np.minimum(smooth, edge))
    p_values[smooth > edge] = exact(statistics[smooth > edge])
    return np.where(statistics > 0, np.minimum(p_values, 1.0), 1.0)


def cat_scores(X: Any, y: Any, diagonal: bool = False) -> Floats:
    """Return each feature's summed squared CAT score (Zuber and Strimmer, 2009), as R's sda does.

    These are t scores with the correlation between features removed, or left in if `diagonal`.
    """
    estimates = ShrinkageEstimates(*_checked(X, y), diagonal)
    return (1 - estimates.priors) @ estimates.cat() ** 2


def _checked(X: Any, y: Any) -> tuple[Table, Ints]:
    X = check_table(X)
    return X, encode_labels(y, X.shape[0])[1]


class SelectModeratedF(SelectKBest):
    """Keep the `k` features of largest moderated F statistic; see `moderated_f`."""

    score_func = staticmethod(moderated_f)

    def __init__(self, k: int | str = 10) -> None:
        self.k = k


class SelectCAT(SelectKBest):
    """Keep the `k` features of largest CAT score; see `cat_scores`."""

    score_func = staticmethod(cat_scores)

    def __init__(self, k: int | str = 10) -> None:
        self.k = k
