"""Linear discriminant analysis with a ridge, from the rows' inner products alone.

With inner products G, a ridge r and class averages U, the coefficients are (G + r)^-1 U times a
K x K matrix. Few rows are solved by factoring, and many in a Krylov subspace.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from hdlss.engine.summaries import submatrix
from hdlss.numerics.arrays import BLOCK_CELLS, Floats, Ints, slices
from hdlss.numerics.jit import kernel
from hdlss.rules.auto.krylov import Multiply, subspaces, worth_iterating
from hdlss.rules.auto.training import Split

#: For each of several matrices of inner products, the ridge penalties to try on it.
Penalties: TypeAlias = Sequence[Collection[float]]

# The least ridge, as a share of the trace: float32 inner products are seldom further out.
_ROUNDING = 1e-6
_EXACT_TRACE = 32  # rows; beyond them, a few random probes estimate it
_FACTORED_PROBES, _ITERATED_PROBES = 8, 2


class Rules(NamedTuple):
    """P rules. Scores are the coefficients times inner products with the rows, plus the offsets."""

    coefficients: Floats  # P x K x n
    offsets: Floats  # P x K


def ridge_lda(gram: Floats, split: Split, penalties: Collection[float]) -> Rules:
    """Return a rule for each penalty, from the inner products of the split's training rows.

    Classes weigh equally. The ridge added to the within-class covariance is the penalty times
    its trace over n - K. The offsets allow for the noise in each class mean, which makes a small
    class look further away. Scores are divided by one plus the training classes' separation,
    which puts rules from different folds and weightings on one scale.
    """
    if _is_large(split):
        return _iterate(lambda block: block @ gram, gram.trace()[None], split, [penalties])
    return _factor(gram[None], split, [penalties])


def weighted_ridge_lda(rows: Floats, weights: Floats, split: Split, penalties: Penalties) -> Rules:
    """Return `ridge_lda` for ``rows * w @ rows.T``, for each row w of the weights in turn."""
    n, width = rows.shape
    if _is_large(split):

        def multiply(block: Floats) -> Floats:
            along = (block.reshape(-1, n) @ rows).reshape(len(block), -1, width) * weights[:, None]
            return (along.reshape(-1, width) @ rows.T).reshape(block.shape)

        return _iterate(multiply, weights @ np.einsum("ij,ij->j", rows, rows), split, penalties)
    scaled = (rows * root for root in np.sqrt(weights))
    return _factor(np.array([each @ each.T for each in scaled]), split, penalties)


def fit_split(
    gram: Floats, split: Split, penalties: Collection[float]
) -> tuple[Floats, Floats, Floats]:
    """Return `ridge_lda` on a split of all rows' inner products, and its held-out scores."""
    coefficients, offsets = ridge_lda(submatrix(gram, split.train, split.train), split, penalties)
    held_out = submatrix(gram, split.test, split.train) @ coefficients.mT + offsets[:, None]
    return coefficients, offsets, held_out


def _is_large(split: Split) -> bool:
    n, n_classes = split.averages.shape
    return worth_iterating(n, n_classes + _ITERATED_PROBES)


class _Ridges(NamedTuple):
    """For each of P rules: its matrix, its ridge, and whether its rows differ at all."""

    which: Ints
    sizes: Floats
    varied: Floats


def _ridges(
    traces: Floats, to_means: Floats, split: Split, penalties: Penalties, rounding: float
) -> _Ridges:
    """`to_means` are each matrix's K x n inner products of the class means with the rows."""
    counts, (n, n_classes) = np.bincount(split.labels), split.averages.shape
    which = np.array([g for g, own in enumerate(penalties) for _ in own])
    varied = traces - to_means.sum(axis=2) @ counts / n > 1e-12 * traces
    within = traces - np.vecdot(to_means, split.averages.T) @ counts
    variances = np.where(varied, within / max(n - n_classes, 1), 1.0)
    sizes = variances[which] * [penalty for own in penalties for penalty in own]
    return _Ridges(which, np.maximum(sizes, rounding * traces[which]), varied[which])


def _factor(
    grams: Floats, split: Split, penalties: Penalties, rounding: float = _ROUNDING
) -> Rules:
    grams, (n, n_classes) = grams.astype(np.float64, copy=False), split.averages.shape
    traces, to_means = grams.trace(axis1=1, axis2=2), split.averages.T @ grams
    ridges = _ridges(traces, to_means, split, penalties, rounding)
    sides = _sides(split, n if n <= _EXACT_TRACE else _FACTORED_PROBES)
    solved = np.empty((len(ridges.which), n_classes, n))
    forms = np.empty((len(solved), len(sides), len(sides)))
    # Small matrices are factored together, as threads would otherwise queue for the interpreter.
    for part in slices(len(solved), BLOCK_CELLS // n**2):
        try:
            bordered = _bordered(grams, ridges.which[part], ridges.sizes[part], sides)
            factors = np.linalg.cholesky(bordered)
        except np.linalg.LinAlgError:
            if rounding > 1:
                raise
            return _factor(grams, split, penalties, 30 * rounding)
        forward = factors[:, n:, :n]
        forms[part] = forward @ forward.mT * ridges.sizes[part, None, None]
        _substitute_back(factors, solved[part])
    return _rules(solved, forms, sides, ridges, split)


def _iterate(multiply: Multiply, traces: Floats, split: Split, penalties: Penalties) -> Rules:
    n_classes, sides = split.averages.shape[1], _sides(split, _ITERATED_PROBES)
    targets = np.tile(sides, (len(traces), 1, 1))
    to_means = multiply(targets[:, :n_classes].astype(np.float32))
    ridges = _ridges(traces, to_means, split, penalties, _ROUNDING)
    solved, explained = [], []
    for g, subspace in enumerate(subspaces(multiply, targets)):
        solved.append(subspace.coefficients(ridges.sizes[ridges.which == g])[:, :n_classes])
        explained.append(subspace.explained(ridges.sizes[ridges.which == g]))
    return _rules(np.vstack(solved), sides @ sides.T - np.vstack(explained), sides, ridges, split)


def _rules(solved: Floats, forms: Floats, sides: Floats, ridges: _Ridges, split: Split) -> Rules:
    """Finish from ``U.T @ inv(G + r)`` and the `forms` ``r * sides @ inv(G + r) @ sides.T``."""
    (n, K), shares = split.averages.shape, 1 / np.bincount(split.labels)
    freedom, contrasts = max(n - K, 1), (np.eye(K) - 1 / K) * shares
    inverses = np.linalg.inv(forms[:, :K, :K])
    mixes = freedom * contrasts @ inverses
    at_means = mixes * shares - freedom * contrasts  # P x class scored x class of the mean
    own = at_means.diagonal(axis1=1, axis2=2)
    offsets = -(own + at_means.mean(axis=2)) / 2
    if n > K:
        # Leaving one out gives a new residual's squared Mahalanobis length from the inverse's
        # mean diagonal. A mean of m rows is off by 1 / m of that.
        across = forms[:, K:, :K]
        traced = (forms[:, K:, K:] - across @ inverses @ across.mT).trace(axis1=1, axis2=2)
        lengths = freedom * (np.square(sides[K:]).sum() / traced - 1)
        offsets += lengths[:, None] * (shares - shares.mean()) / 2
    scales = ridges.varied / (1 + np.abs(own.mean(axis=1)))
    return Rules((mixes * scales[:, None, None]) @ solved, offsets * scales[:, None])


def _sides(split: Split, n_probes: int) -> Floats:
    """Return the class averages, and then probes less their class means."""
    probes = _probes(len(split.labels), n_probes)
    return np.vstack([split.averages.T, probes - (probes @ split.averages)[:, split.labels]])


@lru_cache(maxsize=16)
def _probes(n: int, count: int) -> Floats:
    """Return rows whose quadratic forms add up to a trace: exactly if there are n, else nearly."""
    probes, columns = np.zeros((count, n)), np.arange(n)
    probes[columns % count, columns] = np.random.default_rng(0).choice([-1.0, 1.0], n)
    return probes


@kernel
def _bordered(grams: Floats, which: Ints, ridges: Floats, sides: Floats) -> Floats:
    """Return the lower triangles of the ridged matrices, with the sides below them.

    NumPy has no triangular solver, but factoring these leaves the sides' forward substitution
    in their place.
    """
    n, size = sides.shape[1], sides.shape[1] + len(sides)
    out = np.zeros((len(which), size, size))
    for p in range(len(which)):
        for i in range(size):
            source, row = grams[which[p], i] if i < n else sides[i - n], out[p, i]
            for j in range(min(i + 1, n)):
                row[j] = source[j]
            # The corner need only keep the whole positive.
            row[i] += ridges[p] if i < n else 1e3 * size / ridges[p]
    return out


@kernel
def _substitute_back(factors: Floats, solved: Floats) -> None:
    """Finish solving for the first sides, using up the factors' borders."""
    n = solved.shape[2]
    for p in range(len(solved)):
        for i in range(n - 1, -1, -1):
            row = factors[p, i]
            for k in range(solved.shape[1]):
                rest = factors[p, n + k]
                value = solved[p, k, i] = rest[i] / row[i]
                for j in range(i):
                    rest[j] -= value * row[j]
