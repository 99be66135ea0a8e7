"""Soft selection: ridge LDA on features weighted by powers of their F statistic."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.ranking import best_columns
from hdlss.rules.auto.ridge_lda import ridge_lda, within_classes
from hdlss.rules.auto.training import Member, Split

POWERS = (0.5, 1.0, 2.0, 4.0)
PENALTIES = (0.02, 0.3, 3.0)
SHORTLIST = 2000  # features that a weighted member looks at
_FEW_FROM_POWER = 2.0
_MOST_FACTORS = 6
_MODERATION = 0.25  # this share of the median sum of squares is added to every feature's


class Factors(NamedTuple):
    """The strongest r patterns of variation within the classes of one split.

    Features Z have the loadings ``axes.T @ Z``, and lose ``scores @ loadings``.
    """

    axes: Floats  # n x r, orthonormal, zero outside the training rows
    scores: Floats  # n x r
    strengths: Floats  # r: the scores are inner products with the axes, times these


class Fitted(NamedTuple):
    """The linear rules of all weighted members on one split's shortlist."""

    weights: Floats  # members x K x features
    offsets: Floats  # members x K


def weighted_members(view: str) -> list[Member]:
    """Describe the members in the order that `fit_weighted` returns them."""
    return [
        Member(
            "few features" if power >= _FEW_FROM_POWER else "many features",
            f"{view}, weights F^{power:g}, ridge {penalty:g}",
        )
        for power in POWERS
        for penalty in PENALTIES
    ]


def no_factors(n: int) -> Factors:
    """Return the adjustment that changes nothing."""
    return Factors(np.zeros((n, 0)), np.zeros((n, 0)), np.zeros(0))


def strongest_factors(gram: Floats, split: Split) -> Factors:
    """Find a split's factors from the inner products of all rows."""
    from scipy.linalg import eigh

    n = len(split.train)
    count = min(_MOST_FACTORS, n // 5, n - split.averages.shape[1])
    within = within_classes(gram[np.ix_(split.train, split.train)], split.labels, split.averages)
    ridge = within.trace() / n
    if count < 1 or ridge <= 1e-6 * gram.trace() / len(gram):
        return no_factors(len(gram))
    values, vectors = eigh(within, subset_by_index=(n - count, n - 1), check_finite=False)
    # With few features the last vectors are arbitrary, and may point at the class means.
    real = values > 1e-3 * ridge
    axes = np.zeros((len(gram), np.count_nonzero(real)))
    axes[split.train] = vectors[:, real]
    strengths = 1 / (values[real] + ridge)
    return Factors(axes, gram @ axes * strengths, strengths)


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
            left = 1 - np.vecdot(axes, scores, axis=0)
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


def shortlists(blocks: Iterable[Floats], sums: SumsOfSquares) -> Ints:
    """Return each split's strongest columns, given the table's centred blocks."""
    between, within = np.concatenate([sums(block) for block in blocks], axis=2)
    for b in range(len(between)):
        between[b] /= moderated(within[b])
    return best_columns(between, SHORTLIST)


def moderated(squares: Floats) -> Floats:
    """Add a share of their median to sums of squares, so that none is tiny by chance."""
    return squares + _MODERATION * typical(squares)


def typical(values: Floats) -> float:
    """Return the median of the positive values, or one if there are none."""
    positive = values[values > 0]
    middle = len(positive) // 2
    return float(np.partition(positive, middle)[middle]) if len(positive) else 1.0


def fit_weighted(Z: Floats, split: Split) -> Fitted:
    """Fit every power and penalty on a split's training rows of some float32 features."""
    rows, n_classes = Z[split.train], split.averages.shape[1]
    centre = rows.mean(axis=0)
    rows -= centre
    counts = np.bincount(split.labels).astype(np.float32)
    totals = np.einsum("ij,ij->j", rows, rows)
    between = counts @ np.square(split.averages.T.astype(np.float32) @ rows)
    strength = between / moderated(np.maximum(totals - between, 1e-6 * totals))
    strength /= strength.max() or 1.0
    precision = 1 / moderated(totals)

    weights, offsets = [], []
    for power in POWERS:
        # The floor keeps products clear of subnormal numbers, which are very slow.
        roots = np.sqrt(np.maximum(strength, 1e-12 ** (1 / power)) ** power * precision)
        scaled = rows * roots
        gram = (scaled @ scaled.T).astype(np.float64)
        coefficients, offset = ridge_lda(gram, split.labels, n_classes, PENALTIES)
        stacked = coefficients.mT.reshape(-1, len(rows)).astype(np.float32)
        weights.append((stacked @ scaled * roots).reshape(len(PENALTIES), n_classes, -1))
        offsets.append(offset)
    all_weights = np.concatenate(weights)
    return Fitted(all_weights, np.concatenate(offsets) - all_weights @ centre)


def scores_of(rules: Fitted, Z: Floats) -> Floats:
    """Return the members x rows x K scores."""
    return Z @ rules.weights.mT + rules.offsets[:, None]
