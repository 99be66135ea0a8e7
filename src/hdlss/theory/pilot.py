"""What a small two-class pilot says about the effects behind it.

The largest of thousands of noisy differences are too large, so they are never used as they are.
Each of a few thousand scenarios (how many features differ, by how much, how evenly) is weighed by
how well it explains the histogram of all the t statistics.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import gammainc, ndtr, stdtrit

from hdlss import progress
from hdlss.errors import InputError
from hdlss.evaluation import signal
from hdlss.numerics.arrays import Floats, Ints, Table, column_blocks, dense
from hdlss.numerics.moments import class_moments
from hdlss.numerics.probability import softmax
from hdlss.theory.learning_curve import variance_points

#: Differences between class means, in standard deviations.
EFFECTS = np.r_[0, np.geomspace(0.02, 12, 90)]
#: Distances between the class means, from an accuracy of 54% at best to far past 100%.
SEPARATIONS = np.geomspace(0.2, 150, 44)
#: Gamma shapes for the effects: exponential, mildly uneven, nearly equal.
EVENNESS = (1.0, 4.0, 40.0)
#: Edges of the histogram of |t|, as the normal deviates of the same significance.
EDGES = np.r_[np.arange(0, 6, 0.2), np.arange(6, 15, 1.0)]
#: Points of a standard normal at which the width of the null histogram is tried.
WIDTH_POINTS = np.linspace(-3, 3, 13)
#: Prior odds of no difference at all against a small one.
NOTHING_ODDS = 0.4
#: With this chance or more that nothing differs, a pilot is inconclusive.
DOUBT = 0.05
MOST_SCENARIOS = 400
CORRELATION_SAMPLE = 2_000
PERMUTATIONS = 199


@dataclass(frozen=True)
class Evidence:
    """What is known of the effects. The defaults are those of an assumption, taken as certain."""

    effects: Floats
    counts: Floats  # scenarios x effects: the features with each effect
    chances: Floats | None = None  # of each scenario
    chance_of_nothing: float = 0.0
    #: The factor by which correlation raises the variance of a score on so many top features.
    inflation: Callable[[Floats], Floats] = np.ones_like
    #: The variance of a standardised difference between the pilot's class means.
    noise: float = 0.0


def weigh_pilot(X: Table, labels: Ints) -> Evidence:
    """Weigh the scenarios against a pilot whose labels are 0 and 1."""
    sizes = np.bincount(labels)
    freedom, noise = sizes.sum() - 2, (1 / sizes).sum()
    moments = class_moments(X, labels, 2)
    means = moments.means[0] + moments.origin
    spreads = np.sqrt(moments.sums_of_squares()[1][0] / freedom)
    usable = np.flatnonzero(spreads > 0)
    if not len(usable):
        raise InputError("no feature of the pilot varies")
    t = (means[1] - means[0])[usable] / (spreads[usable] * np.sqrt(noise))
    # A still larger effect would fit no scenario, and would classify no better.
    t = t.clip(-EFFECTS[-1] / np.sqrt(noise), EFFECTS[-1] / np.sqrt(noise))

    def residuals(positions: Ints) -> Floats:
        columns = usable[positions]
        return (dense(X[:, columns]) - means[:, columns][labels]) / spreads[columns]

    some = np.linspace(0, len(t) - 1, min(len(t), CORRELATION_SAMPLE)).astype(int)
    counts, prior = _scenarios(len(t))
    wobble = _null_wobble(residuals(some), freedom)
    fits = _log_likelihoods(t, counts, freedom, noise, wobble) + np.log(prior)
    correlated = 2 * len(some) * wobble**2 > 1  # it moves the histogram more than sampling does
    if correlated or softmax(fits)[0] < DOUBT:
        floor = np.logaddexp.reduce(fits[1:]) + np.log(_least_odds_of_nothing(X, labels))
        fits[0] = max(fits[0], floor)
    chances = softmax(fits)
    # Systematic resampling keeps the posterior while bounding the work of a forecast.
    picks = np.searchsorted(np.cumsum(chances), (np.arange(MOST_SCENARIOS) + 0.5) / MOST_SCENARIOS)
    likely, times = np.unique(picks, return_counts=True)
    inflation = _inflation(t, residuals, freedom)
    return Evidence(EFFECTS, counts[likely], times / MOST_SCENARIOS, chances[0], inflation, noise)


def _scenarios(n_features: int) -> tuple[Floats, Floats]:
    """Return counts of features by effect, and each scenario's chance before the pilot is seen.

    The first scenario is that nothing differs. Among the rest, tens of informative features are
    likelier than one or thousands, and classes too close to be worth a study are unlikely.
    """
    numbers = np.unique(np.geomspace(1, n_features, 24).round())
    number, separation, shape = np.array(list(product(numbers, SEPARATIONS, EVENNESS))).T[..., None]
    scale = separation / np.sqrt(number * shape * (shape + 1))
    borders = np.sqrt(EFFECTS[1:] * np.maximum(EFFECTS[:-1], EFFECTS[1] / 2))
    counts = np.diff(np.round(number * gammainc(shape, borders / scale)), prepend=0, append=number)
    counts = np.vstack([np.zeros_like(EFFECTS), counts])
    counts[:, 0] += n_features - counts.sum(axis=1)
    prior = np.exp(-(np.log(number / 20) ** 2) / 8) * separation**2 / (separation**2 + 4)
    prior[scale * shape > EFFECTS[-1]] = 1e-300
    # Only scenarios this close can pass for noise, so they are what "nothing" is weighed against.
    nothing = NOTHING_ODDS * prior[separation < 5].sum()
    return counts, np.r_[nothing, prior[:, 0]]


def _null_wobble(residuals: Floats, freedom: int) -> float:
    """Return the deviation of log(width of the null histogram) that correlation causes.

    Correlated statistics are too wide or too narrow all together (Efron, 2007), and a wide null
    would pass for many weak effects. The variance of their mean square is twice the mean squared
    correlation, which the n x n Gram matrix gives.
    """
    d = residuals.shape[1]
    gram = residuals @ residuals.T / freedom
    mean_square = ((gram**2).sum() - d) / max(1, d * (d - 1))
    return float(np.sqrt(max(0.0, mean_square - 1 / freedom) / 2))


def _log_likelihoods(
    t: Floats, counts: Floats, freedom: int, noise: float, wobble: float
) -> Floats:
    """Return how well each scenario explains the histogram of |t|."""
    edges = -stdtrit(freedom, ndtr(-EDGES))
    edges[0] = 0
    observed = np.histogram(np.abs(t), np.r_[edges, np.inf])[0]
    variances, chances = variance_points(freedom)
    cuts = edges[:, None] * np.sqrt(variances)
    centres = EFFECTS[:, None, None] / np.sqrt(noise)
    fits = []
    for point in WIDTH_POINTS:
        width = np.exp(point * wobble)
        beyond = (ndtr((centres - cuts) / width) + ndtr((-centres - cuts) / width)) @ chances
        expected = counts @ -np.diff(beyond, append=0)
        fits.append(np.log(np.maximum(expected, 1e-12)) @ observed - point**2 / 2)
    return np.logaddexp.reduce(fits)


def _least_odds_of_nothing(X: Table, labels: Ints) -> float:
    """Return the odds that nothing differs, at the least, if a permutation test finds no signal.

    Strong factors or skewed features can give the histogram of pure noise any shape, but cannot
    fool this test. Its p-value becomes odds by the bound of Sellke, Bayarri and Berger (2001).
    """
    from hdlss.engine.permutations import permuted_labels  # loads scikit-learn

    runs = np.vstack([labels, permuted_labels(labels, PERMUTATIONS, np.random.default_rng(0))])
    with progress.shown_by(None):
        statistics = signal.feature_signal(X, signal.class_contrasts(runs), n_jobs=1)
    p = min(signal.permutation_p_value(signal.standardised(statistics).max(axis=1)), 1 / math.e)
    return -math.e * p * np.log(p) if p > 0.02 else 1e-300


def _inflation(
    t: Floats, residuals: Callable[[Ints], Floats], freedom: int
) -> Callable[[Floats], Floats]:
    """Measure how correlation raises the variance of a score, by the number of top features.

    Gaussian residuals are independent of the class means, so picking the top features on the same
    samples hardly biases this.
    """
    order = np.argsort(-np.abs(t), kind="stable")
    kept = np.unique(np.geomspace(1, len(t), 30).round().astype(int))
    score, variances = np.zeros(freedom + 2), []
    for group in np.split(order, kept[:-1]):
        for block in column_blocks(len(score), len(group)):
            score += residuals(group[block]) @ t[group[block]]
        variances.append(score @ score / freedom)
    independent = np.maximum(np.cumsum(t[order] ** 2)[kept - 1], np.finfo(float).tiny)
    logs = np.log(np.maximum(np.array(variances) / independent, 1))
    # Keep only what the sampling noise of a variance cannot explain.
    factors = np.exp(logs * np.maximum(0, 1 - (4 / freedom) / np.maximum(logs**2, 1e-12)))
    return lambda n_kept: np.interp(n_kept, kept, factors)
