"""The log odds that a given share of a class's new samples will reach, from held-out scores."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from scipy.special import stdtrit

from hdlss.evaluation.held_out import HeldOut
from hdlss.model.calls import class_odds
from hdlss.numerics.arrays import Floats, Ints
from hdlss.procedure.calibration import other_folds, temperature


def units_needed(share: float) -> int:
    """Return how many units it takes for a new one to beat their lowest that often."""
    return ceil(share / (1 - share) - 1e-9)


@dataclass(frozen=True, eq=False)
class HeldOutOdds:
    """The log odds (tests x K) of every held-out test, on the scale of one model."""

    odds: Floats
    labels: Ints
    units: Ints

    @classmethod
    def for_model(cls, held_out: HeldOut) -> "HeldOutOdds":
        """Take all folds, for the model that learns from all samples."""
        factor = 1.0 if held_out.temperatures is None else temperature(held_out)
        return cls._scaled(held_out, factor)

    @classmethod
    def for_folds(cls, held_out: HeldOut) -> Iterator["HeldOutOdds"]:
        """Take for each fold the others, so that no label moves the floor that judges it."""
        for b in range(len(held_out.folds)):
            factor = 1.0 if held_out.temperatures is None else held_out.temperatures[b]
            yield cls._scaled(other_folds(held_out, b), factor)

    @classmethod
    def _scaled(cls, held_out: HeldOut, factor: float) -> "HeldOutOdds":
        runs, rows = np.nonzero(held_out.predicted >= 0)
        scores = replace(held_out, temperatures=None).scores[runs, rows]
        return cls(class_odds(scores * factor), held_out.labels[rows], held_out.units[rows])

    def floor(self, label: int, share: float) -> float:
        """Return the log odds for a class that this share of its new samples will reach."""
        own = self.labels == label
        odds, n = self.odds[own, label], len(np.unique(self.units[own]))
        if n < 2:
            return -np.inf
        # A new unit falls below the k-th lowest of n with a chance of k / (n + 1).
        rank = np.clip((n + 1) * (1 - share), 0.5, n)
        floor = np.quantile(odds, (rank - 0.5) / n, method="hazen")
        if n < units_needed(share):  # ranks do not reach that far, so assume a normal tail
            spread = odds.std() * np.sqrt((n + 1) / (n - 1))
            floor = min(floor, odds.mean() - stdtrit(n - 1, share) * spread)
        return float(floor)
