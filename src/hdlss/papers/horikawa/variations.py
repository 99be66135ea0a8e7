"""The experiments that the paper reports in words alone."""

from functools import partial
from itertools import product

import numpy as np
from scipy.special import ndtr

from hdlss.papers.experiments import Claim, Experiment, Plot, tidy
from hdlss.papers.horikawa.dimension import DIMENSIONS, DISSIMILARITY_RISES, PLAIN_FALLS, SETTINGS
from hdlss.papers.horikawa.looks import BAYES, LOOKS
from hdlss.papers.horikawa.sweep import MARGIN, SPREADS, named, sweep
from hdlss.papers.horikawa.trials import (
    DISSIMILARITY,
    PLAIN,
    RULES,
    SKIP_SELF,
    DimensionCase,
    added_features_trial,
    separability_trial,
    uniform_trial,
)
from hdlss.papers.panels import curve_grid
from hdlss.papers.runs import Effort, simulate, standard_error

BOTH = (PLAIN, DISSIMILARITY)
DECADES = (1, 10, 100, 1000)


def more_samples(n_samples: int, effort: Effort) -> Experiment:
    """Repeat figure 3 with `n_samples` training samples in all."""
    runs = max(2, effort.choose(full=10_000, quick=2_000) // n_samples)
    n_test = effort.choose(full=400, quick=200)
    title = f"{n_samples:,} training samples"
    found = sweep(DimensionCase(SETTINGS, n_samples // 2, n_test), DECADES, runs, effort, title)
    not_falling = PLAIN_FALLS - found.moving(PLAIN, -1)
    not_rising = DISSIMILARITY_RISES - found.moving(DISSIMILARITY, +1)
    claim = Claim(
        f"The picture is the same with {title}.",
        f"Wherever the paper has plain NN fall or the dissimilarity rule rise on C1, it still does "
        f"by over {MARGIN}.",
        f"Settings where plain NN no longer falls: {named(not_falling)}. Settings where the "
        f"dissimilarity rule no longer rises: {named(not_rising)}. At (0, 0.8), the paper's "
        f"exception, that rule ends at {found.curves(DISSIMILARITY)[0.0, 0.8][-1]:.2f}.",
        not (not_falling or not_rising),
    )
    curves = found.curves(PLAIN)
    humps = sum(curves[setting].max() > curves[setting][0] + MARGIN for setting in PLAIN_FALLS)
    caption = f"Plain NN rises before it falls in {humps} of {len(PLAIN_FALLS)} settings."
    name = f"samples_{n_samples}"
    figure = found.figure(BOTH, beside={BAYES: found.bayes()})
    return Experiment(
        name,
        title,
        f"The design of figure 3, in {runs} runs with {n_test} test points of each class.",
        found.table(),
        [Plot(name, f"Figure 3 with {title}", caption, figure)],
        [claim],
    )


def uniform_classes(effort: Effort) -> Experiment:
    """Swap the Gaussians for cubes."""
    runs, setting = effort.choose(full=500, quick=60), (0.0, 0.4)
    cell = DimensionCase([setting], n_test=100)
    found = sweep(cell, DIMENSIONS, runs, effort, "Uniform classes", uniform_trial)
    plain, own = (found.curves(rule)[setting] for rule in BOTH)
    claim = Claim(
        "The picture is the same for uniform classes.",
        f"From 1 to 1,000 dimensions plain NN falls and the dissimilarity rule rises on C1, each "
        f"by over {MARGIN}.",
        f"Plain NN goes from {plain[0]:.2f} to {plain[-1]:.2f}, and the dissimilarity rule from "
        f"{own[0]:.2f} to {own[-1]:.2f}.",
        setting in found.moving(PLAIN, -1) & found.moving(DISSIMILARITY, +1),
    )
    curves = {RULES[rule]: found.accuracy[0, rule] for rule in BOTH}
    figure = curve_grid([["C1", "C2"]], curves, LOOKS, [("dimension", DIMENSIONS)] * 2, "accuracy")
    return Experiment(
        "uniform",
        "Uniform classes",
        "Every feature is uniform from -0.5 to 0.5 in C1 and from -0.2 to 0.2 in C2. There are "
        f"5 + 5 training samples and {runs:,} runs.",
        {name: column for name, column in found.table().items() if name not in ("mu", "sigma")},
        [Plot("uniform", "A large cube and a small one", "Accuracy on each class.", figure)],
        [claim],
    )


def distant_means(effort: Effort) -> Experiment:
    """Move the class means further apart."""
    runs, settings = effort.choose(full=1000, quick=150), tuple(product((1.0, 2.0), SPREADS))
    found = sweep(DimensionCase(settings, n_test=200), DIMENSIONS, runs, effort, "Distant means")
    at_one = set(settings[: len(SPREADS)])
    rising = found.moving(PLAIN, +1) & at_one
    gaps = np.abs(found.accuracy[:, PLAIN, 0] - found.accuracy[:, DISSIMILARITY, 0])
    gap_at_one, gap_at_two = gaps.reshape(2, -1).max(axis=1)
    claims = [
        Claim(
            "At mu 1, plain NN starts to rise with dimension.",
            f"From 1 to 1,000 dimensions its accuracy on C1 rises by over {MARGIN} at every sigma.",
            f"It rises in {len(rising)} of {len(at_one)} settings. Exceptions: "
            f"{named(at_one - rising)}.",
            rising == at_one,
        ),
        Claim(
            "At mu 2, the gap between the rules vanishes.",
            f"On C1 they are within {MARGIN} of each other at every sigma and dimension.",
            f"The largest gap is {gap_at_two:.3f}, against {gap_at_one:.3f} at mu 1.",
            bool(gap_at_two <= MARGIN),
        ),
    ]
    figure = found.figure(BOTH, beside={BAYES: found.bayes()})
    caption = "Once the means are far apart, the spreads no longer decide which sample is nearest."
    return Experiment(
        "distant_means",
        "Distant means",
        f"The design of figure 3 with mu 1 and 2, in {runs:,} runs.",
        found.table(),
        [Plot("distant_means", "Figure 3 with distant means", caption, figure)],
        claims,
    )


def added_features(effort: Effort) -> Experiment:
    """Add features that carry almost nothing to ten that separate the classes."""
    runs, slight, none = effort.choose(full=1000, quick=150), (0.0, 0.9), (0.0, 1.0)
    trial = partial(added_features_trial, DimensionCase([(1.0, 1.0)], n_features=10))
    cell = DimensionCase([slight, none], n_test=200)
    found = sweep(cell, DIMENSIONS, runs, effort, "Added features", trial)
    plain, own = found.curves(PLAIN), found.curves(DISSIMILARITY)
    claim = Claim(
        "Adding features whose spread differs only 1 : 0.9 harms plain NN.",
        f"With 1,000 of them, accuracy on C1 is over {MARGIN} below that with one, and below that "
        "with 1,000 features of equal spread.",
        f"It goes from {plain[slight][0]:.2f} to {plain[slight][-1]:.2f}, against "
        f"{plain[none][-1]:.2f} with equal spreads. The dissimilarity rule ends at "
        f"{own[slight][-1]:.2f}, and with skip_self at {found.curves(SKIP_SELF)[slight][-1]:.2f}.",
        bool(plain[slight][-1] + MARGIN < min(plain[slight][0], plain[none][-1])),
    )
    titles = [["added spreads 1 : 0.9", "added spreads 1 : 1"]]
    figure = found.figure(range(len(RULES)), titles=titles, x_label="features added")
    table = found.table()
    table["features_added"] = table.pop("dimension")
    caption = "Noise of equal spread dilutes the signal; a slight difference overturns it."
    return Experiment(
        "added_features",
        "Features that differ only slightly",
        "Ten features with mu 1 and sigma 1, a choice of ours, are joined by features with mu 0 "
        f"and sigma 0.9 or 1. There are 5 + 5 training samples and {runs:,} runs.",
        table,
        [Plot("added_features", "Accuracy as features are added", caption, figure)],
        [claim],
    )


def linear_separability(effort: Effort) -> Experiment:
    """Separate classes with a common mean by a plane in the space of distances."""
    runs, spreads = effort.choose(full=100, quick=10), np.array(SPREADS[:-1])
    cells = [
        DimensionCase([(0.0, s) for s in spreads], n_test=500, n_features=d) for d in DIMENSIONS
    ]
    measured = simulate(
        separability_trial, cells, runs, chunk=10, effort=effort, label="Separability"
    ).mT
    accuracy = measured.mean(axis=0)
    # With a common mean, the best plane cuts one axis where the two densities cross.
    crossing = spreads * np.sqrt(-2 * np.log(spreads) / (1 - spreads**2))
    best_plane = np.outer(ndtr(crossing / spreads) + ndtr(-crossing), np.full(len(DIMENSIONS), 0.5))
    claim = Claim(
        "The classes tend to become linearly separable in the dissimilarity space.",
        "At mu 0 and every sigma below 1, a plane in that space is right on over 99% of new points "
        "in 1,000 dimensions, and on more than in 1 dimension.",
        f"It is right on {accuracy[:, -1].min():.1%} or more, against {accuracy[:, 0].min():.0%} "
        f"to {accuracy[:, 0].max():.0%} in 1 dimension. No plane in the original space passes "
        f"{best_plane.max():.0%}.",
        bool((accuracy[:, -1] > np.maximum(0.99, accuracy[:, 0])).all()),
    )
    curves = {
        "plane in the dissimilarity space": accuracy,
        "best plane in the features": best_plane,
    }
    looks = dict(zip(curves, [LOOKS[RULES[DISSIMILARITY]], LOOKS[BAYES]], strict=True))
    titles = [[f"\N{GREEK SMALL LETTER SIGMA} = {spread:g}" for spread in spreads]]
    figure = curve_grid(
        titles, curves, looks, [("dimension", DIMENSIONS)] * len(spreads), "accuracy"
    )
    caption = "One class surrounds the other, yet distances turn that into a difference of means."
    return Experiment(
        "separability",
        "Linear separability",
        "Both classes have the mean 0. Each point is described by its distances to 5 + 5 samples. "
        f"Fisher's rule is fitted to 50 + 50 such points and tested on 900 more, in {runs} runs.",
        tidy(
            {"sigma": SPREADS[:-1], "dimension": DIMENSIONS},
            accuracy=accuracy,
            standard_error=standard_error(measured),
            best_plane_in_features=best_plane,
        ),
        [Plot("separability", "Accuracy of a plane", caption, figure)],
        [claim],
    )
