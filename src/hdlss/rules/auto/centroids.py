"""Members that keep each class's own markers: shrunken centroids with moderated variances.

A weight shared by all classes dilutes a feature that marks one class of many, and with very few
samples only variances pooled across features can tell a real difference from a lucky one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import digamma

from hdlss.model.views import ClippedLinear
from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.block_map import block_map
from hdlss.numerics.moderation import log_variance_moments
from hdlss.rules.auto.screening import typical
from hdlss.rules.auto.standardised import Z_LIMIT, Scaling
from hdlss.rules.auto.training import Bloc, Member, Merged, Split, Training

_VARIANCE_FLOOR = 0.02  # of z-scores
_PRIOR, _TINY_CLASS_PRIOR = 0.2, 50.0  # the second fades with the square of the class size
_FOLDED_PRIOR = 0.1
_SMALL_CLASS = 15  # samples; in larger classes, other members see the means as well


class CentroidView(NamedTuple):
    """Whether z-scores lose their sign, and by how many standard errors centroids shrink."""

    folded: bool
    thresholds: tuple[int, ...]


MEANS, SPREADS = CentroidView(False, (1, 2, 3, 4)), CentroidView(True, (3,))


class _Centroids:
    """The rules of some splits at every threshold, a block of columns at a time."""

    def __init__(
        self, training: Training, scaling: Scaling, view: CentroidView, splits: Sequence[Split]
    ) -> None:
        self._training, self._scaling, self._view = training, scaling, view
        self._averages = np.zeros((len(splits), training.n_classes, len(training.rows)), np.float32)
        for averages, split in zip(self._averages, splits, strict=True):
            averages[:, split.train] = split.averages.T
        self._counts = np.count_nonzero(self._averages, axis=2)[:, None].astype(np.float32)
        self._sizes = self._counts.sum(axis=2, keepdims=True)
        self._unit = typical(scaling.scale[np.isfinite(scaling.scale)])

        columns = training.some_columns
        within = self._moments(self._seen(scaling.z(training, columns)))[1][:, 0]
        within = within / np.maximum(self._shrinkage(columns), 1e-30, dtype=np.float64)
        self._freedom = self._sizes - training.n_classes
        priors = list(map(_variance_prior, within, self._freedom.ravel()))
        self._prior, self._prior_freedom = np.array(priors, np.float32).T[..., None, None]

    def scores(self, columns: slice) -> tuple[Floats, Floats, Floats]:
        """Return a block's part of the rows' scores, the offsets and the squared lengths."""
        Z, weights, offsets, lengths = self.rules(columns)
        return (weights.reshape(-1, Z.shape[1]) @ Z.T).reshape(*offsets.shape, -1), offsets, lengths

    def rules(self, columns: slice) -> tuple[Floats, Floats, Floats, Floats]:
        """Return a block's z-scores, thresholds x splits x K x columns weights, and their share
        of the offsets and of the centroids' squared lengths."""
        errors = np.sqrt(1 / self._counts - 1 / self._sizes).mT
        limits = np.array(self._view.thresholds, np.float32)[:, None, None, None]
        Z = self._seen(self._scaling.z(self._training, columns))
        means, within = self._moments(Z)
        within += self._prior_freedom * self._prior * self._shrinkage(columns)
        deviations = np.sqrt(within / (self._prior_freedom + self._freedom) + _VARIANCE_FLOOR)
        centre = self._counts @ means / self._sizes
        statistics = (means - centre) / (deviations * errors)
        shifts = statistics - np.clip(statistics, -limits, limits)
        shifts *= errors
        lengths = np.einsum("...j,...j->...", shifts, shifts)
        shifts /= deviations
        return Z, shifts, -(shifts @ centre.mT)[..., 0] - lengths / 2, lengths

    def _seen(self, Z: Floats) -> Floats:
        return np.abs(Z) if self._view.folded else Z

    def _moments(self, Z: Floats) -> tuple[Floats, Floats]:
        means = (self._averages.reshape(-1, len(Z)) @ Z).reshape(len(self._sizes), -1, Z.shape[1])
        totals = (self._counts @ self._averages)[:, 0] @ np.square(Z)
        return means, np.maximum(totals[:, None] - self._counts @ np.square(means), 0)

    def _shrinkage(self, columns: slice | Ints) -> Floats:
        """Return what standardising did to the features' variances, against a typical one."""
        return np.square(self._unit / self._scaling.scale[columns]).astype(np.float32)


def centroid_views(training: Training) -> list[CentroidView]:
    """List the views that earn their time."""
    return [MEANS, SPREADS] if _class_size(training) <= _SMALL_CLASS else [SPREADS]


def centroid_bloc(training: Training, scaling: Scaling, view: CentroidView) -> Bloc:
    """Fit the members on all features."""
    splits = training.splits
    shape = len(view.thresholds), len(splits), training.n_classes
    scores, offsets, lengths = np.zeros((*shape, len(training.rows))), *np.zeros((2, *shape))
    centroids = _Centroids(training, scaling, view, splits)
    for score, offset, length in block_map(centroids.scores, training.blocks, scores.size):
        scores += score
        offsets += offset
        lengths += length
    scales = 1 / (1 + lengths.mean(axis=2))  # as in `ridge_lda`
    # A threshold that leaves most folds without features has too few scores to be weighed by.
    scales[lengths.any(axis=2).mean(axis=1) < 0.6] = 0.0
    scores = (scores + offsets[..., None]) * scales[..., None, None]
    held_out = [scores[:, b].mT[:, split.test] for b, split in enumerate(splits[:-1])]

    def merge(votes: Floats) -> Merged:
        factors = (votes * scales[:, -1]).astype(np.float32)
        final = _Centroids(training, scaling, view, splits[-1:])
        parts = block_map(
            lambda b: np.tensordot(factors, final.rules(b)[1][:, 0], 1), training.blocks
        )
        weights = np.hstack([*parts])
        step = ClippedLinear(
            scaling.centre, scaling.scale, Z_LIMIT, weights, factors @ offsets[:, -1], view.folded
        )
        return Merged((step,), weights.std(axis=0))

    prior = _PRIOR + _TINY_CLASS_PRIOR / max(_class_size(training) - 1, 1) ** 2
    members = [
        Member("spread", f"spread of single features, shrunk by {t}", _FOLDED_PRIOR)
        if view.folded
        else Member("few features" if t > 1 else "many features", f"centroids shrunk by {t}", prior)
        for t in view.thresholds
    ]
    return Bloc(members, held_out, merge)


def _class_size(training: Training) -> float:
    """Return the harmonic mean, which follows the smaller classes."""
    return float(1 / np.mean(1 / np.bincount(training.labels)))


def _variance_prior(within: Floats, freedom: float) -> tuple[float, float]:
    """Return the typical variance, and the degrees of freedom it is worth (Smyth, 2004)."""
    within = within[within > 1e-5 * typical(within)]
    if freedom < 1 or len(within) < 2:
        return 1.0, 1.0
    level, excess = log_variance_moments(within / freedom, freedom)
    half = 0.5 + 1 / max(excess, 0.02)  # nearly inverts the trigamma, and bounds the prior's worth
    return min(np.exp(level + digamma(half)) / half, 1e6), 2 * half
