"""Intervals for the balanced error.

The constants were chosen by measured coverage: see ``benchmarks/coverage.py``.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from hdlss.numerics.arrays import Bools, Floats, Ints
from hdlss.numerics.codes import crossed
from hdlss.numerics.probability import balanced_weights

#: Each sample also trains the models that judge the others. That adds this much variance, in
#: units of the binomial variance, and no single study can measure it.
SHARED_TRAINING = 0.45
#: The final model learns from more samples than any fold's. At n samples its separation of the
#: classes may be larger by this much over the fourth root of n.
FULL_DATA_GAIN = 0.85


def error_interval(
    wrong: Bools | Floats,
    labels: Ints,
    units: Ints | None = None,
    level: float = 0.95,
    weights: Floats | None = None,
) -> tuple[float, float]:
    """Return an interval for the balanced error of the model fitted to all samples.

    `wrong` is repeats x n, true where cross-validation misclassified a sample, or n such shares.
    `units` names the independent unit of each sample. `weights` are the samples' shares in the
    error, by default equal within each class.
    """
    error, size, design_effect = _error_and_size(wrong, labels, units, weights)
    chance = 1 - 1 / len(np.unique(labels))
    effective = size / (design_effect + SHARED_TRAINING)
    # Doing worse than chance is an accident of the folds, not a property of the final model.
    low = wilson(min(error, chance), effective, level)[0]
    if low > 0:
        low = 2 * chance * ndtr(ndtri(low / (2 * chance)) * (1 + FULL_DATA_GAIN / size**0.25))
    return float(low), wilson(error, effective, level)[1]


def external_interval(
    wrong: Bools | Floats,
    labels: Ints,
    units: Ints | None = None,
    level: float = 0.95,
    weights: Floats | None = None,
) -> tuple[float, float]:
    """Return an interval for the balanced error of one fixed model, from its n mistakes."""
    error, size, design_effect = _error_and_size(wrong, labels, units, weights)
    # Without repeats in a unit, the few samples of a test cohort cannot be trusted to show that
    # their variance is below the binomial one.
    repeated = units is not None and len(np.unique(crossed(units, labels))) < len(labels)
    return wilson(error, size / (design_effect if repeated else max(design_effect, 1.0)), level)


def wilson(share: float, size: float, level: float = 0.95) -> tuple[float, float]:
    """Return Wilson's score interval for a share of `size` independent trials."""
    weight = ndtri((1 + level) / 2) ** 2 / size
    half = np.sqrt(weight * max(share * (1 - share), 0) + weight**2 / 4)
    low, high = (share + weight / 2 + np.array([-half, half])) / (1 + weight)
    return float(np.clip(low, 0, share)), float(np.clip(high, share, 1))


def balanced_mean_variance(values: Floats, labels: Ints, units: Ints, weights: Floats) -> float:
    """Return the variance of the mean of the class means of `values`, if units are independent."""
    residuals = np.zeros(len(labels))
    for label in np.unique(labels):
        rows = labels == label
        count = len(np.unique(units[rows]))
        gaps = values[rows] - np.average(values[rows], weights=weights[rows])
        residuals[rows] = gaps * np.sqrt(count / max(count - 1, 1))
    return float((np.bincount(units, residuals * weights) ** 2).sum())


def effective_size(labels: Ints, units: Ints, weights: Floats | None = None) -> float:
    """Return the number of equally weighted trials that a balanced mean is worth.

    A unit counts once for each class that it holds, however often it was measured.
    """
    weights = balanced_weights(labels) if weights is None else weights
    return float(1 / (np.bincount(crossed(units, labels), weights) ** 2).sum())


def _error_and_size(
    wrong: Bools | Floats, labels: Ints, units: Ints | None, weights: Floats | None
) -> tuple[float, float, float]:
    """Return the balanced error, the effective size, and the variance over the binomial one."""
    units = np.arange(len(labels)) if units is None else np.unique(units, return_inverse=True)[1]
    weights = balanced_weights(labels) if weights is None else weights
    misses = np.atleast_2d(wrong).mean(axis=0)
    error = float(np.clip(misses @ weights, 0, 1))
    size = effective_size(labels, units, weights)
    variance = balanced_mean_variance(misses, labels, units, weights)
    # One imagined mistake on each side pulls the ratio to 1 when real mistakes are few.
    return error, size, (variance * size**2 + 1) / (error * (1 - error) * size + 1)
