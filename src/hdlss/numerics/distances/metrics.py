"""The one table of metric names, and the call that serves them all."""

from collections.abc import Callable
from difflib import get_close_matches
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from hdlss.errors import InputError, listed
from hdlss.numerics.arrays import Floats
from hdlss.numerics.distances import abundances, angles, sequences, series, vectors
from hdlss.numerics.distances.containers import (
    Objects,
    as_any_objects,
    as_sequences,
    as_series,
    as_vectors,
    holds_text,
    require_finite,
)
from hdlss.numerics.distances.tiles import mirrored, require_room, tiled

MetricLike: TypeAlias = str | Callable[..., float]

#: For each kind of sample, its metrics by name. Each takes `A`, `B` (None for `A` itself) and
#: `n_jobs`; its keyword-only arguments are its parameters.
METRICS: dict[str, dict[str, Callable[..., Floats]]] = {
    "vectors": {
        "euclidean": vectors.euclidean,
        "sqeuclidean": vectors.sqeuclidean,
        "manhattan": vectors.manhattan,
        "chebyshev": vectors.chebyshev,
        "minkowski": vectors.minkowski,
        "canberra": vectors.canberra,
        "hamming": vectors.hamming,
        "cosine": angles.cosine,
        "correlation": angles.correlation,
        "spearman": angles.spearman,
        "spectral_angle": angles.spectral_angle,
        "braycurtis": abundances.braycurtis,
        "jaccard": abundances.jaccard,
        "dice": abundances.dice,
        "aitchison": abundances.aitchison,
        "hellinger": abundances.hellinger,
        "jensenshannon": abundances.jensenshannon,
        "seuclidean": vectors.seuclidean,
        "mahalanobis": vectors.mahalanobis,
        "madd_rms": vectors.madd_rms,
        "madd_abs": vectors.madd_abs,
        "madd_exp": vectors.madd_exp,
        "madd_log": vectors.madd_log,
        "madd_gauss": vectors.madd_gauss,
    },
    "sequences": {
        "edit": sequences.edit,
        "normalized_edit": sequences.normalized_edit,
        "hamming": sequences.hamming,
        "kmer": sequences.kmer,
        "positional_kmer": sequences.positional_kmer,
        "alignment": sequences.alignment,
    },
    "series": {"dtw": series.dtw},
}
ALIASES = {
    "l2": "euclidean",
    "l1": "manhattan",
    "cityblock": "manhattan",
    "pearson": "correlation",
    "bray_curtis": "braycurtis",
    "jensen_shannon": "jensenshannon",
    "levenshtein": "edit",
    "k_mer": "kmer",
    "blosum62": "alignment",
}
_CONTAINERS = {"vectors": as_vectors, "sequences": as_sequences, "series": as_series}


def pairwise_distances(
    A: Any,
    B: Any = None,
    metric: MetricLike = "euclidean",
    n_jobs: int | None = None,
    **params: Any,
) -> Floats:
    """Compute the distance from every sample of `A` to every sample of `B`.

    Each distance depends on its two samples alone, so a matrix over all samples can be cut into
    training and test parts without leaking.

    Parameters
    ----------
    A : array-like, sparse matrix or list
        Samples: rows of numbers, strings, series of any lengths, or whatever `metric` accepts.
    B : like `A`, optional
        Other samples. Without it, the samples of `A` are compared with each other: one triangle is
        computed, and the result is exactly symmetric with a zero diagonal.
    metric : str or callable, default "euclidean"
        A name from the manual's table of distances, or a function of two samples.
    n_jobs : int, optional
        Number of workers, as in joblib. The result does not depend on it.
    **params
        The metric's parameters, such as ``window`` for ``"dtw"`` or ``k`` for ``"kmer"``.

    Returns
    -------
    ndarray of float64, with a row for each sample of `A` and a column for each of `B`

    Examples
    --------
    >>> pairwise_distances(["kitten"], ["sitting", "mitten"], metric="edit")
    array([[3., 1.]])
    """
    if B is A:
        B = None
    if callable(metric):
        return _by_callable(partial(metric, **params), A, B, n_jobs)
    kind, function = _look_up(metric, A)
    if unknown := params.keys() - (function.__kwdefaults__ or {}).keys():
        known = listed(function.__kwdefaults__ or ()) or "none"
        raise InputError(
            f"The metric {metric!r} has no parameter {listed(unknown)}; it has {known}."
        )
    A, B = _CONTAINERS[kind](A), None if B is None else _CONTAINERS[kind](B)
    others = A if B is None else B
    if A.shape[1:] != others.shape[1:]:
        raise InputError(f"A has {A.shape[1]:,} features but B has {others.shape[1]:,}.")
    require_room(A.shape[0], others.shape[0])
    with np.errstate(all="ignore"):
        D = function(A, B, n_jobs, **params)
    # Looking at the result costs far less than another pass over a wide table.
    if kind == "vectors" and not D.max() < np.inf:
        require_finite(A)
        require_finite(others)
        raise InputError(f"Some {metric} distances are infinite. Rescale or transform the values.")
    return D


def takes_vectors(metric: MetricLike, X: Any = None) -> bool:
    """Say whether the samples are rows of one numeric table.

    A callable and ``"hamming"`` accept other samples too, so for them the answer depends on `X`.
    """
    if callable(metric):
        return len(getattr(X, "shape", ())) == 2 and (
            hasattr(X, "toarray") or np.asarray(X).dtype.kind in "fiub"
        )
    return metric not in ("precomputed", "series") and _look_up(metric, X)[0] == "vectors"


def check_objects(X: Any, metric: MetricLike) -> Any:
    """Return samples as `metric` needs them, in a container that ``X[rows]`` can cut.

    Vectors come back as a table; sequences, series and other objects as a flat object array.
    """
    if metric == "series":
        return as_series(X)
    if metric == "precomputed" or takes_vectors(metric, X):
        X = as_vectors(X)
        require_finite(X)
        return X
    return as_any_objects(X) if callable(metric) else _CONTAINERS[_look_up(metric, X)[0]](X)


def metric_name(metric: Any) -> str:
    """Return a metric's name as `METRICS` spells it."""
    name = str(metric).lower().replace("-", "_").replace(" ", "_")
    return ALIASES.get(name, name)


def _look_up(metric: Any, X: Any) -> tuple[str, Callable[..., Floats]]:
    name = metric_name(metric)
    kinds = [kind for kind, table in METRICS.items() if name in table]
    if name == "series":
        raise InputError("The metric 'series' is AutoClassifier's vote of several; here use 'dtw'.")
    if not kinds:
        names = list(dict.fromkeys(name for table in METRICS.values() for name in table))
        close = [known for known in names if name and known.startswith(name)]
        close = close or get_close_matches(name, names, n=1, cutoff=0.75)
        advice = f"Did you mean {listed(close)}?" if close else f"Choose from {', '.join(names)}."
        raise InputError(f"There is no metric {metric!r}. {advice}")
    kind = "sequences" if len(kinds) > 1 and holds_text(X) else kinds[0]
    return kind, METRICS[kind][name]


def _by_callable(metric: Callable[..., float], A: Any, B: Any, n_jobs: int | None) -> Floats:
    A, B = as_any_objects(A), None if B is None else as_any_objects(B)
    require_room(len(A), len(A if B is None else B))
    return tiled(partial(_called, metric), A, B, n_jobs, pair_seconds=1e-4)


def _called(metric: Callable[..., float], A: Objects, B: Objects | None) -> Floats:
    others = A if B is None else B
    D = np.zeros((len(A), len(others)))
    for row, sample in enumerate(A):
        start = row + 1 if B is None else 0
        D[row, start:] = [metric(sample, other) for other in others[start:]]
    if not (usable := (D >= -1e-12) & (np.inf > D)).all():
        raise InputError(
            f"The metric returned {D[~usable][0]}. A distance must be finite and not negative."
        )
    return np.maximum(mirrored(D) if B is None else D, 0)
