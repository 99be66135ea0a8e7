"""Keeping an analysis within the machine's memory."""

import mmap
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from hdlss.errors import InputError
from hdlss.numerics.arrays import Bools, Floats, Table
from hdlss.predictor.preparation import InPlace, float_type, prepared, prepared_rows

#: A table of this many bytes or more is copied as few times as possible.
LARGE_BYTES = 256 << 20
MOST_SAMPLES = 5_000
#: Measured: bytes for each feature, for each feature and class, and for each pair of samples.
FEATURE_BYTES, FEATURE_CLASS_BYTES, PAIR_BYTES = 400, 60, 150

_CGROUP = Path("/sys/fs/cgroup")


def table_bytes(X: Table) -> int:
    """Return the size of a table's values, as if it were dense."""
    return int(np.prod(X.shape, dtype=float)) * np.dtype(float_type(X)).itemsize


def is_mapped(X: Table) -> bool:
    """Whether an array is a view of a file."""
    while isinstance(X, np.ndarray):
        X = X.base
    return isinstance(X, mmap.mmap)


def take_rows(X: Table, rows: Bools) -> Table:
    """Copy some rows of a table, to a temporary file if it is mapped or large."""
    if not isinstance(X, np.ndarray) or not (is_mapped(X) or X.nbytes >= LARGE_BYTES):
        return X[rows]
    taken = _on_disk(X, int(rows.sum()))
    for place, row in enumerate(np.flatnonzero(rows)):
        taken[place] = X[row]
    return taken


def prepared_table(steps: Sequence[InPlace], X: Table) -> Table:
    """Apply steps to a table; the result of a mapped one goes to a temporary file."""
    if not steps or not is_mapped(X):
        return prepared(steps, X)
    result = _on_disk(X, len(X))
    for rows, block in prepared_rows(steps, X):
        result[rows] = block
    return result


def require_memory(shape: tuple[int, ...], n_classes: int, copied_bytes: int) -> None:
    """Refuse an analysis that cannot fit, given the bytes of the copies that it will hold."""
    n, d = shape[0], shape[1] if len(shape) == 2 else 0
    if n > MOST_SAMPLES:
        raise InputError(
            f"There are {n:,} samples, and analyze takes at most {MOST_SAMPLES:,}: its work grows "
            "with the cube of their number. Analyse a random subset, or average each subject's."
        )
    needed = copied_bytes + d * (FEATURE_BYTES + n_classes * FEATURE_CLASS_BYTES)
    needed += n * n * PAIR_BYTES
    if needed > (free := available_memory()):
        raise InputError(
            f"This analysis needs about {needed / 1e9:,.1f} GB of memory beyond the data, and "
            f"{free / 1e9:,.1f} GB is free. Use a larger machine, fewer features, or float32 "
            "values in a memory-mapped .npy file."
        )


def available_memory() -> int:
    """Return the bytes that this process may still take, within its container's limit."""
    free = int(psutil.virtual_memory().available)
    # The file is absent without a container, and reads "max" without a limit.
    with suppress(OSError, ValueError):
        limit = int((_CGROUP / "memory.max").read_text())
        free = min(free, limit - psutil.Process().memory_info().rss)
    return max(free, 0)


def _on_disk(X: Table, n_rows: int) -> Floats:
    with tempfile.TemporaryFile() as file:
        return np.asarray(np.memmap(file, float_type(X), "w+", shape=(n_rows, X.shape[1])))
