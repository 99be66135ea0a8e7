"""Tell whether a change of gain, or an added offset, may have changed a sample's class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdlss.model.predictor import Predictor
from hdlss.model.preparation import InPlace, prepared
from hdlss.model.scores import Select
from hdlss.model.step import Step, apply_steps
from hdlss.numerics.arrays import Bools, Floats, Ints, dense, row_pieces

FIRST_STRIDE, LONGEST_STRIDE, STRIDES = 0.5, 4.0, 14


@dataclass(frozen=True, eq=False)
class Change(Step, kind="change"):
    """A way to shift raw values: by a gain or, given its `unit`, by an offset.

    An offset takes no value below `lowest`.
    """

    unit: float | None = None
    lowest: float = -np.inf

    def made(self, X: Any, amounts: Floats) -> Any:
        """Return samples, each shifted by its own amount, which is on a log scale."""
        if X.ndim == 2:
            return self._shifted(X, amounts[:, None]).astype(X.dtype, copy=False)
        return np.fromiter(map(self._shifted, X, amounts), object, len(X))

    def _shifted(self, values: Floats, amounts: Floats) -> Floats:
        if self.unit is None:
            return values * np.exp(amounts)
        return np.maximum(values + self.unit * np.sinh(amounts), self.lowest)


@dataclass(frozen=True, eq=False)
class Shift(Step, kind="shift"):
    """A `gauge` that rises with a `change`, and on which most samples read `low` to `high`."""

    change: Change
    gauge: tuple[Step, ...]
    low: float
    high: float

    def apply(self, X: Any) -> Floats:
        """Return the reading of each prepared sample."""
        return apply_steps(self.gauge, X)[:, 0]

    def decides(
        self, raw: Any, ready: Any, scores: Floats, steps: Sequence[InPlace], predictor: Predictor
    ) -> Bools:
        """Mark the samples that read out of range, and get another class once brought back."""
        readings = self.apply(ready)
        excess = readings - np.clip(readings, self.low, self.high)
        middle, half = (self.low + self.high) / 2, (self.high - self.low) / 2
        calls, marks = scores.argmax(axis=1), np.zeros(len(scores), dtype=bool)
        suspects = np.flatnonzero(excess)
        for piece in row_pieces(len(suspects), raw):
            rows = suspects[piece]
            values = dense(raw[rows])
            # The further out a sample reads, the less that says of where in the range it began.
            leeway = np.clip(excess[rows], -half, half)
            # No undoing is exact, so a sure shift also counts if it only makes half of the lead.
            needed = np.where(np.abs(excess[rows]) > half, _lead(scores[rows], calls[rows]) / 2, 0)
            for targets in (middle - leeway, middle + leeway):
                undone, reached = self._brought_to(targets, np.sign(-excess[rows]), values, steps)
                explained = reached | (np.abs(self.apply(undone) - middle) <= half)
                marks[rows] |= explained & (_lead(predictor.scores(undone), calls[rows]) < needed)
        return marks

    def _brought_to(
        self, targets: Floats, ways: Floats, raw: Any, steps: Sequence[InPlace]
    ) -> tuple[Any, Bools]:
        """Return prepared samples shifted towards their target readings, and which got there.

        The strides double until one passes the target, and are halved from then on.
        """
        amounts, strides = np.zeros(len(ways)), np.full(len(ways), FIRST_STRIDE)
        passed = np.zeros(len(ways), dtype=bool)
        for _ in range(STRIDES):
            trial = amounts + ways * strides
            short = ways * (targets - self.apply(prepared(steps, self.change.made(raw, trial)))) > 0
            amounts = np.where(short, trial, amounts)
            passed |= ~short
            strides = np.where(passed, strides / 2, np.minimum(2 * strides, LONGEST_STRIDE))
        return prepared(steps, self.change.made(raw, amounts + ways * strides)), passed


def profile_gauge(profile: Step, number: int) -> tuple[Step, ...]:
    """Return the gauge that reads one of the numbers of a guard's profile."""
    return profile, Select(np.array([number]))


def _lead(scores: Floats, calls: Ints) -> Floats:
    """Return how far each sample's called class is ahead of the best other one."""
    called = np.arange(scores.shape[1]) == calls[:, None]
    return scores[called] - np.where(called, -np.inf, scores).max(axis=1)
