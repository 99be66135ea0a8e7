"""Class-balanced ridge regression on a kernel, with held-out scores at every penalty."""

from typing import NamedTuple

import numpy as np

from hdlss.numerics.arrays import BLOCK_CELLS, Floats, Ints, slices
from hdlss.numerics.probability import balanced_weights
from hdlss.rules.auto.krylov import subspaces, worth_iterating
from hdlss.rules.auto.training import inner_folds

PENALTIES = np.array([0.003, 0.03, 0.3, 3.0])  # times an object's typical squared length


class Ridge(NamedTuple):
    """Kernel ridge regression of the class indicators, at P penalties.

    In high dimensions a new object is about equally far from all others, so its scores are mostly
    the class shares: they lean to the larger class, and against the class of a held-out object.
    """

    coefficients: Floats  # P x n x K, for kernel rows less their class-balanced training mean
    lean: Floats  # P x K: what any object at all would score
    held_out: Floats  # P x n x K, each unit's scores from a fit without it
    held_out_lean: Floats  # the lean of those fits


def ridge(gram: Floats, labels: Ints, units: Ints) -> Ridge:
    """Fit with classes weighing equally and negative eigenvalues flipped."""
    return (iterated_ridge if is_iterated(labels) else exact_ridge)(gram, labels, units)


def is_iterated(labels: Ints) -> bool:
    """Whether `ridge` iterates, for which a float32 kernel is enough."""
    return worth_iterating(len(labels), labels.max() + 1)


def exact_ridge(gram: Floats, labels: Ints, units: Ints) -> Ridge:
    """One eigendecomposition serves all penalties, and leaves out each unit in turn."""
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
    typical = nonzero_median(lengths)
    inverses = 1 / (sizes + PENALTIES[:, None] * typical)
    shrinkage, level = sizes * inverses, roots / np.sqrt(n)

    def residuals(columns: Floats) -> Floats:
        fitted = axes @ (shrinkage[..., None] * (axes.T @ columns))
        return columns - fitted - level @ (level.T @ columns)

    targets = _indicators(labels) * roots
    coefficients = axes @ ((signs * inverses)[..., None] * (axes.T @ targets)) * roots
    say = _say(lengths, typical, labels)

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
    lean, held_out_lean = _leans(influence, labels, units)
    return Ridge(coefficients, lean, (targets - grown[..., :-1]) / roots, held_out_lean)


def iterated_ridge(gram: Floats, labels: Ints, units: Ints) -> Ridge:
    """All inner folds and the final fit share each pass over the kernel."""
    n, weights, indicators = len(labels), balanced_weights(labels), _indicators(labels)
    means = gram @ weights.astype(gram.dtype)
    shifts = means - means @ weights
    lengths = np.abs(gram.diagonal() - means - shifts)
    lengths[lengths < 1e-10 * np.abs(gram.diagonal()).max()] = 0.0  # only rounding
    typical = nonzero_median(lengths)
    kernel = np.empty((n, n), dtype=np.float32)
    for rows in slices(n, BLOCK_CELLS // n):
        kernel[rows] = (gram[rows] - means - shifts[rows, None]) / typical

    tests = [*inner_folds(labels, units), np.arange(0)]
    shares = np.tile(weights, (len(tests), 1))
    for own, test in zip(shares, tests, strict=True):
        own[test] = 0.0
    roots = np.sqrt(n * shares, dtype=np.float32)[:, None]
    shares /= shares.sum(axis=1, keepdims=True)
    levels = np.sqrt(shares, dtype=np.float32)[:, None]

    def about_mean(vectors: Floats) -> Floats:
        return vectors - (vectors @ levels.mT) * levels

    def multiply(block: Floats) -> Floats:
        products = (about_mean(block) * roots).reshape(-1, n) @ kernel
        return about_mean(products.reshape(block.shape) * roots)

    # The indicators add up to zero, so the last one's fit follows from the others.
    found = subspaces(multiply, about_mean(indicators.T[:-1] * roots))
    solved = about_mean(np.stack([each.coefficients(PENALTIES) for each in found], axis=1)) * roots
    solved = np.concatenate([solved, -solved.sum(axis=2, keepdims=True)], axis=2).mT

    held_out = np.zeros((len(PENALTIES), *indicators.shape))
    middles = shares.astype(np.float32) @ kernel
    for b, test in enumerate(tests):
        held_out[:, test] = (kernel[test] - middles[b]) @ solved[:, b] + shares[b] @ indicators
    lean = _say(lengths, typical, labels) @ held_out
    return Ridge(solved[:, -1].astype(np.float64) / typical, lean, held_out, lean[:, None])


def nonzero_median(values: Floats) -> float:
    """Return the median of the values that are not zero, or 1 if there are none."""
    present = values[values > 1e-12 * values.max()]
    return float(np.median(present)) if len(present) else 1.0


def _indicators(labels: Ints) -> Floats:
    n_classes = labels.max() + 1
    return np.eye(n_classes)[labels] - 1 / n_classes


def _say(lengths: Floats, typical: float, labels: Ints) -> Floats:
    """Return weights for averaging held-out scores: classes equal, far-out objects discounted."""
    say = np.minimum(1, 4 * typical / np.maximum(lengths, typical))
    return say / ((labels.max() + 1) * np.bincount(labels, say)[labels])


def _leans(influence: Floats, labels: Ints, units: Ints) -> tuple[Floats, Floats]:
    """Return the leans with all units, and without each object's own.

    `influence` is each object's mean weight in the held-out scores of other units, P x n.
    """
    mass = influence[..., None]
    columns = np.concatenate([mass * _indicators(labels), mass], axis=-1)
    by_unit = np.zeros((len(columns), units.max() + 1, columns.shape[-1]))
    np.add.at(by_unit.swapaxes(0, 1), units, columns.swapaxes(0, 1))
    total = by_unit.sum(axis=1)
    rest = (total[:, None] - by_unit)[:, units]
    return total[:, :-1] / total[:, -1:], rest[..., :-1] / np.maximum(rest[..., -1:], 0.25)
