"""From held-out scores to the figures that say how well a model does."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from hdlss.evaluation.discrimination import ROC_GRID, fold_roc, reliability
from hdlss.numerics.arrays import Bools, Floats, Ints
from hdlss.numerics.probability import balanced_weights, log_softmax
from hdlss.study.parts import Calibration, Cohort, Performance, PredictiveValues, Roc

Interval = Callable[[Bools, Ints, Ints], tuple[float, float]]


def measure_performance(
    scores: Floats, fold_of: Ints, cohort: Cohort, interval: Interval, prevalence: float | None
) -> Performance:
    """Summarise scores (repeats x n x K) whose softmax is the model's probabilities."""
    labels, n_classes = cohort.labels, len(cohort.classes)
    log_probabilities = log_softmax(scores)
    probabilities = np.exp(log_probabilities)
    predicted = scores.argmax(axis=2)
    wrong = predicted != labels
    weights = balanced_weights(labels)

    cells = np.bincount((labels * n_classes + predicted).ravel(), minlength=n_classes**2)
    confusion = cells.reshape(n_classes, n_classes) / len(scores)
    sizes, right = confusion.sum(axis=1), confusion.diagonal()
    with np.errstate(invalid="ignore", divide="ignore"):
        sensitivity = right / sizes
        specificity = 1 - (confusion.sum(axis=0) - right) / np.round(len(labels) - sizes)

    curves = _roc_curves(scores, fold_of, cohort)
    truth = np.eye(n_classes)[labels]
    calibration = Calibration(
        *reliability(probabilities, labels, cohort.positive),
        brier=float(((probabilities - truth) ** 2).sum(axis=2).mean(axis=0) @ weights / 2),
        log_loss=float(-log_probabilities[:, truth == 1].mean(axis=0) @ weights),
    )
    at_prevalence = None
    if prevalence is not None and cohort.positive is not None:
        at_prevalence = predictive_values(
            sensitivity[cohort.positive], specificity[cohort.positive], prevalence
        )
    mean_probabilities = probabilities.mean(axis=0)
    return Performance(
        balanced_error=float(np.clip(wrong.mean(axis=0) @ weights, 0, 1)),
        interval=interval(wrong, labels, cohort.units),
        chance=1 - 1 / n_classes,
        error=float(wrong.mean()),
        repeat_errors=wrong @ weights,
        confusion=confusion,
        sensitivity=sensitivity,
        specificity=specificity,
        auc=float(np.mean([curve.auc for curve in curves])) if curves else None,
        roc=curves,
        calibration=calibration,
        predictive_values=at_prevalence,
        probabilities=mean_probabilities,
        predicted=mean_probabilities.argmax(axis=1),
        miss_rate=wrong.mean(axis=0),
        confused_pairs=_confused_pairs(scores, cohort, interval),
    )


def predictive_values(
    sensitivity: float, specificity: float, prevalence: float
) -> PredictiveValues:
    """Apply Bayes' rule to a test's sensitivity and specificity."""
    right = np.array([sensitivity * prevalence, specificity * (1 - prevalence)])
    false = np.array([(1 - specificity) * (1 - prevalence), (1 - sensitivity) * prevalence])
    with np.errstate(invalid="ignore"):
        positive, negative = right / (right + false)
    return PredictiveValues(prevalence, float(positive), float(negative))


def _confused_pairs(
    scores: Floats, cohort: Cohort, interval: Interval
) -> tuple[tuple[int, int], ...]:
    """Return the pairs whose samples the model's choice between just those two may be guessing."""
    confused = []
    for pair in combinations(np.unique(cohort.labels).tolist(), 2):
        rows = np.isin(cohort.labels, pair)
        labels = (cohort.labels[rows] == pair[1]).astype(np.intp)
        wrong = scores[:, rows][..., pair].argmax(axis=2) != labels
        if interval(wrong, labels, cohort.units[rows])[1] >= 0.5:
            confused.append(pair)
    return tuple(confused)


def _roc_curves(scores: Floats, fold_of: Ints, cohort: Cohort) -> tuple[Roc, ...]:
    shown = range(len(cohort.classes)) if cohort.positive is None else [cohort.positive]
    curves = []
    for label in shown:
        # Log odds keep the order of samples whose probabilities round to 1.
        odds = scores[..., label] - np.logaddexp.reduce(np.delete(scores, label, axis=2), axis=2)
        if found := fold_roc(odds, cohort.labels == label, fold_of):
            curves.append(Roc(label, ROC_GRID, *found))
    return tuple(curves)
