"""Products with the scaled within-class residuals of a table, a block of columns at a time."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from hdlss.numerics.arrays import Floats, Ints, Table, column_blocks, dense
from hdlss.numerics.block_map import block_map
from hdlss.numerics.jit import kernel
from hdlss.numerics.moments import ClassMoments

Result = TypeVar("Result")

_KEPT_CELLS = 1 << 21  # blocks are kept for the next product while they total under 16 MiB


class Residuals:
    """Z = (X - class means) * scale for one training set, its columns in a given order.

    Rows labelled -1 are left out.
    """

    def __init__(
        self,
        X: Table,
        labels: Ints,
        moments: ClassMoments,
        scale: Floats,
        order: Ints | None = None,
    ) -> None:
        self._X, self._moments, self._scale, self._order = X, moments, scale, order
        self._rows = np.flatnonzero(labels >= 0)
        self._labels = labels[self._rows]
        self.shape = len(self._rows), X.shape[1] if order is None else len(order)
        self._blocks = column_blocks(*self.shape)
        self._kept: dict[int, Floats] = {}

    def map(
        self, function: Callable[[slice, Floats], Result], start: int = 0, stop: int | None = None
    ) -> Iterator[Result]:
        """Apply a function to the positions and values of each block from `start` to `stop`."""
        stop = self.shape[1] if stop is None else stop

        def of_block(whole: slice) -> Result:
            low, high = max(start, whole.start), min(stop, whole.stop)
            block = self._block(whole)[:, low - whole.start : high - whole.start]
            return function(slice(low, high), block)

        blocks = [b for b in self._blocks if max(start, b.start) < min(stop, b.stop)]
        return block_map(of_block, blocks, self.shape[0] ** 2)

    def gram(self, start: int = 0, stop: int | None = None) -> Floats:
        """Return Z Z' over some of the columns."""
        gram = np.zeros((self.shape[0], self.shape[0]))
        for part in self.map(lambda _, block: block @ block.T, start, stop):
            gram += part
        return gram

    def of_features(self, vectors: Floats) -> Floats:
        """Return vectors Z' for K x d vectors."""
        # Unlike @, np.dot releases the GIL even when the result is small.
        return np.sum([*self.map(lambda part, block: np.dot(vectors[:, part], block.T))], axis=0)

    def of_samples(self, vectors: Floats, stop: int | None = None) -> Floats:
        """Return vectors Z for K x n vectors."""
        return np.concatenate([*self.map(lambda _, block: vectors @ block, 0, stop)], axis=-1)

    def _block(self, positions: slice) -> Floats:
        if positions.start in self._kept:
            return self._kept[positions.start]
        columns = positions if self._order is None else self._order[positions]
        origin, means = self._moments.origin[0, columns], self._moments.means[0][:, columns]
        block = np.empty((self.shape[0], len(origin)))
        block[:] = dense(self._X[:, columns])[
            self._rows if len(self._rows) < self._X.shape[0] else ...
        ]
        _subtract_means(
            block, self._labels, origin, np.ascontiguousarray(means), self._scale[columns]
        )
        if positions.stop * self.shape[0] <= _KEPT_CELLS:
            self._kept[positions.start] = block
        return block


@kernel
def _subtract_means(
    block: Floats, labels: Ints, origin: Floats, means: Floats, scale: Floats
) -> None:
    for i in range(len(block)):
        row, mean = block[i], means[labels[i]]
        for j in range(len(row)):
            row[j] = ((row[j] - origin[j]) - mean[j]) * scale[j]
