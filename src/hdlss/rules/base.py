"""The scikit-learn shell that all rules share."""

from collections.abc import Sequence
from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from hdlss.engine.folds import Folds
from hdlss.engine.input_checks import (
    encode_labels,
    group_codes,
)
from hdlss.engine.protocol import RuleProtocol
from hdlss.engine.summaries import Summaries
from hdlss.errors import InputError, counted
from hdlss.model.predictor import Predictor
from hdlss.model.scores import Select
from hdlss.model.step import Step, apply_steps
from hdlss.numerics.arrays import Floats, Ints, row_pieces
from hdlss.rules.sample_reader import SampleReader


class Rule(ClassifierMixin, SampleReader, RuleProtocol):
    """A classifier whose fit builds a predictor. A rule writes `learn`, and may batch folds."""

    classes_: NDArray[Any]
    predictor_: Predictor
    _product = "predictor_"
    #: Whether `learn` ignores rows labelled -1, which spares each fold a copy of the table.
    _skips_unlabelled_rows: ClassVar[bool] = False

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from samples `X` and their labels `y`."""
        return self._fit(X, y, None)

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the class of highest probability for each sample."""
        X = self._read(X, training=False)
        return self.predictor_.predict(X)

    def predict_proba(self, X: Any) -> Floats:
        """Return one probability per class, in the order of ``classes_``."""
        X = self._read(X, training=False)
        return self.predictor_.predict_proba(X)

    def decision_function(self, X: Any) -> Floats:
        """Return the class scores; with two classes, the second's minus the first's."""
        X = self._read(X, training=False)
        scores = self.predictor_.scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def fit_codes(
        self, data: Summaries, classes: NDArray[Any], labels: Ints, groups: Ints | None
    ) -> Self:
        """Like `fit`, for labels that count among `classes` and samples with shared summaries."""
        self._read(data.X, training=True)
        return self._learn_predictor(data, classes, labels, groups)

    def replaced_methods(self) -> set[str]:
        own = vars(Rule) | (vars(TunedRule) if isinstance(self, TunedRule) else {})
        methods = {name: getattr(type(self), name) for name in ("fit", "predict", "predict_proba")}
        return {name for name, method in methods.items() if method is not own[name]}

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "predictor_")

    def _fit(self, X: Any, y: Any, groups: Any) -> Self:
        checked = self._read(X, training=True)
        classes, labels = encode_labels(y, checked.shape[0])
        return self._learn_predictor(Summaries(checked), classes, labels, groups)

    def _learn_predictor(
        self, data: Summaries, classes: NDArray[Any], labels: Ints, groups: Any
    ) -> Self:
        """Fit samples that `_read` accepted, with labels that count among `classes`."""
        self.check_task(np.bincount(labels)[None], classes)
        groups = None if groups is None else group_codes(groups, len(labels))
        self.predictor_ = Predictor(tuple(self.learn(data, labels, groups)), classes)
        self.classes_ = classes
        return self

    def _require_class_size(self, least: int, counts: Ints, classes: NDArray[Any]) -> None:
        if counts.min() < least:
            smallest = classes[counts.min(axis=0).argmin()]
            raise InputError(
                f"{type(self).__name__} needs at least {least} training samples in each class, "
                f"but class {str(smallest)!r} has {counted(int(counts.min()), 'sample')}"
            )

    def _require_freedom(self, least: int, counts: Ints) -> None:
        if counts.sum(axis=1).min() - counts.shape[1] < least:
            raise InputError(
                f"{type(self).__name__} needs at least {least + counts.shape[1]} training samples "
                f"for {counts.shape[1]} classes"
            )

    def held_out(self, data: Summaries, folds: Folds, groups: Any) -> Floats:
        """Return B x m x K scores for folds that each train on every class."""
        scores = folds.blank_scores()
        for b, (train, test) in enumerate(folds):
            X, labels, inner = data.X, folds.training_labels[b], groups
            precomputed = self._metric() == "precomputed"
            if not self._skips_unlabelled_rows:
                X, labels = X[train][:, train] if precomputed else X[train], labels[train]
                inner = None if groups is None else groups[train]
            inner = None if inner is None else group_codes(inner, len(labels))
            steps = copy(self).learn(Summaries(X), labels, inner)
            seen = [Select(train)] if precomputed else []
            scores[b, : len(test)] = score_rows([*seen, *steps], data.X, test)
        return scores


def score_rows(steps: Sequence[Step], X: Any, rows: Ints) -> Floats:
    """Apply steps to some rows, copying only a few at a time from a very wide table."""
    return np.concatenate([apply_steps(steps, X[rows[part]]) for part in row_pieces(len(rows), X)])


class TunedRule(Rule):
    """A rule that cross-validates inside `fit`, and so must know which samples belong together."""

    __metadata_request__fit: ClassVar = {"groups": True}

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from `X` and `y`; samples that share a group stay together in inner folds."""
        return self._fit(X, y, groups)
