"""Bare arrays, alone or in a bundle of named ones: as NumPy and MATLAB save them."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hdlss.audience import option
from hdlss.data.changes import DataChange
from hdlss.errors import InputError, listed
from hdlss.io import size_limits, vocabulary
from hdlss.io.cells.numbers import NumberStyle
from hdlss.io.formats.extras import parsed_as, unpacked_bytes
from hdlss.io.options import Options
from hdlss.io.sheets.sheet import Sheet
from hdlss.io.unfinished_dataset import Axis, Draft
from hdlss.numerics.arrays import Table, column_blocks, dense

_MATRIX_NAMES = ("x", "data", "fea")
_AXIS_NAMES = ("freq", "axis", "wl")


def load_numpy(path: Path) -> dict[str, Any]:
    """Return a file's arrays by name. Pickled objects are refused, since they can run code."""
    with parsed_as("NumPy arrays"):
        if not zipfile.is_zipfile(path) or path.suffix.lower() == ".npy":
            return {"X": np.load(path, mmap_mode="r", allow_pickle=False)}
        with np.load(path, allow_pickle=False) as bundle:
            size = sum(entry.file_size for entry in bundle.zip.infolist())
            size_limits.check_unpacked(size, 8 * size_limits.MAX_CELLS)
            if {"format", "shape", "data"} <= {*bundle}:
                from scipy.sparse import load_npz

                return {"X": load_npz(path)}
            try:
                return dict(bundle)
            except ValueError as error:
                raise InputError(
                    f"{error}. Pickled arrays can run code: save names and labels as .astype(str)."
                ) from None


def load_matrix_market(path: Path, options: Options, sheet: Sheet | None) -> dict[str, Any]:
    """Return the matrix of a file that has no names, and may lie either way."""
    from scipy.io import mmread

    if not (options.samples_in or sheet or options.expected):
        raise InputError(
            f"A MatrixMarket file does not say where its samples lie. Give {option('labels')} in "
            f"their order, or {option('samples_in', 'columns')} (or rows)."
        )
    with parsed_as("MatrixMarket"):
        return {"X": mmread(io.BytesIO(unpacked_bytes(path)))}


def read_bundle(
    bundle: dict[str, Any],
    name: str,
    options: Options,
    sheet: Sheet | None,
    sides: Sequence[list[str] | None] = (),
) -> Draft:
    """Take one matrix as the values, and the vectors that fit its sides as their annotations.

    `sides` are the names, or None, of the rows and columns of a matrix that may lie either way.
    """
    if options.expected and not any(getattr(values, "ndim", 0) > 1 for values in bundle.values()):
        sample = (len(options.expected.features),)  # a single new one is a mere vector
        bundle = {k: v[None] if getattr(v, "shape", 0) == sample else v for k, v in bundle.items()}
    chosen = matrix_name(bundle, options.quantity)
    X, notes = bundle[chosen], []
    vectors = {
        title: texts(np.ravel(values))
        for title, values in bundle.items()
        if isinstance(values, np.ndarray | list) and title != chosen and _is_vector(values)
    }
    labels = [vectors[title] for title in vectors if title.casefold() in options.named] or [
        vectors[title] for title in vectors if vocabulary.is_class_title(title) or title == "gnd"
    ]
    count = len(sheet) if sheet else len(labels[0]) if labels else None
    width = len(options.expected.features) if options.expected and count is None else None
    turned = X.shape[0] != X.shape[1] and (count == X.shape[1] or width == X.shape[0])
    if sides:
        rows, columns = (_as_samples(names or [], options, sheet) for names in sides)
        by_shape = count not in X.shape and width not in X.shape and X.shape[0] > X.shape[1]
        turned = columns > rows or (columns == rows and (turned or by_shape))
    sides = sides or (None, None)
    if options.samples_in == "columns" or (turned and not options.samples_in):
        X, sides = X.T, sides[::-1]
        note = "Took the columns as samples."
        notes.append(note if options.samples_in else DataChange(note))
    if len(bundle) > 1:
        notes.append(f"Took the values from {chosen!r}.")
    samples, features = (
        Axis.of("sample", X.shape[0], sides[0]),
        Axis.of("feature", X.shape[1], sides[1]),
    )
    for title, values in vectors.items():
        is_text = np.asarray(bundle[title]).dtype.kind in "OSU"
        of_features = vocabulary.titles_features(title) or len(values) != len(samples)
        if len(values) == len(features) and of_features:
            is_axis = title in _AXIS_NAMES
            if not features.named and (is_text or is_axis or vocabulary.titles_features(title)):
                features = Axis.of("feature", len(values), values)
        elif (
            len(values) == len(samples)
            and vocabulary.titles_ids(title)
            and not samples.named
            and len(set(values)) == len(values)
        ):
            samples.names, samples.named = values, True
        elif len(values) == len(samples):
            samples.annotations[title] = values
    return Draft(name, as_floats(X, options), samples, features, notes=notes)


def _as_samples(names: list[str], options: Options, sheet: Sheet | None) -> float:
    """Return how strongly the sheet or the model speaks for some names being the samples'."""
    known = len(options.measured.intersection(names))
    return (sheet.agreement(names) if sheet and names else 0) - known


def _is_vector(values: Any) -> bool:
    if isinstance(values, list):
        return all(isinstance(value, str) for value in values)
    return values.size > 1 and values.size in values.shape


def flattened(variables: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the variables in structures and lists under names such as ``train.X``."""
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{name}.")
        elif value is not None and not str(name).startswith("__"):
            yield f"{prefix}{name}", value


def field_name(name: str) -> str:
    """Return ``X`` for ``train.X``."""
    return name.rpartition(".")[2]


def matrix_name(bundle: dict[str, Any], wanted: str | None) -> str:
    """Return the name of the matrix that holds the values."""
    sizes = {
        name: values.shape[0] * values.shape[1]
        for name, values in bundle.items()
        if getattr(values, "ndim", 0) == 2 and values.dtype.kind in "biuf"
    }
    if not sizes:
        raise InputError(
            "There is no two-dimensional array of numbers, with a row for each sample."
        )
    if wanted in sizes:
        return wanted
    fields = {field_name(name) for name in sizes if field_name(name).lower() in _MATRIX_NAMES} or {
        field_name(name) for name, size in sizes.items() if 10 * size > max(sizes.values())
    }
    rivals = [name for name in sizes if field_name(name) in ({wanted} if wanted else fields)]
    if wanted and not rivals:
        raise InputError(f"There is no matrix named {wanted!r}; there is {listed(sizes)}.")
    if len(rivals) != 1:
        raise InputError(
            f"{listed(rivals or sizes)} could be the values. Choose with {option('quantity')}."
        )
    return rivals[0]


def as_floats(X: Any, options: Options) -> Table:
    """Return a matrix as floats, uncopied if it already is, and sparse if it was."""
    size_limits.check_cells(*X.shape)
    is_sparse = hasattr(X, "tocsr") and not options.missing and options.kind in (None, "table")
    X = X.tocsr() if is_sparse else dense(X)
    X = X if X.dtype in (np.float32, np.float64) else X.astype(float)
    if is_sparse and not np.isinf(X.data).any():
        return X
    if options.missing:
        X = X.copy()
        NumberStyle(codes=options.missing).blank_codes(X)
    for block in column_blocks(*X.shape):
        if (infinite := np.isinf(dense(X[:, block]))).any():
            row, column = np.argwhere(infinite)[0]
            raise InputError(
                f"The value in row {row + 1}, column {block.start + column + 1} is infinite. "
                f"Correct it, or use {option('missing', [str(X[row, block.start + column])])}."
            )
    return X


def texts(values: Any) -> list[str]:
    """Return labels or ids as text: ``1.0`` as ``1``, and what is missing as nothing."""
    return [_text(value) for value in values]


def _text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    text = "" if value is None else str(value).strip()
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else text.removesuffix(".0")
    return text
