"""Scores with their folds: the one source of errors, intervals and comparisons."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdlss.engine.folds import Folds
from hdlss.evaluation.comparison import difference_p_value
from hdlss.evaluation.error_rates import error_rates
from hdlss.evaluation.interval import balanced_mean_variance, error_interval, external_interval
from hdlss.evaluation.weights import even_weights
from hdlss.numerics.arrays import Bools, Floats, Ints

#: A class that a fold's model never saw gets this score below the best.
UNSEEN_GAP = 50.0


def without_infinities(scores: Floats) -> Floats:
    """Give the classes that a fold never saw a score that can be multiplied and added."""
    return np.where(np.isneginf(scores), scores.max(axis=-1, keepdims=True) - UNSEEN_GAP, scores)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """What models said of samples that they had not seen. Shapes use R for the repeats."""

    folds: Folds
    #: B x m x K, as the rule gave them.
    raw_scores: Floats
    #: The independent unit of each sample.
    units: Ints
    #: If given, errors are those on samples whose batch says nothing of their class.
    batches: Ints | None = None
    #: For each fold, the factor that calibrates its scores.
    temperatures: Floats | None = None
    #: B x m classes, where a cut-off decides them instead of the highest score.
    calls: Ints | None = None

    @classmethod
    def of_cohort(
        cls, scores: Floats, labels: Ints, classes: NDArray[Any], units: Ints
    ) -> "HeldOut":
        """Wrap the n x K scores of a fixed model, as one fold that trains on none of the rows."""
        run, rows = np.zeros(1, dtype=np.intp), np.arange(len(labels))
        folds = Folds(labels[None], run, np.zeros((1, len(rows)), dtype=bool), rows[None], classes)
        return cls(folds, scores[None], units)

    def __getitem__(self, which: slice | Ints | Bools) -> "HeldOut":
        """Keep some of the folds."""
        by_fold = {
            name: getattr(self, name) for name in ("folds", "raw_scores", "temperatures", "calls")
        }
        return replace(
            self, **{name: one[which] for name, one in by_fold.items() if one is not None}
        )

    @property
    def labels(self) -> Ints:
        """The class of each sample."""
        return self.folds.labels[0]

    @cached_property
    def scores(self) -> Floats:
        """R x n x K scores, whose softmax is the probabilities; NaN where a row was not tested."""
        scores = without_infinities(self.raw_scores)
        factors = 1.0 if self.temperatures is None else self.temperatures[:, None, None]
        return self.folds.pool(scores * factors)

    @cached_property
    def predicted(self) -> Ints:
        """R x n classes; -1 where a row was not tested."""
        return self.folds.pool(self.raw_scores.argmax(axis=2) if self.calls is None else self.calls)

    @property
    def fold_of(self) -> Ints:
        """R x n: which fold held each sample out."""
        folds = self.folds
        return folds.pool(np.broadcast_to(np.arange(len(folds))[:, None], folds.test.shape))

    @property
    def wrong(self) -> Bools:
        """R x n: which samples were misclassified."""
        return (self.predicted != self.labels) & (self.predicted >= 0)

    @cached_property
    def miss_rate(self) -> Floats:
        """For each sample, the share of its tests in which it was misclassified."""
        return self.wrong.sum(axis=0) / np.maximum((self.predicted >= 0).sum(axis=0), 1)

    @cached_property
    def repeat_errors(self) -> tuple[Floats, Floats]:
        """The plain and the balanced error of each repeat that has any fold."""
        runs = np.unique(self.folds.run)
        predicted, labellings = self.predicted[runs], self.folds.labels[runs]
        plain, balanced = error_rates(predicted, labellings, self.folds.n_classes)
        if self.batches is not None:
            for run, (calls, labels) in enumerate(zip(predicted, labellings, strict=True)):
                rows = calls >= 0
                balanced[run] = (calls != labels)[rows] @ even_weights(
                    labels[rows], self.batches[rows]
                )
        return plain, balanced

    @cached_property
    def weights(self) -> Floats:
        """Each sample's share in the balanced error; 0 if it was never tested."""
        rows, weights = (self.predicted >= 0).any(axis=0), np.zeros(len(self.labels))
        batches = None if self.batches is None else self.batches[rows]
        weights[rows] = even_weights(self.labels[rows], batches)
        return weights

    @property
    def relative_weights(self) -> Floats:
        """The weights against those of the sample's class: all alike unless batches are uneven."""
        return self.weights * np.bincount(self.labels, self.weights > 0)[self.labels]

    def balanced_error(self) -> float:
        """Return the mean over classes of the share misclassified."""
        return float(self.repeat_errors[1].mean())

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """Return an interval for the balanced error of the final model on new samples."""
        rows = self.weights > 0
        method = error_interval if self.folds.train.any() else external_interval
        labels = np.unique(self.labels[rows], return_inverse=True)[1]
        return method(self.miss_rate[rows], labels, self.units[rows], level, self.weights[rows])

    def standard_error(self, less: "HeldOut | None" = None) -> float:
        """Return that of the balanced error, or of its difference from another's."""
        misses = self.miss_rate if less is None else self.miss_rate - less.miss_rate
        return float(np.sqrt(balanced_mean_variance(misses, self.labels, self.units, self.weights)))

    def against(self, other: "HeldOut") -> float:
        """Return the p-value of the difference in balanced error from another on the same folds."""
        return difference_p_value(
            self.wrong, other.wrong, self.weights, self.units, self.folds.per_run
        )

    def between(self, classes: tuple[int, ...]) -> "HeldOut":
        """Keep the samples of some classes, and the choice among just those."""
        scores = np.full_like(self.raw_scores, -np.inf)
        scores[..., classes] = np.maximum(self.raw_scores[..., classes], np.finfo(float).min)
        return replace(self._among(np.isin(self.labels, classes)), raw_scores=scores, calls=None)

    def by(self, column: Ints) -> dict[int, "HeldOut"]:
        """Split the tested samples by their codes in a column."""
        codes = np.unique(column[self.weights > 0]).tolist()
        return {code: self._among(column == code) for code in codes}

    def _among(self, rows: Bools) -> "HeldOut":
        test = np.where(rows[self.folds.test], self.folds.test, -1)
        return replace(self, folds=replace(self.folds, test=test))
