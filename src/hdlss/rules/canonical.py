"""The canonical-correlation rule of Tamatani, Koch and Naito."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from hdlss.errors import check_choice
from hdlss.model.scores import Linear
from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.moments import ClassMoments
from hdlss.rules.diagonal import diagonal_lda
from hdlss.rules.linear_attributes import LinearAttributes
from hdlss.rules.moment_rule import MomentRule


def canonical_rule(moments: ClassMoments) -> Linear:
    """Split two classes along the naive Bayes direction at the grand mean.

    For more classes that threshold would hide a class lying between two others, so the same bias
    is removed by the corrected diagonal rule instead.
    """
    if moments.counts.shape[1] > 2:
        return diagonal_lda(moments, bias_correction=True)
    centre, _, weights, lengths = moments.contrasts()
    return Linear(centre, weights, np.zeros_like(lengths))


class Axes(NamedTuple):
    """The singular value decomposition of the naive canonical-correlation matrix."""

    centre: Floats
    singular_values: Floats
    vectors: Floats
    directions: Floats


def canonical_axes(moments: ClassMoments, columns: Ints) -> Axes:
    """Decompose the matrix of one training set, with zeros for features outside `columns`."""
    centre, precision, weights, _ = (part[0] for part in moments.contrasts())
    scale = np.zeros_like(precision)
    scale[columns] = np.sqrt(precision[columns])
    shares = moments.counts[0] / moments.counts.sum()
    matrix = np.divide(weights, scale, out=np.zeros_like(weights), where=scale > 0).T
    vectors, values, loadings = np.linalg.svd(matrix * np.sqrt(shares), full_matrices=False)
    rank = min(len(shares) - 1, len(values))
    # Every axis points towards the last class.
    vectors = vectors[:, :rank] * np.where(loadings[:rank, -1] < 0, -1.0, 1.0)
    return Axes(centre, values[:rank], vectors, vectors * scale[:, None])


class CanonicalLDA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, LinearAttributes, MomentRule):
    """The naive canonical-correlation rule, from a conference abstract by Tamatani, Koch and Naito.

    With three or more classes it classifies by bias-corrected `DiagonalLDA`.

    Parameters
    ----------
    n_features : int, optional
        Use only this many features, the first of the ranking.
    ranking : {"b", "p"}
        Rank by the discriminant direction b, which depends on the features'
        units; or by the canonical vector p, which is the order of the t or F statistic.

    Attributes
    ----------
    selected_ : ndarray
        The columns used.
    """

    def __init__(self, n_features: int | None = None, ranking: str = "b") -> None:
        self.n_features = n_features
        self.ranking = ranking

    @property
    def directions_(self) -> Floats:
        """The d x (K - 1) discriminant directions b."""
        return self._axes().directions

    @property
    def canonical_vectors_(self) -> Floats:
        """The d x (K - 1) unit vectors p."""
        return self._axes().vectors

    @property
    def singular_values_(self) -> Floats:
        """The K - 1 naive canonical correlations, which may exceed 1."""
        return self._axes().singular_values

    def transform(self, X: Any) -> Floats:
        """Project samples, less the grand mean, on the discriminant directions."""
        X = self._read(X, training=False)
        centre, values, _, directions = self._axes()
        return Linear(centre, directions.T, np.zeros_like(values)).apply(X)

    @property
    def _n_features_out(self) -> int:
        return min(len(self.classes_) - 1, self.n_features_in_)

    def _axes(self) -> Axes:
        return canonical_axes(self._moments, self.selected_)

    def check_task(self, counts: Ints, classes: NDArray[Any]) -> None:
        super().check_task(counts, classes)
        check_choice("ranking", self.ranking, ("b", "p"))

    def _ranking_power(self) -> int:
        return 2 if self.ranking == "b" else 1

    def _form(self, moments: ClassMoments) -> Linear:
        return canonical_rule(moments)
