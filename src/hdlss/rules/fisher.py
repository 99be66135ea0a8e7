"""Fisher's linear discriminant with the pseudo-inverse, from the n x n Gram matrix."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdlss.engine.folds import Folds
from hdlss.engine.summaries import Summaries, submatrix
from hdlss.model.scores import Linear
from hdlss.model.step import Step
from hdlss.numerics.arrays import Floats, Ints, column_blocks, dense, typical_row
from hdlss.rules.base import Rule
from hdlss.rules.linear_attributes import LinearAttributes

_NULL = 1e-13  # eigenvalues below this share of the Gram matrix's trace are rounding


def fisher_rule(gram: Floats, labels: Ints, n_classes: int) -> Linear:
    """Return the step that scores a sample by its inner products with the training rows.

    With residuals E, the pooled covariance has the pseudo-inverse (n - K) E' (E E')^+2 E.
    """
    members = np.eye(n_classes)[labels]
    shares = members / members.sum(axis=0)
    contrasts = shares - 1 / len(labels)

    def less_class_means(rows: Floats) -> Floats:
        return rows - (shares.T @ rows)[labels]

    residual_products = less_class_means(gram)
    within = less_class_means(residual_products.T)
    solved = _squared_pseudo_solve(within, residual_products @ contrasts, members @ shares.T, gram)
    weights = (len(labels) - n_classes) * less_class_means(solved).T
    return Linear(gram.mean(axis=0), weights, np.vecdot(weights, (gram @ contrasts).T) / -2)


def _squared_pseudo_solve(within: Floats, right: Floats, null: Floats, gram: Floats) -> Floats:
    """Apply the pseudo-inverse of `within` twice; `null` projects on its known null space."""
    size = np.trace(gram)
    # Wide data usually has no other null space, and then a plain inverse is much quicker.
    with suppress(np.linalg.LinAlgError):
        inverse = np.linalg.inv(within + null * (size / len(gram)))
        if np.abs(inverse).sum(axis=0).max() * size * _NULL < 1e-3:
            return inverse @ (inverse @ right)
    values, vectors = np.linalg.eigh(within)
    real = values > _NULL * size
    vectors, values = vectors[:, real], values[real, None]
    return vectors @ (vectors.T @ right / values / values)


class FisherLDA(LinearAttributes, Rule):
    """Fisher's rule with the Moore-Penrose inverse of the pooled covariance, and no priors.

    With more features than samples it ignores most directions and depends on the features'
    units; its worst-case error tends to that of guessing (Bickel and Levina, 2004).
    """

    def check_task(self, counts: Ints, classes: NDArray[Any]) -> None:
        self._require_freedom(1, counts)

    def learn(self, data: Summaries, labels: Ints, groups: Ints | None) -> list[Step]:
        dual = fisher_rule(data.gram(), labels, labels.max() + 1)
        combinations = np.vstack([np.full(len(labels), 1 / len(labels)), dual.weights])
        primal = np.empty((len(combinations), data.X.shape[1]))
        for columns in column_blocks(*data.X.shape):
            block = dense(data.X[:, columns])
            origin = typical_row(block)
            primal[:, columns] = combinations @ (block - origin)
            primal[:1, columns] += origin
        return [Linear(primal[0], primal[1:], dual.offsets)]

    def is_batched(self) -> bool:
        return True

    def held_out(self, data: Summaries, folds: Folds, groups: Any) -> Floats:
        gram, scores = data.gram(), folds.blank_scores()
        for b, (train, test) in enumerate(folds):
            labels = folds.training_labels[b, train]
            dual = fisher_rule(submatrix(gram, train, train), labels, folds.n_classes)
            scores[b, : len(test)] = dual.apply(submatrix(gram, test, train))
        return scores
