"""Coordinates for objects that have only distances."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from hdlss.engine.summaries import Summaries
from hdlss.errors import InputError, check_choice, check_count
from hdlss.model.objects import Kernel
from hdlss.model.scores import Linear
from hdlss.model.step import apply_steps
from hdlss.numerics.arrays import Floats
from hdlss.numerics.distances.spectrum import inner_products, negative_share, without_rounding
from hdlss.rules.metric_rule import UsesMetric
from hdlss.rules.sample_reader import SampleReader


class PseudoEuclideanEmbedding(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, UsesMetric, SampleReader
):
    """Place objects in a vector space that reproduces their distances (classical scaling).

    Distances that no Euclidean space can hold give some axes a negative eigenvalue. Axes come in
    order of falling absolute eigenvalue.

    Parameters
    ----------
    metric : str or callable, default "euclidean"
        A name that `pairwise_distances` knows, a function of two objects, or ``"precomputed"``.
    correction : {"flip", "clip", "shift"}, default "flip"
        What becomes of the negative axes. ``"flip"`` keeps them as ordinary axes, ``"clip"`` drops
        them, and ``"shift"`` adds to all squared distances the least constant that removes them.
    n_components : int, optional
        Keep at most this many axes.
    metric_params : dict, optional
        Settings of the metric.

    Attributes
    ----------
    embedding_ : ndarray
        The training objects' coordinates. With ``"shift"``, `transform` places a training object
        nearer the origin than this, since it treats it as new and shifts its zero distance too.
    eigenvalues_ : ndarray
        One for each axis kept, with its sign; after the shift, if there is one.
    signature_ : (int, int)
        How many eigenvalues are positive and how many negative, before any correction.
    negative_eigenfraction_ : float
        The negative eigenvalues' share of the absolute total; 0 for Euclidean distances.
    """

    def __init__(
        self,
        metric: Any = "euclidean",
        correction: str = "flip",
        n_components: int | None = None,
        *,
        metric_params: dict[str, Any] | None = None,
    ) -> None:
        self.metric = metric
        self.correction = correction
        self.n_components = n_components
        self.metric_params = metric_params

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the axes of the training objects; `y` is ignored."""
        check_choice("correction", self.correction, ("flip", "clip", "shift"))
        if self.n_components is not None:
            check_count("n_components", self.n_components)
        data = Summaries(self._read(X, training=True))
        squares = np.square(self._distances(data))
        values, axes = _centred_eigenpairs(inner_products(squares))
        if not values.any():
            raise InputError(
                "an embedding needs 2 distinct objects; this is 1 sample, or its copies"
            )
        self.signature_ = int((values > 0).sum()), int((values < 0).sum())
        self.negative_eigenfraction_ = negative_share(values)

        if self.correction == "shift":
            values = without_rounding(values - min(values.min(), 0))
        elif self.correction == "clip":
            values = np.maximum(values, 0)
        kept = np.argsort(-np.abs(values), kind="stable")[: np.count_nonzero(values)]
        values, axes = values[kept[: self.n_components]], axes[:, kept[: self.n_components]]
        # Each axis points to its farthest object, so that its sign is the same on any machine.
        axes *= np.sign(axes[np.abs(axes).round(9).argmax(axis=0), np.arange(len(values))])

        lengths = np.sqrt(np.abs(values))
        self.eigenvalues_, self.embedding_ = values, axes * lengths
        weights = (axes * (-np.sign(values) / (2 * lengths))).T
        project = Linear(squares.mean(axis=0), weights, np.zeros(len(values)))
        self.steps_ = (*self._measuring_steps(data.X), Kernel("square", np.ones(1)), project)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Fit, and return the training objects' coordinates."""
        return self.fit(X).embedding_.copy()

    def transform(self, X: Any) -> Floats:
        """Return the coordinates of new objects, from their distances to the training objects."""
        X = self._read(X, training=False)
        return apply_steps(self.steps_, X)

    @property
    def _n_features_out(self) -> int:
        return len(self.eigenvalues_)


def _centred_eigenpairs(products: Floats) -> tuple[Floats, Floats]:
    """Return the n - 1 eigenpairs other than the constant vector's.

    Its eigenvalue is 0, like perhaps many others, so it is first moved clear of them all.
    """
    clear = 2 * np.linalg.norm(products)
    values, axes = np.linalg.eigh(products + clear / len(products))
    return without_rounding(values[:-1]), axes[:, :-1]
