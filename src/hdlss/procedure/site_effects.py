"""Each feature as the sum of its class's mean, its site's effect and a residual."""

from typing import NamedTuple

import numpy as np

from hdlss.numerics.arrays import Floats, Ints, column_blocks

#: In samples. It matters only where sites and classes coincide, and then favours the classes.
_SITE_RIDGE = 1e-6
_VARIANCE_FLOOR = 0.1  # of the median variance


class SiteEffects(NamedTuple):
    """K x d class `means` at the average site, S x d `shifts` from it, and d residual variances."""

    means: Floats
    shifts: Floats
    variance: Floats

    @property
    def floored_variance(self) -> Floats:
        """The variances to divide by: one that is nearly zero may be luck."""
        varying = self.variance[self.variance > 0]
        return self.variance + (_VARIANCE_FLOOR * np.median(varying) if len(varying) else 1.0)


def site_effects(X: Floats, labels: Ints, sites: Ints) -> SiteEffects:
    """Fit classes and sites together, so that a site's mix of classes is not taken for its effect.

    Classes are thus compared within sites only. Both codes count from 0 without gaps.
    """
    n_classes, n_sites = labels.max() + 1, sites.max() + 1
    design = np.hstack([np.eye(n_classes)[labels], np.eye(n_sites)[sites]])
    ridge = np.diag(np.repeat([0, _SITE_RIDGE], [n_classes, n_sites]))
    solver = np.linalg.solve(design.T @ design + ridge, design.T)
    effects, variance = np.empty((len(solver), X.shape[1])), np.empty(X.shape[1])
    for columns in column_blocks(*X.shape):
        # Measured from one sample, a constant feature is exactly zero.
        block = np.subtract(X[:, columns], X[0, columns], dtype=float)
        effects[:, columns] = solver @ block
        block -= design @ effects[:, columns]
        variance[columns] = np.einsum("ij,ij->j", block, block)
    means, shifts = np.split(effects, [n_classes])
    average = shifts.mean(axis=0)
    freedom = max(1, len(labels) - n_classes - n_sites + 1)
    return SiteEffects(means + average + X[0], shifts - average, variance / freedom)


def renumbered(codes: Ints) -> Ints:
    """Return codes that count from 0 without gaps."""
    return np.unique(codes, return_inverse=True)[1]
