"""A rule that can be written down: a few markers, each worth some points for each class."""

from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hdlss.engine.folds import Folds
from hdlss.engine.summaries import Summaries
from hdlss.errors import check_count
from hdlss.model.scores import Select
from hdlss.model.step import Step, apply_steps
from hdlss.numerics.arrays import Floats, Ints, copy_columns, dense
from hdlss.numerics.codes import crossed
from hdlss.preprocessing.columns import spaced
from hdlss.procedure.marker_path import MarkerModel, marker_path
from hdlss.procedure.panel import RANKED, strongest_for_any_pair
from hdlss.rules.base import TunedRule

#: The candidates are so many features that differ most, and so many from all over the table. One
#: that differs little can still cancel what disturbs the others.
STRONGEST, SPREAD_OUT = 1_000, 300
_KEPT_PATHS = 32


class Scorecard(TunedRule):
    """Choose markers one by one for what each adds, and add up their points.

    Parameters
    ----------
    n_markers : int, optional
        How many features to choose; by default all are used.

    Attributes
    ----------
    markers_ : ndarray
        The chosen columns, in the order of their choice.
    feature_importances_ : ndarray
        Each feature's share of the spread of the points.
    """

    def __init__(self, n_markers: int | None = None) -> None:
        self.n_markers = n_markers

    def check_task(self, counts: Ints, classes: NDArray[Any]) -> None:
        if self.n_markers is not None:
            check_count("n_markers", self.n_markers)

    def learn(self, data: Summaries, labels: Ints, groups: Ints | None) -> list[Step]:
        chosen = self.chosen(data, labels, groups)
        bend, points = chosen.steps()
        spread = (
            points.weights.std(axis=0) * chosen.deviation * np.hypot(1, chosen.means.std(axis=0))
        )
        self.markers_ = chosen.columns
        self.feature_importances_ = np.zeros(data.X.shape[1])
        self.feature_importances_[chosen.columns] = spread / (spread.sum() or 1)
        return [Select(chosen.columns), bend, points]

    def held_out(self, data: Summaries, folds: Folds, groups: Any) -> Floats:
        scores = folds.blank_scores()
        for b, (_, test) in enumerate(folds):
            chosen = self.chosen(data, folds.training_labels[b], groups)
            values = dense(copy_columns(data.X, chosen.columns))[test]
            scores[b, : len(test)] = apply_steps(chosen.steps(), values)
        return scores

    def chosen(self, data: Summaries, labels: Ints, groups: Any) -> MarkerModel:
        """Return the markers that the rows not labelled -1 choose. All sizes share the work."""
        size, rows = self.n_markers or data.X.shape[1], labels >= 0
        independent = int(rows.sum())
        if groups is not None:
            units = np.unique(groups[rows], return_inverse=True)[1]
            independent = int(crossed(units, labels[rows]).max()) + 1
        # A permutation test would fill the memory with paths that are never asked for again.
        paths: dict[Any, MarkerModel] = data.cached("marker paths", dict)
        key = labels.tobytes(), independent, max(size, RANKED)
        if (path := paths.get(key)) is None:
            if len(paths) >= _KEPT_PATHS:
                paths.clear()
            path = paths[key] = _path(data, labels, independent, max(size, RANKED))
        return path[:size]

    def on_markers(self) -> Self:
        """Return the fitted rule for a table of just its markers."""
        narrow = copy(self)
        narrow.predictor_ = replace(self.predictor_, steps=self.predictor_.steps[1:])
        narrow.feature_importances_ = self.feature_importances_[self.markers_]
        narrow.markers_, narrow.n_features_in_ = np.arange(len(self.markers_)), len(self.markers_)
        return narrow


def _path(data: Summaries, labels: Ints, independent: int, length: int) -> MarkerModel:
    X, rows = data.X, labels >= 0
    strongest = strongest_for_any_pair(X, labels, max(length, STRONGEST))
    columns = np.concatenate([strongest, np.setdiff1d(spaced(X.shape[1], SPREAD_OUT), strongest)])
    values = dense(copy_columns(X, columns))[rows].astype(np.float64)
    return marker_path(values, columns, labels[rows], independent)[
        np.arange(min(length, len(columns)))
    ]
