"""Horikawa's representation as a transformer."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from hdlss.engine.input_checks import encode_labels
from hdlss.engine.summaries import Summaries
from hdlss.model.step import apply_steps
from hdlss.numerics.arrays import Floats
from hdlss.rules.metric_rule import UsesMetric, UsesPrototypes
from hdlss.rules.sample_reader import SampleReader


class DissimilaritySpace(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, UsesMetric, UsesPrototypes, SampleReader
):
    """Describe each object by its distances to the training objects, for any classifier to use.

    Parameters
    ----------
    metric : str or callable
        A name that `pairwise_distances` knows, a function of two objects, or ``"precomputed"``.
    prototypes : int, optional
        Measure distances to only this many training objects.
    prototype_selection : {"kcentres", "forward", "random"}
        How they are chosen; per class when `fit` is given labels, which "forward" needs.
    metric_params : dict, optional
        Settings of the metric.
    random_state : int, optional
        Seeds the choice of prototypes.

    Attributes
    ----------
    prototypes_ : ndarray
        The training rows that distances are measured to.
    """

    def __init__(
        self,
        metric: Any = "euclidean",
        prototypes: int | None = None,
        *,
        prototype_selection: str = "kcentres",
        metric_params: dict[str, Any] | None = None,
        random_state: Any = 0,
    ) -> None:
        self.metric = metric
        self.prototypes = prototypes
        self.prototype_selection = prototype_selection
        self.metric_params = metric_params
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Keep the training objects, or the prototypes chosen among them."""
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Fit, and return the training objects' own vectors, measuring each pair once."""
        distances = self._distances(self._fit(X, y))
        return distances.take(self.prototypes_, axis=1)

    def transform(self, X: Any) -> Floats:
        """Return each object's distances to the prototypes."""
        X = self._read(X, training=False)
        return np.array(apply_steps(self.steps_, X), dtype=float)

    @property
    def _n_features_out(self) -> int:
        return len(self.prototypes_)

    def _fit(self, X: Any, y: Any) -> Summaries:
        data, kept = Summaries(self._read(X, training=True)), None
        if self.prototypes is not None:
            labels = None if y is None else encode_labels(y, self.n_samples_fit_)[1]
            kept = self._choose_prototypes(self._distances(data), labels)
        self.prototypes_ = np.arange(self.n_samples_fit_) if kept is None else kept
        self.steps_ = tuple(self._measuring_steps(data.X, kept))
        return data
