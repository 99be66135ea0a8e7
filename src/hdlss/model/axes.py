"""Move spectra from the axis that they were measured on to a model's."""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np

from hdlss.model.samples import as_numbers
from hdlss.numerics.arrays import Floats, Table, dense

FEWEST_POINTS = 20
#: The most that neighbouring values may differ, in mean square, as a share of a sample's variance.
#: Unrelated features, such as genes with numbers for names, give 2.
ROUGHEST = 0.2
WIDEST_GAP = 3.0  # in usual steps of the axis
_POSITION = re.compile(r"[^\d]*?(-?\d+(?:\.\d+)?)\D*(?:-1)?")


def on_axis(
    X: Table, names: Sequence[str], wanted: Sequence[str]
) -> tuple[Floats, list[str]] | None:
    """Return the values at the `wanted` points that the data's axis covers, and those points.

    Return None unless both lists of names are axes, the samples are smooth curves, and some
    wanted point lies between two given ones.
    """
    given, points = _axis(names), _axis(wanted)
    if given is None or points is None:
        return None
    order = np.argsort(given)
    given, step = given[order], np.median(np.abs(np.diff(given)))
    right = np.searchsorted(given, points).clip(1, len(given) - 1)
    below, above = points - given[right - 1], given[right] - points
    bridged = (np.minimum(below, above) >= 0) & (below + above <= WIDEST_GAP * step)
    covered = bridged | (np.minimum(np.abs(below), np.abs(above)) < 0.99 * step)
    if np.isin(points[covered], given).all():
        return None
    values = dense(as_numbers(X))[:, order].astype(float)
    if not _are_smooth(values):
        return None
    share, right = (below / (below + above)).clip(0, 1)[covered], right[covered]
    moved = values[:, right - 1] * (1 - share) + values[:, right] * share
    return moved, list(compress(wanted, covered))


def _axis(names: Sequence[str]) -> Floats | None:
    """Return the numbers in names such as ``1100.5`` or ``X1100nm``, if they run one way."""
    if len(names) < FEWEST_POINTS or not all(map(_POSITION.fullmatch, names)):
        return None
    points = np.array([float(found[1]) for found in map(_POSITION.fullmatch, names) if found])
    steps = np.diff(points)
    return points if (steps > 0).all() or (steps < 0).all() else None


def _are_smooth(values: Floats) -> bool:
    known = values[:, np.isfinite(values).all(axis=0)]
    if known.shape[1] < FEWEST_POINTS:
        return False
    return bool(np.square(np.diff(known)).mean() < ROUGHEST * known.var(axis=1).mean())
