"""Distances between vectors, sequences, series and arbitrary objects."""

from hdlss.numerics.distances.matrix import check_distance_matrix
from hdlss.numerics.distances.metrics import (
    METRICS,
    MetricLike,
    check_objects,
    metric_name,
    pairwise_distances,
    takes_vectors,
)

__all__ = [
    "METRICS",
    "MetricLike",
    "check_distance_matrix",
    "check_objects",
    "metric_name",
    "pairwise_distances",
    "takes_vectors",
]
