"""The pairwise summaries of one data set, computed once for all rules, folds and permutations."""

from collections.abc import Callable, Hashable
from threading import RLock
from typing import Any, TypeVar

import numpy as np

from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.distances import pairwise_distances
from hdlss.numerics.gram import centred_gram

Value = TypeVar("Value")

_CHEAP_COPY_BYTES = 1 << 26


class Summaries:
    """Samples, and what has been computed from them without labels.

    An entry depends on one pair of samples only, so taking a submatrix leaks nothing.
    """

    #: Never altered, so a cluster's workers may keep their copy from one job to the next.
    stays_on_workers = True

    def __init__(self, X: Any, n_jobs: int | None = None) -> None:
        self.X = X
        self.n_jobs = n_jobs
        self._values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, RLock] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {"X": self.X, "n_jobs": 1, "_values": self._values.copy()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _locks={})

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Return the value kept under `key`, computing it on first use."""
        with self._locks.setdefault(key, RLock()):
            if key not in self._values:
                self._values[key] = compute()
            return self._values[key]

    def distances(self, metric: Any, params: dict[str, Any] | None = None) -> Floats:
        """Return the n x n distances, which callers must not change."""
        if metric == "precomputed":
            return np.asarray(self.X, dtype=float)
        return self.cached(
            ("distances", metric_key(metric, params)),
            lambda: pairwise_distances(self.X, metric=metric, n_jobs=self.n_jobs, **params or {}),
        )

    def by_rows(self) -> Any:
        """Return the table in row order if copying it is cheap; a data frame's is by columns."""
        X = self.X
        if type(X) is not np.ndarray or X.flags.c_contiguous or X.nbytes > _CHEAP_COPY_BYTES:
            return X
        return self.cached("by rows", lambda: np.ascontiguousarray(X))

    def gram(self) -> Floats:
        """Return the n x n inner products about some origin among the samples."""
        return self.cached("gram", lambda: centred_gram(self.X))


def metric_key(metric: Any, params: dict[str, Any] | None) -> Hashable:
    """Identify a metric with its settings, arrays among them."""
    settings = sorted((params or {}).items())
    return metric, *(
        (k, v.tobytes() if isinstance(v, np.ndarray) else repr(v)) for k, v in settings
    )


def submatrix(matrix: Floats, rows: Ints, columns: Ints) -> Floats:
    """Copy some rows and columns of a matrix."""
    return matrix.take(rows, axis=0).take(columns, axis=1)
