"""Shortlist the features of every inner fold in one pass over the table."""

from collections.abc import Callable, Sequence

import numpy as np

from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.block_map import block_map
from hdlss.numerics.ranking import best_columns
from hdlss.rules.auto.factors import Factors
from hdlss.rules.auto.training import Split, Training

SHORTLIST = 1000  # features that a weighted member looks at
_UNSCREENED = 3000  # features; with no more than these, it looks at all


class SumsOfSquares:
    """Between- and within-class sums of squares of all splits by two matrix products.

    They are those of the features after adjustment for each split's factors, which is never
    carried out: it is a linear map of the rows, so it moves into the design.
    """

    def __init__(self, splits: Sequence[Split], factors: Sequence[Factors]) -> None:
        n, self._n_classes = len(factors[0].axes), splits[0].averages.shape[1]
        height = 2 * self._n_classes + max(len(each.strengths) for each in factors)
        self._masks = np.zeros((len(splits), n), dtype=np.float32)
        self._design = np.zeros((len(splits), height, n), dtype=np.float32)
        for b, (split, (axes, scores, _)) in enumerate(zip(splits, factors, strict=True)):
            counts = np.bincount(split.labels)
            means = np.zeros((self._n_classes, n))
            means[:, split.train] = split.averages.T
            contrasts = means - counts @ means / counts.sum()
            contrasts -= contrasts @ scores @ axes.T
            left = 1 - (axes * scores).sum(axis=0)
            roots = np.sqrt(counts)[:, None]
            rows = np.vstack([roots * contrasts, roots * means, (axes * np.sqrt(1 - left**2)).T])
            self._design[b, : len(rows)] = rows
            self._masks[b, split.train] = 1.0

    def __call__(self, Z: Floats) -> Floats:
        """Return the 2 x splits x features sums, between and within, of centred features."""
        sums = self._design.reshape(-1, len(Z)) @ Z
        sums = np.square(sums, out=sums).reshape(len(self._design), -1, Z.shape[1])
        totals = self._masks @ np.square(Z)
        within = np.maximum(totals - sums[:, self._n_classes :].sum(axis=1), 1e-6 * totals)
        return np.stack([sums[:, : self._n_classes].sum(axis=1), within])


def shortlists(
    training: Training, read: Callable[[slice], Floats], width: int, factors: Sequence[Factors]
) -> Ints:
    """Return each split's strongest columns, among `width` that `read` gives centred."""
    splits = training.splits
    if width <= _UNSCREENED:
        return np.tile(np.arange(width), (len(splits), 1))
    sums = SumsOfSquares(splits, factors)
    parts = block_map(lambda columns: sums(read(columns)), training.blocks_of(width))
    between, within = np.concatenate([*parts], axis=2)
    for b in range(len(splits)):
        between[b] = f_ratio(between[b], within[b], typical(within[b]))
    return best_columns(between, SHORTLIST)


def f_ratio(between: Floats, within: Floats, usual: float) -> Floats:
    """Compare sums of squares; adding a usual one keeps a small divisor from winning by chance."""
    return between / (within + usual)


def typical(values: Floats) -> float:
    """Return the median of the positive values, or one if there are none."""
    positive = values[values > 0]
    middle = len(positive) // 2
    return float(np.partition(positive, middle)[middle]) if len(positive) else 1.0
