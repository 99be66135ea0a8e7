"""What is already in memory (data frames, AnnData, arrays, lists), and Parquet and h5ad files."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hdlss.errors import InputError, listed
from hdlss.io import limits, vocabulary
from hdlss.io.draft import Axis, Draft
from hdlss.io.extras import import_extra, parsed_as
from hdlss.io.formats import arrays, tables
from hdlss.io.formats.arrays import texts
from hdlss.io.grid import Grid, LazyTexts
from hdlss.io.kinds import objects
from hdlss.io.matching import told_apart
from hdlss.io.numbers import NumberStyle
from hdlss.io.options import Options
from hdlss.io.records import joined
from hdlss.io.sheet import Sheet
from hdlss.numerics.arrays import slices


def read_object(source: Any, options: Options, sheet: Sheet | None) -> Draft:
    """Read measurements that are in memory."""
    if hasattr(source, "obs_names"):
        return _read_anndata(source, options)
    if hasattr(source, "columns"):
        return read_frame(source, options, sheet, "data frame")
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
    if isinstance(source, Mapping) or hasattr(source, "iloc"):
        pairs = list(source.items())
        return texts(key for key, _ in pairs), [value for _, value in pairs]
    try:
        return None, list(source)
    except TypeError:
        raise InputError(
            f"A {type(source).__name__} cannot be read as samples or labels."
        ) from None


def parquet(path: Path) -> Any:
    """Return a Parquet file as a data frame, the index that pandas stores coming first."""
    import polars as pl

    with parsed_as("Parquet"):
        lazy = pl.scan_parquet(path, glob=False)
        titles = lazy.collect_schema().names()
        limits.check_cells(lazy.select(pl.len()).collect().item(), len(titles))
        frame = lazy.collect()
        described = json.loads(pl.read_parquet_metadata(path).get("pandas", "{}"))
        index = [title for title in described.get("index_columns", []) if title in titles]
    frame = frame[[*index, *(title for title in titles if title not in index)]] if index else frame
    return frame.rename({"__index_level_0__": ""}, strict=False)


def _with_index(frame: Any) -> Any:
    """Make a pandas index a column, unless it only numbers the rows."""
    if not hasattr(frame, "iloc") or type(frame.index).__name__ == "RangeIndex":
        return frame
    names = [name or "" for name in frame.index.names]
    return frame.reset_index(names=names, allow_duplicates=True)


def _column(frame: Any, at: int) -> list[str]:
    column = frame.iloc[:, at] if hasattr(frame, "iloc") else frame.to_series(at)
    return texts(column.to_list())


def read_frame(frame: Any, options: Options, sheet: Sheet | None, name: str) -> Draft:
    """Read a pandas or Polars frame as the table that it would be in a file."""
    if type(frame.columns).__name__ == type(getattr(frame, "index", 0)).__name__ == "RangeIndex":
        options = replace(options, samples_in=options.samples_in or "rows")
    frame = _with_index(frame)
    height, width = frame.shape
    limits.check_cells(height, width)
    if not height or not width:
        raise InputError("The table is empty.")
    header, is_pandas = texts(frame.columns), hasattr(frame, "iloc")
    types = [str(dtype).lower() for dtype in frame.dtypes]
    # One column of truth values is a label; a table of them is presence and absence.
    truths = ["bool"] if 2 * sum(dtype.startswith("bool") for dtype in types) > width else []
    kinds = ("float", "int", "uint", *truths)
    numeric = [at for at, dtype in enumerate(types) if dtype.startswith(kinds)]
    single = "float32" in types and "float64" not in types and 2 * types.count("float32") > width
    values = np.full((height + 1, width), np.nan, np.float32 if single else float)
    words = np.zeros(values.shape, bool)
    for block in slices(len(numeric), (1 << 21) // height):
        places = numeric[block]
        part = (
            frame.iloc[:, places].to_numpy(float, na_value=np.nan)
            if is_pandas
            else frame[:, places].to_numpy()
        )
        values[1:, places] = part
    style = NumberStyle(options.decimal or ".", bool(options.decimal), options.missing)
    style.blank_codes(values)
    words |= np.isinf(values)
    values[0], words[0] = NumberStyle().parse(joined(header))
    for at in sorted(set(range(width)) - set(numeric)):
        values[1:, at], words[1:, at] = style.parse(joined(_column(frame, at)))

    def row(at: int) -> list[str]:
        return texts(frame.iloc[at - 1] if is_pandas else frame.row(at - 1)) if at else header

    rows = LazyTexts(lambda places: list(map(row, places)))
    columns = LazyTexts(lambda places: [[header[at], *_column(frame, at)] for at in places])
    grid = Grid(
        values, words, rows, columns, range(height + 1), [width] * (height + 1), headed=True
    )
    return tables.read_any(grid, options, sheet, name)


def read_h5ad(path: Path, options: Options) -> Draft:
    anndata, h5py = import_extra("anndata", "hdf5"), import_extra("h5py", "hdf5")
    with parsed_as("AnnData"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about old layouts and repeated names, both handled
        with h5py.File(path) as file:
            if "obs" not in file:
                raise InputError("This HDF5 file is not AnnData. Export its table as CSV.")
            if (X := file.get("X")) is not None:
                shape = X.attrs.get("shape", X.attrs.get("h5sparse_shape", getattr(X, "shape", ())))
                limits.check_cells(*map(int, shape))
        data = anndata.read_h5ad(path)
    return _read_anndata(data, options)


def _read_anndata(data: Any, options: Options) -> Draft:
    layers = [name for name in data.layers if name]
    if options.quantity not in layers and (options.quantity or data.X is None):
        raise InputError(f"Choose the values with --quantity among the layers: {listed(layers)}.")
    X = data.layers[options.quantity] if options.quantity else data.X
    samples = Axis.of("sample", data.n_obs, data.obs_names)
    samples.annotations = {str(title): texts(column) for title, column in data.obs.items()}
    features = Axis.of("feature", data.n_vars, data.var_names)
    if title := vocabulary.readable_title(map(str, data.var.columns)):
        features.annotations[title] = texts(data.var[title])
    X = X.to_memory() if hasattr(X, "to_memory") else X
    return Draft("AnnData", arrays.as_floats(X, options), samples, features)


def sheet_from_object(source: Any, options: Options) -> Sheet:
    """Read a frame, labels by id, or labels in the order of the samples."""
    name = "the sheet"
    if hasattr(source, "columns"):
        frame = _with_index(source)
        titles = told_apart([title or "(column 1)" for title in texts(frame.columns)])
        columns = {title: _column(frame, at) for at, title in enumerate(titles)}
        if not columns or not len(frame):
            raise InputError("The sheet is empty.")
        return Sheet(name, columns, id_column=options.id_column)
    ids, labels = _keys_and_values(np.ravel(source) if isinstance(source, np.ndarray) else source)
    if not labels:
        raise InputError("There are no labels.")
    title = options.target or str(getattr(source, "name", None) or "class")
    if ids is None:
        return Sheet(name, {title: texts(labels)}, ordered=True)
    return Sheet(name, {"(id)": ids, title: texts(labels)}, id_column="(id)")
