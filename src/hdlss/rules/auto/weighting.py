"""Soft selection: discriminants on features weighted by powers of their F statistic."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.jit import kernel
from hdlss.rules.auto.ridge_lda import weighted_ridge_lda
from hdlss.rules.auto.screening import f_ratio, typical
from hdlss.rules.auto.training import Member, Split

_SIGNIFICANT_MARGIN = 3.5  # over the root of the degrees of freedom: p is about 1e-5
_LEAST_WEIGHT = 1e-12  # keeps products clear of subnormal numbers, which are very slow


class Weighting(NamedTuple):
    """Feature weights, and the members fitted on their inner products."""

    kind: str
    power: float
    penalties: dict[float, float]  # with their members' shares before any evidence
    significant_only: bool = False

    def __str__(self) -> str:
        return "significant features" if self.significant_only else f"weights F^{self.power:g}"


WEIGHTINGS = (
    Weighting("many features", 0.25, {0.02: 1.5, 0.3: 1.5, 3.0: 1.5}),
    Weighting("few features", 2.0, {0.02: 1.5, 0.3: 1.5, 3.0: 2.5}),
    Weighting("few features", 1.0, {3.0: 2.5}, significant_only=True),
)
_POWERS = np.array([[weighting.power] for weighting in WEIGHTINGS])
_SIGNIFICANT_ONLY = np.array([weighting.significant_only for weighting in WEIGHTINGS])


class Recipe(NamedTuple):
    """A member: its place in `WEIGHTINGS`, and its ridge penalty."""

    weighting: int
    penalty: float


RECIPES = [Recipe(w, p) for w, weighting in enumerate(WEIGHTINGS) for p in weighting.penalties]


class Fitted(NamedTuple):
    """The rules of some weighted members on one split's shortlist."""

    weights: Floats  # members x K x features
    offsets: Floats  # members x K
    held_out: Floats  # members x test rows x K


def weighted_members(view: str) -> list[Member]:
    """Describe the members that `RECIPES` make of a view."""
    return [
        Member(weighting.kind, f"{view}, {weighting}, ridge {penalty:g}", prior)
        for weighting in WEIGHTINGS
        for penalty, prior in weighting.penalties.items()
    ]


def fit_weighted(Z: Floats, columns: Ints, split: Split, recipes: Sequence[Recipe]) -> Fitted:
    """Fit some of the `RECIPES`, in their order, on a split of some float32 `columns`."""
    counts = np.bincount(split.labels)
    order = np.append(split.train, split.test)
    centre, centred, sums = _centre(Z, order, columns, split.labels, counts)
    rows, tested = centred[: len(split.train)], centred[len(split.train) :]
    emphases = _emphases(sums[0], sums[1], len(rows), len(counts))
    weightings = [recipe.weighting for recipe in recipes]
    used = sorted(set(weightings))
    penalties = [[penalty for own, penalty in recipes if own == w] for w in used]
    coefficients, offsets = weighted_ridge_lda(rows, emphases[used], split, penalties)
    mixes = coefficients.reshape(-1, len(rows)).astype(np.float32)
    weights = (mixes @ rows).reshape(*offsets.shape, -1)
    weights *= emphases[weightings, None]
    scores = np.dot(weights.reshape(len(mixes), -1), tested.T)
    held_out = scores.reshape(*offsets.shape, -1).mT + offsets[:, None]
    return Fitted(weights, offsets - weights @ centre, held_out)


@kernel
def _centre(
    Z: Floats, rows: Ints, columns: Ints, labels: Ints, counts: Ints
) -> tuple[Floats, Floats, Floats]:
    """Return the training mean, the `rows` less it, and the total and between-class squares.

    The training rows are the first of `rows`, one for each label.
    """
    n, width, f32 = len(labels), len(columns), np.float32
    centre, centred = np.zeros(width, f32), np.empty((len(rows), width), f32)
    by_class, sums = np.zeros((len(counts), width), f32), np.zeros((2, width), f32)
    totals, between = sums[0], sums[1]
    for i in range(len(rows)):
        row, out = Z[rows[i]], centred[i]
        for j in range(width):
            out[j] = row[np.uintp(columns[j])]  # unsigned, to skip the check for wrapping
        for j in range(width if i < n else 0):
            centre[j] += out[j]
    for j in range(width):
        centre[j] /= f32(n)
    for i in range(len(rows)):
        out = centred[i]
        for j in range(width):
            out[j] -= centre[j]
        if i < n:
            own = by_class[labels[i]]
            for j in range(width):
                own[j] += out[j]
                totals[j] += out[j] * out[j]
    for k in range(len(counts)):
        own, count = by_class[k], f32(counts[k])
        for j in range(width):
            between[j] += own[j] * own[j] / count
    return centre, centred, sums


def _emphases(totals: Floats, between: Floats, n: int, n_classes: int) -> Floats:
    """Return each weighting's float32 weight on the products of each centred feature."""
    within = np.maximum(totals - between, 1e-6 * totals)
    usual = typical(within)
    strength = f_ratio(between, within, usual).astype(np.float64)
    strength /= strength.max() or 1.0
    emphases = strength**_POWERS
    emphases[_SIGNIFICANT_ONLY] *= _significance(f_ratio(between, within, usual / 20), n, n_classes)
    return ((emphases + _LEAST_WEIGHT) / (totals + typical(totals) / 4)).astype(np.float32)


def _significance(ratios: Floats, n: int, n_classes: int) -> Floats:
    """Return the chance that each feature differs between classes, relative to the likeliest."""
    chi_square = (n - 1) * np.log1p(ratios, dtype=np.float64)
    log_odds = (chi_square - (np.sqrt(n_classes - 1) + _SIGNIFICANT_MARGIN) ** 2) / 2
    chances = 1 / (1 + np.exp(np.minimum(-log_odds, 500)))
    return chances / chances.max()
