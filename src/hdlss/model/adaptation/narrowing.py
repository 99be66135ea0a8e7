"""Make a model do without the features that a site does not measure."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from hdlss.model.baseline import Baseline
from hdlss.model.guards import Guard, TableProfile
from hdlss.model.predictor import Predictor
from hdlss.model.preparation import Blank, Fill, InPlace, MedianNormalise
from hdlss.model.site_views import Rescale, Widen
from hdlss.numerics.arrays import Bools, Ints

if TYPE_CHECKING:
    from hdlss.model.model import Model


def evidence_left(predictor: Predictor, baseline: Baseline, kept: Bools) -> float:
    """Return the share of the class means' separation in score that some features give alone."""
    separations = []
    for gaps in (baseline.gaps, baseline.gaps * kept):
        scores = predictor.scores(baseline.centre + gaps)
        scores = scores - scores.mean(axis=1, keepdims=True)
        separations.append(scores - scores.mean(axis=0))
    whole, left = separations
    if not (total := np.vdot(whole, whole)):
        return float(kept.mean())
    return float(np.clip(np.vdot(whole, left) / total, 0, 1))


def narrowed(model: Model, baseline: Baseline, columns: Ints) -> Model:
    """Return the model that takes only these features; the others stay midway between classes."""
    assert model.features is not None
    assert model.plausible is not None
    steps = (Widen(columns, baseline.centre), *model.predictor.steps)
    absence, plausible = model.absence, model.plausible
    if absence is not None:
        prevalence = absence.prevalence[columns]
        fewest = int(absence.fewest * prevalence.sum() / absence.prevalence.sum())
        absence = replace(absence, prevalence=prevalence, fewest=fewest)
    return replace(
        model,
        predictor=replace(model.predictor, steps=steps),
        features=tuple(model.features[column] for column in columns),
        n_features=len(columns),
        preparation=tuple(_narrowed_step(step, columns) for step in model.preparation),
        absence=absence,
        guard=_narrowed_guard(model.guard, baseline, columns),
        plausible=replace(
            plausible,
            means=plausible.means[:, columns],
            spread=plausible.spread[columns],
            baseline=baseline.narrowed(columns),
        ),
        shifts=(),
        witnesses=None,
    )


def _narrowed_step(step: InPlace, columns: Ints) -> InPlace:
    match step:
        case Fill(values):
            return Fill(values[columns])
        case Blank(silenced):
            return Blank(np.flatnonzero(np.isin(columns, silenced)))
        case MedianNormalise(np.ndarray() as reference):
            return replace(step, reference=reference[columns])
        case Rescale(gain, offset):
            return Rescale(
                *(p[columns] if isinstance(p, np.ndarray) else p for p in (gain, offset))
            )
    return step


def _narrowed_guard(guard: Guard | None, baseline: Baseline, columns: Ints) -> Guard | None:
    """Keep the guard's features that remain, and move its limits as a typical sample moves."""
    if guard is None or not isinstance(old := guard.profile, TableProfile):
        return None
    kept = np.isin(old.columns, columns)
    if kept.sum() < 2:
        return None
    new = TableProfile(
        np.searchsorted(columns, old.columns[kept]), old.centre[kept], old.variance[kept]
    )
    signs = np.resize([1, -1], len(baseline.centre))
    typical = baseline.centre + np.outer([1, -1], signs * np.sqrt(baseline.variance))
    moves = (new.apply(typical[:, columns]) - old.apply(typical)).mean(axis=0)
    return replace(guard, profile=new, low=guard.low + moves, high=guard.high + moves)
