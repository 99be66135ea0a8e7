"""Arguments that give one value for each sample."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdlss.data.dataset import Texts, numbered
from hdlss.data.frames import in_row_order, is_frame
from hdlss.data.labels import as_texts, blanked
from hdlss.errors import InputError

#: The ids of a pandas frame's rows, which a series of labels or groups may go by.
Index = list[str] | None


def per_sample(values: Any, ids: list[str], index: Index, keyword: str) -> NDArray[Any]:
    """Return one value for each sample; a pandas series is matched to them by its index."""
    values = in_row_order(values, keyword, index, ids)
    # A list goes through objects, or NumPy would turn the numbers among words into words.
    array = np.array(values, dtype=object) if isinstance(values, list) else np.asarray(values)
    array = array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array
    if array.shape != (len(ids),):
        raise InputError(
            f"{keyword} needs one value for each of the {len(ids):,} samples, "
            f"but has the shape {array.shape}."
        )
    return array


def texts_per_sample(values: Any, ids: list[str], index: Index, keyword: str) -> Texts:
    """Like `per_sample`, as texts that are empty where missing."""
    return np.array(blanked(as_texts(per_sample(values, ids, index, keyword)).tolist()))


def covariate_columns(values: Any, ids: list[str], index: Index) -> dict[str, Texts]:
    """Return the columns of a frame, a dict, a series or an array, by name."""
    if is_frame(values):
        values = {name: values[name] for name in values.columns}
    elif isinstance(name := getattr(values, "name", None), str) and name:
        values = {name: values}
    elif not isinstance(values, Mapping):
        columns = np.atleast_2d(np.array(values, dtype=object).T)
        values = dict(zip(numbered("covariate", len(columns)), columns, strict=True))
    return {
        str(name): texts_per_sample(column, ids, index, "covariates")
        for name, column in values.items()
    }
