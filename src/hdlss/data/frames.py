"""Values and names out of pandas, Polars and AnnData objects, none of which is imported."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdlss.data.dataset import Dataset
from hdlss.errors import InputError, listed


def is_pandas(data: Any) -> bool:
    """Tell whether this is a pandas frame or series."""
    return hasattr(data, "iloc")


def is_frame(data: Any) -> bool:
    """Tell whether this is a data frame of pandas or Polars."""
    return hasattr(data, "columns") and hasattr(data, "to_numpy")


def frame_values(frame: Any) -> NDArray[Any]:
    """Return the cells of a frame or series, with NaN for pandas' NA, copying only if need be."""
    values: NDArray[Any] = frame.to_numpy()
    if values.dtype == object and is_pandas(frame):
        return np.where(frame.isna().to_numpy(), np.nan, values)
    return values


def values_and_names(data: Any) -> tuple[Any, Iterable[Any] | None, Iterable[Any]]:
    """Return whatever holds samples as its values, row names or None, and column names."""
    if isinstance(data, Dataset):
        return data.X, data.samples, data.features
    if is_pandas(data) or is_frame(data):
        return frame_values(data), row_index(data), getattr(data, "columns", ())
    if hasattr(data, "var_names"):  # AnnData
        return data.X, data.obs_names, data.var_names
    return data, None, ()


def row_index(X: Any) -> list[str] | None:
    """Return the index of a pandas frame or series as text, and None for anything else."""
    return list(map(str, X.index)) if is_pandas(X) else None


def in_row_order(values: Any, name: str, *namings: Iterable[str] | None) -> Any:
    """Order a pandas series by the ids of the rows, under the naming that it shares most of.

    It stays as it is if it shares no id, or if its index merely counts and lacks some.
    """
    if (index := row_index(values)) is None:
        return values
    places = {key: place for place, key in enumerate(index)}
    known = (list(ids) for ids in namings if ids is not None)
    ids = max(known, key=lambda ids: len(places.keys() & ids), default=index)
    absent = [key for key in ids if key not in places]
    counts = index == list(map(str, range(len(index))))
    if ids == index or len(absent) == len(ids) or (absent and counts):
        return values
    if absent or len(places) < len(index):
        fault = f"lacks the rows {listed(absent)}" if absent else "repeats ids, in another order"
        raise InputError(
            f"The index of {name} {fault}, so it cannot be matched to the samples. Give both the "
            f"same index or, if they are in the same order, pass {name}.to_numpy()."
        )
    return values.iloc[[places[key] for key in ids]]
