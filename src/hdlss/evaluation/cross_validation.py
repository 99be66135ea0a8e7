"""Cross-validated errors of any classifier."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdlss.engine.fold_scores import held_out_scores
from hdlss.engine.input_checks import group_codes
from hdlss.evaluation.held_out import HeldOut
from hdlss.evaluation.resampling import data_and_folds
from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.probability import softmax


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """Held-out predictions and their errors, pooled within each repeat and then averaged.

    Attributes
    ----------
    error : float
        The share of samples misclassified.
    balanced_error : float
        The mean of the classes' error rates.
    balanced_errors : ndarray
        The balanced error of each repeat.
    """

    error: float
    balanced_error: float
    balanced_errors: Floats = field(repr=False)
    _held_out: HeldOut = field(repr=False)

    @property
    def classes(self) -> NDArray[Any]:
        """The classes, sorted."""
        return self._held_out.folds.classes

    @property
    def predictions(self) -> NDArray[Any]:
        """The repeats x n predicted classes, masked where a splitter did not test a sample."""
        codes = self._held_out.predicted
        predictions, untested = self.classes[codes], codes < 0
        return np.ma.masked_array(predictions, untested) if untested.any() else predictions

    @property
    def probabilities(self) -> Floats:
        """The repeats x n x K probabilities; only 0 and 1 for estimators from other libraries."""
        return self._held_out.folds.pool(softmax(self._held_out.raw_scores))

    @property
    def splits(self) -> list[tuple[Ints, Ints]]:
        """The training and test rows of every fold, usable as ``cv`` elsewhere."""
        return list(self._held_out.folds)

    @cached_property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for the balanced error of the model fitted on all samples."""
        return self._held_out.interval()


def cross_validate(
    model: Any,
    X: Any,
    y: Any,
    cv: Any = 5,
    repeats: int = 1,
    groups: Any = None,
    random_state: Any = 0,
    *,
    n_jobs: int | None = None,
) -> CrossValidation:
    """Predict every sample from a model that never saw it.

    Selection and tuning are redone in each fold. The rules of this library get the result of
    refitting without doing so; any other scikit-learn classifier or pipeline is refitted.

    Parameters
    ----------
    model : estimator
        It is left unfitted.
    X, y : array-like
        Samples and labels, as the model's ``fit`` takes them. A pandas series of labels or
        groups is matched to a frame's rows by its index.
    cv : int, "loo", splitter or list of splits
        A number gives stratified folds, fewer (with a warning) if no class has that many samples.
    repeats : int
        How often to draw new folds.
    groups : array-like, optional
        Samples that share a group are never on both sides of a split, in a model's own inner
        folds either; "loo" leaves out one group.
    random_state : int, optional
        Seeds the folds.
    n_jobs : int, optional
        Workers; -1 uses all cores.
    """
    data, folds, groups = data_and_folds(model, X, y, cv, repeats, groups, random_state, n_jobs)
    (scores,) = held_out_scores([model], data, folds, groups, n_jobs=n_jobs)
    held_out = HeldOut(folds, scores, group_codes(groups, folds.labels.shape[1]))
    plain, balanced = held_out.repeat_errors
    return CrossValidation(float(plain.mean()), held_out.balanced_error(), balanced, held_out)
