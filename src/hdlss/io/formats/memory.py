"""What is already in memory: data frames, AnnData, arrays, lists and dictionaries."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hdlss.data.frames import is_frame, is_pandas
from hdlss.errors import InputError
from hdlss.io.distances_and_objects import objects
from hdlss.io.formats import arrays, frames, h5ad
from hdlss.io.formats.arrays import texts
from hdlss.io.options import Options
from hdlss.io.sheets.sheet import UNNAMED, Sheet
from hdlss.io.unfinished_dataset import Axis, Draft


def read(source: Any, options: Options, sheet: Sheet | None) -> Draft:
    """Read measurements that are in memory."""
    if hasattr(source, "obs_names"):
        return h5ad.read_anndata(source, options)
    if is_frame(source):
        return frames.read_frame(source, options, sheet, "data frame")
    if getattr(source, "ndim", 1) == 2:
        return arrays.read_bundle({"X": source}, "array", options, sheet)
    names, items = _keys_and_values(source)
    samples, features = Axis.of("sample", len(items), names), Axis.of("feature", 0)
    if items and all(isinstance(item, str) for item in items):
        return Draft("strings", objects(list(map(str, items))), samples, features, "sequences")
    try:
        rows = [np.asarray(item, float) for item in items]
    except (TypeError, ValueError):
        rows = []
    if not rows or any(row.ndim != 1 for row in rows):
        raise InputError(
            "The data must be a path, a data frame, an AnnData, a two-dimensional array, or a list "
            "of sequences or of series."
        )
    width = max(map(len, rows))
    if options.kind != "series" and any(len(row) != width for row in rows):
        raise InputError("The rows differ in length. If they are series, use kind='series'.")
    X = np.array([np.pad(row, (0, width - len(row)), constant_values=np.nan) for row in rows])
    return Draft("array", arrays.as_floats(X, options), samples, Axis.of("feature", width))


def _keys_and_values(source: Any) -> tuple[list[str] | None, list[Any]]:
    if isinstance(source, Mapping) or is_pandas(source):
        pairs = list(source.items())
        return texts(key for key, _ in pairs), [value for _, value in pairs]
    try:
        return None, list(source)
    except TypeError:
        raise InputError(
            f"A {type(source).__name__} cannot be read as samples or labels."
        ) from None


def read_sheet(source: Any, options: Options) -> Sheet:
    """Read a frame, labels by id, or labels in the order of the samples."""
    if is_frame(source):
        return frames.sheet_from_frame(source, options)
    ids, labels = _keys_and_values(np.ravel(source) if isinstance(source, np.ndarray) else source)
    if not labels:
        raise InputError("There are no labels.")
    title = options.target or str(getattr(source, "name", None) or "class")
    if ids is None:
        return Sheet(UNNAMED, {title: texts(labels)}, ordered=True)
    return Sheet(UNNAMED, {"(id)": ids, title: texts(labels)}, id_column="(id)")
