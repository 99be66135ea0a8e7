"""Pictures of how far the result can be trusted, and of what would change it."""

from dataclasses import replace

import numpy as np

from hdlss.errors import counted
from hdlss.report.charts import axes, look
from hdlss.report.charts.chart import (
    Anchor,
    Area,
    Chart,
    ChartAxis,
    Dots,
    Layer,
    Panel,
    Stroke,
    Text,
)
from hdlss.report.plots import drawing
from hdlss.report.text import capitalised
from hdlss.study.curves import Curve
from hdlss.study.results import StudyResult
from hdlss.wording.numbers import p_equals


def permutation(study: StudyResult) -> Chart | None:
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
    left, right = limits = axes.around([*edges, shown], 0.06)
    top, place = 1.05 * counts.max(), (shown - left) / (right - left)
    anchor: Anchor = "end" if place > 0.66 else "start" if place < 0.33 else "middle"
    layers: list[Layer] = [
        Area(edges.repeat(2), np.r_[0, counts.repeat(2), 0], look.GREY),
        Stroke([shown, shown], [0, top], width=2),
        Text(shown, top, f"True labels: {p_equals(test.p_value)}", anchor, look.ACCENT, True, 7),
    ]
    x = (axes.shares if test.refitted else axes.numbers)(limits, capitalised(test.statistic))
    if shown != test.observed:
        ticks = axes.numbers((low, high), "", most=4).ticks
        x = replace(x, ticks={**ticks, shown: f"{test.observed:,.4g}"})
        layers.append(Text((high + shown) / 2, 0, "//"))
    return Chart(
        "Permutation test",
        f"Grey is what chance alone gives, in {counted(test.n_permutations, 'shuffle')} of the "
        "labels. The blue line is what the true labels give. The further it lies to the "
        f"{'left' if test.refitted else 'right'} of the grey, the stronger the evidence.",
        [Panel(x, axes.numbers((0, top), "Shuffles", most=5, whole=True), layers)],
    )


def rules(study: StudyResult) -> Chart | None:
    """Every rule's error on the same folds."""
    if len(study.rules) < 2:
        return None
    rows = [
        (
            rule.balanced_error,
            rule.interval,
            look.ACCENT if rule.standing == "chosen" else look.MUTED,
            rule.standing == "same",
        )
        for rule in study.rules
    ]
    names = drawing.names_for([rule.title for rule in study.rules], 30)
    return Chart(
        "Rules compared",
        "Errors on the same folds, with 95% intervals. Blue is the "
        "method reported here. Hollow dots differ from it by no more than noise. Quoting the "
        "best row, picked after seeing this, would flatter the result.",
        [drawing.error_rows(names, rows, study.performance.chance)],
    )


def panel(study: StudyResult) -> Chart | None:
    """Error against the number of features kept."""
    if (curve := study.panel_curve) is None:
        return None
    powers = 10 ** np.arange(int(np.log10(curve.sizes[-1])) + 1)
    apart = np.r_[np.diff(np.log10(curve.sizes)) > 0.15, True]  # or their labels would touch
    ticks = {
        float(tick): f"{tick:,}" for tick in (powers if len(powers) > 2 else curve.sizes[apart])
    }
    low, high = np.exp(axes.around(np.log(curve.sizes)))
    return Chart(
        "Error against the number of features",
        f"Held-out error of {curve.rule}, with its 95% interval. Where the curve levels off, more "
        "features add nothing.",
        [
            _curve(
                curve,
                study.performance.chance,
                ChartAxis((low, high), "Features kept", ticks, True),
            )
        ],
    )


def learning(study: StudyResult) -> Chart | None:
    """Error against the number of training samples."""
    if (curve := study.learning_curve) is None:
        return None
    x = axes.numbers(axes.around(curve.sizes), "Training samples", whole=True)
    return Chart(
        "Learning curve",
        f"Held-out error after training on fewer samples ({curve.rule}), with its 95% interval. "
        "A curve still falling at its right end means that more samples would help.",
        [_curve(curve, study.performance.chance, x)],
    )


def _curve(curve: Curve, chance: float, x: ChartAxis) -> Panel:
    limit = drawing.error_limit(float(curve.high.max()), chance)
    layers: list[Layer] = [
        drawing.band(curve.sizes.astype(float), curve.low, curve.high, look.ACCENT),
        Stroke(curve.sizes, curve.errors),
        Dots(curve.sizes, curve.errors),
    ]
    if chance < limit:
        layers.append(drawing.guide(x.limits, [chance, chance]))
        layers.append(Text(x.limits[1], chance, "guessing", "end", look.MUTED, above=6))
    return Panel(x, axes.shares((0, limit), "Balanced error"), layers)
