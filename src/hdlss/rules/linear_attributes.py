"""The coefficients of linear rules, as scikit-learn shows them."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from hdlss.model.predictor import Predictor
from hdlss.numerics.arrays import Floats


class LinearAttributes:
    """``coef_`` and ``intercept_`` for rules whose steps are a selection and a linear score."""

    predictor_: Predictor
    n_features_in_: int

    @property
    def coef_(self) -> Floats:
        """The weights of ``decision_function``: one row for two classes, else one per class."""
        *selection, score = self._linear_steps()
        weights = np.zeros((len(score.weights), self.n_features_in_))
        weights[:, selection[0].columns if selection else slice(None)] = score.weights
        return weights[1:] - weights[:1] if len(weights) == 2 else weights

    @property
    def intercept_(self) -> Floats:
        """The value of ``decision_function`` at zero."""
        score = self._linear_steps()[-1]
        offsets = score.offsets - score.weights @ score.centre
        return offsets[1:] - offsets[:1] if len(offsets) == 2 else offsets

    def _linear_steps(self) -> tuple[Any, ...]:
        check_is_fitted(self)
        return self.predictor_.steps
