"""Steps that turn vectors into class scores.

The engine gives the arrays of `Linear` and `Quadratic` a leading batch axis and applies them to
a batch of test sets, so resampling and prediction run the same code.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hdlss.numerics.arrays import Floats, Ints, Table, column_blocks, dense
from hdlss.predictor.step import Step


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
        scores = np.zeros((X.shape[-2], 1)) + self.offsets[..., None, :]
        for columns, block in _centred_blocks(X, self.centre):
            scores = scores + block @ self.weights[..., columns].mT
        return scores


@dataclass(frozen=True, eq=False)
class Quadratic(Step, kind="quadratic"):
    """Score class k by ``curvature[k] @ z**2 + weights[k] @ z + offsets[k]``, z = x - centre."""

    centre: Floats
    curvature: Floats
    weights: Floats
    offsets: Floats

    def apply(self, X: Table) -> Floats:
        scores = self.offsets[..., None, :]
        for columns, block in _centred_blocks(X, self.centre):
            scores = scores + block @ self.weights[..., columns].mT
            scores += np.square(block, out=block) @ self.curvature[..., columns].mT
        return scores


@dataclass(frozen=True, eq=False)
class Temperature(Step, kind="temperature"):
    """Multiply scores by a positive factor, which calibrates their probabilities."""

    scale: float

    def apply(self, X: Floats) -> Floats:
        return X * self.scale


def _centred_blocks(X: Table, centre: Floats) -> Iterator[tuple[slice, Floats]]:
    for columns in column_blocks(X.shape[-2], X.shape[-1]):
        yield columns, np.subtract(dense(X[..., columns]), centre[..., None, columns], dtype=float)
