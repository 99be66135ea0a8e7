"""F tests whose variances are pulled towards a prior fitted to all features (Smyth, 2004)."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import chdtrc, digamma, erfc, fdtrc, fdtri, zeta

from hdlss.numerics.arrays import Floats

_ENDLESS = 1e9  # degrees of freedom at which F is taken as its limit, a scaled chi-square


def moderated_test(
    between: Floats, tested: int, within: Floats, freedom: float
) -> tuple[Floats, Floats]:
    """Return moderated F statistics and p-values from sums of squares and their freedoms."""
    varies = within > 0
    if not varies.any():
        return np.zeros_like(within), np.ones_like(within)
    variances = within / freedom
    variances = np.maximum(variances, 1e-5 * np.median(variances[varies]))
    level, excess = log_variance_moments(variances[varies], freedom)
    if excess <= 1e-8:  # the variances differ no more than chance makes them
        statistics = between / (tested * np.exp(level))
        return statistics, f_tail(statistics, tested, _ENDLESS)
    # zeta(2, x) is the trigamma function; 1 / x < zeta(2, x) < 1 / x + 1 / x**2 brackets the root.
    half = brentq(lambda x: zeta(2, x) - excess, 0.5 / excess, 2 / excess + 2, rtol=1e-13)
    prior = np.exp(level + digamma(half) - np.log(half))
    total = 2 * half + freedom
    statistics = between * total / (tested * (2 * half * prior + freedom * variances))
    return statistics, f_tail(statistics, tested, total)


def log_variance_moments(variances: Floats, freedom: float) -> tuple[float, float]:
    """Estimate the mean and the variance of the true log variances from their estimates."""
    logs = np.log(variances) - digamma(freedom / 2) + np.log(freedom / 2)
    return logs.mean(), logs.var(ddof=1) - zeta(2, freedom / 2) if len(logs) > 1 else 0.0


def f_tail(statistics: Floats, tested: int, freedom: float) -> Floats:
    """Return upper tail probabilities of the F distribution.

    The exact function costs more than all the rest of a test, so for many statistics it serves
    only those with p < 0.001, and a Chebyshev interpolant (good to 1e-9) serves the bulk.
    """

    def exact(values: Floats) -> Floats:
        if freedom < _ENDLESS:  # at the limit, older SciPy's fdtrc keeps only four digits
            return fdtrc(tested, freedom, values)
        # chdtrc is slow with one degree of freedom.
        return erfc(np.sqrt(values / 2)) if tested == 1 else chdtrc(tested, tested * values)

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
