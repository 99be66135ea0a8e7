"""Take new samples out of whatever holds them: a Dataset, a data frame, an array or a list."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdlss.errors import InputError
from hdlss.numerics.arrays import Table
from hdlss.numerics.distances.containers import as_sequences, as_series

KINDS = {
    "table": "a table of features",
    "distances": "distances to the training samples",
    "sequences": "sequences",
    "series": "series of numbers",
}


@dataclass(frozen=True, eq=False)
class Samples:
    """Values in rows, with the names of the rows and, if they have any, of the columns."""

    X: Any
    ids: list[str]
    features: list[str]

    @property
    def column_names(self) -> list[str]:
        """The features' names or, without any, the numbers that stand for them."""
        return self.features or numbered_columns(self.X.shape[1])


def numbered_columns(width: int) -> list[str]:
    """Return the names of columns that have none."""
    return [f"(column {number})" for number in range(1, width + 1)]


def take_samples(data: Any, kind: str) -> Samples:
    """Return the samples in `data`, refusing what a model of this kind cannot take."""
    if isinstance(data, str | bytes | os.PathLike):
        raise InputError("Give a model samples, not one text or path: read files with hdlss.read.")
    X, ids, features = _parts(data, kind)
    if not hasattr(X, "__len__") or getattr(X, "ndim", 1) == 0:
        raise InputError(f"The model takes {KINDS[kind]}, not {type(data).__name__}.")
    try:
        X = {"sequences": as_sequences, "series": as_series}.get(kind, _table)(X)
    except (TypeError, ValueError) as error:
        raise InputError(f"The model takes {KINDS[kind]}, one sample a row. {error}") from None
    if not X.shape[0]:
        raise InputError("There are no samples to classify.")
    if ids is None:
        ids = [f"(row {number})" for number in range(1, X.shape[0] + 1)]
    return Samples(X, list(map(str, ids)), list(map(str, features)))


def as_numbers(X: Table) -> Table:
    """Return a table of real numbers as it is, and any other as float64."""
    try:
        return X if X.dtype.kind in "fiub" else X.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The model's features must be numbers: {error}.") from None


def _parts(data: Any, kind: str) -> tuple[Any, Any, Any]:
    """Return values, row names or None, and column names. No data frame library is imported."""
    if hasattr(data, "iloc"):  # pandas
        if data.ndim == 1 and kind in ("table", "distances"):
            return data.to_numpy(na_value=np.nan)[None], [data.name], data.index
        values = data.to_numpy()
        if values.dtype == object:
            values = np.where(data.isna().to_numpy(), np.nan, values)
        return values, data.index, getattr(data, "columns", ())
    if hasattr(data, "var_names"):  # AnnData
        return data.X, data.obs_names, data.var_names
    if hasattr(data, "samples") and hasattr(data, "features"):  # Dataset
        return data.X, data.samples, data.features
    if hasattr(data, "columns") and hasattr(data, "to_numpy"):  # polars
        return data.to_numpy(), None, data.columns
    return data, None, ()


def _table(X: Any) -> Table:
    X = X.tocsc() if hasattr(X, "tocsc") else np.asarray(X)
    if X.ndim != 2:
        raise ValueError("This data is not two-dimensional; for a single sample, pass [sample].")
    return X
