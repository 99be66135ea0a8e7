"""A result as strict JSON, for other programs."""

import json
import math
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from hdlss.report import tables
from hdlss.study.concluded import Concluded
from hdlss.study.results import StudyResult, ValidationResult

TOP_FEATURES = 20
_TEST_KEYS = (
    *("p_value", "smallest_p", "n_permutations", "description"),
    *("statistic", "observed", "refitted", "parts"),
)


def summary_json(result: StudyResult | ValidationResult) -> str:
    """The text of ``summary.json``. A number that is unknown or infinite is null."""
    text = json.dumps(_plain(_summary(result)), indent=2, ensure_ascii=False, allow_nan=False)
    return f"{text}\n"


def _summary(result: StudyResult | ValidationResult) -> dict[str, Any]:
    cohort, performance = result.cohort, result.performance
    return {
        "n_samples": len(cohort.samples),
        "n_units": cohort.n_units,
        "classes": cohort.classes,
        "positive": None if cohort.positive is None else cohort.classes[cohort.positive],
        "verdict": result.verdict,
        "balanced_error": performance.balanced_error,
        "interval": performance.interval,
        "chance": performance.chance,
        "p_value": result.p_value,
        "error": performance.error,
        "auc": performance.auc,
        "auc_interval": performance.auc_interval,
        "clear_calls": performance.clear_calls,
        "brier": performance.calibration.brier,
        "log_loss": performance.calibration.log_loss,
        "per_class": tables.records(tables.classes(result)),
        "confusion": performance.confusion,
        "not_told_apart": [
            [cohort.classes[k] for k in pair] for pair in performance.confused_pairs
        ],
        "predictive_values": performance.predictive_values,
        **(_study_parts(result) if isinstance(result, StudyResult) else {}),
        "checks": result.checks,
        "notes": result.notes,
        "provenance": result.provenance,
    }


def _study_parts(study: StudyResult) -> dict[str, Any]:
    test = study.significance
    return {
        "kind": study.kind,
        "n_features": study.n_features,
        "method": study.method,
        "preparation": study.preparation,
        "n_folds": study.n_folds,
        "n_repeats": study.n_repeats,
        "repeat_errors": study.performance.repeat_errors,
        "permutation_test": {key: getattr(test, key) for key in _TEST_KEYS},
        "batch_error": study.batch_error,
        "covariates": study.covariates,
        "sheet": study.sheet,
        "new_site": study.new_site,
        "tables": study.tables,
        "operating_point": study.operating_point,
        "rules": study.rules,
        "features": _features(study),
        "carriers": study.carriers,
        "panel": study.panel,
        "markers": study.markers,
        "panel_curve": study.panel_curve,
        "learning_curve": study.learning_curve,
        "difference": study.difference,
        "validation": None if study.validation is None else _summary(study.validation),
    }


def _features(study: StudyResult) -> dict[str, Any] | None:
    top = tables.features(study, slice(TOP_FEATURES))
    if study.features is None or top is None:
        return None
    return {
        "n_reliable": study.features.reliable.sum(),
        "n_selected": study.features.n_selected,
        "stability": study.features.stability,
        "summary": study.features.summary,
        "top": tables.records(top),
    }


def _plain(value: Any) -> Any:
    if isinstance(value, Concluded):
        value = {**vars(value), "summary": value.summary}
        del value["conclusion"]
    elif is_dataclass(value):
        value = vars(value)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
