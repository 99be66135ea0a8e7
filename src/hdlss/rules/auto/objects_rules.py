"""Members of a vote that need only a distance matrix. None refits to get its held-out scores."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.probability import balanced_weights
from hdlss.predictor.neighbours import Nearest
from hdlss.predictor.objects import Kernel, neighbourhood_size
from hdlss.predictor.scores import Linear, Temperature
from hdlss.predictor.step import Step

PENALTIES = np.array([0.003, 0.03, 0.3, 3.0])  # times an object's typical squared length

DESCRIPTIONS = {
    "square": "linear rule",
    "plain": "distance kernel",
    "profile": "linear rule on distances",
    "decay": "exponential kernel",
    "local": "locally scaled kernel",
    "nearest": "nearest neighbour",
    "mean": "spread",
}


class Fitted(NamedTuple):
    """One rule at P settings."""

    held_out: Floats  # P x n x K, each unit's scores from the fit without it
    #: Given a factor for each setting, the steps from distances to the summed scores.
    merge: Callable[[Floats], tuple[Step, ...]]


def fit_rule(rule: str, D: Floats, labels: Ints, units: Ints) -> Fitted:
    """Fit one of `DESCRIPTIONS` to the training objects' distances."""
    if rule == "nearest":
        return _nearest(D, labels, units)
    typical = _typical(D)
    if rule == "mean":
        return _spread(D, typical, labels, units)
    if rule == "profile":
        return _linear((), D, labels, units)
    if rule == "plain":
        return _kernel_ridge((), D, -1.0, labels, units)
    if rule == "local":
        scales = neighbourhood_size(D, skip=1) + 1e-3 * typical
        values = np.exp(-np.square(D) / np.outer(scales, scales))
        return _kernel_ridge((Kernel(rule, scales),), values, 1.0, labels, units)
    step = Kernel(rule, np.array([typical / 2]))
    return _kernel_ridge((step,), step.apply(D), 1.0 if rule == "decay" else -1.0, labels, units)


def ridge(gram: Floats, labels: Ints, units: Ints) -> tuple[Floats, Floats]:
    """Regress class indicators on a kernel, classes weighing equally, at each of `PENALTIES`.

    Negative eigenvalues are flipped. Returns P x n x K coefficients, for kernel rows less their
    class-balanced training mean, and P x n x K scores from leaving out each unit in turn. One
    eigendecomposition serves all penalties and all units.
    """
    n, n_classes = len(labels), labels.max() + 1
    weights = balanced_weights(labels)
    roots = np.sqrt(n * weights)[:, None]
    means = gram @ weights
    centred = gram - means - (means - means @ weights)[:, None]
    values, axes = np.linalg.eigh(centred * roots * roots.T)
    kept = np.abs(values) > 1e-10 * max(np.abs(values).max(), np.abs(gram).max())
    if not kept.any():  # the objects are all alike
        nothing = np.zeros((len(PENALTIES), n, n_classes))
        return nothing, nothing
    signs, sizes, axes = np.sign(values[kept]), np.abs(values[kept]), axes[:, kept]
    squares = np.square(axes)
    # A median, so that one wild object does not smooth away the rest.
    ridges = PENALTIES[:, None] * _typical(squares @ sizes / roots[:, 0] ** 2)
    shrinkage = sizes / (sizes + ridges)

    targets = (np.eye(n_classes)[labels] - 1 / n_classes) * roots
    loadings = axes.T @ targets
    coefficients = axes @ ((signs / (sizes + ridges))[..., None] * loadings) * roots
    residuals = targets - axes @ (shrinkage[..., None] * loadings)

    # Without a unit, its residuals grow by the inverse of one minus its block of the hat matrix.
    level = roots / np.sqrt(n)
    counts = np.bincount(units)[units]
    alone = counts == 1
    residuals[:, alone] /= (1 - shrinkage @ squares[alone].T - level[alone].T ** 2)[..., None]
    for size in np.unique(counts[~alone]):
        rows = np.flatnonzero(counts == size)
        rows = rows[np.argsort(units[rows], kind="stable")].reshape(-1, size)
        hat = (axes[rows] * shrinkage[:, None, None]) @ axes[rows].mT + level[rows] * level[rows].mT
        residuals[:, rows] = np.linalg.solve(np.eye(size) - hat, residuals[:, rows])
    return coefficients, (targets - residuals) / roots


def _kernel_ridge(
    steps: tuple[Step, ...], values: Floats, sign: float, labels: Ints, units: Ints
) -> Fitted:
    """`values` are what the steps make of the training distances; times `sign`, a kernel."""
    coefficients, held_out = ridge(sign * values, labels, units)
    return Fitted(held_out, _merger(steps, values, sign * coefficients, labels))


def _linear(steps: tuple[Step, ...], features: Floats, labels: Ints, units: Ints) -> Fitted:
    spread = features.std(axis=0)
    spread[spread <= 1e-9 * np.abs(features).max()] = np.inf
    z = (features - features.mean(axis=0)) / spread
    coefficients, held_out = ridge(z @ z.T, labels, units)
    return Fitted(held_out, _merger(steps, features, (z / spread).T @ coefficients, labels))


def _merger(
    steps: tuple[Step, ...], features: Floats, weights: Floats, labels: Ints
) -> Callable[[Floats], tuple[Step, ...]]:
    centre, offsets = balanced_weights(labels) @ features, np.zeros(weights.shape[-1])
    return lambda factors: (*steps, Linear(centre, np.tensordot(factors, weights, 1).T, offsets))


def _spread(D: Floats, typical: float, labels: Ints, units: Ints) -> Fitted:
    """Tell classes apart by how far they lie from all other units, which sees their spread."""
    step, others = Kernel("mean", np.array([typical])), units[:, None] != units
    radii = step.apply((D * others).sum(axis=1, keepdims=True) / others.sum(axis=1, keepdims=True))
    return _linear((step,), radii, labels, units)


def _nearest(D: Floats, labels: Ints, units: Ints) -> Fitted:
    step = Nearest(labels, int(labels.max()) + 1, 1)
    held_out = step.apply(np.where(units[:, None] == units, D.max(), D))
    return Fitted(held_out[None], lambda factors: (step, Temperature(float(factors[0]))))


def _typical(values: Floats) -> float:
    """Return the median of the values that are not zero, or 1 if there are none."""
    present = values[values > 1e-12 * values.max()]
    return float(np.median(present)) if len(present) else 1.0
