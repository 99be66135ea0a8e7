"""Bring a model of an earlier format up to date. Its predictions never change."""

from dataclasses import replace

import numpy as np

from hdlss.model.gaps import Plausible
from hdlss.model.guards import DistanceProfile, Guard, SeriesProfile, TableProfile
from hdlss.model.model import Model
from hdlss.model.preparation import Fill
from hdlss.model.shifts import Change, Shift, profile_gauge


def from_format_1(model: Model) -> Model:
    """Work out the checks of gaps and shifts from the guard, which is all that format 1 has."""
    if model.guard is None:
        return model
    guard = model.guard
    match guard.profile:
        case TableProfile() as profile:
            shifts = _shifts(guard, (Change(), 0), (Change(), 1))
            if all(isinstance(step, Fill) for step in model.preparation):
                shifts += _shifts(guard, (Change(float(np.sqrt(profile.variance.mean()))), 0))
            return replace(model, plausible=_plausible(model, profile), shifts=shifts)
        case DistanceProfile():
            return replace(model, shifts=_shifts(guard, (Change(), 0)))
        case SeriesProfile():
            offset = Change(float(guard.high[0] - guard.low[0]) / 10)
            return replace(model, shifts=_shifts(guard, (Change(), 1), (offset, 0)))
    return model


def _plausible(model: Model, profile: TableProfile) -> Plausible:
    """Outside the guard's columns, the fill stands for the mean, with a typical spread."""
    means = next(step for step in model.preparation if isinstance(step, Fill)).values.astype(float)
    spread = np.full(len(means), np.sqrt(np.median(profile.variance)))
    means[profile.columns], spread[profile.columns] = profile.centre, np.sqrt(profile.variance)
    faint = model.absence is not None and bool(np.isnan(model.absence.value))
    return Plausible(means[None], spread, -np.inf, faint)


def _shifts(guard: Guard, *gauged: tuple[Change, int]) -> tuple[Shift, ...]:
    """Pair changes with the guard's numbers; most samples lie in the middle half of its limits."""
    shifts = []
    for change, number in gauged:
        low, high = float(guard.low[number]), float(guard.high[number])
        if np.isfinite(quarter := (high - low) / 4):
            gauge = profile_gauge(guard.profile, number)
            shifts.append(Shift(change, gauge, low + quarter, high - quarter))
    return tuple(shifts)
