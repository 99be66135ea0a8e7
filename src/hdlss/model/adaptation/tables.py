"""The parts of adapting that a model of several tables does for each."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from hdlss.data.finding import Finding
from hdlss.data.inputs import Inputs
from hdlss.errors import InputError, listed
from hdlss.model.adaptation.units import converted
from hdlss.model.baseline import Baseline
from hdlss.model.by_table import ByTable
from hdlss.model.preparation import InPlace, prepared
from hdlss.model.site_views import Rescale
from hdlss.numerics.arrays import Bools, Floats

if TYPE_CHECKING:
    from hdlss.model.model import Model


def with_every_table(model: Model, X: Floats, new: Inputs) -> tuple[Bools, list[Finding]]:
    """Mark the samples to adapt from, since one that lacks a table shows nothing of its shift."""
    lacked = {table.name: table.lacked(X) for table in model.tables}
    whole = ~np.any([np.zeros(len(X), dtype=bool), *lacked.values()], axis=0)
    if not whole.any():
        names = listed(name for name, marks in lacked.items() if marks.any())
        raise InputError(
            f"Adapting needs samples that have every table, and these lack {names}. Train a model "
            "on the tables that both sites measure."
        )
    left_out = Finding("adapted-from-whole", samples=np.array(new.ids)[~whole])
    return whole, [left_out] * (not whole.all())


def tables_on_scale(
    model: Model, baseline: Baseline, X: Floats
) -> tuple[Model, Floats, list[Finding]]:
    """Convert each table that is on another scale; return the prepared values too."""
    first, later = _split(model)
    ready, steps, findings = prepared(model.preparation, X), list(first.steps), []
    for number, (table, own) in enumerate(zip(model.tables, first.tables, strict=True)):
        if table.marks(X, ready)[:, 0].mean() > 0.5:
            usual = baseline.narrowed(table.places)
            centre, gaps = usual.centre / own.gain, usual.gaps / own.gain
            usual = replace(usual, centre=centre, gaps=gaps, variance=usual.variance / own.gain**2)
            steps[number], found = converted(own.steps, usual, X[:, own.columns], table.faint)
            findings += [Finding("in-table", table=table.name, finding=one) for one in found]
    if not findings:
        return model, ready, []
    model = replace(model, preparation=(replace(first, steps=tuple(steps)), *later), shifts=())
    return model, prepared(model.preparation, X), findings


def followed_by(model: Model, step: Rescale) -> tuple[InPlace, ...]:
    """Return the preparation that also adds the step's offsets, except in a lacking table."""
    if not model.tables:
        return (*model.preparation, step)
    first, later = _split(model)
    steps = tuple(
        (*own.steps, Rescale(1.0, np.asarray(step.offset)[own.columns] / own.gain))
        for own in first.tables
    )
    return (replace(first, steps=steps), *later)


def _split(model: Model) -> tuple[ByTable, list[InPlace]]:
    first, *later = model.preparation
    assert isinstance(first, ByTable)
    return first, later
