"""Keeping an analysis within the machine's memory."""

import mmap
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from hdlss.errors import InputError
from hdlss.numerics.arrays import LARGE_BYTES, Bools, Floats, Table
from hdlss.predictor.preparation import InPlace, float_type, prepared, prepared_rows

MOST_SAMPLES = 5_000
#: More workers may use this much, or one and a half times a float32 table if that is more.
COMFORTABLE_BYTES = 1_200_000_000
#: Measured bytes: of results for each feature, and in a fold for each feature, for each feature
#: and class, and for each pair of samples.
RESULT_BYTES, FEATURE_BYTES, CLASS_BYTES, PAIR_BYTES = 300, 150, 80, 100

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


def prepared_table(steps: Sequence[InPlace], X: Table, on_disk: bool) -> Table:
    """Apply steps to a table, with the result in a temporary file if `on_disk`."""
    if not (steps and on_disk and isinstance(X, np.ndarray)):
        return prepared(steps, X)
    result = _on_disk(X, len(X))
    for rows, block in prepared_rows(steps, X):
        result[rows] = block
    return result


def affordable_workers(
    shape: tuple[int, ...], n_classes: int, wanted: int = 1, held: int = 0, per_fold: int = 0
) -> int:
    """Return how many folds may be in progress at once, or refuse a job that cannot fit.

    `held` and `per_fold` are the bytes of the copies of the table that are made.
    """
    n, d = shape[0], shape[1] if len(shape) == 2 else 0
    if n > MOST_SAMPLES:
        raise InputError(
            f"There are {n:,} samples, and analyze takes at most {MOST_SAMPLES:,}: its work grows "
            "with the cube of their number. Analyse a random subset, or average each subject's."
        )
    held += d * RESULT_BYTES
    per_fold += d * (FEATURE_BYTES + n_classes * CLASS_BYTES) + n * n * PAIR_BYTES
    free = available_memory()
    if held + per_fold > free:
        raise InputError(
            f"This analysis needs about {(held + per_fold) / 1e9:,.1f} GB of memory beyond the "
            f"data, and {free / 1e9:,.1f} GB is free. Use a larger machine or fewer features."
        )
    budget = min(free, max(COMFORTABLE_BYTES, 6 * n * d))
    return int(np.clip((budget - held) // per_fold, 1, wanted))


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
