"""Move a model's guards and marks to a new site, whose ordinary samples must pass them."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from hdlss.model.guards import Guard, TableProfile
from hdlss.numerics.arrays import Floats

if TYPE_CHECKING:
    from hdlss.model.model import Model

#: In robust standard deviations, so that a wild sample in the cohort widens no limit.
GUARD_REACH, SHIFT_REACH = 5.0, 3.0
_MAD_TO_DEVIATION = 1.4826


def recentred(model: Model, moves: Floats) -> Model:
    """Return the model that expects each prepared feature to lie higher by `moves`."""
    plausible, guard = model.plausible, model.guard
    assert plausible is not None
    assert plausible.baseline is not None
    if guard is not None and isinstance(profile := guard.profile, TableProfile):
        profile = replace(profile, centre=profile.centre + moves[profile.columns])
        guard = replace(guard, profile=profile)
    baseline = replace(plausible.baseline, centre=plausible.baseline.centre + moves)
    plausible = replace(plausible, means=plausible.means + moves, baseline=baseline)
    return replace(model, guard=guard, plausible=plausible)


def admitting(model: Model, raw: Floats, ready: Floats) -> Model:
    """Return the model whose limits take in the bulk of a cohort.

    They are never drawn in, as the cohort may lack a class.
    """
    gaps = np.isnan(raw).mean(axis=1)
    return replace(
        model,
        raw_guard=_widened(model.raw_guard, raw),
        guard=_widened(model.guard, ready),
        max_missing=max(model.max_missing, float(min(gaps.max(), (1 + gaps.mean()) / 2))),
    )


def with_shifts_undone(model: Model, ready: Floats) -> Model:
    """Return the model to which the level and gain of this cohort are usual."""
    shifts = []
    for shift in model.shifts:
        low, high = _bulk(shift.apply(ready), SHIFT_REACH)
        shifts.append(
            replace(shift, low=min(shift.low, float(low)), high=max(shift.high, float(high)))
        )
    # They know the levels of the training site only.
    witnesses = model.witnesses and replace(model.witnesses, shifts=())
    return replace(model, shifts=tuple(shifts), witnesses=witnesses)


def _widened(guard: Guard | None, values: Floats) -> Guard | None:
    if guard is None:
        return None
    low, high = _bulk(guard.profile.apply(values), GUARD_REACH)
    return replace(guard, low=np.minimum(guard.low, low), high=np.maximum(guard.high, high))


def _bulk(numbers: Floats, reach: float) -> tuple[Floats, Floats]:
    middle = np.median(numbers, axis=0)
    half = reach * _MAD_TO_DEVIATION * np.median(np.abs(numbers - middle), axis=0)
    return middle - half, middle + half
