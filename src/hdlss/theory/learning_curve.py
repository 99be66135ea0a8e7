"""Expected accuracy of naive Bayes on the features that pass a t test.

The argument is that of Dobbin and Simon (2007). They give every kept feature the same weight;
here a feature weighs what `DiagonalLDA` gives it, which matters once effects differ in size.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import gammaincinv, ndtr

from hdlss.numerics.arrays import Floats
from hdlss.numerics.probability import softmax

#: Cuts on |t|, from keeping every feature to keeping next to none by chance.
T_CUTS = np.linspace(0, 6.5, 27)
#: Cuts on the effect itself: in a large study every real feature passes all of the above.
EFFECT_CUTS = np.geomspace(0.1, 8, 40)


def expected_accuracy(
    effects: Floats,
    counts: Floats,
    sizes: tuple[float, float],
    inflation: Callable[[Floats], Floats] = np.ones_like,
) -> Floats:
    """Return the balanced accuracy, at the best cut on t, for each row of `counts`.

    ``counts[..., i]`` features differ between the classes by ``effects[i]`` standard deviations.
    `inflation` gives the factor by which correlation raises the variance of a score built on a
    given number of features.
    """
    noise = 1 / sizes[0] + 1 / sizes[1]
    higher = EFFECT_CUTS / np.sqrt(noise)
    cuts = np.r_[T_CUTS, higher[higher > T_CUTS[-1]]]
    kept, mean, square = _kept_weights(effects / np.sqrt(noise), cuts, sum(sizes) - 2)
    real = counts * (effects > 0)
    n_real = np.maximum(real.sum(axis=-1, keepdims=True), 1)
    # With few real features often none passes, and the rule can only guess.
    found = np.maximum(1 - (1 - np.minimum(real @ kept / n_real, 1)) ** n_real, 1e-12)
    gap = real @ (effects[:, None] * mean) / found
    variance = real @ square / found + (counts - real) @ square
    # The midpoint is estimated too, which adds a quarter of `noise` to the variance.
    variance *= inflation(counts @ kept) * (1 + noise / 4)
    return (0.5 + found * (ndtr(gap / (2 * np.sqrt(variance + 1e-300))) - 0.5)).max(axis=-1)


def variance_points(freedom: float) -> tuple[Floats, Floats]:
    """Return values of (estimated variance / true variance) and their chances, to average over.

    They are evenly spaced in the normal deviate of their quantile, and so reach the very small
    estimates that make the far tail of t.
    """
    deviates = np.linspace(-7, 4.5, 24)
    return gammaincinv(freedom / 2, ndtr(deviates)) * 2 / freedom, softmax(-(deviates**2) / 2)


def _kept_weights(centres: Floats, cuts: Floats, freedom: float) -> tuple[Floats, Floats, Floats]:
    """Return P(kept), E[weight] and E[weight^2] for each centre of t and each cut.

    A feature's standardised difference is Z ~ N(centre, 1) and its estimated deviation is s. It
    is kept if |Z| / s passes the cut, with the weight Z / s^2. Given s, these are moments of a
    truncated normal.
    """
    variances, chances = variance_points(freedom)
    cut = cuts[:, None] * np.sqrt(variances)
    centre = centres[:, None, None]
    kept = ndtr(centre - cut) + ndtr(-centre - cut)
    upper = np.exp(-((cut - centre) ** 2) / 2) / np.sqrt(2 * np.pi)
    lower = np.exp(-((cut + centre) ** 2) / 2) / np.sqrt(2 * np.pi)
    mean = centre * kept + upper - lower
    square = (1 + centre**2) * kept + (cut + centre) * upper + (cut - centre) * lower
    return kept @ chances, mean @ (chances / variances), square @ (chances / variances**2)
