"""Distances between rows of numbers. Each takes `A`, `B` (None for `A` itself) and `n_jobs`."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from hdlss.errors import InputError
from hdlss.numerics.arrays import Floats, Table, column_blocks, dense, slices
from hdlss.numerics.distances import terms
from hdlss.numerics.distances.containers import require_finite
from hdlss.numerics.distances.terms import TINY, summed
from hdlss.numerics.distances.tiles import tiled
from hdlss.numerics.gram import products, squared_distances

Jobs = int | None
Blocks = Iterator[Floats]

MAPPED_CELLS = 1 << 19  # 4 MiB of a transformed table exist at a time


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
    _each(require_finite, A, B)
    return summed(terms.mismatch, A, B, n_jobs) / A.shape[1]


def braycurtis(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    D = manhattan(A, B, n_jobs)
    if min(_each(lambda X: X.min(), A, B)) < 0:
        totals = summed(terms.absolute_sum, A, B, n_jobs)
    else:
        totals = np.add.outer(*_each(_row_totals, A, B))
    return np.divide(D, totals, out=D, where=D != 0)


def chebyshev(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    _each(require_finite, A, B)
    return tiled(_largest_differences, A, B, n_jobs, A.shape[1] * 3e-10, max_side=192)


def minkowski(A: Table, B: Table | None, n_jobs: Jobs, *, p: float = 2.0) -> Floats:
    if not p > 0:
        raise InputError(f"The power p of the Minkowski distance must be positive, not {p}.")
    if special := {1.0: manhattan, 2.0: euclidean, np.inf: chebyshev}.get(p):
        return special(A, B, n_jobs)
    return summed(partial(_power, p), A, B, n_jobs) ** (1 / p)


def cosine(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    return _one_minus_cosine(A, B, centred=False)


def correlation(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    return _one_minus_cosine(A, B, centred=True)


def spearman(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    _each(require_finite, A, B)
    return correlation(_row_ranks(A), None if B is None else _row_ranks(B), n_jobs)


def spectral_angle(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    # Through the half angle, since arccos has no digits left near zero.
    return 2 * np.arcsin(np.sqrt(np.minimum(cosine(A, B, n_jobs) / 2, 1.0)))


def jaccard(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    differing, present = _presence(A, B)
    return 2 * differing / np.maximum(present + differing, 1)


def dice(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    differing, present = _presence(A, B)
    return differing / np.maximum(present, 1)


def aitchison(A: Table, B: Table | None, n_jobs: Jobs, *, pseudocount: float = 0.0) -> Floats:
    if min(_each(lambda X: X.min(), A, B)) + pseudocount <= 0:
        raise InputError(
            "The Aitchison distance takes logarithms, and the table has zeros or negative values. "
            "Give a pseudocount, such as 0.5 for counts, or use 'braycurtis'."
        )

    def centred_logs(X: Table, blocks: list[slice]) -> Blocks:
        total = sum(np.log(block + pseudocount).sum(axis=1) for block in _blocks(X, blocks))
        means = np.reshape(total, (-1, 1)) / X.shape[1]
        return (np.log(block + pseudocount) - means for block in _blocks(X, blocks))

    return np.sqrt(_mapped_squares(centred_logs, A, B))


def hellinger(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    def root_shares(X: Table, blocks: list[slice]) -> Blocks:
        totals = _composition_totals(X)[:, None]
        return (np.sqrt(block / totals) for block in _blocks(X, blocks))

    return np.sqrt(_mapped_squares(root_shares, A, B) / 2)


def jensenshannon(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    def shares(X: Table, blocks: list[slice]) -> Blocks:
        totals = _composition_totals(X)[:, None]
        return (block / totals for block in _blocks(X, blocks))

    divergence = _mapped_sum(shares, partial(summed, _divergence, n_jobs=n_jobs), A, B)
    return np.sqrt(np.maximum(divergence, 0) / 2)


def seuclidean(A: Table, B: Table | None, n_jobs: Jobs, *, V: Any = None) -> Floats:
    variances = _given("seuclidean", "V", V, (A.shape[1],))
    if not (variances > 0).all():
        raise InputError("The variances V must all be positive.")
    origin, spread = dense(A[:1])[0], np.sqrt(variances)

    def scaled(X: Table, blocks: list[slice]) -> Blocks:
        for columns, block in zip(blocks, _blocks(X, blocks), strict=True):
            yield (block - origin[columns]) / spread[columns]

    return np.sqrt(_mapped_squares(scaled, A, B))


def mahalanobis(A: Table, B: Table | None, n_jobs: Jobs, *, VI: Any = None) -> Floats:
    precision = _given("mahalanobis", "VI", VI, (A.shape[1], A.shape[1]))
    values, axes = np.linalg.eigh((precision + precision.T) / 2)
    if values[0] < -1e-8 * values[-1]:
        raise InputError("VI has a negative eigenvalue, so it is not an inverse covariance matrix.")
    origin, root = dense(A[:1]).astype(np.float64), axes * np.sqrt(np.maximum(values, 0))
    left, right = _each(lambda X: (dense(X) - origin) @ root, A, B)
    return euclidean(left, None if B is None else right, n_jobs)


def madd_rms(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    return np.sqrt(squared_distances(A, B) / A.shape[1])


def madd_abs(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    return manhattan(A, B, n_jobs) / A.shape[1]


def madd_exp(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    _each(require_finite, A, B)
    return summed(_saturating, A, B, n_jobs) / A.shape[1]


def madd_log(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    return summed(_logarithmic, A, B, n_jobs) / A.shape[1]


def madd_gauss(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    _each(require_finite, A, B)
    return summed(_gaussian, A, B, n_jobs) / A.shape[1]


def _power(p: float, a: Floats, b: Floats) -> Floats:
    return np.abs(a - b) ** p


def _saturating(a: Floats, b: Floats) -> Floats:
    return -np.expm1(-np.abs(a - b))


def _logarithmic(a: Floats, b: Floats) -> Floats:
    return np.log1p(np.abs(a - b))


def _gaussian(a: Floats, b: Floats) -> Floats:
    return -np.expm1(-np.square(a - b))


def _divergence(p: Floats, q: Floats) -> Floats:
    middle = (p + q) / 2 + TINY
    return p * np.log(p / middle + TINY) + q * np.log(q / middle + TINY)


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


def _each(function: Callable[[Table], Any], A: Table, B: Table | None) -> tuple[Any, Any]:
    """Apply a function to both sides, once if they are the same."""
    left = function(A)
    return left, left if B is None else function(B)


def _blocks(X: Table, blocks: list[slice] | None = None) -> Blocks:
    for columns in blocks or column_blocks(*X.shape):
        yield np.asarray(dense(X[:, columns]), dtype=np.float64)


def _mapped_sum(
    mapped: Callable[[Table, list[slice]], Blocks],
    distances: Callable[[Floats, Floats | None], Floats],
    A: Table,
    B: Table | None,
) -> Floats:
    """Add up distances over the column blocks of transformed tables, never holding one whole."""
    blocks = column_blocks(max(_each(lambda X: X.shape[0], A, B)), A.shape[1], MAPPED_CELLS)
    others = [None] * len(blocks) if B is None else mapped(B, blocks)
    parts = map(distances, mapped(A, blocks), others)
    total = next(parts)
    for part in parts:
        total += part
    return total


def _mapped_squares(
    mapped: Callable[[Table, list[slice]], Blocks], A: Table, B: Table | None
) -> Floats:
    return _mapped_sum(mapped, squared_distances, A, B)


def _row_totals(X: Table) -> Floats:
    if isinstance(X, np.ndarray) and X.dtype == np.float64:
        return X @ np.ones(X.shape[1])
    return np.sum([block.sum(axis=1) for block in _blocks(X)], axis=0)


def _composition_totals(X: Table) -> Floats:
    totals = _row_totals(X)
    if X.min() < 0 or (totals == 0).any():
        raise InputError(
            "This metric compares each row's shares of its total, so it needs values that are not "
            "negative and no row of zeros."
        )
    return totals


def _one_minus_cosine(A: Table, B: Table | None, centred: bool) -> Floats:
    """Use one product of the tables as they are, unless that loses more than five digits."""
    D, lengths_a, lengths_b = products(A, B, centred=False)
    squares_a, squares_b = lengths_a, lengths_b
    if centred:
        sums_a, sums_b = _each(lambda X: _row_totals(X) / np.sqrt(X.shape[1]), A, B)
        D -= np.outer(sums_a, sums_b)
        squares_a, squares_b = lengths_a - sums_a**2, lengths_b - sums_b**2
    D *= np.outer(1 / np.sqrt(squares_a), -1 / np.sqrt(squares_b))
    D += 1
    growth = np.maximum((lengths_a / squares_a).max(), (lengths_b / squares_b).max())
    if B is None:
        np.fill_diagonal(D, 2)
    if not (min(squares_a.min(), squares_b.min()) > 0 and D.min() > 1e-5 * growth):
        return _half_squared_chords(A, B, centred)
    if B is None:
        np.fill_diagonal(D, 0)
    return D


def _half_squared_chords(A: Table, B: Table | None, centred: bool) -> Floats:
    """Half the squared distance between unit vectors: accurate for nearly parallel rows too."""

    def unit_rows(X: Table, blocks: list[slice]) -> Blocks:
        means, lengths = _means_and_lengths(X, centred)
        return ((block - means) / lengths for block in _blocks(X, blocks))

    # A row without direction becomes zero, but counts as at right angles to every row with one.
    flat = _each(lambda X: np.isinf(_means_and_lengths(X, centred)[1][:, 0]), A, B)
    return _mapped_squares(unit_rows, A, B) * np.where(np.not_equal.outer(*flat), 1.0, 0.5)


def _means_and_lengths(X: Table, centred: bool) -> tuple[Floats, Floats]:
    """Return two columns; a row that does not vary about its mean gets an infinite length."""
    means = _row_totals(X)[:, None] / X.shape[1] if centred else np.zeros((X.shape[0], 1))
    squares = sum(np.square(block - means).sum(axis=1, keepdims=True) for block in _blocks(X))
    is_flat = (squares <= X.shape[1] * (1e-14 * means) ** 2) & np.isfinite(means)
    return means, np.where(is_flat, np.inf, np.sqrt(squares))


def _row_ranks(X: Table) -> Floats:
    from scipy.stats import rankdata

    n, d = X.shape
    ranks: Floats = np.empty((n, d), dtype=np.float32 if d < 2**22 else np.float64)
    for rows in slices(n, MAPPED_CELLS // d):
        ranks[rows] = rankdata(dense(X[rows]), axis=1)
    return ranks


def _presence(A: Table, B: Table | None) -> tuple[Floats, Floats]:
    """Count for each pair the features present in just one row, and the presences in both."""

    def present(X: Table, blocks: list[slice] | None = None) -> Blocks:
        return ((block != 0).astype(np.float64) for block in _blocks(X, blocks))

    _each(require_finite, A, B)
    counts = _each(lambda X: sum(block.sum(axis=1) for block in present(X)), A, B)
    return np.rint(_mapped_squares(present, A, B)), np.add.outer(*counts)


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
