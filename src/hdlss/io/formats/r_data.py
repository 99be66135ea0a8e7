"""R's ``.rds`` and ``.RData`` files: a matrix or a data frame, alone or in a list."""

import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hdlss.audience import option
from hdlss.data.changes import DataChange
from hdlss.data.frames import is_frame
from hdlss.errors import InputError
from hdlss.io.formats import arrays, frames
from hdlss.io.formats.extras import import_extra, parsed_as, unpacked_bytes
from hdlss.io.options import Options
from hdlss.io.sheets.matching import is_counter, told_apart
from hdlss.io.sheets.sheet import Sheet
from hdlss.io.unfinished_dataset import Draft

_NO_TABLE = (
    "This R data file holds no matrix or data frame of numbers. From a Bioconductor or Seurat "
    "object, save the values alone, as in saveRDS(as.matrix(assay(x)), 'values.rds')."
)


def read(path: Path, options: Options, sheet: Sheet | None) -> tuple[Draft, Sheet | None]:
    """Read the largest table. A data frame beside it that lists its samples is their sheet."""
    objects = _load(path)
    shapes = {
        name: value.select_dtypes("number").shape if is_frame(value) else value.shape
        for name, value in objects.items()
        if is_frame(value) or (value.ndim == 2 and value.dtype.kind in "biuf")
    }
    if not shapes:
        raise InputError(_NO_TABLE)
    chosen = arrays.matrix_name(
        {name: np.broadcast_to(0, shape) for name, shape in shapes.items()}, options.quantity
    )
    table = objects.pop(chosen)
    notes = (
        [f"Took the values from {chosen!r}; {option('quantity')} picks another."] if objects else []
    )
    options = replace(options, quantity=None)
    sides = _dimension_names(table)
    for name, other in objects.items():
        if sheet is None and is_frame(other) and other.size:
            found = frames.sheet_from_frame(other, options)
            if any(side and found.agreement(side) for side in sides):
                sheet = replace(found, name=repr(name), notes=[f"Took the labels from {name!r}."])
    if is_frame(table):
        draft = frames.read_frame(table, options, sheet, "R data")
    else:
        vectors = {
            name if options.names(name) else arrays.field_name(name): np.asarray(value)
            for name, value in objects.items()
            if value.ndim == 1
        }
        values = getattr(table, "values", table)
        draft = arrays.read_bundle({**vectors, "X": values}, "R data", options, sheet, sides)
        draft.notes = [note for note in draft.notes if isinstance(note, DataChange)]
    draft.notes[:0] = notes
    return draft, sheet


def load_frame(path: Path) -> Any:
    """Return a file's only data frame."""
    found = list(filter(is_frame, _load(path).values()))
    if len(found) != 1:
        raise InputError("As a sheet, an R data file must hold exactly one data frame.")
    return found[0]


def _dimension_names(table: Any) -> list[list[str] | None]:
    if is_frame(table):
        return [arrays.texts(table.index), arrays.texts(table.columns)]
    named = getattr(table, "coords", {})
    sides = getattr(table, "dims", (0, 1))
    return [arrays.texts(named[side].values) if side in named else None for side in sides]


def _load(path: Path) -> dict[str, Any]:
    """Return the arrays and frames by name. The library only parses: nothing in the file runs."""
    rdata = import_extra("rdata", "r")
    classes = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "Date": _dates,
        "POSIXct": partial(_dates, unit="s"),
    }
    classes["data.frame"] = partial(_frame, classes["data.frame"])
    content = unpacked_bytes(path)
    is_workspace = content.startswith(b"RD")
    with parsed_as("R data"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about classes that it returns as plain lists
        parsed = rdata.parser.parse_data(content, extension=".rda" if is_workspace else ".rds")
        loaded = rdata.conversion.convert(parsed, classes, default_encoding="utf-8")
    found = arrays.flattened(loaded if isinstance(loaded, dict) else {path.stem: loaded})
    return {name: _plain(value) for name, value in found if hasattr(value, "ndim")}


def _dates(values: Any, attributes: Any, unit: str = "D") -> Any:
    """Write dates as text, or they would pass for measurements."""
    counts: Any = np.ma.filled(np.ma.asarray(values, float), np.nan)
    return counts.astype(f"datetime64[{unit}]").astype(str)


def _frame(build: Any, columns: dict[str, Any], attributes: Any) -> Any:
    """Spread out a column that is itself a matrix, which is how spectra are often kept."""
    flat: dict[str, Any] = {}
    for title, values in columns.items():
        if getattr(values, "ndim", 1) == 2:
            names = _dimension_names(values)[1] or [
                f"{title}.{at + 1}" for at in range(values.shape[1])
            ]
            names = [f"{title}.{name}" for name in names] if flat.keys() & names else names
            flat |= dict(
                zip(told_apart(names), _plain(getattr(values, "values", values)).T, strict=True)
            )
        else:
            flat[title] = values
    return build(flat, attributes)


def _plain(value: Any) -> Any:
    """Return NA as NaN, and row names that only count as none."""
    if isinstance(value, np.ma.MaskedArray) and value.dtype.kind in "biuf":
        return np.ma.filled(value.astype(float), np.nan)
    if is_frame(value) and is_counter(arrays.texts(value.index)):
        return value.reset_index(drop=True)
    return value
