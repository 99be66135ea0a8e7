"""Learn from the training samples how far an honest new sample may differ from them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from hdlss.model.guards import (
    TINY,
    AbundanceProfile,
    DistanceProfile,
    Guard,
    SequenceProfile,
    SeriesProfile,
    SpreadProfile,
    TableProfile,
    WholeProfile,
    log_distance,
)
from hdlss.model.model import nested_steps
from hdlss.model.objects import Respell
from hdlss.model.preparation import CentreRows, InPlace, ScaleToTotal, prepared_rows
from hdlss.model.step import Step
from hdlss.numerics.arrays import Floats, Ints, Table

OFF_SCALE_CHANCE, UNUSUAL_CHANCE = 1e-4, 2e-3
FEWEST_FOR_SPREAD = 20
UNLIMITED = (-np.inf, np.inf)


def table_guard(values: Floats, columns: Ints) -> Guard:
    """Return the guard for a table, given these of its prepared columns."""
    n = len(values)
    centre, variance = values.mean(axis=0), values.var(axis=0, ddof=1)
    floor = variance_floor(variance)
    profile = TableProfile(columns, centre, variance + floor)
    of_values = replace(profile, columns=np.arange(len(columns)))

    def left_out(rows: Floats) -> Floats:
        """A new sample has no part in the mean and variance, so leave each of these out too."""
        gaps = (rows - centre) * n / (n - 1)
        others = ((n - 1) * variance - gaps**2 * (n - 1) / n) / max(1, n - 2)
        return log_distance(gaps, np.maximum(others, 0) + floor)

    blocks = [block for _, block in prepared_rows((), values)]
    level, spread, seen = np.vstack([of_values.apply(block) for block in blocks]).T
    distance = np.concatenate([left_out(block) for block in blocks])
    wide = len(columns) >= FEWEST_FOR_SPREAD
    return _guard(
        profile,
        _scale_limits(level, 0.75 * values.std()),
        _scale_limits(spread, np.log(1.5)) if wide else UNLIMITED,
        (-np.inf, max(_unusual_above(distance, np.log(1.25)), seen.max() + 0.01)),
    )


def raw_guard(X: Table, steps: Sequence[InPlace], kind: str) -> Guard | None:
    """Return the guard for a table as it comes, if a wrong scale may not show once prepared."""
    if any(isinstance(step, ScaleToTotal) for step in steps):
        guard = Guard(AbundanceProfile(), np.zeros(1), np.zeros(1), 1)
        return None if guard.apply(X).any() else guard
    if any(isinstance(step, CentreRows) and step.scale for step in steps):
        low, high = _scale_limits(SpreadProfile().apply(X)[:, 0], np.log(5))
        return Guard(SpreadProfile(), np.array([low]), np.array([high]), 1)
    if kind in ("counts", "composition"):
        # Nothing rescales these, and a few of them vary too much for their size to tell.
        return Guard(WholeProfile(), np.zeros(2), WholeProfile().apply(X).max(axis=0), 2)
    return None


def distance_guard(D: Floats) -> Guard:
    """Return the guard for a square matrix of distances."""
    typical, nearest = DistanceProfile().apply(others_distances(D)).T
    return _guard(
        DistanceProfile(),
        _scale_limits(typical, np.log(2)),
        (-np.inf, max(_unusual_above(nearest, np.log(1.25)), nearest.max())),
    )


def series_guard(series: Any) -> Guard:
    """Return the guard for series of numbers."""
    level, spread, length = SeriesProfile().apply(series).T
    return _guard(
        SeriesProfile(),
        _scale_limits(level, np.exp(np.median(spread))),
        _scale_limits(spread, np.log(2)),
        (length.min() - np.log(2), length.max() + np.log(2)),
    )


def sequence_guard(sequences: Any, steps: Sequence[Step]) -> Guard:
    """Return the guard for sequences; letters that the `steps` take as one are all known."""
    letters = set("".join(sequences).upper())
    for step in nested_steps(steps):
        if isinstance(step, Respell):
            letters.update(*step.replacements, *step.replacements.values())
    profile = SequenceProfile("".join(sorted(letters)))
    length = profile.apply(sequences)[:, 1]
    return _guard(profile, (0, 0.2), (length.min() - np.log(2), length.max() + np.log(2)))


def variance_floor(variance: Floats) -> float:
    """Return what to add to variances: a feature steady in a few samples may vary in the next."""
    return max(float(np.median(variance[variance > 0])) / 4, TINY) if variance.any() else 1.0


def others_distances(D: Floats) -> Floats:
    """Return each sample's distances without that to itself."""
    return D[~np.eye(len(D), dtype=bool)].reshape(len(D), -1)


def chance_limits(values: Floats, chance: float) -> tuple[float, float]:
    """Return limits that a new value passes, on each side, with about this chance."""
    middle, reach = _reach(values, chance)
    low, high = np.quantile(values, [2 * chance, 1 - 2 * chance]).tolist()
    return min(middle - reach, low), max(middle + reach, high)


def _guard(profile: Step, *limits: tuple[float, float]) -> Guard:
    """Join limits on the scale and, last, on how unusual a sample may be."""
    low, high = np.array(limits, dtype=np.float64).T
    return Guard(profile, low.copy(), high.copy(), len(limits) - 1)


def _scale_limits(values: Floats, margin: float) -> tuple[float, float]:
    """Allow what chance allows a new value, and at least `margin` beyond those seen."""
    scaled = values[values != np.log(TINY)]  # a flat sample has no spread to learn from
    if len(scaled) < 2:
        return UNLIMITED
    middle, reach = _reach(scaled, OFF_SCALE_CHANCE)
    return min(middle - reach, values.min() - margin), max(middle + reach, values.max() + margin)


def _unusual_above(values: Floats, margin: float) -> float:
    """Allow what chance allows a new value, and at least `margin` above nearly all seen."""
    middle, reach = _reach(values[values >= np.median(values) - 3], UNUSUAL_CHANCE)
    return max(middle + reach, float(np.quantile(values, 0.95)) + margin)


def _reach(values: Floats, chance: float) -> tuple[float, float]:
    """Return the median, and how far above it a new value lies only with this chance."""
    n, middle = len(values), float(np.median(values))
    spread = np.sqrt(np.pi / 2) * np.mean(np.abs(values - middle))
    return middle, float(-special.stdtrit(max(2, n - 1), chance) * spread * np.sqrt(1 + 1 / n))
