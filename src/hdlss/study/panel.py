"""A classifier that needs only a few features."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdlss.engine.folds import Folds
from hdlss.engine.summaries import Summaries
from hdlss.numerics.arrays import Floats, Ints, Table, dense
from hdlss.numerics.moments import class_moments
from hdlss.predictor.scores import Select
from hdlss.predictor.step import Step
from hdlss.rules.base import Rule, TunedRule

#: Rankings are shared between panels up to this size.
RANKED = 500


def panel_columns(X: Table, labels: Ints, size: int) -> Ints:
    """Return the `size` best columns, best first; a smaller panel is a prefix of a larger one.

    Classes take turns to pick by their t statistic against the rest, so that the class that is
    easiest to tell apart does not fill the panel. Small variances are raised, as they may be luck.
    """
    moments = class_moments(X, labels, labels.max() + 1)
    within = moments.sums_of_squares()[1][0]
    variances = within + (np.median(within[within > 0]) / 4 if within.any() else 1)
    shifts = moments.means[0] - moments.means[0].mean(axis=0)
    size = min(size, X.shape[1])
    picks = []
    for shift in shifts[: 1 if len(shifts) == 2 else None]:
        weakness = -(shift**2) / variances
        best = np.flatnonzero(weakness <= np.partition(weakness, size - 1)[size - 1])
        picks.append(best[np.argsort(weakness[best], kind="stable")[:size]])
    in_turn = np.transpose(picks).ravel()
    return in_turn[np.sort(np.unique(in_turn, return_index=True)[1])[:size]]


class Panel(TunedRule):
    """Chooses `size` features on the training rows, and applies `rule` to those alone."""

    def __init__(self, rule: Rule, size: int) -> None:
        self.rule = rule
        self.size = size

    def _check_task(self, counts: Ints, classes: NDArray[Any]) -> None:
        self.rule._check_task(counts, classes)

    def _learn(self, X: Table, labels: Ints, groups: Ints | None) -> list[Step]:
        columns = panel_columns(X, labels, self.size)
        return [
            Select(columns),
            *self.rule._unfitted()._learn(dense(X[:, columns]), labels, groups),
        ]

    def _held_out(self, data: Summaries, folds: Folds, groups: Any) -> Floats:
        scores = folds.blank_scores()
        for b, labels in enumerate(folds.training_labels):
            rank = partial(panel_columns, data.X, labels, max(self.size, RANKED))
            columns = data.cached(("panel", labels.tobytes(), max(self.size, RANKED)), rank)
            narrow = Summaries(np.ascontiguousarray(dense(data.X[:, columns[: self.size]])))
            scores[b] = self.rule._held_out(narrow, folds[b : b + 1], groups)[0]
        return scores
