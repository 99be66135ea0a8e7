"""Members of a vote that need only a distance matrix. None refits to get its held-out scores."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hdlss.model.neighbours import Nearest
from hdlss.model.objects import Kernel, Remoteness, neighbourhood_size
from hdlss.model.scores import Linear, Temperature
from hdlss.model.step import Step
from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.probability import balanced_weights

PENALTIES = np.array([0.003, 0.03, 0.3, 3.0])  # times an object's typical squared length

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
    typical = _nonzero_median(D)
    if rule == "spread":
        return _spread(D, typical, labels, units)
    if rule == "profile":
        # No new object has a zero among its distances, so each gets its nearest neighbour's there.
        others = D + np.diag(np.full(len(D), np.inf))
        return _linear((), D + np.diag(others.min(axis=1)), labels, units)
    if rule == "plain":
        return _kernel_ridge((), D, -1.0, labels, units)
    if rule == "local":
        scales = neighbourhood_size(D, skip=1) + 1e-3 * typical
        values = np.exp(-np.square(D) / np.outer(scales, scales))
        return _kernel_ridge((Kernel(rule, scales),), values, 1.0, labels, units)
    step = Kernel(rule, np.array([typical / 2]))
    return _kernel_ridge((step,), step.apply(D), 1.0 if rule == "decay" else -1.0, labels, units)


class Ridge(NamedTuple):
    """Kernel ridge regression of the class indicators, at P penalties."""

    coefficients: Floats  # P x n x K, for kernel rows less their class-balanced training mean
    held_out: Floats  # P x n x K, from leaving out each unit in turn
    influence: Floats  # P x n: each object's mean weight in the held-out scores of other units


def ridge(gram: Floats, labels: Ints, units: Ints) -> Ridge:
    """Fit with classes weighing equally and negative eigenvalues flipped.

    One eigendecomposition serves all penalties and all units.
    """
    n, n_classes = len(labels), labels.max() + 1
    weights = balanced_weights(labels)
    roots = np.sqrt(n * weights)[:, None]
    means = gram @ weights
    centred = gram - means - (means - means @ weights)[:, None]
    values, axes = np.linalg.eigh(centred * roots * roots.T)
    kept = np.abs(values) > 1e-10 * max(np.abs(values).max(), np.abs(gram).max())
    signs, sizes, axes = np.sign(values[kept]), np.abs(values[kept]), axes[:, kept]
    lengths = np.square(axes / roots) @ sizes
    # A median, so that one wild object does not smooth away the rest.
    typical = _nonzero_median(lengths)
    inverses = 1 / (sizes + PENALTIES[:, None] * typical)
    shrinkage, level = sizes * inverses, roots / np.sqrt(n)

    def residuals(columns: Floats) -> Floats:
        fitted = axes @ (shrinkage[..., None] * (axes.T @ columns))
        return columns - fitted - level @ (level.T @ columns)

    targets = _indicators(labels) * roots
    coefficients = axes @ ((signs * inverses)[..., None] * (axes.T @ targets)) * roots
    # The weights for averaging held-out scores: classes equal, and far-out objects discounted.
    say = np.minimum(1, 4 * typical / np.maximum(lengths, typical))
    say /= n_classes * np.bincount(labels, say)[labels]

    # Without a unit, its residuals grow by the inverse of one minus its block of the hat matrix.
    # The extra column takes the averaging weights through the same inverse, for the influence.
    grown = np.empty((len(PENALTIES), n, n_classes + 1))
    grown[..., :-1], grown[..., -1:] = residuals(targets), say[:, None] / roots
    counts, by_unit = np.bincount(units)[units], np.argsort(units, kind="stable")
    for size in np.unique(counts):
        rows = by_unit[counts[by_unit] == size].reshape(-1, size)
        if size == 1:
            leverage = shrinkage @ np.square(axes[rows[:, 0]]).T + weights[rows[:, 0]]
            grown[:, rows[:, 0]] /= 1 - leverage[..., None]
            continue
        hat = (axes[rows] * shrinkage[:, None, None]) @ axes[rows].mT + level[rows] * level[rows].mT
        grown[:, rows] = np.linalg.solve(np.eye(size) - hat, grown[:, rows])
    influence = say - (residuals(grown[..., -1:]) * roots)[..., 0]
    influence /= 1 - np.bincount(units, say)[units]
    return Ridge(coefficients, (targets - grown[..., :-1]) / roots, influence)


def _indicators(labels: Ints) -> Floats:
    n_classes = labels.max() + 1
    return np.eye(n_classes)[labels] - 1 / n_classes


def _unbiased(
    steps: tuple[Step, ...], features: Floats, fit: Ridge, labels: Ints, units: Ints
) -> FittedOnObjects:
    """Take from a ridge rule's scores what any object at all would score.

    In high dimensions a new object is about equally far from all others, so its scores are mostly
    the class shares: they lean to the larger class, and against the class of a held-out object.
    """
    mass = fit.influence[..., None]
    columns = np.concatenate([mass * _indicators(labels), mass], axis=-1)
    by_unit = np.zeros((len(columns), units.max() + 1, columns.shape[-1]))
    np.add.at(by_unit.swapaxes(0, 1), units, columns.swapaxes(0, 1))
    total = by_unit.sum(axis=1)
    rest = (total[:, None] - by_unit)[:, units]
    held_out = fit.held_out - rest[..., :-1] / np.maximum(rest[..., -1:], 0.25)
    leans, centre = total[:, :-1] / total[:, -1:], balanced_weights(labels) @ features

    def merge(factors: Floats) -> tuple[Step, ...]:
        weights = np.tensordot(factors, fit.coefficients, 1).T
        return *steps, Linear(centre, weights, -factors @ leans)

    return FittedOnObjects(held_out, merge)


def _kernel_ridge(
    steps: tuple[Step, ...], values: Floats, sign: float, labels: Ints, units: Ints
) -> FittedOnObjects:
    """`values` are what the steps make of the training distances; times `sign`, a kernel."""
    fit = ridge(sign * values, labels, units)
    fit = fit._replace(coefficients=sign * fit.coefficients)
    return _unbiased(steps, values, fit, labels, units)


def _linear(
    steps: tuple[Step, ...], features: Floats, labels: Ints, units: Ints
) -> FittedOnObjects:
    spread = features.std(axis=0)
    spread[spread <= 1e-9 * np.abs(features).max()] = np.inf
    z = (features - features.mean(axis=0)) / spread
    fit = ridge(z @ z.T, labels, units)
    fit = fit._replace(coefficients=(z / spread).T @ fit.coefficients)
    return _unbiased(steps, features, fit, labels, units)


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


def _nonzero_median(values: Floats) -> float:
    """Return the median of the values that are not zero, or 1 if there are none."""
    present = values[values > 1e-12 * values.max()]
    return float(np.median(present)) if len(present) else 1.0
