"""Each feature as the sum of its class's mean, its site's effect and a residual."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hdlss.model.preparation import InPlace, prepared_rows
from hdlss.numerics.arrays import Floats, Ints, Table

#: In samples. It matters only where sites and classes coincide, and then favours the classes.
_SITE_RIDGE = 1e-6


class SiteEffects(NamedTuple):
    """K x d class `means` at the average site, S x d `shifts` from it, and d residual variances."""

    means: Floats
    shifts: Floats
    variance: Floats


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
    effects = np.linalg.solve(design.T @ design + ridge, sums)
    variance = np.maximum(squares - np.einsum("ij,ij->j", effects, sums), 0)
    means, shifts = np.split(effects, [n_classes])
    average = shifts.mean(axis=0)
    freedom = max(1, len(labels) - n_classes - n_sites + 1)
    return SiteEffects(means + average + origin, shifts - average, variance / freedom)


def renumbered(codes: Ints) -> Ints:
    """Return codes that count from 0 without gaps."""
    return np.unique(codes, return_inverse=True)[1]
