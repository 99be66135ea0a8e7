"""Turn what users pass into containers whose rows can be picked with ``X[rows]``."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdlss.errors import InputError
from hdlss.numerics.arrays import Table, column_blocks, dense

Objects = NDArray[Any]


def object_array(items: Iterable[Any]) -> Objects:
    """Hold items in a flat array, even if they are themselves arrays of one length."""
    return np.fromiter(items, dtype=object)


def holds_text(X: Any) -> bool:
    """Say whether `X` is a collection of strings, or one column of them."""
    if isinstance(X, list | tuple):
        return any(isinstance(item, str | bytes) for item in X)
    shape = getattr(X, "shape", ())
    if not shape or shape[1:] not in [(), (1,)] or hasattr(X, "toarray"):
        return False
    values = np.asarray(X)
    return values.dtype.kind in "OSTU" and holds_text(values.ravel().tolist())


def as_vectors(X: Any) -> Table:
    """Return a float table, without copying one that is already float32 or float64."""
    if not hasattr(X, "toarray"):
        try:
            X = np.asarray(X)
            if X.dtype.kind not in "fiubc":
                X = X.astype(np.float64)
        except (TypeError, ValueError):
            raise InputError(
                "This metric needs rows of numbers, all of one length. For sequences use a metric "
                "such as 'edit', and for series of unequal length 'dtw'."
            ) from None
    if X.ndim != 2 or 0 in X.shape or X.dtype.kind == "c":
        raise InputError(
            "This metric needs a table of real numbers with one sample in each row, "
            f"not an array of {X.dtype} with shape {X.shape}."
        )
    if X.dtype != np.float64 and X.dtype != np.float32:
        X = X.astype(np.float64)
    return X.tocsc() if hasattr(X, "tocsc") else X


def require_finite(X: Table) -> None:
    """Refuse a table with a missing or infinite value, naming the first."""
    for columns in column_blocks(*X.shape):
        finite = np.isfinite(dense(X[:, columns]))
        if not finite.all():
            row, column = np.argwhere(~finite)[0]
            raise InputError(
                f"Row {row + 1}, column {columns.start + column + 1} is missing (NaN) or infinite, "
                "so its distances are undefined. Fill in or remove such values first."
            )


def as_sequences(X: Any) -> Objects:
    """Return a flat array of strings."""
    _require_collection(X)
    if getattr(X, "shape", ())[1:] == (1,):
        X = np.asarray(X)[:, 0]
    sequences = as_any_objects(X)
    for position, item in enumerate(sequences):
        if isinstance(item, np.ndarray) and item.dtype.kind in "fiub":
            raise InputError(
                "This metric compares strings, but the samples are rows of numbers. "
                "Use a metric such as 'euclidean', or 'dtw' for series."
            )
        if not isinstance(item, str | bytes):
            raise InputError(
                f"Sequences must be strings, but item {position + 1} is a {type(item).__name__}."
            )
        sequences[position] = item.decode("latin-1") if isinstance(item, bytes) else str(item)
    return sequences


def as_series(X: Any) -> Objects:
    """Return a flat array of float64 arrays; missing values at a series' end are padding."""
    series = as_any_objects(X)
    for position, item in enumerate(series):
        try:
            values = np.array(item, dtype=np.float64)
        except (TypeError, ValueError):
            values = np.empty(())
        if values.ndim != 1:
            raise InputError(f"Series {position + 1} is not a flat list of numbers.")
        present = np.flatnonzero(~np.isnan(values))
        if not len(present):
            raise InputError(f"Series {position + 1} has no values. Remove it.")
        values = values[: present[-1] + 1]
        if not np.isfinite(values).all():
            raise InputError(
                f"Series {position + 1} is missing (NaN) or infinite at point "
                f"{np.argmin(np.isfinite(values)) + 1}. Interpolate or remove that point."
            )
        series[position] = values
    return series


def as_any_objects(X: Any) -> Objects:
    """Return a flat array of the items of a collection, or of the rows of a table."""
    _require_collection(X)
    objects = object_array(dense(X) if len(getattr(X, "shape", ())) == 2 else X)
    if not len(objects):
        raise InputError("There are no samples.")
    return objects


def _require_collection(X: Any) -> None:
    if isinstance(X, str | bytes | dict | set) or not isinstance(X, Iterable):
        raise InputError(f"Pass a list with one item for each sample, not a {type(X).__name__}.")
