"""Wrap a predictor in a `Model` that knows what its training data was like."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np

from hdlss import __version__
from hdlss.numerics.arrays import Floats, Ints, Table, dense
from hdlss.predictor.gaps import Plausible
from hdlss.predictor.guards import TINY, TableProfile
from hdlss.predictor.matching import Absence, detected
from hdlss.predictor.model import Kind, Model
from hdlss.predictor.predictor import Predictor
from hdlss.predictor.preparation import Fill, InPlace, float_type, prepared_rows
from hdlss.predictor.witnesses import Witnesses
from hdlss.preprocessing.columns import per_column, spaced
from hdlss.preprocessing.gauges import SECOND_CHANCE, distance_shifts, series_shifts, table_shifts
from hdlss.preprocessing.imputation import Imputer
from hdlss.preprocessing.limits import (
    distance_guard,
    raw_guard,
    sequence_guard,
    series_guard,
    table_guard,
)
from hdlss.preprocessing.plan import Plan

GUARDED_COLUMNS, WITNESSES = 5_000, 300
STANDING_OUT, FEWEST_IN_CLASS = 2.5, 3


def build_model(
    predictor: Predictor,
    X: Any,
    *,
    labels: Ints | None = None,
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
    labels : array of int, optional
        The classes as codes, which tell what a missing value may have been.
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
    model = partial(Model, predictor, kind, provenance=provenance)
    if kind == "sequences":
        return model(guard=sequence_guard(X, predictor.steps))
    if kind == "series":
        return model(guard=series_guard(X), shifts=series_shifts(X))
    ids = samples if kind == "distances" else features
    names = None if ids is None else tuple(map(str, ids))
    if kind == "distances":
        provenance["values"] = f"distances of about {np.median(X):.3g}"
        return model(names, len(X), guard=distance_guard(X), shifts=distance_shifts(X))

    plan = plan or Plan()
    steps = list(preparation)
    columns = spaced(X.shape[1], GUARDED_COLUMNS)
    labels = np.zeros(X.shape[0], dtype=np.intp) if labels is None else labels
    means, class_means, spread, guarded = _summaries(steps, X, labels, columns)
    faint = any(isinstance(part, Imputer) and part.strategy == "low" for part in plan.parts)
    guard = table_guard(guarded, columns)
    if not any(isinstance(step, Fill) for step in steps):
        steps.append(Fill(means))
    provenance |= {"values": _describe(X), "preparation": tuple(plan.notes)}
    return model(
        names,
        X.shape[1],
        preparation=tuple(steps),
        max_missing=(1 + _most_missing(X)) / 2,
        absence=None if plan.absent_value is None else _absence(X, plan.absent_value),
        raw_guard=raw_guard(X, steps, plan.kind),
        guard=guard,
        plausible=Plausible(class_means, spread, -np.inf if guarded.min() < 0 else 0.0, faint),
        shifts=table_shifts(X, steps, guarded, cast(TableProfile, guard.profile)),
    )


def panel_witnesses(X: Table, panel: Ints, plan: Plan, features: Sequence[str]) -> Witnesses:
    """Return what a panel should know of the whole table `X`, given the table's plan."""
    others = np.setdiff1d(spaced(X.shape[1], WITNESSES), panel)
    columns = np.concatenate([panel, others])
    raw = dense(X[:, columns]).astype(float)
    steps, ready = plan.narrowed(columns).fit(raw)
    if not any(isinstance(step, Fill) for step in steps):
        steps += (Fill(ready.mean(axis=0)),)
    profile = cast(TableProfile, table_guard(ready, np.arange(len(columns))).profile)
    names = tuple(str(features[column]) for column in columns)
    shifts = table_shifts(raw, steps, ready, profile, SECOND_CHANCE)
    return Witnesses(names, X.shape[1], steps, shifts)


def _summaries(
    steps: Sequence[InPlace], X: Table, labels: Ints, columns: Ints
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the prepared table's means, class means, spreads and some columns, never forming it.

    A class mean keeps only what stands out from chance, so it says little of any one sample.
    """
    n, sizes = len(labels), np.bincount(labels)[:, None]
    origin = next(prepared_rows(steps, X[:1]))[1][0].astype(float)
    sums, squares = np.zeros((len(sizes), X.shape[1])), np.zeros(X.shape[1])
    kept = np.empty((n, len(columns)))
    for rows, block in prepared_rows(steps, X):
        kept[rows] = block[:, columns]
        for label, row in zip(labels[rows], block, strict=True):
            gaps = row - origin
            sums[label] += gaps
            squares += np.square(gaps, out=gaps)
    means = sums.sum(axis=0) / n
    squares -= n * means**2
    variance = np.maximum(squares, TINY) / max(1, n - 1)
    for total, (size,) in zip(sums, sizes, strict=True):
        gaps = total / max(1, size) - means
        chance = variance * (1 / max(1, size) - 1 / n)
        total[:] = gaps * ((gaps**2 > STANDING_OUT**2 * chance) & (size >= FEWEST_IN_CLASS))
        squares -= size * total**2
    means += origin
    sums += means
    spread = np.sqrt(np.maximum(squares, 0) / max(1, n - len(sizes)))
    precision = float_type(X)
    return means.astype(precision), sums.astype(precision), spread.astype(precision), kept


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
