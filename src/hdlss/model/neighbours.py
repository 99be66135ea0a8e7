"""Steps that classify by distances to the training objects.

The functions accept leading batch axes (except Manhattan profiles), for folds and simulations.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hdlss.model.step import Step
from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.distances import pairwise_distances
from hdlss.numerics.gram import squared_distances
from hdlss.numerics.probability import TIE_TOLERANCE

_WINNER_MARGIN = 1e-6  # outweighs rounding, so the first of two tied neighbours decides


@dataclass(frozen=True, eq=False)
class Distances(Step, kind="distances"):
    """Describe each sample by its distances to some training objects."""

    holds_training_rows = True

    objects: Any
    metric: Any
    params: dict[str, Any]

    def apply(self, X: Any) -> Floats:
        return pairwise_distances(X, self.objects, metric=self.metric, **self.params)


@dataclass(frozen=True, eq=False)
class Profiles(Step, kind="profiles"):
    """Compare vectors of distances with those of the training objects.

    `power` 2 is Euclidean and 1 Manhattan. With `skipped`, training object ``skipped[j]`` is
    compared without column j, its distance to itself.
    """

    profiles: Floats
    power: int
    skipped: Ints | None

    def apply(self, X: Floats) -> Floats:
        gaps = profile_gaps(X, self.profiles, self.power)
        if self.skipped is not None:
            # Objects with one term fewer are scaled up to match those that have them all.
            width = X.shape[-1]
            shorter = without(gaps[..., self.skipped], np.asarray(X, dtype=float) ** self.power)
            gaps *= (width - 1) / width
            gaps[..., self.skipped] = shorter
        return np.sqrt(gaps, out=gaps) if self.power == 2 else gaps


@dataclass(frozen=True, eq=False)
class Nearest(Step, kind="nearest"):
    """Score the classes by the nearest training objects."""

    labels: Ints
    n_classes: int
    n_neighbors: int

    def apply(self, X: Floats) -> Floats:
        distances = np.asarray(X, dtype=float)
        if self.n_neighbors == 1:
            return self._closeness(distances)
        return self._votes(distances)

    def _closeness(self, distances: Floats) -> Floats:
        """Make probabilities inversely proportional to the distance to each class."""
        members = self.labels[..., None, :] == np.arange(self.n_classes)[:, None]
        nearest = np.empty((*distances.shape[:-1], self.n_classes))
        for k in range(self.n_classes):
            if self.labels.ndim == 1:
                nearest[..., k] = distances.compress(members[k], axis=-1).min(axis=-1)
            else:
                nearest[..., k] = np.where(members[..., k, None, :], distances, np.inf).min(axis=-1)
        least = nearest.min(axis=-1, keepdims=True) * (1 + TIE_TOLERANCE)
        tied = nearest <= least
        if np.count_nonzero(tied) > least.size:
            first = (distances <= least).argmax(axis=-1, keepdims=True)
            tied = (np.arange(distances.shape[-1]) == first) @ members.mT
        nearest += nearest.max(axis=-1, keepdims=True) * TIE_TOLERANCE + 1e-300
        return tied * _WINNER_MARGIN - np.log(nearest)

    def _votes(self, distances: Floats) -> Floats:
        """Make probabilities the shares of the votes; the first of tied objects get to vote."""
        k = self.n_neighbors
        furthest = np.partition(distances, k - 1, axis=-1)[..., k - 1, None]
        closer = distances < furthest * (1 - TIE_TOLERANCE)
        tied = ~closer & (distances <= furthest * (1 + TIE_TOLERANCE))
        voters = closer | (tied & (tied.cumsum(axis=-1) <= k - closer.sum(axis=-1, keepdims=True)))
        members = self.labels[..., None] == np.arange(self.n_classes)
        return np.log(voters @ members.astype(float) + TIE_TOLERANCE)


def profile_gaps(queries: Floats, profiles: Floats | None, power: int) -> Floats:
    """Return sum_j |queries[a, j] - profiles[i, j]| ** power; None compares the queries."""
    if power == 2:
        return squared_distances(queries, profiles)
    return pairwise_distances(queries, profiles, metric="manhattan")


def without(sums: Floats, terms: Floats) -> Floats:
    """Take terms out of sums; a remainder that is only rounding becomes exactly zero."""
    rest = sums - terms
    rest *= rest > 1e-11 * sums
    return rest
