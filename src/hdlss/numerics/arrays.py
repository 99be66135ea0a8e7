"""Array types, and reading a wide table a block of columns at a time."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
#: Samples in rows: a float32 or float64 array, perhaps memory-mapped, or a sparse CSC matrix.
Table: TypeAlias = Any

BLOCK_CELLS = 1 << 17  # 1 MiB of float64: a block stays in the processor's cache
# Narrower blocks starve matrix products; at a power of two, a column's cells collide in the cache.
MIN_BLOCK_WIDTH = 528
#: A table of this many bytes or more is copied as few times as possible.
LARGE_BYTES = 256 << 20
_COPIED_CELLS = 1 << 22


def slices(length: int, step: int) -> list[slice]:
    """Cut ``range(length)`` into pieces of at most `step`."""
    step = max(1, step)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def column_blocks(n_rows: int, n_columns: int, cells: int = BLOCK_CELLS) -> list[slice]:
    """Cut a table's columns into blocks of about `cells` values."""
    return slices(n_columns, max(MIN_BLOCK_WIDTH, cells // max(1, n_rows)))


def row_pieces(n_rows: int, X: Table) -> list[slice]:
    """Cut up a number of rows that are to be copied from a table, if they would be large."""
    return slices(n_rows, _COPIED_CELLS // X.shape[-1])


def dense(X: Table) -> Floats:
    """Return a part of a table as a plain array, copying only if it is sparse."""
    return X.toarray() if hasattr(X, "toarray") else np.asarray(X)


def copy_columns(X: Table, columns: Ints) -> Table:
    """Copy some columns of a table."""
    # `take` is quicker, but would first copy the whole of a table in any other order.
    if isinstance(X, np.ndarray) and X.flags.c_contiguous:
        return X.take(columns, axis=1)
    return X[:, columns]


def contiguous_blocks(X: Table) -> Iterator[tuple[slice, Floats]]:
    """Yield a table in C order, as kernels need it: whole if it already is, else in blocks."""
    if isinstance(X, np.ndarray) and X.flags.c_contiguous:
        yield slice(0, X.shape[1]), np.asarray(X)
        return
    for columns in column_blocks(*X.shape):
        yield columns, np.ascontiguousarray(dense(X[:, columns]))


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Return a read-only view, so that a kernel compiles once for both kinds of array."""
    view = array.view()
    view.flags.writeable = False
    return view


def typical_row(X: Table) -> Floats:
    """Return an origin near the data: the median of three rows, which one wild row cannot move.

    Subtracting it spares sums of squares a large offset and keeps constant features exactly zero.
    """
    rows = dense(X[..., :3, :])
    first, second, last = rows[..., :1, :], rows[..., 1:2, :], rows[..., -1:, :]
    if rows.shape[-2] < 3:
        return first.astype(np.float64)
    middle = np.minimum(np.maximum(first, second), last)
    return np.maximum(np.minimum(first, second), middle, dtype=np.float64)
