"""Each feature as the sum of its class's mean, its site's effect and a residual."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hdlss.model.preparation import InPlace, prepared_rows
from hdlss.numerics.arrays import Floats, Ints, Table
from hdlss.preprocessing.columns import spaced

#: In samples. It matters only where sites and classes coincide, and then favours the classes.
_SITE_RIDGE = 1e-6
_UNIDENTIFIED = 1e3  # a variance that only the ridge keeps finite
#: The variances that a feature's observed effect may have, over that of luck alone.
_INFLATIONS = 1 + np.array([0, 1, 4, 16, 64, 256])
_FITTED_FEATURES, _ROUNDS = 1_000, 30


class SiteEffects(NamedTuple):
    """K x d class `means` at the average site, S x d `shifts` from it, and d residual variances."""

    means: Floats
    shifts: Floats
    variance: Floats
    #: S x K: each site's shares of the classes, less their average over the sites.
    mixes: Floats
    #: That of the class means less the first, in units of a feature's variance.
    contrast_covariance: Floats

    def shifts_of_new_samples(self) -> Floats:
        """Return the shifts to expect of further samples from the same sites.

        `shifts` allow for each site's mix of classes at the class means as estimated, luck and
        all. A rule learns that same luck, and would read it back as the site's commonest class.
        """
        if self.contrast_covariance.max() > _UNIDENTIFIED:
            return self.shifts
        contrasts = self.means[1:] - self.means[0]
        squares = (np.linalg.inv(self.contrast_covariance) @ contrasts * contrasts).sum(axis=0)
        varying = self.variance > 0
        luck = np.zeros(len(squares))
        if varying.any():
            luck[varying] = _share_of_luck(
                squares[varying] / self.variance[varying], len(contrasts)
            )
        return self.shifts + self.mixes[:, 1:] @ (contrasts * luck)


def site_effects(X: Table, labels: Ints, sites: Ints, steps: Sequence[InPlace] = ()) -> SiteEffects:
    """Fit classes and sites together, so that a site's mix of classes is not taken for its effect.

    Classes are thus compared within sites only. Both codes count from 0 without gaps. The table
    is taken as `steps` prepare it, a few rows at a time.
    """
    n_classes, n_sites = labels.max() + 1, sites.max() + 1
    design = np.hstack([np.eye(n_classes)[labels], np.eye(n_sites)[sites]])
    # Measured from one sample, a constant feature is exactly zero.
    origin = next(prepared_rows(steps, X[:1]))[1][0].astype(float)
    sums, squares = np.zeros((design.shape[1], X.shape[1])), np.zeros(X.shape[1])
    for rows, block in prepared_rows(steps, X):
        for label, site, row in zip(labels[rows], sites[rows], block, strict=True):
            gaps = row - origin
            sums[label] += gaps
            sums[n_classes + site] += gaps
            squares += np.square(gaps, out=gaps)
    ridge = np.diag(np.repeat([0, _SITE_RIDGE], [n_classes, n_sites]))
    inverse = np.linalg.inv(design.T @ design + ridge)
    effects = np.linalg.solve(design.T @ design + ridge, sums)
    variance = np.maximum(squares - np.einsum("ij,ij->j", effects, sums), 0)
    means, shifts = np.split(effects, [n_classes])
    average = shifts.mean(axis=0)
    freedom = max(1, len(labels) - n_classes - n_sites + 1)
    counts = design[:, n_classes:].T @ design[:, :n_classes]
    mixes = counts / counts.sum(axis=1, keepdims=True)
    contrasts = np.eye(n_classes)[1:] - np.eye(n_classes)[0]
    return SiteEffects(
        means + average + origin,
        shifts - average,
        variance / freedom,
        mixes - mixes.mean(axis=0),
        contrasts @ inverse[:n_classes, :n_classes] @ contrasts.T,
    )


def _share_of_luck(chi_squares: Floats, freedom: int) -> Floats:
    """Return how much of each effect to expect to be luck, by empirical Bayes on normal scales."""
    logs = -(chi_squares / _INFLATIONS[:, None] + freedom * np.log(_INFLATIONS)[:, None]) / 2
    likelihoods = np.exp(logs - logs.max(axis=0))
    some = likelihoods[:, spaced(len(chi_squares), _FITTED_FEATURES)]
    prior = np.where(_INFLATIONS == 1, 1.0, 0.02)
    for _ in range(_ROUNDS):
        prior = prior * (some @ (1 / (prior @ some))) / some.shape[1] + 1e-12
    return (prior / _INFLATIONS) @ likelihoods / (prior @ likelihoods)
