"""Score a fitted model on a separate, labelled cohort."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from hdlss.engine.folds import units_per_class
from hdlss.engine.permutations import permuted_labels
from hdlss.errors import InputError, counted, listed
from hdlss.evaluation.errors import error_rates
from hdlss.evaluation.interval import external_interval
from hdlss.evaluation.signal import permutation_p_value
from hdlss.io.dataset import Dataset, folded
from hdlss.numerics.arrays import Ints
from hdlss.predictor.model import Model
from hdlss.study.classes import choose_positive
from hdlss.study.design import Design, given_design, with_safe_specimens
from hdlss.study.fingerprints import seen_in_training
from hdlss.study.methods import provenance, validation_methods
from hdlss.study.parts import Check, Cohort, Performance
from hdlss.study.performance import measure_performance
from hdlss.study.result import Validation
from hdlss.study.settings import PERMUTATIONS, check_prevalence
from hdlss.study.significance import LEVEL
from hdlss.study.verdict import by_severity, validation_verdict
from hdlss.study.words import area, percent, percent_range

BROKEN_PROMISES = ("worse-on-test-cohort", "class-never-recognised")
#: A cohort's error must exceed the promised one by a standard error, or it may be bad luck.
BEYOND_LUCK = 0.68


def validate(
    model: Model,
    data: Dataset,
    *,
    positive: object | None = None,
    prevalence: float | None = None,
    force: bool = False,
    command: Sequence[str] | None = None,
) -> Validation:
    """Score a model on labelled samples that it has never seen.

    Parameters
    ----------
    model : Model
        From `analyze` or `load`.
    data : Dataset
        The new samples, with their classes and, if they repeat subjects, their groups.
    positive : str, optional
        The positive one of two classes; by default as in training.
    prevalence : float, optional
        The share of positives at which to give predictive values.
    force : bool
        Score even data that seem to be on another scale than the training data.
    command : list of str, optional
        The command line to quote in the report.

    Returns
    -------
    Validation
        Its ``write`` method saves a report.
    """
    classes = tuple(str(name) for name in model.classes_.tolist())
    check_prevalence(prevalence, len(classes))
    trained = model.provenance.get("settings", {})
    notes = list(data.notes)
    labels = _labels(data, classes, notes)
    known = labels >= 0
    seen = known & seen_in_training(model, data)
    if 0 < seen.sum() <= known.sum() / 2:
        notes.append(
            f"Did not score {counted(int(seen.sum()), 'sample')} with the very values of a "
            f"training sample: {listed(np.array(data.samples)[seen])}."
        )
        known &= ~seen
    prediction = model.classify(data, force=force)
    notes += prediction.notes

    groups = None if data.groups is None else data.groups[known]
    design = with_safe_specimens(given_design(labels[known], groups, None, None))
    samples = np.array(data.samples)[known]
    cohort = Cohort(
        tuple(samples.tolist()),
        design.labels,
        classes,
        choose_positive(classes, trained.get("positive") if positive is None else positive, notes),
        design.units,
        None if design.groups is None or groups is None else tuple(groups.tolist()),
    )
    scores = np.log(np.maximum(prediction.probabilities[known], np.finfo(float).tiny))[None]
    one_fold = np.zeros(scores.shape[:2], dtype=np.intp)
    performance = measure_performance(scores, one_fold, cohort, external_interval, prevalence)

    checks = _check_cohort(cohort, performance, samples[prediction.unusual[known]].tolist())
    checks += _check_promise(trained, performance, cohort)
    if seen[known].any():
        checks.append(_seen_check(samples[seen[known]].tolist()))
    p_value = None
    if np.ptp(design.labels) > 0:
        p_value, smallest = _p_values(performance.predicted, design, len(classes))
        if smallest > LEVEL:
            checks.append(_TOO_SMALL)
    settings: dict[str, object] = {"prevalence": prevalence, "force": force}
    settings["model"] = model.provenance.get("input_sha256")
    methods = validation_methods(cohort, 0 if p_value is None else PERMUTATIONS)
    return Validation(
        cohort=cohort,
        verdict=validation_verdict(cohort, performance, p_value, checks),
        performance=performance,
        p_value=p_value,
        doubts=tuple(compress(prediction.doubts, known)),
        checks=by_severity(checks),
        notes=tuple(notes),
        provenance=provenance(data, methods, settings, command),
    )


_TOO_SMALL = Check(
    "cohort-too-small",
    "note",
    "The cohort is too small for a test",
    "Even a model without mistakes would not reach p = 0.05 on so few independent samples.",
    "Score more samples.",
)


def _labels(data: Dataset, classes: tuple[str, ...], notes: list[str]) -> Ints:
    """Return each sample's class among the model's, or -1."""
    if data.y is None:
        raise InputError("The samples have no classes to score against. Give --labels or --target.")
    codes = {folded(name): code for code, name in enumerate(classes)}
    codes |= {name: code for code, name in enumerate(classes)}
    names = [str(name) for name in data.y]
    labels = np.array([codes.get(name, codes.get(folded(name), -1)) for name in names])
    others = sorted({name for name, label in zip(names, labels, strict=True) if label < 0} - {""})
    if labels.max() < 0:
        raise InputError(
            f"No sample has one of the model's classes, {listed(classes, 10)}; "
            f"their labels are {listed(others) or 'empty'}. Check --target."
        )
    if labels.min() < 0:
        notes.append(
            f"Did not score {counted(int((labels < 0).sum()), 'sample')} without one of the "
            f"model's classes{': ' * bool(others)}{listed(others)}."
        )
    return labels


def _p_values(predicted: Ints, design: Design, n_classes: int) -> tuple[float, float]:
    """Return the p-value of the predictions, and that of perfect ones."""
    rng = np.random.default_rng(0)
    permuted = permuted_labels(
        design.labels, PERMUTATIONS, rng, design.units, None, design.specimens
    )
    others = np.unique(permuted[(permuted != design.labels).any(axis=1)], axis=0)
    runs = np.vstack([design.labels, others])
    errors = error_rates(np.broadcast_to(predicted, runs.shape), runs, n_classes)[1]
    return permutation_p_value(-errors), 1 / len(runs)


def _seen_check(seen: list[str]) -> Check:
    return Check(
        "seen-in-training",
        "serious",
        "The model was trained on some of these samples",
        f"{counted(len(seen), 'sample')} {'has' if len(seen) == 1 else 'have'} the same values as "
        f"a training sample: {listed(seen)}. The error here is therefore too low.",
        "Score only new samples. For the training data, quote the cross-validated error.",
        tuple(seen),
    )


def _check_promise(trained: dict[str, Any], tested: Performance, cohort: Cohort) -> list[Check]:
    """Hold the cohort's errors against what the model's own cross-validation promised."""
    checks = []
    sizes = units_per_class(cohort.labels, cohort.units, len(cohort.classes))
    if "interval" in trained:
        # The classes that this cohort lacks may be the easy ones.
        promised = trained["interval"][1] * len(sizes) / np.count_nonzero(sizes)
        wrong = tested.miss_rate[None] > 0
        if external_interval(wrong, cohort.labels, cohort.units, BEYOND_LUCK)[0] > promised:
            checks.append(
                Check(
                    "worse-on-test-cohort",
                    "serious" if tested.interval[1] >= tested.chance else "warning",
                    "The model does worse on this cohort than in cross-validation",
                    f"Its balanced error here is {percent(tested.balanced_error)}, above the "
                    f"interval of {percent_range(trained['interval'])} from cross-validation, "
                    "which speaks only for samples like the training samples.",
                    "Quote this cohort's error, and look for what differs between the cohorts.",
                )
            )
    if missed := list(compress(cohort.classes, (tested.sensitivity == 0) & (sizes > 1))):
        checks.append(
            Check(
                "class-never-recognised",
                "warning",
                f"The model recognises no sample of {listed(missed)} in the new cohort",
                "Every one of them was given another class.",
                "Do not use the model to rule such a class out in this cohort.",
            )
        )
    return checks


def _check_cohort(cohort: Cohort, performance: Performance, unusual: list[str]) -> list[Check]:
    checks = []
    if unusual:
        checks.append(
            Check(
                "unlike-training",
                "warning" if len(unusual) > len(cohort.samples) / 5 else "note",
                "Some samples are unlike any in training",
                f"{counted(len(unusual), 'sample')} of {len(cohort.samples):,} lie outside the "
                f"range of the training data: {listed(unusual)}.",
                "Check that both cohorts were measured and processed alike.",
                tuple(unusual),
            )
        )
    auc = performance.auc
    if cohort.positive is not None and auc is not None and auc >= 0.8:
        rates = performance.sensitivity
        if rates.min() < 0.5 and rates.max() > 0.9:
            checks.append(
                Check(
                    "shifted-threshold",
                    "warning",
                    "The model ranks well but leans to one class",
                    f"The AUC is {area(auc)}, yet only {percent(rates.min())} of "
                    f"{cohort.classes[int(rates.argmin())]!r} are recognised. This cohort's scores "
                    "are shifted, as a batch effect would make them.",
                    "Measure some reference samples with both cohorts, or train on both.",
                )
            )
    return checks
