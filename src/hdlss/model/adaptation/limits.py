"""Move a model's guards and marks to a new site, whose ordinary samples must pass them."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from hdlss.model.guards import Guard, TableProfile
from hdlss.model.table_checks import TableChecks
from hdlss.numerics.arrays import Floats

if TYPE_CHECKING:
    from hdlss.model.model import Model

Checks = TypeVar("Checks", "Model", TableChecks)

#: In robust standard deviations, so that a wild sample in the cohort widens no limit.
GUARD_REACH, SHIFT_REACH = 5.0, 3.0
_MAD_TO_DEVIATION = 1.4826


def recentred(model: Model, moves: Floats) -> Model:
    """Return the model that expects each prepared feature to lie higher by `moves`."""
    plausible = model.plausible
    assert plausible is not None
    assert plausible.baseline is not None
    baseline = replace(plausible.baseline, centre=plausible.baseline.centre + moves)
    plausible = replace(plausible, means=plausible.means + moves, baseline=baseline)
    tables = tuple(
        replace(one, guard=_moved(one.guard, moves[one.columns])) for one in model.tables
    )
    return replace(model, guard=_moved(model.guard, moves), plausible=plausible, tables=tables)


def _moved(guard: Guard | None, moves: Floats) -> Guard | None:
    if guard is None or not isinstance(profile := guard.profile, TableProfile):
        return guard
    return replace(guard, profile=replace(profile, centre=profile.centre + moves[profile.columns]))


def admitting(model: Model, raw: Floats, ready: Floats) -> Model:
    """Return the model whose limits take in the bulk of a cohort.

    They are never drawn in, as the cohort may lack a class.
    """
    tables = (
        _admitting(one, raw[:, one.columns], ready[:, one.columns]) if len(one.places) else one
        for one in model.tables
    )
    return replace(_admitting(model, raw, ready), tables=tuple(tables))


def _admitting(checks: Checks, raw: Floats, ready: Floats) -> Checks:
    gaps = np.isnan(raw).mean(axis=1)
    return replace(
        checks,
        raw_guard=_widened(checks.raw_guard, raw),
        guard=_widened(checks.guard, ready),
        max_missing=max(checks.max_missing, float(min(gaps.max(), (1 + gaps.mean()) / 2))),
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
