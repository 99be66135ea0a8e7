"""Linear discriminant analysis with a ridge, from the rows' inner products alone."""

from collections.abc import Sequence

import numpy as np

from hdlss.numerics.arrays import Floats, Ints

# Float32 inner products hold no more than this share of the total variance exactly.
_ROUNDING = 1e-5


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
    the penalty times its trace over n - K. Scores are divided by one plus the training classes'
    separation, which puts rules from different folds and kernels on one scale.
    """
    n = len(labels)
    freedom = max(n - n_classes, 1)
    averages = class_averages(labels, n_classes)
    contrasts = averages - averages.mean(axis=1, keepdims=True)
    to_means = gram @ averages
    within = within_classes(gram, labels, averages)
    variance = max(within.trace(), _ROUNDING * (gram.trace() - gram.sum() / n), 0.0) / freedom
    variance = variance if variance > 1e-12 * gram.trace() / n else np.inf
    if variance == np.inf:  # the rows are all the same
        return np.zeros((len(penalties), n, n_classes)), np.zeros((len(penalties), n_classes))

    pulls = to_means - to_means.mean(axis=1, keepdims=True)
    pulls -= (averages.T @ pulls)[labels]
    diagonal, coefficients = within.diagonal().copy(), np.empty((len(penalties), n, n_classes))
    for p, penalty in enumerate(penalties):
        ridge = penalty * variance
        within.flat[:: n + 1] = diagonal + ridge
        coefficients[p] = (contrasts - np.linalg.solve(within, pulls)) * (freedom / ridge)

    at_means = to_means.T @ coefficients  # P x class of the mean x class scored
    own = at_means.diagonal(axis1=1, axis2=2)
    offsets = -(own + at_means.mean(axis=1)) / 2
    scale = 1 / (1 + np.abs(own.mean(axis=1, keepdims=True)))
    return coefficients * scale[:, None], offsets * scale
