"""How estimators check the samples that they are given."""

from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from hdlss.engine.input_checks import (
    check_columns,
    check_table,
    require_variation,
)
from hdlss.errors import InputError
from hdlss.numerics.arrays import Floats, dense
from hdlss.numerics.distances import check_distance_matrix, check_objects, takes_vectors
from hdlss.numerics.distances.matrix import ROUNDING, SIMILARITIES


class SampleReader(BaseEstimator):
    """Checks samples: a table, or whatever the estimator's `metric` measures."""

    _allows_nan: ClassVar[bool] = False
    #: The attribute that a finished fit leaves, and those that only a fit to a table sets.
    _product: ClassVar[str] = "steps_"
    _of_tables: ClassVar[tuple[str, ...]] = ("n_features_in_", "feature_names_in_")

    def _metric(self) -> Any:
        return getattr(self, "metric", "euclidean")

    def check_samples(self, X: Any, training: bool = True) -> Any:
        """Return the samples in the form that the engine and the steps take."""
        metric = self._metric()
        if metric == "precomputed":
            X = _checked_distances(X, training)
        elif takes_vectors(metric, X):
            X = check_table(X, self._allows_nan)
        else:
            return check_objects(X, metric)
        if training and X.shape[0] > 1:
            require_variation(X)
        return X

    def _read(self, X: Any, training: bool) -> Any:
        """Check samples, and record their columns or compare them with those recorded."""
        if not training:
            check_is_fitted(self, self._product)
        checked = self.check_samples(X, training)
        if training:
            # An earlier fit must not outlive this one's columns, even if this one fails.
            for name in (self._product, *self._of_tables):
                self.__dict__.pop(name, None)
            self.n_samples_fit_, self._fitted_ndim = checked.shape[0], checked.ndim
            self._fitted_on_triangle = self._metric() == "precomputed" and _is_triangle(X, checked)
        elif checked.ndim != self._fitted_ndim:
            expected = "a table of numbers" if self._fitted_ndim == 2 else "a list of objects"
            raise InputError(f"this estimator was fitted on {expected}, so it needs one now")
        elif self._fitted_on_triangle and (checked == 0).sum(axis=1).max() > 1:
            raise InputError(
                "these rows seem cut from one triangle of a distance matrix, whose empty half "
                "would count as zero distances; use the full matrix, D + D.T"
            )
        if checked.ndim == 2:
            check_columns(self, X, checked, reset=training)
        return checked

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self._allows_nan
        tags.input_tags.pairwise = tags.input_tags.positive_only = self._metric() == "precomputed"
        return tags


def _checked_distances(X: Any, training: bool) -> Floats:
    shape = X.shape if hasattr(X, "shape") else (len(X),) * 2 if isinstance(X, list) else ()
    # The check of a whole matrix completes a triangle, and names the pair at fault.
    whole = training and len(set(shape)) == 1
    X = dense(X if whole and len(shape) == 1 else check_table(X, allow_nan=whole))
    if not whole and (least := X.min()) < 0:
        if least < -ROUNDING * X.max():
            raise InputError(f"Negative values in data. {SIMILARITIES}")
        X = np.maximum(X, 0)
    return check_distance_matrix(X) if training else X


def _is_triangle(given: Any, completed: Floats) -> bool:
    if given is completed:
        return False
    return int(np.count_nonzero(dense(given))) < int(np.count_nonzero(completed))
