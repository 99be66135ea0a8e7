"""Members of a vote that need only a distance matrix."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hdlss.model.neighbours import Nearest
from hdlss.model.objects import Kernel, Remoteness, neighbourhood_size
from hdlss.model.scores import Linear, Temperature
from hdlss.model.step import Step
from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.probability import balanced_weights
from hdlss.rules.auto.kernel_ridge import Ridge, is_iterated, nonzero_median, ridge

_ENOUGH_ROWS = 300  # of the distances, to take their median

DESCRIPTIONS = {
    "square": "linear rule",
    "plain": "distance kernel",
    "profile": "linear rule on distances",
    "decay": "exponential kernel",
    "local": "locally scaled kernel",
    "nearest": "nearest neighbour",
    "spread": "spread",
}


class FittedOnObjects(NamedTuple):
    """One rule at P settings."""

    held_out: Floats  # P x n x K, each unit's scores from the fit without it
    #: Given a factor for each setting, the steps from distances to the summed scores.
    merge: Callable[[Floats], tuple[Step, ...]]


def fit_rule(rule: str, D: Floats, labels: Ints, units: Ints) -> FittedOnObjects:
    """Fit one of `DESCRIPTIONS` to the training objects' distances."""
    if rule == "nearest":
        return _nearest(D, labels, units)
    typical = nonzero_median(D[:: 1 + len(D) // _ENOUGH_ROWS])
    if rule == "spread":
        return _spread(D, typical, labels, units)
    if rule == "profile":
        # No new object has a zero among its distances, so each gets its nearest neighbour's there.
        profiles = D.copy()
        np.fill_diagonal(profiles, np.inf)
        np.fill_diagonal(profiles, profiles.min(axis=1))
        return _linear((), profiles, labels, units)
    if rule == "plain":
        return _kernel_ridge((), D, -1.0, labels, units)
    if rule == "local":
        scales = neighbourhood_size(D, skip=1) + 1e-3 * typical
        values = np.exp(-np.square(D) / np.outer(scales, scales))
        return _kernel_ridge((Kernel(rule, scales),), values, 1.0, labels, units)
    step = Kernel(rule, np.array([typical / 2]))
    return _kernel_ridge((step,), step.apply(D), 1.0 if rule == "decay" else -1.0, labels, units)


def _unbiased(
    steps: tuple[Step, ...], features: Floats, fit: Ridge, labels: Ints
) -> FittedOnObjects:
    """Take from a ridge rule's scores what any object at all would score."""
    centre = balanced_weights(labels) @ features

    def merge(factors: Floats) -> tuple[Step, ...]:
        weights = np.tensordot(factors, fit.coefficients, 1).T
        return *steps, Linear(centre, weights, -factors @ fit.lean)

    return FittedOnObjects(fit.held_out - fit.held_out_lean, merge)


def _kernel_ridge(
    steps: tuple[Step, ...], values: Floats, sign: float, labels: Ints, units: Ints
) -> FittedOnObjects:
    """`values` are what the steps make of the training distances; times `sign`, a kernel."""
    fit = ridge(sign * values, labels, units)
    fit = fit._replace(coefficients=sign * fit.coefficients)
    return _unbiased(steps, values, fit, labels)


def _linear(
    steps: tuple[Step, ...], features: Floats, labels: Ints, units: Ints
) -> FittedOnObjects:
    spread = features.std(axis=0)
    spread[spread <= 1e-9 * np.abs(features).max()] = np.inf
    z = (features - features.mean(axis=0)) / spread
    z = z.astype(np.float32) if is_iterated(labels) else z
    fit = ridge(z @ z.T, labels, units)
    fit = fit._replace(coefficients=z.T @ fit.coefficients / spread[:, None])
    return _unbiased(steps, features, fit, labels)


def _spread(D: Floats, typical: float, labels: Ints, units: Ints) -> FittedOnObjects:
    """Tell classes apart by how far they lie from all other units, which sees their spread."""
    cap, others = 3 * typical, units[:, None] != units
    means = np.minimum(D, cap).mean(axis=1, keepdims=True, where=others)
    middle = float(np.median(means))
    reach = 5 * float(np.median(np.abs(means - middle)))
    step = Remoteness(cap, middle - reach, middle + reach)
    return _linear((step,), step.apply(means), labels, units)


def _nearest(D: Floats, labels: Ints, units: Ints) -> FittedOnObjects:
    step = Nearest(labels, int(labels.max()) + 1, 1)
    held_out = step.apply(np.where(units[:, None] == units, D.max(), D))
    return FittedOnObjects(held_out[None], lambda factors: (step, Temperature(float(factors[0]))))
