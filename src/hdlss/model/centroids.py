"""Steps that give each sample's squared distance to every class mean."""

from dataclasses import dataclass

import numpy as np

from hdlss.model.step import Step
from hdlss.numerics.arrays import Floats, Table
from hdlss.numerics.gram import squared_distances


@dataclass(frozen=True, eq=False)
class Centroids(Step, kind="centroids"):
    """Measure from vectors to K x d class means."""

    means: Floats

    def apply(self, X: Table) -> Floats:
        return squared_distances(X, self.means)


@dataclass(frozen=True, eq=False)
class ImpliedCentroids(Step, kind="implied_centroids"):
    """Measure from distances alone: the mean square over a class, less the class's scatter."""

    shares: Floats  # n x K: 1 / class size for members
    scatter: Floats  # K: the members' mean squared distance to their own mean

    def apply(self, X: Floats) -> Floats:
        return np.square(X, dtype=float) @ self.shares - self.scatter[..., None, :]
