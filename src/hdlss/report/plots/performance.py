"""Pictures of how held-out samples were classified."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D

from hdlss.report import style
from hdlss.report.plots import drawing
from hdlss.report.plots.drawing import Drawing
from hdlss.report.text import mean_count
from hdlss.study.results import StudyResult, ValidationResult
from hdlss.wording.numbers import area, decimal

_SHADES = LinearSegmentedColormap.from_list("shares", ["#f4f6f9", "#8cc4e6", "#00456e"])


def scores(result: StudyResult | ValidationResult) -> Drawing:
    """Each sample's held-out probability, by true class."""
    cohort, performance = result.cohort, result.performance
    labels, names = cohort.labels, drawing.names_for(cohort.classes)
    figure, axes = drawing.row_axes(names, 0.24, drawing.width_for(len(names)))
    if cohort.positive is None:
        values = performance.probabilities[np.arange(len(labels)), labels]
        axes.set_xlabel("Probability given to the true class")
        drawing.guide(axes, x=1 / len(names))
        reading = "Further right is better; the dashed line is guessing."
    else:
        values = performance.probabilities[:, cohort.positive]
        axes.set_xlabel(f"Probability of {names[cohort.positive]}")
        drawing.guide(axes, x=0.5)
        reading = "A good classifier puts the two rows on opposite sides of the dashed line."
    heights, wrong = labels + drawing.jitter(labels), performance.predicted != labels
    size = drawing.dot_size(len(labels))
    for label in range(len(names)):
        for hollow in (False, True):
            rows = (labels == label) & (wrong == hollow)
            if rows.any():
                drawing.dots(axes, values[rows], heights[rows], label, size, hollow)
    for boundary in range(1, len(names)):
        axes.axhline(boundary - 0.5, color=style.FAINT, linewidth=0.5)
    axes.set_xlim(-0.04, 1.04)
    drawing.in_percent(axes.xaxis)
    if len(performance.repeat_errors) > 1:
        reading += " Scores are means over the repeats."
    return Drawing(
        figure,
        "Held-out scores by class",
        "Each mark is a sample, in the row of its true class, scored by a model that had not "
        f"seen it. {reading} Hollow marks were misclassified.",
    )


def roc(result: StudyResult | ValidationResult) -> Drawing | None:
    """Sensitivity against false alarms as the threshold moves."""
    curves, classes = result.performance.roc, result.cohort.classes
    if not curves:
        return None
    names = drawing.names_for(classes, 16)
    keyed = 1 < len(curves) <= drawing.MANY_CLASSES
    keys = [f"{names[curve.label]} ({area(curve.auc)})" for curve in curves]
    top = style.legend_shape(keys, style.HALF)[1] if keyed else 0.12
    figure, axes = style.new_axes(height=max(3.0, 2.6 + top), top=top)
    lines: list[Line2D] = []
    for curve in curves:
        lines += axes.plot(
            np.r_[0, curve.false_positive_rate],
            np.r_[0, curve.true_positive_rate],
            color=style.colour(curve.label) if keyed else style.ACCENT,
            linewidth=1.6 if len(curves) <= drawing.MANY_CLASSES else 0.8,
            marker=style.marker(curve.label) if keyed else "none",
            markevery=(0.05 + 0.04 * len(lines), 0.3),
        )
    if keyed:
        style.add_legend(figure, lines, keys)
    auc = "AUC" if len(curves) == 1 else "Mean AUC"
    axes.text(1, 0.04, f"{auc} {area(result.performance.auc)}", ha="right", weight="bold")
    _unit_square(axes, "False positives (1 \N{MINUS SIGN} specificity)", "Sensitivity")
    if len(curves) == 1:
        what = f"How many {classes[curves[0].label]} samples are found, against false alarms"
    else:
        what = "One curve for each class against the rest" + keyed * " (its AUC in brackets)"
    folds = (
        " Curves are drawn within folds, then averaged." if isinstance(result, StudyResult) else ""
    )
    return Drawing(
        figure,
        "ROC curve" if len(curves) == 1 else "ROC curves",
        f"{what}, as the threshold moves. The top left corner is perfect (AUC 1); the diagonal is "
        f"guessing (AUC 0.5).{folds}",
    )


def confusion(result: StudyResult | ValidationResult) -> Drawing:
    """What each class was taken for."""
    counts, names = result.performance.confusion, drawing.names_for(result.cohort.classes)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-12)
    n_classes, longest = len(names), style.text_width(names)
    width, left = drawing.width_for(n_classes), longest + 0.4
    cell = min(1.2, (width - left - 0.1) / n_classes)
    slanted = longest > cell
    bottom = 0.4 + (0.72 * longest if slanted else 0.08)
    tall = max(2.4, 0.24 * n_classes)
    figure = style.Picture((width, bottom + tall + 0.12))
    axes = style.add_axes(figure, left, bottom, cell * n_classes, tall)

    edges = np.arange(n_classes + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap=_SHADES, vmin=0, vmax=1, edgecolor="white", lw=0.6)
    axes.invert_yaxis()
    if cell >= 0.25:
        for row, column in np.argwhere((counts > 0) | (n_classes <= drawing.MANY_CLASSES)):
            ink = "white" if shares[row, column] > 0.7 else style.INK
            count = mean_count(counts[row, column])
            axes.text(column, row, count, ha="center", va="center", color=ink)
    if slanted:
        axes.set_xticks(range(n_classes), names, rotation=45, ha="right", rotation_mode="anchor")
    else:
        axes.set_xticks(range(n_classes), names)
    axes.set_yticks(range(n_classes), names)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set(xlabel="Predicted class", ylabel="True class")
    repeated = isinstance(result, StudyResult) and result.n_repeats > 1
    averaged = ", averaged over the repeats" if repeated else ""
    return Drawing(
        figure,
        "Confusion matrix",
        "Each row shows what the samples of one class were taken for; the diagonal is right. "
        f"Darker cells hold more of their row. Numbers count samples{averaged}.",
    )


def calibration(result: StudyResult | ValidationResult) -> Drawing:
    """Stated probabilities against what happened."""
    bins, cohort = result.performance.calibration, result.cohort
    figure, axes = style.new_axes()
    areas = 8 + 170 * bins.counts / np.max(bins.counts)
    axes.scatter(bins.predicted, bins.observed, areas, style.ACCENT, linewidths=0, clip_on=False)
    if cohort.positive is None:
        _unit_square(axes, "Probability given to the predicted class", "Share that was right")
    else:
        name = style.label(cohort.classes[cohort.positive], 22)
        _unit_square(axes, f"Probability given to {name}", f"Share that was {name}")
    return Drawing(
        figure,
        "Calibration",
        "Samples are binned by the probability they were given, with classes weighted equally. "
        "On the diagonal, 80% means right 8 times in 10. Larger dots hold more samples; small "
        f"ones stray by chance. The Brier score is {decimal(bins.brier, 3)}, where 0 is perfect.",
    )


def _unit_square(axes: Axes, across: str, up: str) -> None:
    drawing.guide(axes)
    axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), xlabel=across, ylabel=up)
    drawing.in_percent(axes.xaxis)
    drawing.in_percent(axes.yaxis)
