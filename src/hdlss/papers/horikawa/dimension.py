"""Figure 3: accuracy against dimension, and the claims that rest on it."""

from itertools import product

import numpy as np
from scipy.special import ndtr

from hdlss.numerics.arrays import Floats
from hdlss.papers.experiments import Claim, Experiment, Plot
from hdlss.papers.horikawa.looks import BAYES, LINEAR
from hdlss.papers.horikawa.sweep import MARGIN, SPREADS, Sweep, named, sweep
from hdlss.papers.horikawa.trials import DISSIMILARITY, PLAIN, SKIP_SELF, DimensionCase
from hdlss.papers.runs import Effort

DIMENSIONS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
SETTINGS = tuple(product((0.0, 0.5), SPREADS))
IDENTICAL, TOO_ALIKE, EQUAL_SPREADS = (0.0, 1.0), (0.0, 0.8), (0.5, 1.0)
#: Where the paper has plain NN get worse, and the dissimilarity rule get better, on C1.
PLAIN_FALLS = set(SETTINGS) - {IDENTICAL, EQUAL_SPREADS}
DISSIMILARITY_RISES = set(SETTINGS) - {IDENTICAL, TOO_ALIKE}


def accuracy_by_dimension(effort: Effort) -> Experiment:
    """Run the paper's main experiment."""
    runs, n_test = effort.choose(full=(1000, 1000), quick=(200, 200))
    found = sweep(DimensionCase(SETTINGS, 5, n_test), DIMENSIONS, runs, effort, "Figure 3")
    both = [PLAIN, DISSIMILARITY]
    plots = [
        Plot(
            "figure3",
            "Figure 3: accuracy on the wide class",
            "As features are added, plain NN gives more and more of C1 to the tighter class.",
            found.figure(both, beside={BAYES: found.bayes(), LINEAR: _linear(found)}),
        ),
        Plot(
            "figure3_c2",
            "Accuracy on the tight class",
            "The paper describes these curves without showing them.",
            found.figure(both, label=1, beside={BAYES: found.bayes(1)}),
        ),
        Plot(
            "skip_self",
            "Beyond the paper: leaving out the self-distance",
            "A training sample's distance to itself is zero, which no new point can match. That "
            "one term is the plain NN score, and skip_self drops it.",
            found.figure([DISSIMILARITY, SKIP_SELF], beside={BAYES: found.bayes()}),
        ),
    ]
    return Experiment(
        "figure3",
        "Accuracy against dimension",
        "C1 is standard normal; in C2 every feature has the mean mu and the deviation sigma. Each "
        f"point is the mean of {runs:,} runs with 5 + 5 training samples and {n_test:,} test "
        f"points of each class; the largest standard error is {found.error.max():.3f}. The Bayes "
        "rule and the linear rule, the plane midway between the true means, are computed exactly. "
        "Settings are written as (mu, sigma).",
        found.table(),
        plots,
        [claim(found) for claim in CLAIMS],
    )


def _linear(found: Sweep) -> Floats:
    shifts = [shift for shift, _ in found.settings]
    return ndtr(np.outer(shifts, np.sqrt(found.dimensions)) / 2)


def _plain_gets_worse(found: Sweep) -> Claim:
    falling = found.moving(PLAIN, -1)
    return Claim(
        "On C1, plain NN gets worse with dimension, except at mu 0.5 with sigma near 1.",
        f"From 1 to 1,000 dimensions accuracy falls by over {MARGIN} in every setting but "
        "(0.5, 1) and the identical classes (0, 1).",
        f"It falls in {len(falling)} settings, and not in {named(set(SETTINGS) - falling)}.",
        falling == PLAIN_FALLS,
    )


def _dissimilarity_gets_better(found: Sweep) -> Claim:
    rising = found.moving(DISSIMILARITY, +1)
    return Claim(
        "On C1, the dissimilarity rule gets better with dimension, except at mu 0 with sigma 0.8 "
        "and 1.",
        f"From 1 to 1,000 dimensions accuracy rises by over {MARGIN} in all other settings.",
        f"It rises in {len(rising)} settings, and not in {named(set(SETTINGS) - rising)}.",
        rising == DISSIMILARITY_RISES,
    )


def _equal_on_c2(found: Sweep) -> Claim:
    gaps = np.abs(found.accuracy[:, PLAIN, 1] - found.accuracy[:, DISSIMILARITY, 1])
    setting, dimension = divmod(int(gaps.argmax()), gaps.shape[1])
    return Claim(
        "On C2, the two rules are about equally accurate.",
        f"They are within {MARGIN} of each other in every setting and dimension.",
        f"They are in {np.sum(gaps <= MARGIN)} of {gaps.size} cases. The mean gap is "
        f"{gaps.mean():.3f}; the largest is {gaps.max():.3f}, at {named([SETTINGS[setting]])} in "
        f"{found.dimensions[dimension]} dimensions.",
        bool(gaps.max() <= MARGIN),
    )


def _c2_gets_better(found: Sweep) -> Claim:
    rising = found.moving(PLAIN, +1, label=1) & found.moving(DISSIMILARITY, +1, label=1)
    return Claim(
        "On C2, accuracy rises with dimension unless the classes are identical.",
        f"From 1 to 1,000 dimensions both rules rise by over {MARGIN} in every setting but (0, 1).",
        f"Both rise in {len(rising)} settings, and not in {named(set(SETTINGS) - rising)}.",
        rising == set(SETTINGS) - {IDENTICAL},
    )


def _between_bayes_and_linear(found: Sweep) -> Claim:
    tight = [spread == 0.2 for _, spread in SETTINGS]
    own = found.accuracy[tight, DISSIMILARITY, 0]
    low, high = np.sort([found.bayes()[tight], _linear(found)[tight]], axis=0)
    outside = np.maximum(np.maximum(low - own, own - high), 0)
    return Claim(
        "At sigma 0.2 the dissimilarity rule lies between the Bayes rule and the linear rule.",
        f"At every dimension its accuracy on C1 is between theirs, give or take {MARGIN}.",
        f"It is at most {outside.max():.3f} outside.",
        bool(outside.max() <= MARGIN),
    )


def _skip_self_mends(found: Sweep) -> Claim:
    before = found.curves(DISSIMILARITY)[TOO_ALIKE][-1]
    after, after_c2 = (found.curves(SKIP_SELF, label)[TOO_ALIKE][-1] for label in (0, 1))
    return Claim(
        "Leaving out the self-distance mends the exception at mu 0, sigma 0.8.",
        "In 1,000 dimensions accuracy on C1 goes from below 0.5 to above 0.95, and that on C2 is "
        "above 0.95 too.",
        f"On C1 it goes from {before:.2f} to {after:.2f}; on C2 it is {after_c2:.2f}.",
        bool(before < 0.5 and min(after, after_c2) > 0.95),
        source="ours",
    )


CLAIMS = (
    _plain_gets_worse,
    _dissimilarity_gets_better,
    _equal_on_c2,
    _c2_gets_better,
    _between_bayes_and_linear,
    _skip_self_mends,
)
