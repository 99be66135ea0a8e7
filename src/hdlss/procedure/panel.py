"""Choosing the few features that a model may use."""

from functools import partial
from itertools import combinations

import numpy as np

from hdlss.engine.summaries import Summaries
from hdlss.numerics.arrays import Floats, Ints, Table, dense
from hdlss.numerics.moments import class_moments
from hdlss.numerics.ranking import strongest_first

#: Rankings are shared between panels up to this size.
RANKED = 500


def panel_columns(X: Table, labels: Ints, size: int) -> Ints:
    """Return the `size` best columns, best first; a smaller panel is a prefix of a larger one.

    Features are ranked by the standardised difference between two class means, with small
    variances raised, as they may be luck. Each pick goes to the pair of classes whose error it
    lowers most, so that the class that is easiest to tell apart does not fill the panel.
    """
    means, queues = _pair_queues(X, labels, size)
    first, second = np.triu_indices(len(means), 1)
    if len(queues) == 1:
        return queues[0]

    pairs = np.arange(len(queues))
    places, separations = np.zeros_like(pairs), np.zeros(len(pairs))
    taken = np.zeros(X.shape[1], dtype=bool)
    picks = []
    for _ in range(queues.shape[1]):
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


def strongest_for_any_pair(X: Table, labels: Ints, size: int) -> Ints:
    """Return `size` columns: the best of each pair of classes, then the second best, and so on."""
    in_turn = _pair_queues(X, labels, size)[1].T.ravel()
    return in_turn[np.sort(np.unique(in_turn, return_index=True)[1])[:size]]


def on_panel(data: Summaries, labels: Ints, size: int) -> tuple[Ints, Summaries]:
    """Return the columns that the rows not labelled -1 choose, and all rows of those."""
    ranked = max(size, RANKED)
    rank = partial(panel_columns, data.X, labels, ranked)
    columns = data.cached(("panel", labels.tobytes(), ranked), rank)[:size]
    return columns, Summaries(np.ascontiguousarray(dense(data.X[:, columns])))


def _pair_queues(X: Table, labels: Ints, size: int) -> tuple[Floats, Ints]:
    """Return the standardised class means, and each pair of classes' best columns in order."""
    moments = class_moments(X, labels, labels.max() + 1)
    within = moments.sums_of_squares()[1][0]
    within += np.median(within[within > 0]) / 4 if within.any() else 1
    means = moments.means[0] / np.sqrt(within / max(moments.freedom[0], 1))
    pairs = combinations(means, 2)
    return means, np.array([strongest_first((one - other) ** 2, size) for one, other in pairs])
