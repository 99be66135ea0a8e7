"""From class scores to probabilities."""

import numpy as np

from hdlss.numerics.arrays import Floats, Ints

TIE_TOLERANCE = 1e-9


def softmax(scores: Floats) -> Floats:
    """Turn scores into probabilities along the last axis."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def log_softmax(scores: Floats) -> Floats:
    """Turn scores into log probabilities along the last axis."""
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def settle_ties(scores: Floats) -> Floats:
    """Raise scores within rounding of the best to the best, so that the first class wins a tie."""
    best = scores.max(axis=-1, keepdims=True)
    return np.where(scores >= best - TIE_TOLERANCE, best, scores)


def balanced_weights(labels: Ints) -> Floats:
    """Weigh samples so that every class present has the same share of a total of one."""
    counts = np.bincount(labels)
    return 1.0 / (counts[labels] * np.count_nonzero(counts))


def fit_temperature(scores: Floats, labels: Ints, n_samples: int | None = None) -> Floats:
    """Find the factor on held-out scores (... x n x K) that minimises class-balanced log loss.

    Targets are smoothed as in Platt scaling, so a perfect separation of few samples does not
    claim certainty. Pass `n_samples` when the rows repeat the same samples. The factor is
    positive, so it never changes a prediction.
    """
    n, n_classes = scores.shape[-2:]
    doubt = 1.0 / ((n_samples or n) + n_classes)
    targets = np.full((n, n_classes), doubt)
    targets[np.arange(n), labels] += 1.0 - n_classes * doubt
    weights = balanced_weights(labels)

    gaps = scores - scores.max(axis=-1, keepdims=True)
    worst = np.where(np.isfinite(gaps), gaps, 0.0).min(axis=(-2, -1), keepdims=True)
    gaps = np.maximum(gaps, worst)
    unit = -gaps.mean(axis=(-2, -1))
    unit = np.where(unit > 0, unit, 1.0)
    wanted = (gaps * targets).sum(axis=-1) @ weights

    # The loss is convex in the factor, so bisect on the sign of its slope.
    low, high = np.log(1e-4 / unit), np.log(1e4 / unit)
    gaps = np.moveaxis(gaps, -1, 0).copy()  # NumPy is slow to sum over a short last axis
    for _ in range(20):
        middle = (low + high) / 2
        odds = np.exp(gaps * np.exp(middle)[..., None])
        too_sharp = ((odds * gaps).sum(axis=0) / odds.sum(axis=0)) @ weights > wanted
        low, high = np.where(too_sharp, low, middle), np.where(too_sharp, middle, high)
    return np.exp((low + high) / 2)
