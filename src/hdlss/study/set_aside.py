"""Scoring the samples that an analysis set aside as a test cohort."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hdlss.errors import InputError, counted, listed
from hdlss.evaluation.dependence import near_copies
from hdlss.io.dataset import Dataset
from hdlss.numerics.distances import pairwise_distances
from hdlss.predictor.model import Model
from hdlss.predictor.preparation import prepared
from hdlss.preprocessing.copies import working_copy
from hdlss.study.description import Description
from hdlss.study.material import Material
from hdlss.study.result import Validation
from hdlss.study.settings import Settings
from hdlss.study.validation import validate


def score_set_aside(
    test: Dataset,
    model: Model,
    material: Material,
    seen: Description,
    settings: Settings,
    command: Sequence[str] | None,
) -> Validation:
    """Score the final model on the test samples that are really new to it."""
    if not settings.independent:
        test = _without_copies(test, material, seen)
    # Forced, since a cohort on another scale is a finding, which the validation reports.
    return validate(model, test, prevalence=settings.prevalence, force=True, command=command)


def _without_copies(test: Dataset, material: Material, seen: Description) -> Dataset:
    """Drop the test samples that are near duplicates of a training sample."""
    across = test.X
    if test.kind != "distances":
        steps = seen.fit().preparation
        still_to_apply = steps[len(material.steps) :]
        across = pairwise_distances(
            prepared(steps, test.X),
            working_copy(still_to_apply, material.ready.X),
            metric=material.metric,
            **material.metric_params or {},
        )
    copies = near_copies(across, seen.distances, seen.design.units)
    if copies.all():
        raise InputError(
            "Every test sample is a near duplicate of a training sample, so they cannot test the "
            "model. Give --independent if they are unrelated."
        )
    if not copies.any():
        return test
    note = (
        f"Left {counted(int(copies.sum()), 'sample')} out of the test cohort as near duplicates "
        f"of training samples: {listed(np.array(test.samples)[copies])}."
    )
    return replace(test.subset(~copies), notes=[note])
