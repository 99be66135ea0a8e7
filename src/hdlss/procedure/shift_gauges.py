"""Learn from the training samples how to read a new sample's gain and offset."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hdlss.model.guards import TINY, DistanceProfile, SeriesProfile, TableProfile
from hdlss.model.preparation import InPlace, float_type, prepared
from hdlss.model.scores import Linear, Select
from hdlss.model.shifts import Change, Shift, profile_gauge
from hdlss.model.step import Step
from hdlss.numerics.arrays import BLOCK_CELLS, Floats, Ints, Table, dense, slices
from hdlss.preprocessing.columns import spaced
from hdlss.procedure.guard_limits import (
    FEWEST_FOR_SPREAD,
    chance_limits,
    others_distances,
    variance_floor,
)

#: How often an honest sample may read too high. It is marked only if its class depends on that.
#: A second gauge of the same samples gets less, as false marks add up.
CHANCE, SECOND_CHANCE = 0.01, 0.003
MOST_ROWS, FEWEST_ROWS, TRIED_CELLS = 200, 20, 1 << 22
MOST_COLUMNS = 600
NUDGE, FOLDS, LEAST_RESPONSE = 0.5, 8, 0.3
RIDGES = np.array([0.003, 0.03, 0.3, 3])


def table_shifts(
    X: Table,
    steps: Sequence[InPlace],
    values: Floats,
    profile: TableProfile,
    gain_chance: float = CHANCE,
) -> tuple[Shift, ...]:
    """Return the shifts that a table's preparation lets through.

    `values` are the prepared columns that the `profile` reads.
    """
    rows = spaced(X.shape[0], np.clip(TRIED_CELLS // X.shape[1], FEWEST_ROWS, MOST_ROWS))
    places = spaced(len(profile.columns), MOST_COLUMNS)
    columns, before = profile.columns[places], values[np.ix_(rows, places)]
    offset = _offset(dense(X[np.ix_(rows, columns)]))
    if offset is None:
        return ()
    signed = offset.lowest < 0
    shifts = []
    for change, chance in ((Change(), gain_chance), (offset, SECOND_CHANCE)):
        moves = _nudged(change, X, rows, steps, columns) - before
        if np.abs(moves).max() > 1e-4 * before.std():
            gauge, readings, response = _steadiest_gauge(before, moves)
            if response >= LEAST_RESPONSE:
                # The training samples themselves, if classified again, must read as usual too.
                (shift,) = _shift(change, (Select(columns), gauge), readings, chance)
                low, high = np.quantile(gauge.apply(before), [0.05, 0.95]).tolist()
                shifts.append(replace(shift, low=min(shift.low, low), high=max(shift.high, high)))
            # A gain leaves the level of centred values alone, and shows in their spread.
            if change is not offset and signed and len(columns) >= FEWEST_FOR_SPREAD:
                spreads = np.log([row.std() for row in values if np.ptp(row)])
                shifts += _shift(change, profile_gauge(profile, 1), spreads, SECOND_CHANCE)
    return tuple(shifts)


def distance_shifts(D: Floats) -> tuple[Shift, ...]:
    """Return the shifts of a sample's distances to the training samples."""
    typical = DistanceProfile().apply(others_distances(dense(D)))[:, 0]
    gauge, offset = profile_gauge(DistanceProfile(), 0), Change(float(np.median(D)) / 10, 0.0)
    return (*_shift(Change(), gauge, typical), *_shift(offset, gauge, typical))


def series_shifts(series: Any) -> tuple[Shift, ...]:
    """Return the shifts of series of numbers."""
    level, spread, _ = SeriesProfile().apply(series).T
    offset = Change(float(np.exp(np.median(spread))) / 2)
    return (
        *_shift(Change(), profile_gauge(SeriesProfile(), 1), spread),
        *_shift(offset, profile_gauge(SeriesProfile(), 0), level),
    )


def _offset(raw: Floats) -> Change | None:
    """Return the offset that suits these values, or None if all are zero."""
    sizes = np.abs(raw[np.abs(raw) > 0])
    if not sizes.size:
        return None
    return Change(float(np.quantile(sizes, 0.1)) / 2, -np.inf if (raw < 0).any() else 0.0)


def _nudged(
    change: Change, X: Table, rows: Ints, steps: Sequence[InPlace], columns: Ints
) -> Floats:
    """Return some prepared columns of these rows, after a small change to the raw values."""
    parts = []
    for piece in slices(len(rows), BLOCK_CELLS // X.shape[1]):
        raw: Floats = dense(X[rows[piece]]).astype(float_type(X), copy=False)
        parts.append(prepared(steps, change.made(raw, np.full(len(raw), NUDGE)))[:, columns])
    return np.vstack(parts)


def _steadiest_gauge(values: Floats, moves: Floats) -> tuple[Linear, Floats, float]:
    """Return the gauge that best follows the samples' `moves`, with its held-out readings.

    Last comes how much of a held-out sample's move it reads: none, if the mean move is only noise.
    """
    fold_of = np.arange(len(values)) % FOLDS
    readings, responses = np.empty((2, len(values), len(RIDGES)))
    for fold in np.unique(fold_of):
        held = fold_of == fold
        centre, weights = _gauges(values[~held], moves[~held])
        readings[held] = (values[held] - centre) @ weights.T
        responses[held] = moves[held] @ weights.T
    best = int(np.abs(readings).mean(axis=0).argmin())
    centre, weights = _gauges(values, moves)
    return (
        Linear(centre, weights[[best]], np.zeros(1)),
        readings[:, best],
        responses[:, best].mean(),
    )


def _gauges(values: Floats, moves: Floats) -> tuple[Floats, Floats]:
    """Return the mean and, for each ridge, the weights that read the mean move as one.

    This is generalised least squares, so a difference between classes is not read as a shift.
    """
    centre, variance = values.mean(axis=0), values.var(axis=0)
    scale = np.sqrt(variance + variance_floor(variance))
    z, way = (values - centre) / scale, moves.mean(axis=0) / scale
    sizes, axes = np.linalg.eigh(z @ z.T)
    shares = (way @ z.T @ axes) / (sizes + RIDGES[:, None] * max(z.shape))
    weights = way - shares @ axes.T @ z
    return centre, weights / scale / np.maximum(weights @ way, TINY)[:, None]


def _shift(
    change: Change, gauge: tuple[Step, ...], readings: Floats, chance: float = CHANCE
) -> list[Shift]:
    if len(readings) < 2:
        return []
    return [Shift(change, gauge, *chance_limits(readings, chance))]
