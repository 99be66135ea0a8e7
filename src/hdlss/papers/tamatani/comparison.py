"""The abstract's comparison of cross-validated errors, and where the difference comes from."""

from itertools import product
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from hdlss.papers.experiments import Claim, Experiment, Plot
from hdlss.papers.panels import curve_grid
from hdlss.papers.runs import Effort, standard_error
from hdlss.papers.tamatani.grid import (
    EQUAL,
    LINES,
    N_INFORMATIVE,
    POINTS,
    STRUCTURES,
    UNEQUAL,
    Errors,
    Point,
    measure_grid,
)
from hdlss.papers.tamatani.trials import (
    CANONICAL,
    LEAVE_ONE_OUT,
    NAIVE_BAYES,
    RULES,
    STRATIFIED,
    TRUE,
)
from hdlss.report.charts.look import INK, colour

COLOURS = dict(zip(RULES, map(colour, (5, 0, 3, 2)), strict=True))
SMALL_AND_WIDE = [Point(n, structure=structure) for structure in STRUCTURES for n in (12, 20)]
X_AXES = [(line.label, line.values) for line in LINES]


def cross_validated_errors(effort: Effort) -> Experiment:
    """Compare the rules over the grid."""
    errors = measure_grid(effort)
    how_to_read = "Solid lines are leave-one-out errors and dotted lines the exact true errors."
    plots = [
        Plot(
            "equal_classes",
            "Equal class sizes",
            f"{how_to_read} Naive Bayes and the canonical rule have the same true error, so one "
            "dotted line hides the other.",
            _error_figure(errors, EQUAL),
        ),
        Plot("unequal_classes", "Class sizes 1 : 3", how_to_read, _error_figure(errors, UNEQUAL)),
        Plot(
            "gap",
            "Which advantage is real",
            "The error of naive Bayes less that of the canonical rule, with autoregressive "
            "correlation. Leaving one sample out makes its class the smaller one, which the "
            "midpoint threshold punishes. Stratified folds keep the class shares.",
            _gap_figure(errors),
        ),
    ]
    return Experiment(
        "errors",
        "Cross-validated and true errors",
        f"The abstract has no settings, so this grid is ours. Two Gaussian classes have unit "
        f"variances and means that differ by 1 in the first {N_INFORMATIVE} of d features. Naive "
        f"Bayes and the canonical rule share {len(errors.by_rule[0])} runs at each point; Fisher's "
        f"rule and FAIR have {len(errors.by_rule[-1])}. An error is the mean over the two classes. "
        "A gap is called clear when it exceeds three standard errors.",
        errors.table(),
        plots,
        [claim(errors) for claim in CLAIMS],
    )


def _error_figure(errors: Errors, share: float) -> Figure:
    panels = [line.points(structure, share) for structure, line in product(STRUCTURES, LINES)]
    curves, looks = {}, {}
    for rule, name in enumerate(RULES):
        for measure, suffix, dashes in [
            (LEAVE_ONE_OUT, "CV error", "-"),
            (TRUE, "true error", ":"),
        ]:
            label = f"{name}, {suffix}"
            curves[label] = [errors.balanced(rule, measure, p).mean(axis=0) for p in panels]
            looks[label] = {"color": COLOURS[name], "linestyle": dashes}
    titles = [[f"{structure}; {line.fixed}" for line in LINES] for structure in STRUCTURES]
    return curve_grid(titles, curves, looks, X_AXES, "error", (0, 0.2, 0.4, 0.6, 0.8), height=1.9)


def _gap_figure(errors: Errors) -> Figure:
    shares = {"equal sizes": EQUAL, "sizes 1 : 3": UNEQUAL}
    panels = [line.points(STRUCTURES[0], share) for share, line in product(shares.values(), LINES)]
    looks: dict[str, dict[str, Any]] = {
        "true gap": {"color": INK, "linestyle": ":"},
        "by leave-one-out": {"color": colour(5)},
        "by stratified folds": {"color": colour(4), "linestyle": "--", "zorder": 1},
    }
    curves = {
        name: [errors.gap(measure, points).mean(axis=0) for points in panels]
        for name, measure in zip(looks, (TRUE, LEAVE_ONE_OUT, STRATIFIED), strict=True)
    }
    titles = [[f"{name}; {line.fixed}" for line in LINES] for name in shares]
    return curve_grid(titles, curves, looks, X_AXES, "gap in error", (-0.1, 0, 0.1, 0.2, 0.3))


def _clear_gaps(errors: Errors, measure: int, points: list[Point]) -> tuple[bool, str]:
    gaps = errors.gap(measure, points)
    means = gaps.mean(axis=0)
    clear = means > 3 * standard_error(gaps)
    measured = (
        f"The gap is clear in {clear.sum()} of {len(points)} designs, and runs from "
        f"{means.min():z.3f} to {means.max():z.3f}."
    )
    return bool(clear.all()), measured


def _lower_when_small_and_wide(errors: Errors) -> Claim:
    held, measured = _clear_gaps(errors, LEAVE_ONE_OUT, SMALL_AND_WIDE)
    return Claim(
        "The canonical rule has a lower CV error than naive Bayes when n is small and d large.",
        "With equal classes, d = 1,000 and n = 12 or 20, its leave-one-out error is clearly lower "
        "under both correlation structures.",
        measured,
        held,
    )


def _lower_when_correlated(errors: Errors) -> Claim:
    def at(*rhos: float) -> list[Point]:
        return [Point(d=100, rho=rho, structure=s) for s in STRUCTURES for rho in rhos]

    held, measured = _clear_gaps(errors, LEAVE_ONE_OUT, at(0.7, 0.9))
    weak, strong = (errors.gap(LEAVE_ONE_OUT, at(rho)).mean() for rho in (0.1, 0.9))
    return Claim(
        "The canonical rule has a lower CV error when the correlation is fairly large.",
        "With equal classes, n = 20, d = 100 and rho = 0.7 or 0.9, its leave-one-out error is "
        "clearly lower under both structures.",
        f"{measured} It averages {weak:.3f} at rho = 0.1 and {strong:.3f} at 0.9.",
        held,
    )


def _same_rule_at_equal_sizes(errors: Errors) -> Claim:
    points = [point for point in POINTS if point.share == EQUAL]
    true, stratified = (np.abs(errors.gap(measure, points)).max() for measure in (TRUE, STRATIFIED))
    naive, canonical, exact = (
        errors.balanced(rule, measure, [Point()]).mean()
        for rule, measure in [
            (NAIVE_BAYES, LEAVE_ONE_OUT),
            (CANONICAL, LEAVE_ONE_OUT),
            (NAIVE_BAYES, TRUE),
        ]
    )
    return Claim(
        "With equal class sizes the two rules coincide: the gap is made by leave-one-out.",
        "In every run with equal classes, their true errors agree to 1e-9, and so do their errors "
        "on folds that keep the classes equal.",
        f"The largest differences are {true:.1g} and {stratified:.1g}. At n = 20, d = 1,000, "
        f"autoregressive rho = 0.1, leave-one-out gives {naive:.3f} for naive Bayes and "
        f"{canonical:.3f} for the canonical rule; the true error of both is {exact:.3f}.",
        bool(max(true, stratified) < 1e-9),
        source="ours",
    )


def _real_gain_at_unequal_sizes(errors: Errors) -> Claim:
    points = [point._replace(share=UNEQUAL) for point in SMALL_AND_WIDE]
    held, measured = _clear_gaps(errors, TRUE, points)
    least = errors.gap(TRUE, [p for p in POINTS if p.share == UNEQUAL]).mean(axis=0).min()
    naive, canonical = (
        errors.by_rule[rule][:, POINTS.index(Point(share=UNEQUAL)), TRUE].mean(axis=0)
        for rule in (NAIVE_BAYES, CANONICAL)
    )
    return Claim(
        "With unequal class sizes and d large, the grand-mean threshold truly lowers the error.",
        "With sizes 1 : 3, d = 1,000 and n = 12 or 20, the canonical rule's true error is clearly "
        "lower under both structures.",
        f"{measured} At n = 20, autoregressive, naive Bayes errs on {naive[0]:.0%} of the small "
        f"class and {naive[1]:.0%} of the large; the canonical rule on {canonical[0]:.0%} and "
        f"{canonical[1]:.0%}. Weighted by class share the errors are "
        f"{naive @ [UNEQUAL, 1 - UNEQUAL]:.2f} and {canonical @ [UNEQUAL, 1 - UNEQUAL]:.2f}, since "
        "that measure rewards always naming the large class. Over the whole grid the gap goes as "
        f"low as {least:.3f}.",
        held,
        source="ours",
    )


CLAIMS = (
    _lower_when_small_and_wide,
    _lower_when_correlated,
    _same_rule_at_equal_sizes,
    _real_gain_at_unequal_sizes,
)
