"""A result's tables at full precision, for CSV files and data frames."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from hdlss.errors import InputError
from hdlss.model.scorecard_table import scorecard_table
from hdlss.numerics.arrays import Ints
from hdlss.study.curves import Curve
from hdlss.study.results import StudyResult, ValidationResult

if TYPE_CHECKING:
    import polars

Columns: TypeAlias = dict[str, Any]


def predictions(result: StudyResult | ValidationResult) -> Columns:
    """One row for each sample: its class, and what a model that had not seen it said."""
    cohort, performance = result.cohort, result.performance
    classes = cohort.classes
    return {
        "sample": cohort.samples,
        "actual": _picked(classes, cohort.labels),
        "predicted": _picked(classes, performance.predicted),
        **{f"p({name})": p for name, p in zip(classes, performance.probabilities.T, strict=True)},
        "miss_rate": performance.miss_rate,
        **{name: texts.tolist() for name, texts in cohort.stated.items()},
        **(
            {"doubt": result.doubts}
            if isinstance(result, ValidationResult)
            else dict(zip(("map_1", "map_2"), result.sample_map.coordinates.T, strict=True))
        ),
    }


def classes(result: StudyResult | ValidationResult) -> Columns:
    """One row for each class, against the rest."""
    cohort, performance = result.cohort, result.performance
    aucs = np.full(len(cohort.classes), np.nan)
    for curve in performance.roc:
        aucs[curve.label if len(aucs) > 2 else slice(None)] = curve.auc
    return {
        "class": cohort.classes,
        "n_samples": np.bincount(cohort.labels, minlength=len(cohort.classes)),
        "sensitivity": performance.sensitivity,
        "specificity": performance.specificity,
        "auc": aucs,
        "sensitivity_interval": performance.sensitivity_intervals.tolist(),
        "specificity_interval": performance.specificity_intervals.tolist(),
    }


def confusion(result: StudyResult | ValidationResult) -> Columns:
    """True classes in rows, predicted in columns."""
    names, counts = result.cohort.classes, result.performance.confusion
    return {"actual": names} | {f"as {name}": c for name, c in zip(names, counts.T, strict=True)}


def checks(result: StudyResult | ValidationResult) -> Columns:
    """One row for each check that found something."""
    return _fields(result.checks, "code", "severity", "title", "finding", "advice")


def rules(study: StudyResult) -> Columns:
    """One row for each rule, the study's own method first."""
    return {
        **_fields(study.rules, "name", "title", "balanced_error"),
        "low": [rule.interval[0] for rule in study.rules],
        "high": [rule.interval[1] for rule in study.rules],
        **_fields(study.rules, "standing", "p_value"),
    }


def features(study: StudyResult, ranks: Ints | slice = slice(None)) -> Columns | None:
    """The features at some places of the ranking, or all, strongest evidence first."""
    found = study.features
    if found is None:
        return None
    order = found.order[ranks]
    ids = _picked(found.ids, order)
    columns = {
        "feature": ids,
        "name": None if found.names is None else _picked(found.names, order),
        "rank": np.arange(1, len(found.order) + 1)[ranks],
        "highest_in": _picked(study.cohort.classes, found.highest[order]),
        "difference": found.difference[order],
        "effect": found.effect[order],
        "p_value": found.p_value[order],
        "fdr": found.fdr[order],
        "frequency": found.frequency[order],
        "reliable": found.reliable[order],
        "importance": None if found.importance is None else found.importance[order],
    }
    if study.panel is not None:
        panel = set(study.panel)
        columns["in_panel"] = np.array([name in panel for name in ids])
    if found.unadjusted_fdr is not None:
        columns["unadjusted_fdr"] = found.unadjusted_fdr[order]
    if found.detected is not None:
        for name, counts in zip(study.cohort.classes, found.detected, strict=True):
            columns[f"detected({name})"] = counts[order]
    return {name: values for name, values in columns.items() if values is not None}


def prototypes(study: StudyResult) -> Columns | None:
    """The samples whose distances to the others best tell the classes apart."""
    if study.neighbours is None:
        return None
    cohort, rows = study.cohort, study.neighbours.prototypes
    return {
        "prototype": _picked(cohort.samples, rows),
        "class": _picked(cohort.classes, cohort.labels[rows]),
        "rank": np.arange(1, len(rows) + 1),
        "auc": study.neighbours.prototype_scores,
    }


def neighbours(study: StudyResult) -> Columns | None:
    """One row for each of each sample's nearest neighbours."""
    if study.neighbours is None:
        return None
    cohort, nearest = study.cohort, study.neighbours.nearest
    rows, ranks = np.indices(nearest.shape).reshape(2, -1)
    return {
        "sample": _picked(cohort.samples, rows),
        "class": _picked(cohort.classes, cohort.labels[rows]),
        "rank": ranks + 1,
        "neighbour": _picked(cohort.samples, nearest.ravel()),
        "neighbour_class": _picked(cohort.classes, cohort.labels[nearest.ravel()]),
        "distance": study.neighbours.distances.ravel(),
    }


def scorecard(study: StudyResult) -> Columns | None:
    """The saved model of the features, written out, if it is a scorecard."""
    decision = study.model.decision if study.operating_point else None
    columns = scorecard_table(
        study.model, study.cohort.positive, None if decision is None else decision.offsets
    )
    return None if columns is None else dict(columns)


def sites(study: StudyResult) -> Columns | None:
    """One row for each held-out site."""
    if study.new_site is None:
        return None
    found = study.new_site.sites
    low, high = np.transpose([site.interval for site in found])
    return _fields(found, "name", "n_samples", "balanced_error") | {"low": low, "high": high}


def characteristics(study: StudyResult) -> Columns | None:
    """One row for each recorded variable."""
    if study.sheet is None or not (described := study.sheet.characteristics):
        return None
    return _fields(described, "name", "kind", "p_value", "of_class", "of_variation")


def curve(points: Curve | None, size: str) -> Columns | None:
    """Error against a size."""
    if points is None:
        return None
    return {
        size: points.sizes,
        "balanced_error": points.errors,
        "low": points.low,
        "high": points.high,
    }


Tables: TypeAlias = dict[str, Callable[[Any], Columns | None]]

VALIDATION_TABLES: Tables = {
    "predictions": predictions,
    "classes": classes,
    "confusion": confusion,
    "checks": checks,
}
STUDY_TABLES: Tables = {
    **VALIDATION_TABLES,
    "rules": rules,
    "features": features,
    "scorecard": scorecard,
    "sites": sites,
    "recorded": characteristics,
    "prototypes": prototypes,
    "neighbours": neighbours,
    "panel": lambda study: curve(study.panel_curve, "n_features"),
    "learning": lambda study: curve(study.learning_curve, "n_samples"),
}


def table(result: StudyResult | ValidationResult, name: str) -> "polars.DataFrame":
    """One table as a data frame."""
    import polars

    tables = STUDY_TABLES if isinstance(result, StudyResult) else VALIDATION_TABLES
    columns = tables[name](result) if name in tables else None
    if columns is None:
        known = ", ".join(other for other, make in tables.items() if make(result) is not None)
        raise InputError(f"This result has no table named {name!r}. It has: {known}.")
    return polars.DataFrame(columns, strict=False)


def records(columns: Columns) -> list[dict[str, Any]]:
    """Turn columns into rows."""
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _fields(parts: Sequence[object], *names: str) -> Columns:
    return {name: [getattr(part, name) for part in parts] for name in names}


def _picked(names: Sequence[str], indices: Ints) -> list[str]:
    return [names[index] for index in indices.tolist()]
