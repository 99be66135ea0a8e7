"""Naive Bayes: Gaussian classes with independent features."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma

from hdlss.model.scores import Linear, Quadratic
from hdlss.numerics.arrays import Ints
from hdlss.numerics.moments import VARIANCE_FLOOR, ClassMoments
from hdlss.rules.linear_attributes import LinearAttributes
from hdlss.rules.moment_rule import MomentRule


def diagonal_lda(moments: ClassMoments, bias_correction: bool = False) -> Linear:
    """Score each class by minus half the standardised squared distance to its mean."""
    centre, precision, weights, lengths = moments.contrasts()
    if not bias_correction:
        return Linear(centre, weights, lengths / -2)
    # The correction needs more than two degrees of freedom; with fewer none is made.
    freedom = moments.freedom[:, None]
    factor = np.where(freedom > 2, 1 - 2 / freedom, 1.0)
    n_used = np.count_nonzero(precision, axis=1, keepdims=True) * (freedom > 2)
    weights *= factor[..., None]
    return Linear(centre, weights, (n_used / moments.counts - factor * lengths) / 2)


def diagonal_qda(moments: ClassMoments, bias_correction: bool = False) -> Quadratic:
    """Score each class by its log density, with the pooled variance where its own is zero."""
    centre, pooled_precision, _, _ = moments.contrasts()
    counts, pooled = moments.counts, pooled_precision[:, None]
    used = pooled > 0
    own = moments.squares * pooled > VARIANCE_FLOOR
    precision = np.repeat(pooled, counts.shape[1], axis=1)
    np.divide(counts[..., None] - 1, moments.squares, out=precision, where=own)
    offsets = np.log(precision + ~used).sum(axis=-1) / 2
    if bias_correction:
        half = (counts - 1) / 2
        offsets += used.sum(axis=-1) * (1 / counts + digamma(half) - np.log(half)) / 2
        precision *= ((counts - 3) / (counts - 1))[..., None]
    shifts = moments.means - (centre - moments.origin)[:, None]
    weights = shifts * precision
    precision *= -0.5
    return Quadratic(centre, precision, weights, offsets - np.vecdot(shifts, weights) / 2)


class DiagonalLDA(LinearAttributes, MomentRule):
    """Naive Bayes with pooled variances, a midpoint threshold and no priors.

    Parameters
    ----------
    n_features : int, optional
        Use only this many features, those of largest F statistic.
    bias_correction : bool
        Make the scores unbiased (Huang, Tong and Zhao, 2010), which stops the rule from
        favouring large classes. Needs three more samples than classes.

    Attributes
    ----------
    selected_ : ndarray
        The columns used.
    """

    def __init__(self, n_features: int | None = None, bias_correction: bool = False) -> None:
        self.n_features = n_features
        self.bias_correction = bias_correction

    def check_task(self, counts: Ints, classes: NDArray[Any]) -> None:
        super().check_task(counts, classes)
        if self.bias_correction:
            self._require_freedom(3, counts)

    def _form(self, moments: ClassMoments) -> Linear:
        return diagonal_lda(moments, self.bias_correction)


class DiagonalQDA(MomentRule):
    """Naive Bayes with each class's own variances and no priors.

    Parameters
    ----------
    n_features : int, optional
        Use only this many features, those of largest F statistic.
    bias_correction : bool
        Make the scores unbiased (Huang, Tong and Zhao, 2010). Needs four samples in each class.

    Attributes
    ----------
    selected_ : ndarray
        The columns used.
    """

    def __init__(self, n_features: int | None = None, bias_correction: bool = False) -> None:
        self.n_features = n_features
        self.bias_correction = bias_correction

    def check_task(self, counts: Ints, classes: NDArray[Any]) -> None:
        super().check_task(counts, classes)
        if self.bias_correction:
            self._require_class_size(4, counts, classes)

    def _form(self, moments: ClassMoments) -> Quadratic:
        return diagonal_qda(moments, self.bias_correction)
