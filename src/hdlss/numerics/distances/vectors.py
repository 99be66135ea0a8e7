"""Distances built from the differences between rows of numbers, feature by feature."""

from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from hdlss.errors import InputError
from hdlss.numerics.arrays import Floats, Table, column_blocks, dense
from hdlss.numerics.distances import terms
from hdlss.numerics.distances.blocks import Blocks, each, float_blocks, mapped_squares
from hdlss.numerics.distances.containers import require_finite
from hdlss.numerics.distances.terms import summed
from hdlss.numerics.distances.tiles import Jobs, tiled
from hdlss.numerics.gram import squared_distances


def sqeuclidean(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    return squared_distances(A, B)


def euclidean(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    squared = squared_distances(A, B)
    return np.sqrt(squared, out=squared)


def manhattan(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    return summed(terms.absolute_difference, A, B, n_jobs)


def canberra(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    return summed(terms.relative_difference, A, B, n_jobs)


def hamming(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    each(require_finite, A, B)
    return summed(terms.mismatch, A, B, n_jobs) / A.shape[1]


def chebyshev(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    each(require_finite, A, B)
    return tiled(_largest_differences, A, B, n_jobs, A.shape[1] * 3e-10, max_side=192)


def minkowski(A: Table, B: Table | None, n_jobs: Jobs, *, p: float = 2.0) -> Floats:
    if not (isinstance(p, Real) and float(p) > 0):
        raise InputError(f"The power p of the Minkowski distance must be positive, not {p!r}.")
    if special := {1.0: manhattan, 2.0: euclidean, np.inf: chebyshev}.get(p):
        return special(A, B, n_jobs)
    return summed(partial(_power, p), A, B, n_jobs) ** (1 / p)


def seuclidean(A: Table, B: Table | None, n_jobs: Jobs, *, V: Any = None) -> Floats:
    variances = _given("seuclidean", "V", V, (A.shape[1],))
    if not (variances > 0).all():
        raise InputError("The variances V must all be positive.")
    origin, spread = dense(A[:1])[0], np.sqrt(variances)

    def scaled(X: Table, blocks: list[slice]) -> Blocks:
        for columns, block in zip(blocks, float_blocks(X, blocks), strict=True):
            yield (block - origin[columns]) / spread[columns]

    return np.sqrt(mapped_squares(scaled, A, B))


def mahalanobis(A: Table, B: Table | None, n_jobs: Jobs, *, VI: Any = None) -> Floats:
    precision = _given("mahalanobis", "VI", VI, (A.shape[1], A.shape[1]))
    values, axes = np.linalg.eigh((precision + precision.T) / 2)
    if values[0] < -1e-8 * values[-1]:
        raise InputError("VI has a negative eigenvalue, so it is not an inverse covariance matrix.")
    origin, root = dense(A[:1]).astype(np.float64), axes * np.sqrt(np.maximum(values, 0))
    left, right = each(lambda X: (dense(X) - origin) @ root, A, B)
    return euclidean(left, None if B is None else right, n_jobs)


def madd_rms(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    return np.sqrt(squared_distances(A, B) / A.shape[1])


def madd_abs(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    return manhattan(A, B, n_jobs) / A.shape[1]


def madd_exp(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    each(require_finite, A, B)
    return summed(_saturating, A, B, n_jobs) / A.shape[1]


def madd_log(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    return summed(_logarithmic, A, B, n_jobs) / A.shape[1]


def madd_gauss(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    each(require_finite, A, B)
    return summed(_gaussian, A, B, n_jobs) / A.shape[1]


def _power(p: float, a: Floats, b: Floats) -> Floats:
    return np.abs(a - b) ** p


def _saturating(a: Floats, b: Floats) -> Floats:
    return -np.expm1(-np.abs(a - b))


def _logarithmic(a: Floats, b: Floats) -> Floats:
    return np.log1p(np.abs(a - b))


def _gaussian(a: Floats, b: Floats) -> Floats:
    return -np.expm1(-np.square(a - b))


def _largest_differences(A: Table, B: Table | None) -> Floats:
    from scipy.spatial.distance import cdist, pdist, squareform

    largest = np.zeros((A.shape[0], (A if B is None else B).shape[0]))
    for columns in column_blocks(*A.shape):
        left = dense(A[:, columns])
        if B is None:
            part = squareform(pdist(left, "chebyshev"))
        else:
            part = cdist(left, dense(B[:, columns]), "chebyshev")
        np.maximum(largest, part, out=largest)
    return largest


def _given(metric: str, name: str, value: Any, shape: tuple[int, ...]) -> Floats:
    if value is None:
        raise InputError(
            f"The metric {metric!r} would estimate {name} from all rows, test samples included. "
            f"Give {name} yourself, or scale the features in a pipeline and use 'euclidean'."
        )
    array = np.asarray(value, dtype=np.float64)
    if array.shape != shape or not np.isfinite(array).all():
        raise InputError(f"{name} must hold finite numbers in the shape {shape}.")
    return array
