"""The scikit-learn shell around preparation steps."""

from collections.abc import Sequence
from typing import Any, Self

from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from hdlss.engine.input_checks import check_columns, check_table
from hdlss.model.preparation import InPlace, prepared
from hdlss.numerics.arrays import Table


class Preparer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """A transformer that keeps its columns. Subclasses write `learn`."""

    def learn(self, X: Table) -> Sequence[InPlace]:
        """Return the steps for a validated table."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the transform from the rows of `X`; labels play no part."""
        self.steps_ = tuple(self.learn(checked_table(self, X, reset=True)))
        return self

    def transform(self, X: Any) -> Table:
        """Return a prepared copy of `X`, in which each row depends on itself alone."""
        check_is_fitted(self)
        return prepared(self.steps_, checked_table(self, X, reset=False))

    def fit_transform(self, X: Any, y: Any = None) -> Table:
        """Learn the transform from `X` and return a prepared copy of it."""
        table = checked_table(self, X, reset=True)
        self.steps_ = tuple(self.learn(table))
        return prepared(self.steps_, table)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "steps_")

    def __sklearn_tags__(self) -> Tags:
        return table_tags(super().__sklearn_tags__())


def checked_table(estimator: BaseEstimator, X: Any, reset: bool) -> Table:
    """Validate a table that may have missing values, leaving floats uncopied."""
    table = check_table(X, allow_nan=True)
    check_columns(estimator, X, table, reset)
    return table


def table_tags(tags: Tags) -> Tags:
    """Declare what `checked_table` accepts."""
    tags.input_tags.allow_nan = tags.input_tags.sparse = True
    tags.transformer_tags.preserves_dtype = ["float64", "float32"]
    return tags
