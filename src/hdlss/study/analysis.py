"""`analyze`: from a data set to a verdict."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from threadpoolctl import threadpool_limits

from hdlss.evaluation.interval import error_interval
from hdlss.io.dataset import KIND_OF_METRIC, Kind
from hdlss.numerics.block_map import block_threads
from hdlss.numerics.parallel import local_workers
from hdlss.study import batches, checks
from hdlss.study.carriers import find_carriers
from hdlss.study.description import Description, describe
from hdlss.study.final import final_model
from hdlss.study.inputs import Selection, as_dataset, select_samples
from hdlss.study.material import Material, prepare_material
from hdlss.study.methods import method_in_words, provenance, study_methods
from hdlss.study.parts import Check, Performance
from hdlss.study.performance import measure_performance
from hdlss.study.result import Study
from hdlss.study.rules import chosen_method
from hdlss.study.set_aside import score_set_aside
from hdlss.study.settings import Settings
from hdlss.study.significance import LEVEL
from hdlss.study.trial import run_trial
from hdlss.study.validation import BROKEN_PROMISES
from hdlss.study.verdict import by_severity, study_verdict


def analyze(
    data: Any,
    y: Any = None,
    *,
    groups: Any = None,
    group_pattern: str | None = None,
    replicates: Any = None,
    batch: Any = None,
    independent: bool = False,
    prespecified: bool = False,
    classes: Sequence[object] | None = None,
    positive: object | None = None,
    prevalence: float | None = None,
    test: Any = None,
    kind: Kind | None = None,
    method: Any = "auto",
    metric: Any = None,
    transform: str = "auto",
    panel: int | None = None,
    cv: int = 5,
    repeats: int | None = None,
    n_permutations: int | None = None,
    refit: bool = False,
    random_state: int = 0,
    n_jobs: int | None = None,
    command: Sequence[str] | None = None,
) -> Study:
    """Fit a classifier, estimate its error honestly, and gather the evidence for a report.

    `y`, `groups`, `replicates` and `batch` are each one value per sample, or the name of one of
    the data set's annotations.

    Parameters
    ----------
    data : Dataset, array, sparse matrix, data frame or list of sequences
        Raw values, samples in rows. They are never changed.
    y : optional
        The classes; by default the data set's. Samples without one are left out.
    groups : optional
        The subject of each sample; by default the data set's. No fold splits a subject.
    group_pattern : str, optional
        A regular expression that takes the subject out of each sample id.
    replicates : optional
        The specimen of each sample, where specimens were measured more than once.
    batch : optional
        Labels are permuted only within a batch, and confounding is checked.
    independent : bool
        Trust that rows not grouped are unrelated. By default, near duplicates and samples that
        evidently share a subject are kept in one fold.
    prespecified : bool
        State that the features were fixed without these samples' labels.
    classes : list, optional
        The classes to keep. By default, all but QC, pool and blank samples.
    positive : optional
        The positive one of two classes; by default the one not named like a control.
    prevalence : float, optional
        The share of positives at which to give predictive values.
    test : str or array of bool, optional
        ``"COLUMN=VALUE"``, or a mask: samples to set aside and score with the final model.
    kind : {"table", "distances", "sequences", "series"}, optional
        What the values are, if not a table.
    method : str or classifier of hdlss
        What is evaluated and saved: `AutoClassifier`, or a rule such as ``"fair"``.
    metric : str or callable, optional
        The distance between samples; by default chosen for the kind of data.
    transform : str
        How a table is prepared: ``"auto"``, ``"none"``, or names joined by commas.
    panel : int, optional
        Evaluate and save a model that needs only this many features measured.
    cv, repeats : int
        Folds, and repeats of them: by default from 10 for 50 samples down to 1 for 350.
    n_permutations : int, optional
        999 by default, or 199 with `refit`.
    refit : bool
        Redo the whole procedure for each permutation, instead of testing a fixed statistic.
    random_state : int
        Seeds the folds and permutations.
    n_jobs : int, optional
        Workers, as in joblib. The result does not depend on their number.
    command : list of str, optional
        The command line to quote in the report.

    Returns
    -------
    Study
    """
    if isinstance(metric, str) and metric in KIND_OF_METRIC:
        kind, metric = KIND_OF_METRIC[metric], None
    settings = Settings(
        method=method,
        metric=metric,
        transform=transform,
        panel=panel,
        classes=classes,
        positive=positive,
        prevalence=prevalence,
        groups=groups,
        group_pattern=group_pattern,
        replicates=replicates,
        batch=batch,
        independent=independent,
        prespecified=prespecified,
        test=test,
        cv=cv,
        repeats=repeats,
        n_permutations=n_permutations,
        refit=refit,
        random_state=random_state,
    )
    # BLAS rounds differently on several threads, so only whole folds and blocks run in parallel.
    with threadpool_limits(1, user_api="blas"), block_threads(local_workers(n_jobs)):
        selection = select_samples(*as_dataset(data, y, kind, settings), settings)
        return _study(selection, prepare_material(selection, settings, n_jobs), settings, command)


def _study(
    selection: Selection, material: Material, settings: Settings, command: Sequence[str] | None
) -> Study:
    data, notes = selection.data, list(selection.notes)
    chosen = chosen_method(settings, material)
    seen = describe(selection, material, chosen, settings, notes)
    cohort, folds = seen.cohort, seen.folds
    trial = run_trial(material, chosen, seen, settings, notes)
    test = trial.significance
    performance = measure_performance(
        trial.scores, trial.fold_of, cohort, error_interval, settings.prevalence
    )
    batch_error, found = _batch_checks(material, seen, performance, test.p_value <= LEVEL)
    found += [*selection.checks, *seen.checks]
    record = settings.plain() | {
        "target": data.target,
        "positive": None if cohort.positive is None else cohort.classes[cohort.positive],
        "balanced_error": performance.balanced_error,
        "interval": list(performance.interval),
    }
    fit = seen.fit()
    model = final_model(material, fit, trial.temperature, record)
    validation = None
    if selection.test is not None:
        validation = score_set_aside(selection.test, model, material, seen, settings, command)
        found += [check for check in validation.checks if check.code in BROKEN_PROMISES]
    inferred = cohort.n_units < selection.cohort.n_units
    carriers = find_carriers(material, trial.method, seen, performance)
    verdict = study_verdict(
        cohort, performance, test, found, batch_error, validation, inferred, carriers
    )
    if verdict.outcome == "separable":  # a poorer model is no judge of a label
        found += checks.check_misclassified(performance, cohort)

    n_folds, n_repeats = len(folds) // len(folds.labels), len(folds.labels)
    words = method_in_words(chosen.name, settings.panel)
    methods = study_methods(data, cohort, words, material.plan.notes, n_folds, n_repeats, test)
    if model.holds_training_rows:
        notes.append("The model holds training samples, so sharing it shares them.")
    return Study(
        cohort=cohort,
        kind=data.kind,
        n_features=len(data.features) if data.kind == "table" else None,
        method=chosen.name,
        explanation=fit.explanation or f"Samples are classified by {words}.",
        preparation=material.plan.notes,
        n_folds=n_folds,
        n_repeats=n_repeats,
        verdict=verdict,
        performance=performance,
        significance=test,
        checks=by_severity(found),
        batch_error=batch_error,
        rules=trial.rules,
        features=seen.features and replace(seen.features, importance=fit.importance),
        carriers=carriers,
        profiles=seen.profiles,
        neighbours=seen.neighbours,
        panel_curve=trial.panel_curve,
        panel=None if settings.panel is None else model.features,
        learning_curve=trial.learning_curve,
        difference=seen.difference,
        sample_map=seen.sample_map,
        validation=validation,
        model=model,
        notes=tuple(notes),
        provenance=provenance(data, methods, settings.plain(), command),
    )


def _batch_checks(
    material: Material, seen: Description, performance: Performance, significant: bool
) -> tuple[float | None, list[Check]]:
    design = seen.design
    if design.batches is None:
        sheet = material.data.sheet
        sheet = {name: values for name, values in sheet.items() if name != material.data.target}
        return None, batches.check_unnamed_batches(sheet, design, seen.folds, performance.chance)
    alone = batches.batch_error(design.batches, design.labels, seen.folds)
    return alone, batches.check_batches(design, alone, performance, significant)
