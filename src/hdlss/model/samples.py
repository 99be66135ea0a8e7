"""Take new samples out of whatever holds them: a Dataset, a data frame, an array or a list."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from hdlss.data.dataset import Dataset, Kind, Texts, numbered
from hdlss.data.frames import is_pandas, row_index, values_and_names
from hdlss.data.inputs import Inputs
from hdlss.data.names import find_name
from hdlss.data.per_sample import covariate_columns, texts_per_sample
from hdlss.data.tables import side_by_side
from hdlss.errors import InputError
from hdlss.numerics.arrays import Table, dense
from hdlss.numerics.distances.containers import as_sequences, as_series

KINDS = {
    "table": "a table of features",
    "distances": "distances to the training samples",
    "sequences": "sequences",
    "series": "series of numbers",
}


def joined_tables(data: Any) -> Any:
    """Return a dict of tables as one Dataset, matched by id, and anything else as it is."""
    if not isinstance(data, Mapping):
        return data

    def table(given: Any) -> Dataset:
        if isinstance(given, Dataset):
            return given
        new = take_samples(given, "table")
        return Dataset(new.X, samples=new.ids, features=new.features)

    return side_by_side({name: table(given) for name, given in data.items()})


def take_samples(data: Any, kind: Kind) -> Inputs:
    """Return the samples in `data`, refusing what a model of this kind cannot take."""
    if isinstance(data, str | bytes | os.PathLike):
        raise InputError("Give a model samples, not one text or path: read files with hdlss.read.")
    if is_pandas(data) and data.ndim == 1 and kind in ("table", "distances"):
        data = data.to_frame(data.name).T  # one sample
    X, ids, features = values_and_names(data)
    if not hasattr(X, "__len__") or getattr(X, "ndim", 1) == 0:
        raise InputError(f"The model takes {KINDS[kind]}, not {type(data).__name__}.")
    try:
        X = {"sequences": as_sequences, "series": as_series}.get(kind, _table)(X)
    except (TypeError, ValueError) as error:
        raise InputError(f"The model takes {KINDS[kind]}, one sample a row. {error}") from None
    if not X.shape[0]:
        raise InputError("There are no samples to classify.")
    if ids is None:
        ids = numbered("row", X.shape[0])
    return Inputs(X, list(map(str, ids)), list(map(str, features)), kind)


def covariates_of(data: Any, given: Any, new: Inputs, names: list[str]) -> dict[str, Texts]:
    """Return those of the covariates that are given apart, annotated, or columns of the data."""
    offered = dict(data.sheet) if isinstance(data, Dataset) else {}
    if given is not None:
        offered |= covariate_columns(given, new.ids, row_index(data))
    known = {}
    for name in names:
        if (title := find_name(name, offered)) is not None:
            known[name] = offered[title]
        elif new.kind == "table" and (title := find_name(name, new.features)) is not None:
            column = dense(new.X[:, [new.features.index(title)]])
            known[name] = texts_per_sample(column, new.ids, None, name)
    return known


def as_numbers(X: Table) -> Table:
    """Return a table of real numbers as it is, and any other as float64."""
    try:
        return X if X.dtype.kind in "fiub" else X.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The model's features must be numbers: {error}.") from None


def _table(X: Any) -> Table:
    X = X.tocsc() if hasattr(X, "tocsc") else np.asarray(X)
    if X.ndim != 2:
        raise ValueError("This data is not two-dimensional; for a single sample, pass [sample].")
    return X
