"""Linear discriminant analysis with a ridge, from the rows' inner products alone."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from hdlss.numerics.arrays import Floats, Ints

# Float32 inner products hold no more than this share of the total variance exactly.
_ROUNDING = 1e-5
_PROBES = 32


def class_averages(labels: Ints, n_classes: int) -> Floats:
    """Return the n x K matrix whose columns average each class; rows labelled -1 get zero."""
    members = labels[:, None] == np.arange(n_classes)
    return members / members.sum(axis=0)


def within_classes(gram: Floats, labels: Ints, averages: Floats) -> Floats:
    """Return the inner products of the rows' residuals from their class means."""
    within = gram - (averages.T @ gram)[labels]
    within -= (within @ averages)[:, labels]
    return within


def ridge_lda(
    gram: Floats, labels: Ints, n_classes: int, penalties: Sequence[float]
) -> tuple[Floats, Floats]:
    """Return P x n x K coefficients and P x K offsets, one rule for each penalty.

    A new row's scores are its inner products with the training rows, times the coefficients,
    plus the offsets. Classes weigh equally. The ridge added to the within-class covariance is
    the penalty times its trace over n - K. The offsets allow for the noise in each class mean,
    which makes a small class look further away. Scores are divided by one plus the training
    classes' separation, which puts rules from different folds and kernels on one scale.
    """
    n = len(labels)
    freedom = max(n - n_classes, 1)
    averages = class_averages(labels, n_classes)
    contrasts = averages - averages.mean(axis=1, keepdims=True)
    to_means = gram @ averages
    within = within_classes(gram, labels, averages)
    total = gram.trace() - gram.sum() / n
    if total <= 1e-12 * gram.trace():  # the rows are all the same
        return np.zeros((len(penalties), n, n_classes)), np.zeros((len(penalties), n_classes))

    variance = max(within.trace(), _ROUNDING * total) / freedom
    variance = max(within.trace(), _ROUNDING * total) / freedom
    ridges = variance * np.array(penalties)
    sides = np.hstack([to_means - to_means.mean(axis=1, keepdims=True), _probes(n)])
    sides -= (averages.T @ sides)[labels]
    diagonal, solved = within.diagonal().copy(), np.empty((len(ridges), *sides.shape))
    for p, ridge in enumerate(ridges):
        within.flat[:: n + 1] = diagonal + ridge
        solved[p] = np.linalg.solve(within, sides)
    coefficients = (contrasts - solved[..., :n_classes]) * (freedom / ridges)[:, None, None]

    at_means = to_means.T @ coefficients  # P x class of the mean x class scored
    own = at_means.diagonal(axis1=1, axis2=2)
    offsets = -(own + at_means.mean(axis=1)) / 2
    if n > n_classes:
        # Leaving one out gives a new residual's squared Mahalanobis length from the inverse's
        # mean diagonal. A mean of m rows is off by 1 / m of that.
        probes = sides[:, n_classes:]
        diagonals = np.einsum("pij,ij->p", solved[..., n_classes:], probes) / np.vdot(
            probes, probes
        )
        lengths = freedom * (1 / (ridges * diagonals) - 1)
        offsets += np.outer(lengths / 2, averages.max(axis=0))
        offsets -= offsets.mean(axis=1, keepdims=True)
    scale = 1 / (1 + np.abs(own.mean(axis=1, keepdims=True)))
    return coefficients * scale[:, None], offsets * scale


@lru_cache(maxsize=16)
def _probes(n: int) -> Floats:
    """Return columns whose quadratic forms add up to a trace: exactly for few rows, else nearly."""
    probes, rows = np.zeros((n, min(n, _PROBES))), np.arange(n)
    probes[rows, rows % _PROBES] = np.random.default_rng(0).choice([-1.0, 1.0], n)
    return probes
