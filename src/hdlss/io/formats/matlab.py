"""MATLAB's files, whose variables may lie in structures."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hdlss.io import size_limits
from hdlss.io.formats import arrays
from hdlss.io.formats.extras import import_extra, parsed_as
from hdlss.io.options import Options
from hdlss.io.sheets.sheet import Sheet
from hdlss.io.unfinished_dataset import Draft
from hdlss.numerics.arrays import dense

_NUMERIC = ("double", "single", "logical", "int", "uint")


def read(path: Path, options: Options, sheet: Sheet | None) -> Draft:
    """Read one matrix, with the variables that do not belong to another like it."""
    variables = dict(arrays.flattened(_load(path)))
    if not any(getattr(values, "ndim", 0) > 1 for values in variables.values()):
        return arrays.read_bundle(variables, "MAT", options, sheet)
    chosen = arrays.matrix_name(variables, options.quantity)
    home, _, field = chosen.rpartition(".")
    rivals = {name.rpartition(".")[0] for name in variables if arrays.field_name(name) == field}
    size_limits.check_cells(*variables[chosen].shape)
    bundle = {chosen: dense(variables.pop(chosen))}
    for name in sorted(variables, key=lambda name: name.rpartition(".")[0] != home):
        if name.rpartition(".")[0] not in rivals - {home}:
            short = arrays.field_name(name)
            is_free = short not in bundle and name.casefold() not in options.named
            bundle[short if is_free else name] = variables[name]
    return arrays.read_bundle(bundle, "MAT", replace(options, quantity=chosen), sheet)


def _load(path: Path) -> dict[str, Any]:
    from scipy.io import loadmat, matlab, whosmat

    with parsed_as("a MAT file"):
        if matlab.matfile_version(path)[0] == 2:
            with import_extra("h5py", "hdf5").File(path) as file:
                return _hdf5_value(file)
        for _, shape, _ in whosmat(path):
            size_limits.check_cells(shape[0], int(np.prod(shape[1:])))
        return loadmat(path, simplify_cells=True)


def _hdf5_value(item: Any) -> Any:
    """Read a variable of version 7.3, which stores arrays transposed; None if it is of no use."""
    if "MATLAB_sparse" in item.attrs:
        return _hdf5_sparse(item)
    if not hasattr(item, "shape"):  # a structure; what cells point to is under "#refs#"
        return {name: _hdf5_value(item[name]) for name in item if not name.startswith("#")}
    if item.attrs.get("MATLAB_empty") or not item.shape:
        return None
    size_limits.check_cells(item.shape[0], item.size // max(1, item.shape[0]))
    kind, values = _matlab_class(item), item[()].T
    if kind == "char":
        rows = np.atleast_2d(values).astype("<u2")
        return np.array([row.tobytes().decode("utf-16-le", "replace") for row in rows])
    if values.dtype != object:
        # Strings, categories and tables are objects, stored as numbers that point elsewhere.
        return values if kind.startswith(_NUMERIC) else None
    cells = [item.file[cell] for cell in values.flat]
    if values.size not in values.shape or any(_matlab_class(cell) != "char" for cell in cells):
        return None
    return np.array(["" if text is None else "".join(text) for text in map(_hdf5_value, cells)])


def _matlab_class(item: Any) -> str:
    return arrays.texts([item.attrs.get("MATLAB_class", "double")])[0]


def _hdf5_sparse(group: Any) -> Any:
    from scipy.sparse import csc_array

    shape = int(group.attrs["MATLAB_sparse"]), len(group["jc"]) - 1
    size_limits.check_cells(*shape)
    if "data" not in group:  # all zero
        return csc_array(shape)
    matrix = csc_array((group["data"][()], group["ir"][()], group["jc"][()]), shape)
    matrix.check_format()
    return matrix
