"""Linear discriminant analysis with a ridge, from the rows' inner products alone."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import islice
from typing import TypeAlias

import numpy as np

from hdlss.numerics.arrays import BLOCK_CELLS, Floats, Ints
from hdlss.numerics.jit import kernel
from hdlss.rules.auto.training import Split

#: The training rows' inner products, and the ridge penalties to try on them.
Problem: TypeAlias = tuple[Floats, Collection[float]]

# The least ridge, as a share of the trace: float32 inner products are seldom further out.
_ROUNDING = 1e-6
_PROBES = 32


def ridge_lda(problems: Iterable[Problem], split: Split) -> tuple[Floats, Floats]:
    """Return P x K x n coefficients and P x K offsets: a rule for each penalty of each problem.

    A new row's scores are the coefficients times its inner products with the training rows,
    plus the offsets. Classes weigh equally. The ridge added to the within-class covariance is
    the penalty times its trace over n - K. The offsets allow for the noise in each class mean,
    which makes a small class look further away. Scores are divided by one plus the training
    classes' separation, which puts rules from different folds and weightings on one scale.
    """
    waiting, rules = iter(problems), []
    # Small problems are solved together, as threads would otherwise queue for the interpreter.
    while batch := list(islice(waiting, max(1, BLOCK_CELLS // len(split.train) ** 2))):
        rules.append(_solve(batch, split))
    coefficients, offsets = map(np.concatenate, zip(*rules, strict=True))
    return coefficients, offsets


def fit_split(
    gram: Floats, split: Split, penalties: Collection[float]
) -> tuple[Floats, Floats, Floats]:
    """Return `ridge_lda` on a split of all rows' inner products, and its held-out scores."""
    to_train = gram.take(split.train, axis=1)
    coefficients, offsets = ridge_lda([(to_train[split.train], penalties)], split)
    return coefficients, offsets, to_train[split.test] @ coefficients.mT + offsets[:, None]


@kernel
def subtract_class_means(grams: Floats, labels: Ints, shares: Floats) -> Floats:
    """Turn G x n x n inner products into those of the rows' residuals from their class means.

    Return the G x K x n inner products of the means with the rows. `shares` are one over the
    class sizes.
    """
    n, n_classes = len(labels), len(shares)
    to_means, shift = np.zeros((len(grams), n_classes, n)), np.empty(n_classes)
    for g in range(len(grams)):
        for i in range(n):
            row, mean, share = grams[g, i], to_means[g, labels[i]], shares[labels[i]]
            for j in range(n):
                mean[j] += share * row[j]
        among = np.zeros((n_classes, n_classes))
        for k in range(n_classes):
            for j in range(n):
                among[k, labels[j]] += shares[labels[j]] * to_means[g, k, j]
        for i in range(n):
            row, mean = grams[g, i], to_means[g, labels[i]]
            for k in range(n_classes):
                shift[k] = among[labels[i], k] - to_means[g, k, i]
            for j in range(n):
                row[j] += shift[labels[j]] - mean[j]
    return to_means


def _solve(
    problems: list[Problem], split: Split, rounding: float = _ROUNDING
) -> tuple[Floats, Floats]:
    labels, counts = split.labels, np.bincount(split.labels)
    n, shares = len(labels), 1 / counts
    freedom = max(n - len(counts), 1)
    grams = np.array([gram for gram, _ in problems], dtype=np.float64)
    which = np.array([g for g, (_, own) in enumerate(problems) for _ in own])
    penalties = [penalty for _, own in problems for penalty in own]
    traces = grams.trace(axis1=1, axis2=2)
    to_means = subtract_class_means(grams, labels, shares)
    varied = traces - to_means.sum(axis=2) @ counts / n > 1e-12 * traces
    variances = np.where(varied, grams.trace(axis1=1, axis2=2) / freedom, 1.0)
    ridges = np.maximum(variances[which] * penalties, rounding * traces[which])

    # NumPy has no triangular solver, but factoring a matrix with the right-hand sides as its
    # border leaves their forward substitution there.
    probes = _probes(n)
    bordered = np.zeros((len(which), *(n + len(counts) + len(probes),) * 2))
    probed = _border(grams, to_means, which, ridges, probes, labels, shares, bordered)
    del grams
    try:
        factors = np.linalg.cholesky(bordered)
    except np.linalg.LinAlgError:
        if rounding > 1:
            raise
        return _solve(problems, split, 30 * rounding)
    coefficients, at_means, traced = _substitute(factors, to_means, which, labels, shares)

    gains = freedom / ridges
    at_means *= gains[:, None, None]  # P x class scored x class of the mean
    own = at_means.diagonal(axis1=1, axis2=2)
    offsets = -(own + at_means.mean(axis=2)) / 2
    if n > len(counts):
        # Leaving one out gives a new residual's squared Mahalanobis length from the inverse's
        # mean diagonal. A mean of m rows is off by 1 / m of that.
        lengths = gains * probed / traced - freedom
        offsets += lengths[:, None] * (shares - shares.mean()) / 2
    scales = varied[which] / (1 + np.abs(own.mean(axis=1)))
    return coefficients * (gains * scales)[:, None, None], offsets * scales[:, None]


@kernel(reorder=True)
def _border(
    within: Floats,
    to_means: Floats,
    which: Ints,
    ridges: Floats,
    probes: Floats,
    labels: Ints,
    shares: Floats,
    out: Floats,
) -> float:
    """Write the lower triangles to be factored; return the probes' summed squares.

    Below each ridged matrix go the class contrasts and the probes, less their class means.
    """
    n, n_classes, probed = len(labels), len(shares), 0.0
    means = np.empty(n_classes)
    for p in range(len(which)):
        g, matrix, squares, probed = which[p], out[p], 1.0, 0.0
        for i in range(n):
            for j in range(i + 1):
                matrix[i, j] = within[g, i, j]
            matrix[i, i] += ridges[p]
        for side in range(len(matrix) - n):
            row = matrix[n + side]
            for j in range(n):
                row[j] = to_means[g, side, j] if side < n_classes else probes[side - n_classes, j]
            for k in range(n_classes if side < n_classes else 0):
                for j in range(n):
                    row[j] -= to_means[g, k, j] / n_classes
            for k in range(n_classes):
                means[k] = 0.0
            for j in range(n):
                means[labels[j]] += shares[labels[j]] * row[j]
            length = 0.0
            for j in range(n):
                row[j] -= means[labels[j]]
                length += row[j] * row[j]
            squares += length
            probed += length * (side >= n_classes)
        for i in range(n, len(matrix)):  # the corner need only keep the whole positive
            matrix[i, i] = 1e3 * squares / ridges[p]
    return probed


@kernel(reorder=True)
def _substitute(
    factors: Floats, to_means: Floats, which: Ints, labels: Ints, shares: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return the unscaled coefficients, their scores of the class means, and the probes' forms."""
    n, n_classes = len(labels), len(shares)
    coefficients = np.empty((len(which), n_classes, n))
    at_means, traced = np.zeros((len(which), n_classes, n_classes)), np.zeros(len(which))
    for p in range(len(which)):
        factor = factors[p]
        for side in range(n + n_classes, len(factor)):
            for j in range(n):
                traced[p] += factor[side, j] * factor[side, j]
        for i in range(n - 1, -1, -1):
            row = factor[i]
            for k in range(n_classes):
                rest = factor[n + k]
                solved = rest[i] / row[i]
                for j in range(i):
                    rest[j] -= solved * row[j]
                value = ((labels[i] == k) - 1 / n_classes) * shares[labels[i]] - solved
                coefficients[p, k, i] = value
                for other in range(n_classes):
                    at_means[p, k, other] += value * to_means[which[p], other, i]
    return coefficients, at_means, traced


@lru_cache(maxsize=16)
def _probes(n: int) -> Floats:
    """Return rows whose quadratic forms add up to a trace: exactly for small n, else nearly."""
    probes, columns = np.zeros((min(n, _PROBES), n)), np.arange(n)
    probes[columns % _PROBES, columns] = np.random.default_rng(0).choice([-1.0, 1.0], n)
    return probes
