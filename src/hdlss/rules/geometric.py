"""Aoshima and Yata's rules, which need only the distance to each class mean and its spread."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdlss.engine.folds import Folds
from hdlss.engine.summaries import Summaries
from hdlss.errors import InputError
from hdlss.model.centroids import Centroids, ImpliedCentroids
from hdlss.model.scores import Linear
from hdlss.model.step import Step
from hdlss.numerics.arrays import BLOCK_CELLS, Floats, Ints, slices
from hdlss.numerics.moments import VARIANCE_FLOOR, class_moments
from hdlss.rules.base import Rule
from hdlss.rules.metric_rule import UsesMetric
from hdlss.rules.moment_rule import only


def implied_centroids(squares: Floats, labels: Ints, n_classes: int) -> ImpliedCentroids:
    """Locate the class means of B labellings (-1 for left out) from n x n squared distances."""
    members = labels[:, None, :] == np.arange(n_classes)[:, None]
    shares = members / members.sum(axis=-1, keepdims=True)
    mean_squares = (shares.reshape(-1, len(squares)) @ squares).reshape(shares.shape)
    return ImpliedCentroids(np.ascontiguousarray(shares.mT), np.vecdot(mean_squares, shares) / 2)


class GeometricRule(UsesMetric, Rule):
    """Scores class k by -(slope_k r_k + constant_k), with r_k the squared distance to its mean."""

    def __init__(
        self, metric: Any = "euclidean", *, metric_params: dict[str, Any] | None = None
    ) -> None:
        self.metric = metric
        self.metric_params = metric_params

    def _criterion(self, counts: Floats, traces: Floats) -> tuple[Floats, Floats]:
        """Return B x K slopes and constants from class sizes and traces of the covariances."""
        raise NotImplementedError

    def _form(self, counts: Any, scatter: Floats) -> Linear:
        slopes, constants = self._criterion(counts, scatter * counts / (counts - 1))
        return Linear(
            np.zeros_like(slopes), -slopes[..., None] * np.eye(counts.shape[1]), -constants
        )

    def check_task(self, counts: Ints, classes: NDArray[Any]) -> None:
        self._require_class_size(2, counts, classes)

    def learn(self, data: Summaries, labels: Ints, groups: Ints | None) -> list[Step]:
        counts = np.bincount(labels)[None]
        if self.metric == "euclidean" and not self.metric_params:
            moments = class_moments(data.X, labels, counts.size)
            form = self._form(counts, moments.squares.sum(axis=-1) / counts)
            return [Centroids(moments.means[0] + moments.origin), only(form)]
        centroids = implied_centroids(self._distances(data) ** 2, labels[None], counts.size)
        form = self._form(counts, centroids.scatter)
        return [*self._measuring_steps(data.X), only(centroids), only(form)]

    def is_batched(self) -> bool:
        return True

    def held_out(self, data: Summaries, folds: Folds, groups: Any) -> Floats:
        distances, scores = self._distances(data), folds.blank_scores()
        squares = distances**2
        cells = len(distances) * (folds.test.shape[1] + folds.n_classes)
        for part in slices(len(folds), 4 * BLOCK_CELLS // cells):
            centroids = implied_centroids(squares, folds.training_labels[part], folds.n_classes)
            form = self._form(folds.counts[part], centroids.scatter)
            scores[part] = form.apply(centroids.apply(distances[folds.test[part]]))
        return scores


class DBDA(GeometricRule):
    """Distance-based discriminant analysis (Aoshima and Yata, 2014).

    The nearest class mean, by an unbiased estimate of the squared distance to the true mean.
    Scores are in units of the classes' average total variance; their softmax is not calibrated.

    Parameters
    ----------
    metric : str or callable
        A name that `pairwise_distances` knows, a function of two objects, or ``"precomputed"``.
    metric_params : dict, optional
        Settings of the metric.
    """

    def _criterion(self, counts: Floats, traces: Floats) -> tuple[Floats, Floats]:
        unit = traces.mean(axis=1, keepdims=True)
        slopes = np.ones_like(traces) / np.where(unit > 0, unit, 1.0)
        return slopes, -slopes * traces / counts


class GQDA(GeometricRule):
    """Geometric quadratic discriminant analysis (Aoshima and Yata, 2015).

    It also sees classes that differ only in spread. Scores are the paper's criterion per
    feature, negated; their softmax is not calibrated.

    Parameters
    ----------
    metric : str or callable
        A name that `pairwise_distances` knows, a function of two objects, or ``"precomputed"``.
    metric_params : dict, optional
        Settings of the metric.
    """

    def _criterion(self, counts: Floats, traces: Floats) -> tuple[Floats, Floats]:
        largest = traces.max(axis=1, keepdims=True)
        if not largest.all():
            raise InputError("GQDA needs spread, but the samples of each class are identical")
        traces = np.maximum(traces, VARIANCE_FLOOR * largest)
        return 1 / traces, np.log(traces) - 1 / counts
