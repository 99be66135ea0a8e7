"""Soft selection: discriminants on features weighted by powers of their F statistic."""

from typing import NamedTuple

import numpy as np

from hdlss.numerics.arrays import Floats
from hdlss.rules.auto.ridge_lda import ridge_lda
from hdlss.rules.auto.screening import f_ratio, typical
from hdlss.rules.auto.training import Member, Split

#: Ridge penalties, with their members' shares before any evidence.
PENALTIES = {0.02: 0.9, 0.3: 1.5, 3.0: 0.6}
_KERNEL_DECAY = 2.5  # closeness is exp(-this) at the mean squared distance
_KERNEL_PENALTY = 0.1
_KERNEL_PRIOR = 2.5
_SIGNIFICANT_MARGIN = 3.5  # over the root of the degrees of freedom: p is about 1e-5
_LEAST_WEIGHT = 1e-12  # keeps products clear of subnormal numbers, which are very slow


class Weighting(NamedTuple):
    """Feature weights, and the members fitted on their inner products."""

    kind: str
    power: float
    penalties: dict[float, float]
    kernel: bool = False
    significant_only: bool = False

    def __str__(self) -> str:
        return "significant features" if self.significant_only else f"weights F^{self.power:g}"


WEIGHTINGS = (
    Weighting("many features", 0.25, PENALTIES, kernel=True),
    Weighting("many features", 1.0, PENALTIES, kernel=True),
    Weighting("few features", 2.0, PENALTIES),
    Weighting("few features", 4.0, PENALTIES),
    Weighting("few features", 1.0, {3.0: 2.5}, significant_only=True),
)


class Kernel(NamedTuple):
    """A Gaussian kernel rule, as `GaussianKernel` takes it, and its average gradient."""

    scales: Floats  # features
    weights: Floats  # K x training rows
    offsets: Floats  # K
    gradient: Floats  # K x features


class Fitted(NamedTuple):
    """The rules of all weighted members on one split's shortlist."""

    weights: Floats  # linear members x K x features
    offsets: Floats  # linear members x K
    kernels: list[Kernel]
    held_out: Floats  # linear and then kernel members x test rows x K


def weighted_members(view: str, kernels: bool) -> list[Member]:
    """Describe the members in the order that `fit_weighted` returns them."""
    linear = [
        Member(weighting.kind, f"{view}, {weighting}, ridge {penalty:g}", prior)
        for weighting in WEIGHTINGS
        for penalty, prior in weighting.penalties.items()
    ]
    return linear + [
        Member(weighting.kind, f"{view}, {weighting}, Gaussian kernel", _KERNEL_PRIOR)
        for weighting in WEIGHTINGS
        if kernels and weighting.kernel
    ]


def fit_weighted(Z: Floats, split: Split, kernels: bool) -> Fitted:
    """Fit every weighting on a split of some float32 features."""
    rows, n_classes = Z[split.train], split.averages.shape[1]
    centre = rows.mean(axis=0)
    rows -= centre
    tested = Z[split.test] - centre
    totals = np.einsum("ij,ij->j", rows, rows)
    means = split.averages.T.astype(np.float32) @ rows
    between = np.bincount(split.labels).astype(np.float32) @ np.square(means)
    within = np.maximum(totals - between, 1e-6 * totals)
    strength = f_ratio(between, within).astype(np.float64)
    strength /= strength.max() or 1.0
    precision = 1 / (totals + typical(totals) / 4)

    linear, curved = [], []
    for weighting in WEIGHTINGS:
        emphasis = strength**weighting.power
        if weighting.significant_only:
            emphasis *= _significance(between, within, len(rows), n_classes)
        roots = np.sqrt((emphasis + _LEAST_WEIGHT) * precision).astype(np.float32)
        scaled = rows * roots
        gram = (scaled @ scaled.T).astype(np.float64)
        penalties = list(weighting.penalties)
        coefficients, offset = ridge_lda(gram, split.labels, n_classes, penalties)
        stacked = coefficients.mT.reshape(-1, len(rows)).astype(np.float32)
        linear.append(((stacked @ scaled * roots).reshape(len(penalties), n_classes, -1), offset))
        if kernels and weighting.kernel:
            curved.append(_fit_kernel(gram, scaled, tested * roots, roots, split))

    weights, offsets = map(np.concatenate, zip(*linear, strict=True))
    held_out = [*(tested @ weights.mT + offsets[:, None]), *(scores for _, scores in curved)]
    return Fitted(
        weights, offsets - weights @ centre, [rule for rule, _ in curved], np.array(held_out)
    )


def _significance(between: Floats, within: Floats, n: int, n_classes: int) -> Floats:
    """Return the chance that each feature differs between classes, relative to the likeliest."""
    chi_square = (n - 1) * np.log1p(between / (within + typical(within) / 20), dtype=np.float64)
    log_odds = (chi_square - (np.sqrt(n_classes - 1) + _SIGNIFICANT_MARGIN) ** 2) / 2
    chances = 1 / (1 + np.exp(np.minimum(-log_odds, 500)))
    return chances / chances.max()


def _fit_kernel(
    gram: Floats, rows: Floats, tested: Floats, roots: Floats, split: Split
) -> tuple[Kernel, Floats]:
    """Return the rule on centred, weighted rows, and its scores for the tested ones."""
    lengths = gram.diagonal()
    decay = _KERNEL_DECAY / (2 * lengths.mean() or 1.0)
    closeness = np.exp(decay * (2 * gram - lengths - lengths[:, None]))
    n_classes = split.averages.shape[1]
    (coefficients,), (offsets,) = ridge_lda(closeness, split.labels, n_classes, [_KERNEL_PENALTY])
    gaps = lengths + np.vecdot(tested, tested)[:, None] - 2 * (tested @ rows.T)
    pulls = 2 * decay * closeness.mean() * coefficients.T
    gradient = pulls.astype(np.float32) @ rows * roots
    rule = Kernel(roots * float(np.sqrt(decay)), coefficients.T, offsets, gradient)
    return rule, np.exp(-decay * gaps) @ coefficients + offsets
