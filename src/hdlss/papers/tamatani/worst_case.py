"""The worst-case error of both rules, by formula and by simulation."""

from itertools import product
from typing import Any

import numpy as np

from hdlss.papers.experiments import Claim, Experiment, Plot, tidy
from hdlss.papers.panels import curve_grid
from hdlss.papers.runs import Effort, simulate, standard_error
from hdlss.papers.tamatani.comparison import COLOURS
from hdlss.papers.tamatani.trials import CANONICAL, NAIVE_BAYES, RULES, Cell, true_error_trial
from hdlss.theory.bounds import Threshold, worst_case_error
from hdlss.theory.gaussian import GaussianClasses

SIGNAL, N_INFORMATIVE, TOLERANCE = 40, 20, 0.02
SIZES = ((30, 30), (20, 40))
EIGENVALUE_LIMITS = (1, 4)
DIMENSIONS = (100, 320, 1000, 3200, 10_000)
THRESHOLDS: tuple[Threshold, ...] = ("midpoint", "grand_mean")


def worst_case(effort: Effort) -> Experiment:
    """Simulate the hardest members of the abstract's parameter space."""
    runs = effort.choose(full=400, quick=50)
    designs = list(product(SIZES, EIGENVALUE_LIMITS, DIMENSIONS))
    cells = [Cell(_hardest(d, limit), sizes) for sizes, limit, d in designs]
    shape = len(SIZES), len(EIGENVALUE_LIMITS), len(DIMENSIONS), len(THRESHOLDS), 2
    measured = simulate(true_error_trial, cells, runs, chunk=5, effort=effort, label="Worst case")
    # The space for a limit includes those for all smaller limits, and so their hardest members.
    means = measured.mean(axis=0).reshape(shape)
    simulated = np.maximum.accumulate(means, axis=1)
    formula = np.reshape(
        [
            [worst_case_error(SIGNAL, d, sizes, limit, threshold=kind) for kind in THRESHOLDS]
            for sizes, limit, d in designs
        ],
        shape,
    )
    misses = np.abs(simulated - formula).reshape(len(SIZES), -1).max(axis=1)
    at_widest = simulated[1, -1, -1].max(axis=-1)
    claims = [
        Claim(
            "Both rules have the worst-case error that Fan and Fan found for naive Bayes.",
            f"With equal classes, the simulated error of both is within {TOLERANCE} of that "
            "formula on each class, at every dimension and limit.",
            f"The largest difference is {misses[0]:.3f}.",
            bool(misses[0] <= TOLERANCE),
        ),
        Claim(
            "With unequal class sizes the worst cases part: only the canonical rule stays better "
            "than guessing on both classes.",
            f"With 20 + 40 samples each rule is within {TOLERANCE} of its own formula, and at "
            "d = 10,000 the error on the worse class is above 0.5 for naive Bayes alone.",
            f"The largest difference is {misses[1]:.3f}. The errors are "
            f"{at_widest[NAIVE_BAYES]:.2f} and {at_widest[CANONICAL]:.2f}.",
            bool(misses[1] <= TOLERANCE and at_widest[CANONICAL] < 0.5 < at_widest[NAIVE_BAYES]),
            source="ours",
        ),
    ]
    curves: dict[str, Any] = {}
    looks: dict[str, dict[str, Any]] = {}
    for rule, line, mark in [(NAIVE_BAYES, "-", "o"), (CANONICAL, "--", "x")]:
        for how, values, look in [
            ("formula", formula, {"linestyle": line}),
            ("simulated", simulated, {"linestyle": "none", "marker": mark, "fillstyle": "none"}),
        ]:
            label = f"{RULES[rule]}, {how}"
            curves[label] = values[..., rule, :].max(axis=-1).reshape(-1, len(DIMENSIONS))
            looks[label] = {"color": COLOURS[RULES[rule]], "markersize": 6} | look
    titles = [[f"{a} + {b} samples, b0 = {b0}" for (a, b), b0 in product(SIZES, EIGENVALUE_LIMITS)]]
    x = [("dimension d", DIMENSIONS)] * len(titles[0])
    figure = curve_grid(titles, curves, looks, x, "error on the worse class", height=2.1)
    axes: dict[str, Any] = {"sizes": [f"{a} + {b}" for a, b in SIZES], "b0": EIGENVALUE_LIMITS}
    axes |= {"d": DIMENSIONS, "rule": RULES[:2], "class": (0, 1)}
    caption = "A fixed signal drowns as features are added, which is why FAIR selects features."
    return Experiment(
        "worst_case",
        "The worst case",
        f"The abstract's parameter space holds all Gaussian classes with a signal of at least C "
        f"({SIGNAL} here) and no eigenvalue of the correlation matrix above b0. Its hardest member "
        "has exactly that signal, in features that come in b0 identical copies; for a class that "
        "fares worse than guessing, in independent ones. Each simulated error is the mean exact "
        f"error of {runs} fitted rules; the largest standard error is "
        f"{standard_error(measured).max():.3f}.",
        tidy(axes, formula=formula, simulated=simulated),
        [Plot("worst_case", "Worst-case error", caption, figure)],
        claims,
    )


def _hardest(n_features: int, copies: int) -> GaussianClasses:
    means = np.zeros((2, n_features))
    means[1, :N_INFORMATIVE] = np.sqrt(SIGNAL / N_INFORMATIVE)
    return GaussianClasses(means, rho=1.0 * (copies > 1), structure="equicorrelated", block=copies)
