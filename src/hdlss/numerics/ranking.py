"""Rank features by how far apart they put the class means."""

from typing import NamedTuple

import numpy as np

from hdlss.numerics.arrays import BLOCK_CELLS, Floats, Ints, slices
from hdlss.numerics.moments import ClassMoments

_LAST_BITS = np.int64(1 << 22)


class Selection(NamedTuple):
    """Keep the `size` features of largest between / within ** `power` (1 is the F statistic)."""

    size: int
    power: int = 1


def strengths(moments: ClassMoments, power: int = 1) -> Floats:
    """Return the B x d ranking statistic; a constant feature gets zero."""
    between, within = moments.sums_of_squares()
    within[within == 0] = 1.0
    for _ in range(power):
        between /= within
    return rounded(between)


def rounded(values: Floats) -> Floats:
    """Round non-negative values to 30 bits, so that equal statistics tie however computed."""
    return ((values.view(np.int64) + _LAST_BITS // 2) & -_LAST_BITS).view(np.float64)


def best_columns(strength: Floats, size: int) -> Ints:
    """Return the B x size strongest columns in table order; a tie goes to the earlier column."""
    size = min(size, strength.shape[1])
    weakest = np.partition(strength, -size, axis=1)[:, -size, None].copy()
    chosen = strength >= weakest
    if np.count_nonzero(chosen) > size * len(strength):
        for rows in slices(len(strength), BLOCK_CELLS // strength.shape[1]):
            tied = strength[rows] == weakest[rows]
            room = size - np.count_nonzero(chosen[rows] & ~tied, axis=1, keepdims=True)
            chosen[rows] &= ~tied | (tied.cumsum(axis=1) <= room)
    return np.flatnonzero(chosen).reshape(-1, size) % strength.shape[1]


def descending(values: Floats) -> Ints:
    """Order from the largest value down, earlier positions first among equals."""
    order = np.argsort(-values)  # several times quicker than a stable sort
    ordered = values[order]
    return np.argsort(-values, kind="stable") if (ordered[1:] == ordered[:-1]).any() else order


def strongest_first(strength: Floats, size: int) -> Ints:
    """Return one training set's `best_columns` from the strongest down."""
    (columns,) = best_columns(strength[None], size)
    return columns[descending(strength[columns])]
