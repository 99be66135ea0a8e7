"""How much each held-out sample counts."""

import numpy as np

from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.probability import balanced_weights


def even_weights(labels: Ints, batches: Ints | None) -> Floats:
    """Weigh the classes equally, within each batch too, to a total of one.

    A model that knows only the batch then does no better than guessing. A batch counts by the
    precision of its own balanced error, so one with a single class does not count, unless that
    class is in no other kind of batch.
    """
    plain = balanced_weights(labels)
    if batches is None:
        return plain
    cells = np.zeros((batches.max() + 1, labels.max() + 1))
    np.add.at(cells, (batches, labels), 1)
    held = np.count_nonzero(cells, axis=1)
    inverse = np.divide(1, cells, out=np.zeros_like(cells), where=cells > 0)
    harmonic = (held > 1) * held / np.maximum(inverse.sum(axis=1), 1e-300)
    weights = (harmonic[:, None] * inverse)[batches, labels]
    totals = np.bincount(labels, weights)[labels]
    return np.where(
        totals > 0, weights / np.maximum(totals, 1e-300) / len(np.unique(labels)), plain
    )
