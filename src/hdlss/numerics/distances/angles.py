"""Distances between the directions of rows: cosines and correlations."""

import numpy as np

from hdlss.numerics.arrays import Floats, Table, dense, slices
from hdlss.numerics.distances.blocks import (
    MAPPED_CELLS,
    Blocks,
    each,
    float_blocks,
    mapped_squares,
    row_totals,
)
from hdlss.numerics.distances.containers import require_finite
from hdlss.numerics.distances.tiles import Jobs
from hdlss.numerics.gram import products


def cosine(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    return _one_minus_cosine(A, B, centred=False)


def correlation(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    return _one_minus_cosine(A, B, centred=True)


def spearman(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    each(require_finite, A, B)
    return correlation(_row_ranks(A), None if B is None else _row_ranks(B), n_jobs)


def spectral_angle(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    # Through the half angle, since arccos has no digits left near zero.
    return 2 * np.arcsin(np.sqrt(np.minimum(cosine(A, B, n_jobs) / 2, 1.0)))


def _one_minus_cosine(A: Table, B: Table | None, centred: bool) -> Floats:
    """Use one product of the tables as they are, unless that loses more than five digits."""
    D, lengths_a, lengths_b = products(A, B, centred=False)
    squares_a, squares_b = lengths_a, lengths_b
    if centred:
        sums_a, sums_b = each(lambda X: row_totals(X) / np.sqrt(X.shape[1]), A, B)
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
        return ((block - means) / lengths for block in float_blocks(X, blocks))

    # A row without direction becomes zero, but counts as at right angles to every row with one.
    flat = each(lambda X: np.isinf(_means_and_lengths(X, centred)[1][:, 0]), A, B)
    return mapped_squares(unit_rows, A, B) * np.where(np.not_equal.outer(*flat), 1.0, 0.5)


def _means_and_lengths(X: Table, centred: bool) -> tuple[Floats, Floats]:
    """Return two columns; a row that does not vary about its mean gets an infinite length."""
    means = row_totals(X)[:, None] / X.shape[1] if centred else np.zeros((X.shape[0], 1))
    squares = sum(np.square(block - means).sum(axis=1, keepdims=True) for block in float_blocks(X))
    is_flat = (squares <= X.shape[1] * (1e-14 * means) ** 2) & np.isfinite(means)
    return means, np.where(is_flat, np.inf, np.sqrt(squares))


def _row_ranks(X: Table) -> Floats:
    from scipy.stats import rankdata

    n, d = X.shape
    ranks: Floats = np.empty((n, d), dtype=np.float32 if d < 2**22 else np.float64)
    for rows in slices(n, MAPPED_CELLS // d):
        ranks[rows] = rankdata(dense(X[rows]), axis=1)
    return ranks
