"""Summaries of each feature of a table that has missing values."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdlss.numerics.arrays import Bools, Floats, Ints, Table, column_blocks, dense
from hdlss.numerics.block_map import block_map


@dataclass(frozen=True)
class SomeRows:
    """The marked rows of a table, uncopied, as `per_column` reads them."""

    X: Table
    rows: Bools

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.rows.sum()), self.X.shape[1]

    def __getitem__(self, key: tuple[slice, slice]) -> Floats:
        rows, columns = key
        return dense(self.X[:, columns])[self.rows][rows]


def per_column(summary: Callable[[Floats], NDArray[Any]], X: Table) -> NDArray[Any]:
    """Summarise the columns a block at a time, so that no temporary is as large as the table."""
    parts = block_map(lambda block: summary(dense(X[:, block])), column_blocks(*X.shape))
    return np.concatenate([*parts])


def known_counts(block: Floats) -> Ints:
    """Count each column's known values."""
    gaps = np.isnan(block).view(np.uint8).sum(axis=0, dtype=np.min_scalar_type(len(block)))
    return len(block) - gaps.astype(np.intp)


def known_means(block: Floats) -> Floats:
    """Average each column's known values, giving zero where it has none."""
    totals = block.sum(axis=0, dtype=np.float64)
    counts = np.full(len(totals), len(block))
    if (gaps := np.isnan(totals)).any():
        gappy = block[:, gaps]
        totals[gaps], counts[gaps] = np.nansum(gappy, axis=0, dtype=np.float64), known_counts(gappy)
    return (totals / np.maximum(counts, 1)).astype(block.dtype)


def known_deviations(block: Floats) -> Floats:
    """Return the standard deviation of each column's known values."""
    squares = np.fmax(np.square(block - known_means(block)), 0).sum(axis=0)  # fmax drops NaN
    return np.sqrt(squares / np.maximum(known_counts(block) - 1, 1))


def known_minima(block: Floats) -> Floats:
    """Return each column's lowest known value, or zero where it has none."""
    return np.nan_to_num(np.fmin.reduce(block, axis=0))


def spaced(length: int, most: int) -> Ints:
    """Pick at most `most` positions in order: at random, to miss no pattern, yet always alike."""
    if length <= most:
        return np.arange(length)
    return np.sort(np.random.default_rng(0).choice(length, most, replace=False))
