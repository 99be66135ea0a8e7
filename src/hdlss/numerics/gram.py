"""Inner products and Euclidean distances between rows, in float64. Leading batch axes pass."""

import numpy as np

from hdlss.numerics.arrays import (
    BLOCK_CELLS,
    Floats,
    Table,
    column_blocks,
    dense,
    slices,
    typical_row,
)
from hdlss.numerics.block_map import block_map

# A squared distance below this share of the rows' squared lengths has lost four digits.
_CANCELLED = 1e-4


def centred_gram(X: Table) -> Floats:
    """Return the rows' inner products about an origin that lies among them."""
    return products(X, None, centred=True)[0]


def squared_distances(A: Table, B: Table | None = None) -> Floats:
    """Return the squared Euclidean distance from each row of `A` to each row of `B` (or `A`).

    One matrix product does the work. Where that cancels, the rows are recentred (a large offset)
    and the pairs still affected are subtracted directly (near-duplicates).
    """
    for centred in (False, True):
        squares, lengths_a, lengths_b = products(A, B, centred)
        scale = lengths_a[..., :, None] + lengths_b[..., None, :]
        squares *= -2.0
        squares += scale
        scale *= _CANCELLED
        doubtful = squares < scale
        if B is None:
            np.einsum("...ii->...i", doubtful)[...] = False
        n_doubtful = np.count_nonzero(doubtful)
        if n_doubtful <= lengths_a.size:
            break
    if n_doubtful:
        _subtract_directly(A, A if B is None else B, np.nonzero(doubtful), squares)
    return squares


def products(A: Table, B: Table | None, centred: bool) -> tuple[Floats, Floats, Floats]:
    """Return A B' and the squared lengths of the rows of both."""
    if not centred and _ready(A) and (B is None or _ready(B)):
        return _block_products(A, B)

    def of_block(columns: slice) -> tuple[Floats, Floats, Floats]:
        a = dense(A[..., columns])
        b = None if B is None else dense(B[..., columns])
        if centred:
            origin = typical_row(a if b is None else b)
            return _block_products(a - origin, None if b is None else b - origin)
        return _block_products(a.astype(np.float64), None if b is None else b.astype(np.float64))

    blocks = column_blocks(A.shape[-2], A.shape[-1], 4 * BLOCK_CELLS)
    results = block_map(of_block, blocks, A.shape[-2] * (A if B is None else B).shape[-2])
    totals = next(results)
    for parts in results:
        for total, part in zip(totals, parts, strict=True):
            total += part
    return totals


def _ready(X: Table) -> bool:
    """Whether BLAS can read a table as it is."""
    return isinstance(X, np.ndarray) and X.dtype == np.float64 and (X.flags.forc or X.ndim > 2)


def _block_products(a: Floats, b: Floats | None) -> tuple[Floats, Floats, Floats]:
    if b is None:
        gram = a @ a.mT
        lengths = gram.diagonal(axis1=-2, axis2=-1)
        return gram, lengths.copy(), lengths.copy()
    return a @ b.mT, _squared_lengths(a), _squared_lengths(b)


def _squared_lengths(rows: Floats) -> Floats:
    if rows.strides[-1] == rows.itemsize and rows.shape[-1] > 16:
        return np.vecdot(rows, rows)
    return np.einsum("...j,...j->...", rows, rows)


def _subtract_directly(A: Table, B: Table, pairs: tuple[np.ndarray, ...], out: Floats) -> None:
    if out.ndim > 2:
        A, B = (np.broadcast_to(X, out.shape[:-2] + X.shape[-2:]) for X in (A, B))
    for part in slices(len(pairs[0]), BLOCK_CELLS // A.shape[-1]):
        *batch, i, j = (index[part] for index in pairs)
        gaps = np.subtract(dense(A[*batch, i, :]), dense(B[*batch, j, :]), dtype=np.float64)
        out[*batch, i, j] = np.vecdot(gaps, gaps)
