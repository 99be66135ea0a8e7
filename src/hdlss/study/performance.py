"""From held-out scores to the figures that say how well a model does.

Errors and shares are fractions from 0 to 1. Shapes use n for samples, K for classes and R for
repeats of the cross-validation.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from hdlss.engine.design import Design
from hdlss.evaluation import rate_intervals as rates
from hdlss.evaluation.discrimination import ROC_GRID, fold_roc, reliability
from hdlss.evaluation.held_out import HeldOut
from hdlss.numerics.arrays import Bools, Floats, Ints
from hdlss.numerics.probability import log_softmax
from hdlss.procedure.plausible_classes import ClearCalls, held_out_plausible


@dataclass(frozen=True, eq=False)
class Roc:
    """The ROC curve of one class against the rest, averaged over folds."""

    label: int
    false_positive_rate: Floats
    true_positive_rate: Floats
    auc: float


@dataclass(frozen=True, eq=False)
class Calibration:
    """How probabilities compare with outcomes, with classes weighted equally.

    With two classes the bins hold the probability of the positive class and the share that was
    positive; with more, the probability of the predicted class and the share that was right.
    """

    predicted: Floats
    observed: Floats
    #: Samples in each bin (a mean over the repeats).
    counts: Floats
    brier: float
    log_loss: float


@dataclass(frozen=True)
class PredictiveValues:
    """What a call means where the positive class has the given prevalence."""

    prevalence: float
    #: NaN when the model never makes that call.
    positive: float
    negative: float
    positive_interval: tuple[float, float]
    negative_interval: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Performance:
    """How well held-out samples were classified."""

    #: The mean over classes of the share misclassified; the headline figure.
    balanced_error: float
    #: A 95% interval for the balanced error of the final model on new samples.
    interval: tuple[float, float]
    #: The balanced error of guessing.
    chance: float
    #: The plain share misclassified.
    error: float
    #: R balanced errors, one for each repeat.
    repeat_errors: Floats
    #: K x K samples, true class in rows and predicted in columns (a mean over the repeats).
    confusion: Floats
    #: K values each, one class against the rest; index with `Design.positive` for two classes.
    #: NaN for a class that an external cohort lacks.
    sensitivity: Floats
    specificity: Floats
    #: K x 2 limits of 95% intervals.
    sensitivity_intervals: Floats
    specificity_intervals: Floats
    #: Counted within folds, and averaged over classes; None if no fold holds two classes.
    auc: float | None
    auc_interval: tuple[float, float] | None
    #: One curve for two classes, else one for each class; empty when `auc` is None.
    roc: tuple[Roc, ...]
    calibration: Calibration
    predictive_values: PredictiveValues | None
    #: n x K held-out probabilities (a mean over the repeats), and their most probable class.
    probabilities: Floats
    predicted: Ints
    #: How often a single class stayed plausible, and how often that was wrong.
    clear_calls: ClearCalls
    #: For each sample, the share of repeats in which it was misclassified.
    miss_rate: Floats
    #: The pairs of classes between which the model is not shown to beat guessing.
    confused_pairs: tuple[tuple[int, int], ...]

    @property
    def beats_chance(self) -> bool:
        """Whether the whole interval lies below the error of guessing."""
        return self.interval[1] < self.chance


def measure_performance(
    held_out: HeldOut, design: Design, prevalence: float | None, plausible: Bools | None = None
) -> Performance:
    """Summarise held-out scores whose softmax is the model's probabilities.

    `plausible` is the n x K plausible classes that a fixed model gave.
    """
    labels, n_classes, scores = design.labels, len(design.classes), held_out.scores
    log_probabilities = log_softmax(scores)
    probabilities = np.exp(log_probabilities)
    weights = held_out.weights

    cells = (labels * n_classes + held_out.predicted).ravel()
    confusion = np.bincount(cells, minlength=n_classes**2).reshape(n_classes, -1) / len(scores)
    sensitivity, specificity = rates.sensitivities(held_out), rates.specificities(held_out)

    curves = _roc_curves(held_out, design)
    truth = np.eye(n_classes)[labels]
    calibration = Calibration(
        *reliability(probabilities, labels, design.positive, weights),
        brier=float(((probabilities - truth) ** 2).sum(axis=2).mean(axis=0) @ weights / 2),
        log_loss=float(-log_probabilities[:, truth == 1].mean(axis=0) @ weights),
    )
    at_prevalence = None
    if prevalence is not None and design.positive is not None:
        found, cleared = sensitivity[[design.positive, 1 - design.positive], 0]
        at_prevalence = PredictiveValues(
            prevalence,
            *predictive_values(found, cleared, prevalence),
            *rates.predictive_value_intervals(held_out, design.positive, prevalence),
        )
    auc = float(np.mean([curve.auc for curve in curves])) if curves else None
    mean_probabilities = probabilities.mean(axis=0)
    predicted = mean_probabilities.argmax(axis=1)
    if held_out.calls is not None:  # a cut-off may have moved them from the most probable
        votes = np.eye(n_classes)[held_out.predicted].sum(axis=0)
        predicted = (votes + mean_probabilities).argmax(axis=1)
    plausible = held_out_plausible(held_out) if plausible is None else plausible[None]
    pairs = combinations(np.unique(labels).tolist(), 2)
    return Performance(
        balanced_error=held_out.balanced_error(),
        interval=held_out.interval(),
        chance=design.chance,
        error=float(held_out.repeat_errors[0].mean()),
        repeat_errors=held_out.repeat_errors[1],
        confusion=confusion,
        sensitivity=sensitivity[:, 0],
        specificity=specificity[:, 0],
        sensitivity_intervals=sensitivity[:, 1:],
        specificity_intervals=specificity[:, 1:],
        auc=auc,
        auc_interval=None if auc is None else rates.auc_interval(held_out, auc),
        roc=curves,
        calibration=calibration,
        predictive_values=at_prevalence,
        probabilities=mean_probabilities,
        predicted=predicted,
        clear_calls=ClearCalls.of(plausible, held_out),
        miss_rate=held_out.miss_rate,
        confused_pairs=tuple(pair for pair in pairs if held_out.between(pair).interval()[1] >= 0.5),
    )


def predictive_values(
    sensitivity: float, specificity: float, prevalence: float
) -> tuple[float, float]:
    """Apply Bayes' rule to a test's sensitivity and specificity."""
    right = np.array([sensitivity * prevalence, specificity * (1 - prevalence)])
    false = np.array([(1 - specificity) * (1 - prevalence), (1 - sensitivity) * prevalence])
    with np.errstate(invalid="ignore"):
        positive, negative = right / (right + false)
    return float(positive), float(negative)


def _roc_curves(held_out: HeldOut, design: Design) -> tuple[Roc, ...]:
    shown = range(len(design.classes)) if design.positive is None else [design.positive]
    curves, scores, fold_of = [], held_out.scores, held_out.fold_of
    weights = held_out.relative_weights
    for label in shown:
        # Log odds keep the order of samples whose probabilities round to 1.
        odds = scores[..., label] - np.logaddexp.reduce(np.delete(scores, label, axis=2), axis=2)
        if found := fold_roc(odds, design.labels == label, fold_of, weights):
            curves.append(Roc(label, ROC_GRID, *found))
    return tuple(curves)
