"""Steps that show a table to a member of the default classifier, missing values and all."""

from dataclasses import dataclass

import numpy as np

from hdlss.model.step import Step
from hdlss.numerics.arrays import Floats, Ints, Table, column_blocks, dense, slices
from hdlss.numerics.gram import squared_distances

_TINY = float(np.finfo(np.float64).tiny)
_TIE_WIDTH = 1e-4  # of the span of the knots: values this close to a knot count as nearly equal


@dataclass(frozen=True, eq=False)
class Relative(Step, kind="relative"):
    """Keep some columns, measured against the mean and deviation of their whole sample."""

    columns: Ints

    def apply(self, X: Table) -> Floats:
        return relative(dense(X[:, self.columns]), *row_moments(X))


@dataclass(frozen=True, eq=False)
class Slopes(Step, kind="slopes"):
    """Take the rise from each of some columns to the next."""

    columns: Ints

    def apply(self, X: Table) -> Floats:
        return dense(X[:, self.columns + 1]) - dense(X[:, self.columns])


@dataclass(frozen=True, eq=False)
class SmoothRanks(Step, kind="smooth_ranks"):
    """Estimate each value's rank, from 0 to 1, along straight lines between a few `knots`.

    The knots, two or more rows, are the middles of equal shares of the present values. A value
    equal to several knots takes their middle rank. Missing values, whose share is `absent`, rank
    below all others, as they would if they were below detection.
    """

    knots: Floats
    absent: Floats

    def apply(self, X: Floats) -> Floats:
        knots, levels = self.knots, len(self.knots)
        tie = _TIE_WIDTH * (knots[-1] - knots[0]) + np.finfo(knots.dtype).tiny
        ranks = np.full(X.shape, levels / 2, dtype=np.float32)
        with np.errstate(over="ignore"):
            for k, gap in enumerate(np.diff(knots, axis=0)):
                along = X - knots[k]
                along -= gap / 2
                along /= gap + tie
                # The outer lines run on for the half share that lies beyond their knots.
                ranks += along.clip(-1 if k == 0 else -0.5, 1 if k == levels - 2 else 0.5, along)
        ranks *= (1 - self.absent) / levels
        ranks += self.absent
        np.copyto(ranks, self.absent / 2, where=np.isnan(X))
        return ranks


@dataclass(frozen=True, eq=False)
class Ranks(Step, kind="ranks"):
    """Count the `thresholds` (at most 255 rows) that each value exceeds; NaN exceeds none.

    Only stored models of format 1 have this step.
    """

    thresholds: Floats

    def apply(self, X: Floats) -> Floats:
        counts = np.zeros(X.shape, dtype=np.uint8)
        for part in slices(len(self.thresholds), 8):
            passed = self.thresholds[part, None] < X
            counts += passed.view(np.uint8).sum(axis=0, dtype=np.uint8)
        return counts.astype(np.float32)


@dataclass(frozen=True, eq=False)
class ClippedLinear(Step, kind="clipped_linear"):
    """Score class k by ``weights[k] @ z + offsets[k]``, with z as `z_scores` gives it.

    With `folded`, z loses its sign, so the scores follow each feature's spread.
    """

    centre: Floats
    scale: Floats
    limit: float
    weights: Floats
    offsets: Floats
    folded: bool = False

    def apply(self, X: Table) -> Floats:
        scores = np.tile(self.offsets, (X.shape[0], 1))
        for part in column_blocks(*X.shape):
            z = z_scores(dense(X[:, part]), self.centre[part], self.scale[part], self.limit)
            scores += (np.abs(z) if self.folded else z).astype(np.float64) @ self.weights[:, part].T
        return scores


@dataclass(frozen=True, eq=False)
class GaussianKernel(Step, kind="gaussian_kernel"):
    """Score class k by ``weights[k] @ exp(-|(x - rows) * scales|**2) + offsets[k]``.

    Only stored models of format 1 have this step.
    """

    holds_training_rows = True

    rows: Ints
    scales: Floats
    weights: Floats
    offsets: Floats

    def apply(self, X: Floats) -> Floats:
        scales = self.scales.astype(np.float64)
        closeness = np.exp(-squared_distances(X * scales, self.rows * scales))
        return closeness @ self.weights.T + self.offsets


@dataclass(frozen=True, eq=False)
class Radius(Step, kind="radius"):
    """Describe each sample by the log of its mean squared distance from a centre."""

    centre: Floats

    def apply(self, X: Table) -> Floats:
        squares, counts = np.zeros((2, X.shape[0]))
        for part in column_blocks(*X.shape):
            gaps = np.subtract(dense(X[:, part]), self.centre[part], dtype=np.float64)
            counts += _zero_missing(gaps)
            squares += np.vecdot(gaps, gaps)
        return np.log(squares / np.where(counts > 0, counts, np.nan) + _TINY)[:, None]


def z_scores(values: Floats, centre: Floats, scale: Floats, limit: float) -> Floats:
    """Return float32 ``(values - centre) / scale`` within +-`limit`, and zero for NaN."""
    z = values - centre
    with np.errstate(over="ignore"):
        z /= scale
        z = z.astype(np.float32, copy=False)
    np.clip(z, -limit, limit, out=z)
    _zero_missing(z)
    return z


def row_moments(X: Table) -> tuple[Floats, Floats]:
    """Return the mean and standard deviation of each row's present values, as columns."""
    counts, means, squares = np.zeros((3, X.shape[0]))
    for part in column_blocks(*X.shape):
        block = dense(X[:, part]).astype(np.float64, order="C")
        missing = np.isnan(block)
        count = _zero_missing(block)
        mean = block.sum(axis=1) / np.maximum(count, 1)
        block -= mean[:, None]
        if missing.any():
            block[missing] = 0.0
        share = count / np.maximum(counts + count, 1)
        squares += np.vecdot(block, block) + counts * share * (mean - means) ** 2
        means += share * (mean - means)
        counts += count
    return means[:, None], np.sqrt(squares / np.maximum(counts, 1))[:, None]


def relative(values: Floats, means: Floats, deviations: Floats) -> Floats:
    """Return float32 values in their rows' standard units."""
    gaps = values - means
    gaps /= np.where(deviations > 0, deviations, 1.0)
    return gaps.astype(np.float32, copy=False)


def _zero_missing(block: Floats) -> Ints:
    """Overwrite NaN with zero, and count each row's other values."""
    missing = np.isnan(block)
    if not missing.any():
        return np.full(len(block), block.shape[1])
    block[missing] = 0.0
    return block.shape[1] - missing.sum(axis=1)
