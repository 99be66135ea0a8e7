"""Pictures of how held-out samples were classified."""

import numpy as np

from hdlss.numerics.arrays import Floats, Ints
from hdlss.report.charts import axes, look
from hdlss.report.charts.chart import Cells, Chart, Dots, Layer, LegendKey, Panel, Stroke, Text
from hdlss.report.plots import drawing
from hdlss.report.plots.drawing import MANY_CLASSES, Groups
from hdlss.study.results import StudyResult, ValidationResult
from hdlss.wording.numbers import area, decimal

_SHADES = look.ramp(["#f4f6f9", "#8cc4e6", "#00456e"], 21)
_UNIT = (-0.04, 1.04)


def scores(result: StudyResult | ValidationResult) -> Chart:
    """Each sample's held-out probability, by true class."""
    cohort, performance, classes = result.cohort, result.performance, Groups.of(result.cohort)
    labels, n_classes = cohort.labels, len(classes.names)
    if cohort.positive is None:
        values, line = performance.probabilities[np.arange(len(labels)), labels], 1 / n_classes
        title = "Probability given to the true class"
        reading = "Further right is better; the dashed line is guessing."
    else:
        values, line = performance.probabilities[:, cohort.positive], 0.5
        title = f"Probability of {_positive(result)}"
        reading = "A good classifier puts the two rows on opposite sides of the dashed line."
    if isinstance(result, StudyResult) and result.operating_point is not None:
        line = result.operating_point.threshold
        reading = "The dashed line is the saved model's cut-off; each fold chose its own."
    if len(performance.repeat_errors) > 1:
        reading += " Scores are means over the repeats."
    layers: list[Layer] = [
        *(Stroke(_UNIT, [row - 0.5] * 2, look.FAINT, 0.5) for row in range(1, n_classes)),
        drawing.upright_guide(line, n_classes),
        *classes.dots(values, classes.fanned(), hollow=performance.predicted != labels),
    ]
    return Chart(
        "Held-out scores by class",
        "Each mark is a sample, in the row of its true class, scored by a model that had not "
        f"seen it. {reading} Hollow marks were misclassified.",
        [drawing.row_panel(axes.shares(_UNIT, title), classes.row_labels, layers)],
        width=classes.width,
    )


def roc(result: StudyResult | ValidationResult) -> Chart | None:
    """Sensitivity against false alarms as the threshold moves."""
    curves, classes = result.performance.roc, Groups.of(result.cohort)
    if not curves:
        return None
    keyed, names = 1 < len(curves) <= MANY_CLASSES, drawing.names_for(classes.names, 36)
    layers: list[Layer] = []
    keys: list[LegendKey] = []
    for place, curve in sorted((classes.order.index(one.label), one) for one in curves):
        x, y = np.r_[0, curve.false_positive_rate], np.r_[0, curve.true_positive_rate]
        colour = look.colour(place) if keyed else look.ACCENT
        layers.append(Stroke(x, y, colour, 1.6 if len(curves) <= MANY_CLASSES else 0.8))
        if keyed:
            marked = np.arange(0.05 + 0.04 * len(keys), 1, 0.3)
            layers.append(Dots(marked, np.interp(marked, x, y), colour, look.marker(place)))
            keys.append(
                LegendKey(f"{names[place]} ({area(curve.auc)})", colour, look.marker(place))
            )
    auc = "AUC" if len(curves) == 1 else "Mean AUC"
    layers.append(Text(1, 0.05, f"{auc} {area(result.performance.auc)}", "end", bold=True))
    what = "One curve for each class against the rest" + keyed * " (its AUC in brackets)"
    if len(curves) == 1:
        found = result.cohort.classes[curves[0].label]
        what = f"How many {found} samples are found, against false alarms"
    folds = " Curves are drawn within folds, then averaged." * isinstance(result, StudyResult)
    return Chart(
        "ROC curve" if len(curves) == 1 else "ROC curves",
        f"{what}, as the threshold moves. The top left corner is perfect (AUC 1); the diagonal is "
        f"guessing (AUC 0.5).{folds}",
        [_unit_square("False positives (1 \N{MINUS SIGN} specificity)", "Sensitivity", layers)],
        keys,
    )


def confusion(result: StudyResult | ValidationResult) -> Chart:
    """What each class was taken for."""
    classes = Groups.of(result.cohort)
    names, size = classes.row_labels, len(classes.names)
    counts = _whole(result.performance.confusion[np.ix_(classes.order, classes.order)])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    layers: list[Layer] = [Cells(np.rint(shares * (len(_SHADES) - 1)).astype(int), _SHADES)]
    ends = [-0.5, size - 0.5]
    for edge in np.arange(1, size) - 0.5:
        layers += [
            Stroke([edge] * 2, ends, "#ffffff", 0.6),
            Stroke(ends, [edge] * 2, "#ffffff", 0.6),
        ]
    if size <= 36:  # or the numbers would not fit their cells
        for row, column in np.argwhere((counts > 0) | (size <= MANY_CLASSES)).tolist():
            ink = "#ffffff" if shares[row, column] > 0.7 else look.INK
            layers.append(Text(column, row, str(counts[row, column]), colour=ink))
    height = drawing.row_panel(axes.columns(names), names, []).height
    repeated = len(result.performance.repeat_errors) > 1
    averaged = ", averaged over the repeats and rounded"
    return Chart(
        "Confusion matrix",
        "Each row shows what the samples of one class were taken for; the diagonal is right. "
        f"Darker cells hold more of their row. Numbers count samples{averaged * repeated}.",
        [
            Panel(
                axes.columns(names, "Predicted class"),
                axes.rows(names, "True class"),
                layers,
                height,
            )
        ],
        width=classes.width,
    )


def calibration(result: StudyResult | ValidationResult) -> Chart:
    """Stated probabilities against what happened."""
    bins = result.performance.calibration
    sizes = np.sqrt(8 + 170 * bins.counts / np.max(bins.counts))
    dots: list[Layer] = [
        Dots([stated], [observed], size=size)
        for stated, observed, size in zip(bins.predicted, bins.observed, sizes, strict=True)
    ]
    across, up = "Probability given to the predicted class", "Share that was right"
    if result.cohort.positive is not None:
        across, up = f"Probability of {_positive(result)}", "Share that was of that class"
    return Chart(
        "Calibration",
        "Samples are binned by the probability they were given, with classes weighted equally. "
        "On the diagonal, 80% means right 8 times in 10. Larger dots hold more samples; small "
        f"ones stray by chance. The Brier score is {decimal(bins.brier, 3)}, where 0 is perfect.",
        [_unit_square(across, up, dots)],
    )


def _whole(counts: Floats) -> Ints:
    """Round so that each row keeps its total: the largest remainders go up."""
    floors = np.floor(counts)
    turns = np.argsort(np.argsort(floors - counts, axis=1, kind="stable"), axis=1)
    return (floors + (turns < np.rint((counts - floors).sum(axis=1, keepdims=True)))).astype(int)


def _positive(result: StudyResult | ValidationResult) -> str:
    return drawing.names_for(result.cohort.classes, 30)[result.cohort.positive or 0]


def _unit_square(across: str, up: str, layers: list[Layer]) -> Panel:
    diagonal = drawing.guide([0, 1], [0, 1])
    return Panel(axes.shares(_UNIT, across), axes.shares(_UNIT, up), [diagonal, *layers])
