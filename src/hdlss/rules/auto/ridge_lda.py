"""Linear discriminant analysis with a ridge, from the rows' inner products alone."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from typing import TypeAlias

import numpy as np

from hdlss.numerics.arrays import BLOCK_CELLS, Floats, Ints

#: The training rows' inner products, and the ridge penalties to try on them.
Problem: TypeAlias = tuple[Floats, Iterable[float]]

# Float32 inner products hold no more than this share of the total variance exactly.
_ROUNDING = 1e-5
_PROBES = 32


def class_averages(labels: Ints, n_classes: int) -> Floats:
    """Return the n x K matrix whose columns average each class."""
    members = labels[:, None] == np.arange(n_classes)
    return members / members.sum(axis=0)


def within_classes(gram: Floats, labels: Ints, averages: Floats) -> Floats:
    """Return the inner products of the rows' residuals from their class means."""
    within = gram - (averages.T @ gram).take(labels, axis=-2)
    within -= (within @ averages).take(labels, axis=-1)
    return within


def ridge_lda(problems: Iterable[Problem], labels: Ints, n_classes: int) -> tuple[Floats, Floats]:
    """Return P x n x K coefficients and P x K offsets: a rule for each penalty of each problem.

    A new row's scores are its inner products with the training rows, times the coefficients,
    plus the offsets. Classes weigh equally. The ridge added to the within-class covariance is
    the penalty times its trace over n - K. The offsets allow for the noise in each class mean,
    which makes a small class look further away. Scores are divided by one plus the training
    classes' separation, which puts rules from different folds and kernels on one scale.
    """
    averages, waiting, rules = class_averages(labels, n_classes), iter(problems), []
    # Small problems are solved together, as threads would otherwise queue for the interpreter.
    while batch := list(islice(waiting, max(1, BLOCK_CELLS // len(labels) ** 2))):
        rules.append(_solve(batch, labels, averages))
    coefficients, offsets = map(np.concatenate, zip(*rules, strict=True))
    return coefficients, offsets


def _solve(problems: list[Problem], labels: Ints, averages: Floats) -> tuple[Floats, Floats]:
    n, n_classes = averages.shape
    freedom = max(n - n_classes, 1)
    grams = np.array([gram for gram, _ in problems], dtype=np.float64)
    which, penalties = zip(
        *((g, p) for g, (_, own) in enumerate(problems) for p in own), strict=True
    )
    traces = grams.trace(axis1=1, axis2=2)
    totals = traces - grams.sum(axis=(1, 2)) / n
    varied = totals > 1e-12 * traces
    to_means = (grams @ averages).take(which, axis=0)
    within = within_classes(grams, labels, averages)
    del grams
    variances = np.maximum(within.trace(axis1=1, axis2=2), _ROUNDING * totals) / freedom
    ridges = np.where(varied, variances, 1.0).take(which) * penalties

    centring = np.eye(n_classes) - 1 / n_classes
    probes = _probes(n)
    sides = np.dstack([to_means @ centring, np.broadcast_to(probes, (len(which), *probes.shape))])
    sides -= (averages.T @ sides).take(labels, axis=1)
    within = within.take(which, axis=0)
    np.einsum("pii->pi", within)[...] += ridges[:, None]
    solved = np.linalg.solve(within, sides)
    coefficients = averages @ centring - solved[..., :n_classes]
    coefficients *= (freedom / ridges)[:, None, None]

    at_means = to_means.mT @ coefficients  # P x class of the mean x class scored
    own = at_means.diagonal(axis1=1, axis2=2)
    offsets = -(own + at_means.mean(axis=1)) / 2
    if n > n_classes:
        # Leaving one out gives a new residual's squared Mahalanobis length from the inverse's
        # mean diagonal. A mean of m rows is off by 1 / m of that.
        probes = sides[0, :, n_classes:]
        traced = np.einsum("pij,ij->p", solved[..., n_classes:], probes)
        lengths = freedom * (np.vdot(probes, probes) / (ridges * traced) - 1)
        offsets += np.outer(lengths / 2, averages.max(axis=0) @ centring)
    scales = (varied.take(which) / (1 + np.abs(own.mean(axis=1))))[:, None]
    return coefficients * scales[:, None], offsets * scales


@lru_cache(maxsize=16)
def _probes(n: int) -> Floats:
    """Return columns whose quadratic forms add up to a trace: exactly for few rows, else nearly."""
    probes, rows = np.zeros((n, min(n, _PROBES))), np.arange(n)
    probes[rows, rows % _PROBES] = np.random.default_rng(0).choice([-1.0, 1.0], n)
    return probes
