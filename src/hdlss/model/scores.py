"""Steps that turn vectors into class scores.

The engine gives the arrays of `Linear` and `Quadratic` a leading batch axis and applies them to
a batch of test sets, so resampling and prediction run the same code.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hdlss.model.step import Step
from hdlss.numerics.arrays import Floats, Ints, Table, column_blocks, dense, slices

_TILE_CELLS = 1 << 16


@dataclass(frozen=True, eq=False)
class Select(Step, kind="select"):
    """Keep some columns."""

    columns: Ints

    def apply(self, X: Table) -> Floats:
        return dense(X[:, self.columns])


@dataclass(frozen=True, eq=False)
class Linear(Step, kind="linear"):
    """Score class k by ``weights[k] @ (x - centre) + offsets[k]``."""

    centre: Floats
    weights: Floats
    offsets: Floats

    def apply(self, X: Table) -> Floats:
        many_rows = isinstance(X, np.ndarray) and X.dtype == np.float64 and X.shape[-2] > 24
        # Centring costs more than the product, and matters only when the offset is large.
        if (
            many_rows
            and X.ndim == self.weights.ndim == 2
            and (abs(self.weights) @ abs(self.centre) < 1e5).all()
        ):
            return X @ self.weights.T + (self.offsets - self.weights @ self.centre)
        scores = _offsets_for(X, self.offsets)
        for rows, columns, tile in _centred_tiles(X, self.centre):
            scores[..., rows, :] += tile @ self.weights[..., columns].mT
        return scores


@dataclass(frozen=True, eq=False)
class Quadratic(Step, kind="quadratic"):
    """Score class k by ``curvature[k] @ z**2 + weights[k] @ z + offsets[k]``, z = x - centre."""

    centre: Floats
    curvature: Floats
    weights: Floats
    offsets: Floats

    def apply(self, X: Table) -> Floats:
        scores = _offsets_for(X, self.offsets)
        for rows, columns, tile in _centred_tiles(X, self.centre):
            scores[..., rows, :] += tile @ self.weights[..., columns].mT
            scores[..., rows, :] += np.square(tile, out=tile) @ self.curvature[..., columns].mT
        return scores


@dataclass(frozen=True, eq=False)
class Temperature(Step, kind="temperature"):
    """Multiply scores by a positive factor, which calibrates their probabilities."""

    scale: float

    def apply(self, X: Floats) -> Floats:
        return X * self.scale


def _offsets_for(X: Table, offsets: Floats) -> Floats:
    return np.zeros((*X.shape[:-1], 1)) + offsets[..., None, :]


def _centred_tiles(X: Table, centre: Floats) -> Iterator[tuple[slice, slice, Floats]]:
    """Yield X less the centre in pieces that stay in cache and follow the order in memory."""
    n, d = X.shape[-2:]
    by_rows = isinstance(X, np.ndarray) and X.ndim == 2 and X.flags.c_contiguous
    height = max(16, _TILE_CELLS // max(d, 1)) if by_rows else n
    for columns in column_blocks(min(height, n), d, _TILE_CELLS):
        block, origin = dense(X[..., columns]), centre[..., None, columns]
        for rows in slices(n, height):
            yield rows, columns, np.subtract(block[..., rows, :], origin, dtype=float)
