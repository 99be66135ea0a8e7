"""Working copies of a table: in memory, or in a temporary file if the table is not in memory."""

import mmap
import shutil
import tempfile
from collections.abc import Iterable, Sequence

import numpy as np

from hdlss.errors import InputError
from hdlss.numerics.arrays import LARGE_BYTES, Bools, Floats, Table, column_blocks
from hdlss.predictor.preparation import InPlace, float_type, prepared


def is_mapped(X: Table) -> bool:
    """Whether an array is a view of a file."""
    while isinstance(X, np.ndarray):
        X = X.base
    return isinstance(X, mmap.mmap)


def copies_to_disk(steps: Iterable[InPlace], X: Table) -> bool:
    """Whether a table is mapped, or is sparse and would lose its zeros to the steps."""
    if isinstance(X, np.ndarray):
        return is_mapped(X)
    return not all(step.keeps_zeros for step in steps)


def working_copy(steps: Sequence[InPlace], X: Table, reuse: bool = False) -> Table:
    """Return a table with the steps applied; with `reuse`, `X` is a copy that may be rewritten."""
    if reuse and isinstance(X, np.ndarray):
        return prepared(steps, X, out=X)
    on_disk = steps and copies_to_disk(steps, X)
    return prepared(steps, X, out=_on_disk(X, X.shape[0]) if on_disk else None)


def take_rows(X: Table, rows: Bools) -> Table:
    """Copy some rows of a table, to a temporary file if it is mapped or large."""
    if not isinstance(X, np.ndarray) or not (is_mapped(X) or X.nbytes >= LARGE_BYTES):
        return X[rows]
    taken = _on_disk(X, int(rows.sum()))
    for columns in column_blocks(*X.shape):
        taken[:, columns] = X[rows, columns]
    return taken


def _on_disk(X: Table, n_rows: int) -> Floats:
    folder = tempfile.gettempdir()
    needed = n_rows * X.shape[1] * np.dtype(float_type(X)).itemsize
    free = shutil.disk_usage(folder).free
    if needed > free:  # writing to a mapped file on a full disk would kill the process
        raise InputError(
            f"A copy of the table needs {needed / 1e9:,.1f} GB in {folder}, and "
            f"{free / 1e9:,.1f} GB is free. Set TMPDIR to a folder with more room."
        )
    with tempfile.TemporaryFile() as file:
        return np.asarray(np.memmap(file, float_type(X), "w+", shape=(n_rows, X.shape[1])))
