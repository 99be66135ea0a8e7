"""Patterns that many features share within the classes, such as batch or cell mixture.

They inflate the variance of the features they touch and so hide them from a ranking.
"""

from typing import NamedTuple

import numpy as np

from hdlss.engine.summaries import submatrix
from hdlss.numerics.arrays import Floats
from hdlss.numerics.eigen import top_eigenpairs
from hdlss.rules.auto.training import Split

_MOST_FACTORS = 6
_TOLERANCE = 0.01  # real factors converge far beyond this, and noise need not


class Factors(NamedTuple):
    """The strongest r patterns of variation within the classes of one split.

    Features Z have the loadings ``axes.T @ Z``, and lose ``scores @ loadings``.
    """

    axes: Floats  # n x r, orthonormal, zero outside the training rows
    scores: Floats  # n x r
    strengths: Floats  # r: the scores are inner products with the axes, times these


def no_factors(n: int) -> Factors:
    """Return the adjustment that changes nothing."""
    return Factors(np.zeros((n, 0)), np.zeros((n, 0)), np.zeros(0))


def strongest_factors(gram: Floats, split: Split) -> Factors:
    """Find a split's factors from the inner products of all rows."""
    n = len(split.train)
    count = min(_MOST_FACTORS, n // 5)
    within = submatrix(gram, split.train, split.train)
    averages = split.averages.astype(within.dtype)
    within -= (averages.T @ within)[split.labels]
    within -= (within @ averages).take(split.labels, axis=1)
    noise = within.trace() / max(n - split.averages.shape[1], 1)  # the mean eigenvalue
    if count < 1 or noise <= 1e-6 * gram.trace() / len(gram):
        return no_factors(len(gram))
    values, vectors = top_eigenpairs(within, count, _TOLERANCE)
    real = values > noise
    axes = np.zeros((len(gram), np.count_nonzero(real)))
    axes[split.train] = vectors[:, real]
    # Only what a factor has beyond noise is removed, so independent features lose nothing.
    strengths = (values[real] - noise) / values[real] ** 2
    return Factors(axes, gram @ axes.astype(gram.dtype) * strengths, strengths)
