"""An interval for the balanced error of a cross-validated procedure."""

import numpy as np
from scipy.special import ndtri

from hdlss.numerics.arrays import Bools, Ints
from hdlss.numerics.probability import balanced_weights


def error_interval(
    wrong: Bools, labels: Ints, units: Ints | None = None, level: float = 0.95
) -> tuple[float, float]:
    """Return an interval for the balanced error, from repeats x n held-out mistakes."""
    weights = balanced_weights(labels)
    error = float(np.atleast_2d(wrong).mean(axis=0) @ weights)
    shares = weights if units is None else np.bincount(units, weights)
    size = 1 / (shares**2).sum() / 1.5
    z = ndtri((1 + level) / 2)
    centre = error + z**2 / (2 * size)
    half = z * np.sqrt(error * (1 - error) / size + z**2 / (4 * size**2))
    low, high = np.clip(np.array([centre - half, centre + half]) / (1 + z**2 / size), 0, 1)
    return float(low), float(high)
