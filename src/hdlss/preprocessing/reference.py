"""Wrap a predictor in a `Model` that knows what its training data was like."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hdlss import __version__
from hdlss.numerics.arrays import Floats, Ints, Table, dense
from hdlss.predictor.matching import Absence, detected
from hdlss.predictor.model import Kind, Model
from hdlss.predictor.predictor import Predictor
from hdlss.predictor.preparation import Fill, InPlace, float_type, prepared_rows
from hdlss.preprocessing.columns import per_column, spaced
from hdlss.preprocessing.limits import (
    distance_guard,
    raw_guard,
    sequence_guard,
    series_guard,
    table_guard,
)
from hdlss.preprocessing.plan import Plan

GUARDED_COLUMNS = 5_000


def build_model(
    predictor: Predictor,
    X: Any,
    *,
    plan: Plan | None = None,
    preparation: Sequence[InPlace] = (),
    kind: Kind = "table",
    features: Sequence[str] | None = None,
    samples: Sequence[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    source: str | None = None,
) -> Model:
    """Return the model that prepares new data, checks it and passes it to `predictor`.

    Parameters
    ----------
    predictor : Predictor
        Fitted on the prepared training data.
    X : table, distance matrix or objects
        The training data before any preparation.
    plan, preparation
        The plan for a table, and the steps that its `fit` gave.
    kind, features, samples
        As in `Dataset`.
    settings : mapping, optional
        Plain values that record how the model was made.
    source : str, optional
        The data file, whose name and hash are recorded.
    """
    provenance = {"version": __version__, "settings": dict(settings or {}), **_input(X, source)}
    if kind in ("sequences", "series"):
        guard = sequence_guard(X, predictor.steps) if kind == "sequences" else series_guard(X)
        return Model(predictor, kind, guard=guard, provenance=provenance)
    ids = samples if kind == "distances" else features
    names = None if ids is None else tuple(map(str, ids))
    if kind == "distances":
        provenance["values"] = f"distances of about {np.median(X):.3g}"
        return Model(predictor, kind, names, len(X), guard=distance_guard(X), provenance=provenance)

    plan = plan or Plan()
    steps = list(preparation)
    columns = spaced(X.shape[1], GUARDED_COLUMNS)
    means, guarded = _means_and_columns(steps, X, columns)
    if not any(isinstance(step, Fill) for step in steps):
        steps.append(Fill(means))
    provenance |= {"values": _describe(X), "preparation": tuple(plan.notes)}
    return Model(
        predictor,
        kind,
        names,
        X.shape[1],
        preparation=tuple(steps),
        max_missing=(1 + _most_missing(X)) / 2,
        absence=None if plan.absent_value is None else _absence(X, plan.absent_value),
        raw_guard=raw_guard(X, steps),
        guard=table_guard(guarded, columns),
        provenance=provenance,
    )


def _means_and_columns(steps: Sequence[InPlace], X: Table, columns: Ints) -> tuple[Floats, Floats]:
    """Return the prepared table's column means and some of its columns, without forming it."""
    totals, kept = np.zeros(X.shape[1]), np.empty((X.shape[0], len(columns)))
    for rows, block in prepared_rows(steps, X):
        totals += block.sum(axis=0) if len(block) > 1 else block[0]  # spares a wide row's copy
        kept[rows] = block[:, columns]
    return (totals / X.shape[0]).astype(float_type(X)), kept


def _absence(X: Table, value: float) -> Absence:
    prevalence = per_column(lambda block: detected(block).mean(axis=0), X)
    counts = [detected(block).sum(axis=1) for _, block in prepared_rows((), X)]
    return Absence(value, prevalence.astype(np.float32), int(np.concatenate(counts).min()))


def _most_missing(X: Table) -> float:
    blocks = (block for _, block in prepared_rows((), X))
    return max(np.count_nonzero(np.isnan(row)) for block in blocks for row in block) / X.shape[1]


def _describe(X: Table) -> str:
    part = X[np.ix_(spaced(X.shape[0], 50), spaced(X.shape[1], 2_000))]
    low, middle, high = np.nanquantile(dense(part), [0.01, 0.5, 0.99])
    return f"values mostly from {low:.3g} to {high:.3g}, with a median of {middle:.3g}"


def _input(X: Any, source: str | None) -> dict[str, str]:
    """Name the input and hash its file or, if it came from memory, its values."""
    if source is not None and Path(source).is_file():
        with Path(source).open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        return {"input": Path(source).name, "input_sha256": digest.hexdigest()}
    digest = hashlib.sha256()
    if getattr(X, "ndim", 1) == 2:
        for _, block in prepared_rows((), X):
            digest.update(block.data)
    else:
        for item in X:
            digest.update(item.encode() if isinstance(item, str) else np.asarray(item).tobytes())
            digest.update(b"\n")
    return {"input": "values in memory", "input_sha256": digest.hexdigest()}
