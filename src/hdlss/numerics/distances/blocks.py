"""Work on the two tables of a distance a block of columns at a time."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from hdlss.numerics.arrays import Floats, Table, column_blocks, dense
from hdlss.numerics.gram import squared_distances

Blocks = Iterator[Floats]

MAPPED_CELLS = 1 << 19  # 4 MiB of a transformed table exist at a time


def each(function: Callable[[Table], Any], A: Table, B: Table | None) -> tuple[Any, Any]:
    """Apply a function to both sides, once if they are the same."""
    left = function(A)
    return left, left if B is None else function(B)


def float_blocks(X: Table, blocks: list[slice] | None = None) -> Blocks:
    """Yield the columns in float64, cut as `blocks` say or else to suit the cache."""
    for columns in blocks or column_blocks(*X.shape):
        yield np.asarray(dense(X[:, columns]), dtype=np.float64)


def mapped_sum(
    mapped: Callable[[Table, list[slice]], Blocks],
    distances: Callable[[Floats, Floats | None], Floats],
    A: Table,
    B: Table | None,
) -> Floats:
    """Add up distances over the column blocks of transformed tables, never holding one whole."""
    blocks = column_blocks(max(each(lambda X: X.shape[0], A, B)), A.shape[1], MAPPED_CELLS)
    others = [None] * len(blocks) if B is None else mapped(B, blocks)
    parts = map(distances, mapped(A, blocks), others)
    total = next(parts)
    for part in parts:
        total += part
    return total


def mapped_squares(
    mapped: Callable[[Table, list[slice]], Blocks], A: Table, B: Table | None
) -> Floats:
    """Return squared Euclidean distances between the rows of transformed tables."""
    return mapped_sum(mapped, squared_distances, A, B)


def row_totals(X: Table) -> Floats:
    """Add up each row in float64."""
    if isinstance(X, np.ndarray) and X.dtype == np.float64:
        return X @ np.ones(X.shape[1])
    return np.sum([block.sum(axis=1) for block in float_blocks(X)], axis=0)
