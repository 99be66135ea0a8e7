"""A classifier that needs only a few features."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdlss.engine.folds import Folds
from hdlss.engine.summaries import Summaries
from hdlss.numerics.arrays import Floats, Ints, Table, dense
from hdlss.numerics.moments import class_moments
from hdlss.numerics.ranking import strongest_first
from hdlss.predictor.scores import Select
from hdlss.predictor.step import Step
from hdlss.rules.base import Rule, TunedRule

#: Rankings are shared between panels up to this size.
RANKED = 500


def panel_columns(X: Table, labels: Ints, size: int) -> Ints:
    """Return the `size` best columns, best first; a smaller panel is a prefix of a larger one.

    Features are ranked by the standardised difference between two class means, with small
    variances raised, as they may be luck. Each pick goes to the pair of classes whose error it
    lowers most, so that the class that is easiest to tell apart does not fill the panel.
    """
    moments = class_moments(X, labels, labels.max() + 1)
    within = moments.sums_of_squares()[1][0]
    within += np.median(within[within > 0]) / 4 if within.any() else 1
    means = moments.means[0] / np.sqrt(within / max(moments.freedom[0], 1))
    size = min(size, X.shape[1])
    first, second = np.triu_indices(len(means), 1)
    queues = np.array(
        [
            strongest_first((means[a] - means[b]) ** 2, size)
            for a, b in zip(first, second, strict=True)
        ]
    )
    if len(queues) == 1:
        return queues[0]

    pairs = np.arange(len(queues))
    places, separations = np.zeros_like(pairs), np.zeros(len(pairs))
    taken = np.zeros(X.shape[1], dtype=bool)
    picks = []
    for _ in range(size):
        while (stale := taken[queues[pairs, places]]).any():
            places += stale
        offers = queues[pairs, places]
        gains = (means[first, offers] - means[second, offers]) ** 2
        # Two classes at squared distance s are confused at a rate of about exp(-s / 8).
        pick = offers[np.argmax(np.log(1e-12 - np.expm1(-gains / 8)) - separations / 8)]
        separations += (means[first, pick] - means[second, pick]) ** 2
        taken[pick] = True
        picks.append(pick)
    return np.array(picks)


class Panel(TunedRule):
    """Chooses `size` features on the training rows, and applies `rule` to those alone."""

    def __init__(self, rule: Rule, size: int) -> None:
        self.rule = rule
        self.size = size

    def _check_task(self, counts: Ints, classes: NDArray[Any]) -> None:
        self.rule._check_task(counts, classes)

    def _learn(self, data: Summaries, labels: Ints, groups: Ints | None) -> list[Step]:
        columns = panel_columns(data.X, labels, self.size)
        narrow = Summaries(dense(data.X[:, columns]))
        return [Select(columns), *self.rule._unfitted()._learn(narrow, labels, groups)]

    def _held_out(self, data: Summaries, folds: Folds, groups: Any) -> Floats:
        scores = folds.blank_scores()
        for b, labels in enumerate(folds.training_labels):
            rank = partial(panel_columns, data.X, labels, max(self.size, RANKED))
            columns = data.cached(("panel", labels.tobytes(), max(self.size, RANKED)), rank)
            narrow = Summaries(np.ascontiguousarray(dense(data.X[:, columns[: self.size]])))
            scores[b] = self.rule._held_out(narrow, folds[b : b + 1], groups)[0]
        return scores
