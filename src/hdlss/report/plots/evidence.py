"""Pictures of how far the result can be trusted, and of what would change it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from hdlss.errors import counted
from hdlss.report import style
from hdlss.report.plots import drawing
from hdlss.report.plots.drawing import Drawing, RoundTicks
from hdlss.report.text import capitalised
from hdlss.study.curves import Curve
from hdlss.study.results import StudyResult
from hdlss.wording.numbers import p_equals


def permutation(study: StudyResult) -> Drawing | None:
    """The test statistic among its values under shuffled labels."""
    test = study.significance
    null = test.null[np.isfinite(test.null)]
    if not len(null):
        return None
    low, high = null.min(), null.max()
    span = high - low or max(abs(high), 1.0)
    shown = test.observed
    if not test.refitted and shown > high + 2 * span:
        shown = high + 0.6 * span  # drawn to scale, it would squeeze the histogram into a line
    counts, edges = np.histogram(null, bins=min(30, len(np.unique(null))))
    figure, axes = style.new_axes(top=0.28)
    axes.stairs(counts, edges, fill=True, color="#aab3bf")
    axes.axvline(shown, color=style.ACCENT, linewidth=2)
    left, right = min(edges[0], shown), max(edges[-1], shown)
    axes.set_xlim(left - 0.06 * (right - left), right + 0.06 * (right - left))
    place = (shown - left) / (right - left)
    axes.text(
        shown,
        1.03,
        f"True labels: {p_equals(test.p_value)}",
        transform=axes.get_xaxis_transform(),
        ha="right" if place > 0.66 else "left" if place < 0.33 else "center",
        color=style.ACCENT,
        weight="bold",
    )
    axes.set(xlabel=capitalised(test.statistic), ylabel="Shuffles")
    axes.xaxis.set_major_locator(RoundTicks(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(RoundTicks(4, integer=True))
    if test.refitted:
        drawing.in_percent(axes.xaxis)
    if shown != test.observed:
        _break_axis(axes, low, high, shown, test.observed)
    return Drawing(
        figure,
        "Permutation test",
        f"Grey is what chance alone gives, in {counted(test.n_permutations, 'shuffle')} of the "
        "labels. The blue line is what the true labels give. The further it lies to the "
        f"{'left' if test.refitted else 'right'} of the grey, the stronger the evidence.",
    )


def rules(study: StudyResult) -> Drawing | None:
    """Every rule's error on the same folds."""
    if len(study.rules) < 2:
        return None
    names = [style.label(rule.title, 30) for rule in study.rules]
    figure, axes = drawing.row_axes(names, row_height=0.185)
    for row, rule in enumerate(study.rules):
        colour = style.ACCENT if rule.standing == "chosen" else style.MUTED
        axes.plot(rule.interval, [row, row], color=colour, linewidth=1.2)
        fill = "white" if rule.standing == "same" else colour
        axes.plot(rule.balanced_error, row, "o", color=colour, markerfacecolor=fill, markersize=5.5)
    highest = max(rule.interval[1] for rule in study.rules)
    drawing.error_axis(axes, axes.xaxis, highest, study.performance.chance)
    return Drawing(
        figure,
        "Rules compared",
        "Errors on the same folds, with 95% intervals. Blue is the "
        "method reported here. Hollow dots differ from it by no more than noise. Quoting the "
        "best row, picked after seeing this, would flatter the result.",
    )


def panel(study: StudyResult) -> Drawing | None:
    """Error against the number of features kept."""
    curve = study.panel_curve
    if curve is None:
        return None
    figure = _curve(curve, study.performance.chance, "Features kept", logarithmic=True)
    return Drawing(
        figure,
        "Error against the number of features",
        f"Held-out error of {curve.rule}, with its 95% interval. Where the curve levels off, more "
        "features add nothing.",
    )


def learning(study: StudyResult) -> Drawing | None:
    """Error against the number of training samples."""
    curve = study.learning_curve
    if curve is None:
        return None
    figure = _curve(curve, study.performance.chance, "Training samples", logarithmic=False)
    return Drawing(
        figure,
        "Learning curve",
        f"Held-out error after training on fewer samples ({curve.rule}), with its 95% interval. "
        "A curve still falling at its right end means that more samples would help.",
    )


def _break_axis(axes: Axes, low: float, high: float, shown: float, value: float) -> None:
    """Cut the axis between `high` and `shown`, where `value` is drawn."""
    ticks = RoundTicks(4).tick_values(low, high)
    axes.set_xticks([*ticks, shown], [f"{tick:z,.4g}" for tick in (*ticks, value)])
    axes.text(
        (high + shown) / 2,
        0,
        "//",
        transform=axes.get_xaxis_transform(),
        ha="center",
        va="center",
        backgroundcolor="white",
    )


def _curve(curve: Curve, chance: float, across: str, logarithmic: bool) -> style.Picture:
    figure, axes = style.new_axes(right=0.3)
    axes.fill_between(curve.sizes, curve.low, curve.high, color=style.ACCENT, alpha=0.14, lw=0)
    axes.plot(curve.sizes, curve.errors, "o-", color=style.ACCENT, clip_on=False)
    drawing.error_axis(axes, axes.yaxis, float(curve.high.max()), chance)
    axes.set_xlabel(across)
    if logarithmic:
        axes.set_xscale("log")
        powers = 10 ** np.arange(int(np.log10(curve.sizes[-1])) + 1)
        apart = np.r_[np.diff(np.log10(curve.sizes)) > 0.15, True]  # or their labels would touch
        ticks = powers if len(powers) > 2 else curve.sizes[apart]
        axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.set_xticks(curve.sizes)
    return figure
