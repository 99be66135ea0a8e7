"""Feature rankings for few samples, as score functions and scikit-learn selectors."""

from typing import Any, Self

import numpy as np
from sklearn.feature_selection import SelectKBest

from hdlss.engine.input_checks import check_columns, check_table, encode_labels
from hdlss.errors import check_count
from hdlss.numerics.arrays import Floats, Ints, Table, copy_columns
from hdlss.numerics.moderation import moderated_test
from hdlss.numerics.moments import class_moments
from hdlss.rules.shrinkage import ShrinkageEstimates


def moderated_f(X: Any, y: Any) -> tuple[Floats, Floats]:
    """Return each feature's moderated F statistic (Smyth, 2004) and its p-value.

    Variances are pulled towards a prior fitted to all features, so a feature cannot rank first
    merely because its few values happen to lie close. A constant feature gets F = 0 and p = 1.
    """
    X, labels = _checked(X, y)
    moments = class_moments(X, labels, labels.max() + 1)
    between, within = (part[0] for part in moments.sums_of_squares())
    return moderated_test(between, int(labels.max()), within, moments.freedom[0])


def cat_scores(X: Any, y: Any, diagonal: bool = False) -> Floats:
    """Return each feature's summed squared CAT score (Zuber and Strimmer, 2009), as R's sda does.

    These are t scores with the correlation between features removed, or left in if `diagonal`.
    """
    estimates = ShrinkageEstimates(*_checked(X, y), diagonal)
    return (1 - estimates.priors) @ estimates.cat() ** 2


def _checked(X: Any, y: Any) -> tuple[Table, Ints]:
    X = check_table(X)
    return X, encode_labels(y, X.shape[0])[1]


class _Selector(SelectKBest):
    """`SelectKBest` with a fixed score function, and quicker checks of plain arrays."""

    def __init__(self, k: int | str = 10) -> None:
        self.k = k

    def fit(self, X: Any, y: Any) -> Self:
        """Score every feature."""
        if self.k != "all":
            check_count("k", self.k, least=0)
        checked = check_table(X)
        check_columns(self, X, checked, reset=True)
        self._check_params(checked, y)
        scores = self.score_func(checked, y)
        self.scores_, self.pvalues_ = scores if isinstance(scores, tuple) else (scores, None)
        return self

    def transform(self, X: Any) -> Any:
        """Keep the best features, in the order of the table."""
        if type(X) is not np.ndarray or X.dtype.kind != "f":
            return super().transform(X)
        check_columns(self, X, check_table(X), reset=False)
        return copy_columns(X, self.get_support(indices=True))


class SelectModeratedF(_Selector):
    """Keep the `k` features of largest moderated F statistic; see `moderated_f`."""

    score_func = staticmethod(moderated_f)


class SelectCAT(_Selector):
    """Keep the `k` features of largest CAT score; see `cat_scores`."""

    score_func = staticmethod(cat_scores)
