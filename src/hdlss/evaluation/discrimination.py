"""ROC curves and calibration of held-out scores."""

import numpy as np

from hdlss.numerics.arrays import Bools, Floats, Ints
from hdlss.numerics.probability import balanced_weights

ROC_GRID = np.linspace(0, 1, 101)


def fold_roc(
    scores: Floats, positive: Bools, fold_of: Ints, weights: Floats | None = None
) -> tuple[Floats, float] | None:
    """Return the true positive rate along `ROC_GRID` and the AUC, averaged over folds.

    `scores` and `fold_of` are repeats x n. Scores are compared only within a fold, because each
    fold's model leans against the classes that it holds out, and pooling would count that as
    anti-learning. Folds weigh by their pairs; without any pair the result is None.
    """
    curve, area, pairs = np.zeros(len(ROC_GRID)), 0.0, 0.0
    weights = np.ones(len(positive)) if weights is None else weights
    for repeat_scores, folds in zip(scores, fold_of, strict=True):
        for rows in (folds == fold for fold in np.unique(folds)):
            sides = (weights * positive)[rows], (weights * ~positive)[rows]
            if not (count := float(sides[0].sum() * sides[1].sum())):
                continue
            rank = np.unique(-repeat_scores[rows], return_inverse=True)[1]
            hits, alarms = (np.r_[0, np.bincount(rank, one).cumsum()] / one.sum() for one in sides)
            curve += count * np.interp(ROC_GRID, alarms, hits)
            area += count * np.trapezoid(hits, alarms)
            pairs += count
    return (curve / pairs, float(area / pairs)) if pairs else None


def reliability(
    probabilities: Floats, labels: Ints, positive: int | None, weights: Floats | None = None
) -> tuple[Floats, Floats, Floats]:
    """Bin probabilities (repeats x n x K); return each bin's mean, observed share and size.

    The probability is that of the `positive` class, or else of the predicted one. Classes weigh
    equally, as they do in the model.
    """
    if positive is None:
        claimed, happened = probabilities.max(axis=2), probabilities.argmax(axis=2) == labels
    else:
        claimed = probabilities[:, :, positive]
        happened = np.broadcast_to(labels == positive, claimed.shape)
    n_bins = int(np.clip(len(labels) // 10, 3, 10))
    bins = np.minimum(claimed * n_bins, n_bins - 1).astype(np.intp).ravel()
    weights = np.tile(balanced_weights(labels) if weights is None else weights, len(claimed))
    mass = np.bincount(bins, weights)
    used = mass > 0
    return (
        np.bincount(bins, weights * claimed.ravel())[used] / mass[used],
        np.bincount(bins, weights * happened.ravel())[used] / mass[used],
        np.bincount(bins)[used] / len(claimed),
    )
