"""Soft selection: discriminants on features weighted by powers of their F statistic."""

from typing import NamedTuple

import numpy as np

from hdlss.numerics.arrays import Floats
from hdlss.rules.auto.ridge_lda import ridge_lda
from hdlss.rules.auto.screening import f_ratio, typical
from hdlss.rules.auto.training import Member, Split

POWERS = (0.25, 1.0, 2.0, 4.0)
#: Ridge penalties, with their members' shares before any evidence.
PENALTIES = {0.02: 0.9, 0.3: 1.5, 3.0: 0.6}
KERNEL_POWERS = (0.25, 1.0)
_KERNEL_DECAY = 2.5  # closeness is exp(-this) at the mean squared distance
_KERNEL_PENALTY = 0.1
_KERNEL_PRIOR = 2.5
_FEW_FROM_POWER = 2.0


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
    members = [
        Member(
            "few features" if power >= _FEW_FROM_POWER else "many features",
            f"{view}, weights F^{power:g}, ridge {penalty:g}",
            prior,
        )
        for power in POWERS
        for penalty, prior in PENALTIES.items()
    ]
    return members + [
        Member("many features", f"{view}, weights F^{power:g}, Gaussian kernel", _KERNEL_PRIOR)
        for power in KERNEL_POWERS
        if kernels
    ]


def fit_weighted(Z: Floats, split: Split, kernels: bool) -> Fitted:
    """Fit every power and penalty on a split of some float32 features."""
    rows, n_classes = Z[split.train], split.averages.shape[1]
    centre = rows.mean(axis=0)
    rows -= centre
    tested = Z[split.test] - centre
    totals = np.einsum("ij,ij->j", rows, rows)
    means = split.averages.T.astype(np.float32) @ rows
    between = np.bincount(split.labels).astype(np.float32) @ np.square(means)
    strength = f_ratio(between, np.maximum(totals - between, 1e-6 * totals))
    strength /= strength.max() or 1.0
    precision = 1 / (totals + typical(totals) / 4)

    linear, curved = [], []
    for power in POWERS:
        # The floor keeps products clear of subnormal numbers, which are very slow.
        roots = np.sqrt(np.maximum(strength, 1e-12 ** (1 / max(power, 1))) ** power * precision)
        scaled = rows * roots
        gram = (scaled @ scaled.T).astype(np.float64)
        coefficients, offset = ridge_lda(gram, split.labels, n_classes, list(PENALTIES))
        stacked = coefficients.mT.reshape(-1, len(rows)).astype(np.float32)
        linear.append(((stacked @ scaled * roots).reshape(len(PENALTIES), n_classes, -1), offset))
        if kernels and power in KERNEL_POWERS:
            curved.append(_fit_kernel(gram, scaled, tested * roots, roots, split))

    weights, offsets = map(np.concatenate, zip(*linear, strict=True))
    held_out = [*(tested @ weights.mT + offsets[:, None]), *(scores for _, scores in curved)]
    return Fitted(
        weights, offsets - weights @ centre, [rule for rule, _ in curved], np.array(held_out)
    )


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
