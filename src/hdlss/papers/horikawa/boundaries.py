"""Figures 1 and 2: where the rules put their boundaries."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from hdlss.numerics.arrays import Floats, Ints
from hdlss.papers.experiments import Claim, Experiment, Plot, tidy
from hdlss.papers.horikawa.looks import BAYES, CLASS_LOOKS, LOOKS
from hdlss.papers.horikawa.trials import DISSIMILARITY, PLAIN, RULES
from hdlss.papers.panels import panel_grid
from hdlss.papers.runs import Effort
from hdlss.report.style import styled
from hdlss.rules.base import Rule
from hdlss.rules.neighbours import DissimilarityNN, NearestNeighbor
from hdlss.theory.spherical import SphericalClasses

#: Positive where a rule answers C2.
Score = Callable[[Floats], Floats]
#: Left, right, bottom and top.
Window = tuple[float, float, float, float]

FOUR_POINTS = np.array([[-2, -2], [0, 0], [1, 0], [1.5, 0.5]]), np.array([0, 0, 1, 1])
FOUR_POINT_WINDOW = (-5.0, 9.0, -6.0, 8.0)


@styled()
def four_points(effort: Effort) -> Experiment:
    """Measure the region that each rule gives to C2."""
    X, y = FOUR_POINTS
    scores = _neighbour_scores(X, y)
    grid = _grid(FOUR_POINT_WINDOW, 561)
    cell_area = np.prod(grid[1, 1] - grid[0, 0])
    angles = np.linspace(0, 2 * np.pi, 720)
    rings = np.geomspace(10, 1e4, 30)[:, None, None] * np.c_[np.cos(angles), np.sin(angles)]
    rows = []
    for score in scores.values():
        inside = grid[_on(score, grid) > 0]
        (left, bottom), (right, top) = inside.min(axis=0), inside.max(axis=0)
        far = np.mean(_on(score, rings) > 0)
        rows.append([left, right, bottom, top, len(inside) * cell_area, far])
    left, right, bottom, top, area, far = np.array(rows).T
    table = tidy(
        {"rule": list(scores)},
        left=left,
        right=right,
        bottom=bottom,
        top=top,
        area_in_window=area,
        share_of_far_points=far,
    )

    figure, panels = panel_grid([list(scores)], CLASS_LOOKS, height=3.4, gap=0.6)
    for axes, (name, score) in zip(panels, scores.items(), strict=True):
        _draw(axes, {name: score}, X, y, FOUR_POINT_WINDOW, shade=True)
    own = DISSIMILARITY
    claim = Claim(
        "The dissimilarity rule closes its boundary around the tighter class; plain NN does not.",
        "Of points on rings of radius 10 to 10,000, the dissimilarity rule gives none to C2 and "
        "plain NN gives some.",
        f"They give C2 {far[own]:.0%} and {far[PLAIN]:.0%}. The closed region runs from "
        f"{left[own]:.1f} to {right[own]:.1f} in x1 and from {bottom[own]:.1f} to {top[own]:.1f} "
        f"in x2, with an area of {area[own]:.1f}.",
        bool(far[own] == 0 < far[PLAIN]),
    )
    return Experiment(
        "figure1",
        "Four points",
        "C1 is (-2, -2) and (0, 0); C2 is (1, 0) and (1.5, 0.5).",
        table,
        [Plot("figure1", "Figure 1", "The shaded region goes to C2.", figure)],
        [claim],
    )


@styled()
def gaussian_samples(effort: Effort) -> Experiment:
    """Draw three boundaries for one sample in 2 dimensions and one in 10."""
    designs = [(2, 10), (10, 50)]
    titles = [f"{d} dimensions, {n} + {n} samples" for d, n in designs]
    names = [RULES[PLAIN], RULES[DISSIMILARITY], BAYES]
    looks = CLASS_LOOKS | {name: LOOKS[name] for name in names}
    figure, panels = panel_grid([titles], looks, height=3.4, gap=0.6)
    accuracies = []
    for axes, (d, n) in zip(panels, designs, strict=True):
        classes = SphericalClasses(d, 0.5, 0.2)
        X, y = classes.sample((n, n))
        scores = _neighbour_scores(X, y) | {BAYES: classes.bayes_score}
        sliced: dict[str, Score] = {name: partial(_on_slice, s, d) for name, s in scores.items()}
        _draw(axes, sliced, X, y, (-3.0, 3.5, -3.0, 3.5))
        if d > 2:
            axes.set_ylabel(f"x2 = ... = x{d}")
        test, truth = classes.sample((10_000, 10_000), random_state=2)
        accuracies.append(
            [((s(test) > 0) == truth).reshape(2, -1).mean(1) for s in scores.values()]
        )
    found = np.array(accuracies)
    caption = (
        "In 10 dimensions the boundaries are cut by the plane x2 = ... = x10, and the samples are "
        "drawn at their x1 and x2. On new points of C1, "
        + "; ".join(
            f"in {d} dimensions plain NN is right on {plain:.0%}, the dissimilarity rule on "
            f"{own:.0%} and the Bayes rule on {bayes:.0%}"
            for (d, _), (plain, own, bayes) in zip(designs, found[..., 0], strict=True)
        )
        + "."
    )
    return Experiment(
        "figure2",
        "A wide class and a tight one",
        "C1 is standard normal. In C2 every feature has the mean 0.5 and the deviation 0.2. The "
        "Bayes rule knows both distributions, and over the two classes no rule is better.",
        tidy(
            {"dimension": [d for d, _ in designs], "rule": names},
            accuracy_c1=found[..., 0],
            accuracy_c2=found[..., 1],
        ),
        [Plot("figure2", "Figure 2", caption, figure)],
    )


def _neighbour_scores(X: Floats, y: Ints) -> dict[str, Score]:
    rules = {RULES[PLAIN]: NearestNeighbor(), RULES[DISSIMILARITY]: DissimilarityNN()}
    return {name: partial(_lead_of_c2, rule.fit(X, y)) for name, rule in rules.items()}


def _lead_of_c2(rule: Rule, points: Floats) -> Floats:
    return rule.predict_proba(points) @ [-1, 1]


def _grid(window: Window, steps: int) -> Floats:
    across, up = np.linspace(*window[:2], steps), np.linspace(*window[2:], steps)
    return np.stack(np.meshgrid(across, up), axis=-1)


def _on(score: Score, points: Floats) -> Floats:
    return score(points.reshape(-1, 2)).reshape(points.shape[:-1])


def _on_slice(score: Score, n_features: int, points: Floats) -> Floats:
    return score(np.repeat(points, [1, n_features - 1], axis=1))


def _draw(
    axes: Axes, scores: Mapping[str, Score], X: Floats, y: Ints, window: Window, shade: bool = False
) -> None:
    grid = _grid(window, 150)
    for name, score in scores.items():
        surface = grid[..., 0], grid[..., 1], _on(score, grid)
        look = LOOKS[name]
        axes.contour(*surface, levels=[0], colors=look["color"], linestyles=look["linestyle"])
        if shade:
            axes.contourf(*surface, levels=[0, np.inf], colors=look["color"], alpha=0.12)
    for label, look in enumerate(CLASS_LOOKS.values()):
        axes.plot(*X[y == label, :2].T, markersize=4, **look)
    axes.set(xlim=window[:2], ylim=window[2:], xlabel="x1", ylabel="x2", aspect="equal")
