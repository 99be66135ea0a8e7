"""The shell of rules that are a function of class moments."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from hdlss.engine.folds import Folds
from hdlss.engine.moment_route import moment_scores
from hdlss.engine.summaries import Summaries
from hdlss.errors import check_count
from hdlss.model.scores import Select
from hdlss.model.step import Step
from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.moments import ClassMoments, class_moments
from hdlss.numerics.ranking import Selection, best_columns, strengths
from hdlss.rules.base import Rule

AnyStep = TypeVar("AnyStep", bound=Step)


class MomentRule(Rule):
    """Optionally keeps the `n_features` strongest features, then applies `_form` to them."""

    n_features: int | None

    def _form(self, moments: ClassMoments) -> Step:
        """Return the batch of score steps for a batch of moments."""
        raise NotImplementedError

    def _ranking_power(self) -> int:
        return 1

    @property
    def ranking_(self) -> Ints:
        """All features' column numbers, strongest first."""
        return np.argsort(-strengths(self._moments, self._ranking_power())[0], kind="stable")

    def check_task(self, counts: Ints, classes: NDArray[Any]) -> None:
        if self.n_features is not None:
            check_count("n_features", self.n_features)
        self._require_freedom(1, counts)

    def learn(self, data: Summaries, labels: Ints, groups: Ints | None) -> list[Step]:
        self._moments = moments = class_moments(data.X, labels, labels.max() + 1)
        if self.n_features is None:
            self.selected_ = np.arange(data.X.shape[1])
            return [only(self._form(moments))]
        columns = best_columns(strengths(moments, self._ranking_power()), self.n_features)
        self.selected_ = columns[0]
        return [Select(columns[0]), only(self._form(moments.take(columns)))]

    def is_batched(self) -> bool:
        return True

    def held_out(self, data: Summaries, folds: Folds, groups: Any) -> Floats:
        size = self.n_features
        selection = None if size is None else Selection(size, self._ranking_power())
        return moment_scores(data.by_rows(), folds, self._form, selection)


def only(batch: AnyStep) -> AnyStep:
    """Drop the batch axis from a step that holds a batch of one."""
    return type(batch)(*(array[0] for array in vars(batch).values()))
