"""Prepared values as the tests should see them, made a block of columns at a time."""

from dataclasses import dataclass

import numpy as np

from hdlss.model.preparation import prepared_rows
from hdlss.numerics.arrays import Bools, Floats, Ints, Table, column_blocks, dense
from hdlss.numerics.block_map import block_map

#: A sample is wild if its nearest neighbour is this many times as far as is usual.
WILD_RATIO = 5
#: A sample's lowest value stands for "absent" if this share of its features have it.
FLOOR_SHARE, FEWEST_AT_FLOOR = 0.05, 3

Columns = slice | Ints


@dataclass(frozen=True, eq=False)
class Detections:
    """Which of a table's raw values are absent: missing, or at their sample's floor."""

    X: Table
    #: For each sample, what an undetected feature reads.
    floors: Floats

    def absent(self, columns: Columns) -> Bools:
        """Mark the absent values of some columns."""
        block = dense(self.X[:, columns])
        return np.isnan(block) | (block == self.floors[:, None])

    def counts(self, labels: Ints, items: Ints) -> tuple[Ints, Ints]:
        """Count the samples of each class (K x d), and the items (d), that show each feature."""
        classes = np.eye(labels.max() + 1, dtype=np.float32)[labels].T
        order = np.argsort(items, kind="stable")
        starts = np.unique(items[order], return_index=True)[1]

        def count(columns: slice) -> Ints:
            seen = ~self.absent(columns)
            in_items = seen if len(starts) == len(items) else np.add.reduceat(seen[order], starts)
            return np.vstack([classes @ seen, np.count_nonzero(in_items, axis=0)]).astype(np.int16)

        counts = np.hstack([*block_map(count, column_blocks(*self.X.shape))])
        return counts[:-1], counts[-1]


def find_detections(X: Table) -> Detections:
    """Take zero for absent, unless a log has already given each sample a floor of its own."""
    lowest, ties = np.zeros(X.shape[0]), np.zeros(X.shape[0])
    for rows, block in prepared_rows((), X):
        least = np.fmin.reduce(block, axis=1)
        lowest[rows], ties[rows] = least, np.count_nonzero(block == least[:, None], axis=1)
    tied = ties >= max(FEWEST_AT_FLOOR, FLOOR_SHARE * X.shape[1])
    # The lowest of some scores or genotypes is a value like any other.
    logged = tied.mean() > 0.5 and (lowest != np.rint(lowest)).mean() > 0.5
    return Detections(X, np.where(logged & (ties > 1), lowest, 0.0))


def wild_pulls(distances: Floats, units: Ints) -> Floats:
    """Return the factor that brings each sample in to a usual distance; 1 for all but wild ones.

    One sample on another scale would swell every variance, and so hide every effect.
    """
    gaps = np.where(units[:, None] == units, np.inf, distances).min(axis=1)
    usual = np.median(gaps)
    wild = gaps > WILD_RATIO * usual
    pulls = np.ones(len(gaps))
    if usual > 0 and wild.sum() <= max(1, len(wild) / 10):
        pulls[wild] = usual / gaps[wild]
    return pulls


def pulled_in(block: Floats, pulls: Floats) -> Floats:
    """Move the wild rows towards the mean of the others, in a copy."""
    if (wild := pulls < 1).any():
        centre, block = block.mean(axis=0, where=~wild[:, None]), block.copy()
        block[wild] = centre + (block[wild] - centre) * pulls[wild, None]
    return block


@dataclass(frozen=True, eq=False)
class TestedValues:
    """A prepared table whose wild samples are pulled in, and whose absent values are alike.

    Normalising gives an absent feature a different value in each sample, which would pass the
    sample's depth or richness off as that feature's level. No label is used.
    """

    table: Table
    pulls: Floats
    detections: Detections

    @property
    def shape(self) -> tuple[int, int]:
        return self.table.shape

    def __getitem__(self, key: tuple[slice, Columns]) -> Floats:
        rows, columns = key
        block = pulled_in(dense(self.table[:, columns]), self.pulls)
        if (absent := self.detections.absent(columns)).any():
            totals = (block * absent).sum(axis=0, dtype=np.float64)
            level = (totals / np.maximum(absent.sum(axis=0), 1)).astype(block.dtype)
            block = np.where(absent, level, block)
        return block[rows]
