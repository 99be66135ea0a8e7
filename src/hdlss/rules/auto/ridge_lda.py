"""Linear discriminant analysis with a ridge, from the rows' inner products alone."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import islice
from typing import TypeAlias

import numpy as np

from hdlss.numerics.arrays import BLOCK_CELLS, Floats
from hdlss.numerics.symmetric import ridge_solve
from hdlss.rules.auto.training import Split

#: The training rows' inner products, and the ridge penalties to try on them.
Problem: TypeAlias = tuple[Floats, Collection[float]]

# The least ridge, as a share of the trace: float32 inner products are seldom further out.
_ROUNDING = 1e-6
_PROBES = 32


def within_classes(gram: Floats, split: Split) -> Floats:
    """Return the inner products of the rows' residuals from their class means."""
    labels, averages = split.labels, split.averages
    to_means = gram @ averages
    to_means -= (averages.T @ to_means).take(labels, axis=-2) / 2
    members = np.broadcast_to(np.sign(averages), to_means.shape)
    within = np.concatenate([to_means, members], -1) @ np.concatenate([members, to_means], -1).mT
    return np.subtract(gram, within, out=within)


def ridge_lda(problems: Iterable[Problem], split: Split) -> tuple[Floats, Floats]:
    """Return P x n x K coefficients and P x K offsets: a rule for each penalty of each problem.

    A new row's scores are its inner products with the training rows, times the coefficients,
    plus the offsets. Classes weigh equally. The ridge added to the within-class covariance is
    the penalty times its trace over n - K. The offsets allow for the noise in each class mean,
    which makes a small class look further away. Scores are divided by one plus the training
    classes' separation, which puts rules from different folds and kernels on one scale.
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
    return coefficients, offsets, to_train[split.test] @ coefficients + offsets[:, None]


def _solve(
    problems: list[Problem], split: Split, rounding: float = _ROUNDING
) -> tuple[Floats, Floats]:
    labels, averages = split.labels, split.averages
    n, n_classes = averages.shape
    freedom = max(n - n_classes, 1)
    grams = np.array([gram for gram, _ in problems], dtype=np.float64)
    which, penalties = zip(
        *((g, p) for g, (_, own) in enumerate(problems) for p in own), strict=True
    )
    traces, to_means = grams.trace(axis1=1, axis2=2), grams @ averages
    varied = traces - to_means.sum(axis=1) @ np.bincount(labels) / n > 1e-12 * traces
    within = within_classes(grams, split)
    del grams
    variances = np.where(varied, within.trace(axis1=1, axis2=2) / freedom, 1.0)
    ridges = np.maximum(variances.take(which) * penalties, rounding * traces.take(which))

    centring, to_means = np.eye(n_classes) - 1 / n_classes, to_means.take(which, axis=0)
    sides, probes = (
        columns - (averages.T @ columns).take(labels, axis=-2)
        for columns in (to_means @ centring, _probes(n))
    )
    try:
        matrices = within if len(within) == 1 else within.take(which, axis=0)
        solved, traced = ridge_solve(matrices, ridges, sides, probes)
    except np.linalg.LinAlgError:
        if rounding > 1:
            raise
        return _solve(problems, split, 30 * rounding)
    coefficients = averages @ centring - solved
    coefficients *= (freedom / ridges)[:, None, None]

    at_means = to_means.mT @ coefficients  # P x class of the mean x class scored
    own = at_means.diagonal(axis1=1, axis2=2)
    offsets = -(own + at_means.mean(axis=1)) / 2
    if n > n_classes:
        # Leaving one out gives a new residual's squared Mahalanobis length from the inverse's
        # mean diagonal. A mean of m rows is off by 1 / m of that.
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
