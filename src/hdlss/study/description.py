"""Everything that is computed once from all samples: design, tests, features and final fit.

None of it reaches the cross-validation but the design and its folds.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hdlss import progress
from hdlss.engine.folds import Folds, make_folds, units_per_class
from hdlss.engine.inputs import require_variation
from hdlss.errors import InputError, listed
from hdlss.evaluation.geometry import describe_geometry
from hdlss.evaluation.tested_values import TestedValues, find_detections, wild_pulls
from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.parallel import meanwhile
from hdlss.study import checks
from hdlss.study.design import Design, with_safe_specimens
from hdlss.study.features import class_profiles, describe_features
from hdlss.study.final import Fit, fit_all_rows
from hdlss.study.hidden_groups import observed_design
from hdlss.study.inputs import Selection
from hdlss.study.material import Material
from hdlss.study.parts import (
    Check,
    Cohort,
    Difference,
    Features,
    Neighbours,
    Profiles,
    SampleMap,
    Significance,
)
from hdlss.study.rules import Candidate
from hdlss.study.settings import PERMUTATIONS, Settings, default_repeats
from hdlss.study.shape import describe_difference, shape_of
from hdlss.study.significance import FEW, LEVEL, fixed_test


@dataclass(frozen=True, eq=False)
class Description:
    """The results that need no cross-validation."""

    cohort: Cohort
    design: Design
    folds: Folds
    #: The true labels above their permutations.
    labellings: Ints
    distances: Floats
    significance: Significance
    difference: Difference
    sample_map: SampleMap
    features: Features | None
    profiles: Profiles | None
    neighbours: Neighbours | None
    #: Waits for the final fit, which may go on beside the cross-validation.
    fit: Callable[[], Fit]
    checks: list[Check]


def describe(
    selection: Selection,
    material: Material,
    chosen: Candidate,
    settings: Settings,
    notes: list[str],
) -> Description:
    """Describe the samples. The fully prepared table lives until the final fit ends."""
    data, n_jobs = selection.data, material.ready.n_jobs
    with progress.task("Distances"):
        preparation, prepared = material.for_all_rows()
        table = prepared.X if data.kind == "table" else None
        if table is not None:
            require_variation(table)
        distances = prepared.distances(material.metric, material.metric_params)
    if not distances.any():
        raise InputError("All samples are the same, so no rule can tell the classes apart.")

    shape = shape_of(distances)
    design, found = selection.design, list[Check]()
    if not settings.independent:
        subjects_given = selection.cohort.groups is not None and design.groups is not None
        design, found = observed_design(design, subjects_given, shape, data)
    if settings.replicates is None:
        design = with_safe_specimens(design)
    cohort = replace(selection.cohort, units=design.units)
    folds = _folds(design, selection, settings, notes)
    chosen.rule._check_task(folds.counts, folds.classes)

    with progress.task("Final model"):
        fitting = chosen.rule, prepared, preparation, design, selection, settings.panel
        # On objects this fit measures the distances that the folds share, so it must come first.
        fit = meanwhile(partial(fit_all_rows, *fitting), 1 if table is None else material.fold_jobs)

    rng = np.random.default_rng([settings.random_state, 1])
    labellings = design.labellings(max(settings.permutations, PERMUTATIONS), rng)
    runs = labellings if settings.refit else labellings[: settings.permutations + 1]
    values = None
    if table is not None:
        if material.plan.for_tests is not None:
            table = material.plan.for_tests.fit(data.X)[1]
        values = TestedValues(table, wild_pulls(distances, design.units), find_detections(data.X))
        if (wild := values.pulls < 1).any():
            notes.append(
                "For the permutation test and the feature statistics only, these wild samples were "
                "moved in to a usual distance from the others: "
                f"{listed(np.array(data.samples)[wild])}."
            )
    test = fixed_test(values, shape, design, runs, n_jobs)

    features = sparse_p = None
    if values is not None:
        features = describe_features(
            data, values, design, cohort.positive, folds, test, settings.prespecified, n_jobs
        )
        found += checks.check_preselection(features)
        found += checks.check_giveaways(features, design.labels)
        sparse_p = test.parts[FEW] if features.reliable.any() else None
    found += checks.check_side_quantities(data, design, material.has_library_size)
    found += checks.check_outliers(distances, cohort) + checks.check_few_subjects(design)
    return Description(
        cohort=cohort,
        design=design,
        folds=folds,
        labellings=labellings,
        distances=distances,
        significance=test,
        difference=describe_difference(
            distances, design, runs, cohort.classes, test.p_value, sparse_p, LEVEL
        ),
        sample_map=shape.sample_map(material.distance_words),
        features=features,
        profiles=class_profiles(data.X, data.features, cohort) if material.has_axis else None,
        neighbours=_neighbours(distances, design, material.metric_name) if table is None else None,
        fit=fit,
        checks=found,
    )


def _folds(design: Design, selection: Selection, settings: Settings, notes: list[str]) -> Folds:
    # With a fold for each unit, there is only one way to split.
    per_class = units_per_class(design.labels, design.units, len(selection.class_values))
    one_way = design.units.max() < min(settings.cv, per_class.max())
    repeats = settings.repeats or (1 if one_way else default_repeats(selection.data.X.shape))
    classes, seed = selection.class_values, settings.random_state
    folds = make_folds(design.labels, settings.cv, repeats, design.groups, seed, classes=classes)
    if (used := len(folds) // repeats) < settings.cv:
        unit = "samples" if design.groups is None else "independent subjects"
        notes.append(f"No class has enough {unit} for {settings.cv} folds, so {used} were used.")
    return folds


def _neighbours(distances: Floats, design: Design, metric: str) -> Neighbours:
    geometry = describe_geometry(distances, design.labels, groups=design.groups)
    return Neighbours(
        metric=metric,
        nearest=geometry.neighbours,
        distances=geometry.neighbour_distances,
        prototypes=geometry.prototypes,
        prototype_scores=geometry.prototype_auc,
        negative_eigenfraction=geometry.negative_eigenfraction,
        hubness=geometry.hubness,
    )
