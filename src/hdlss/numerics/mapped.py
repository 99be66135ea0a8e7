"""Arrays that live in files."""

import mmap
import shutil
import tempfile
from math import prod

import numpy as np
from numpy.typing import DTypeLike

from hdlss.errors import InputError
from hdlss.numerics.arrays import Floats, Table


def is_mapped(X: Table) -> bool:
    """Whether an array is a view of a file."""
    while isinstance(X, np.ndarray):
        X = X.base
    return isinstance(X, mmap.mmap)


def empty_on_disk(shape: tuple[int, ...], dtype: DTypeLike) -> Floats:
    """Return an array in a temporary file, which lasts as long as the array."""
    folder = tempfile.gettempdir()
    needed, free = prod(shape) * np.dtype(dtype).itemsize, shutil.disk_usage(folder).free
    if needed > free:  # writing to a mapped file on a full disk would kill the process
        raise InputError(
            f"A copy of the table needs {needed / 1e9:,.1f} GB in {folder}, and "
            f"{free / 1e9:,.1f} GB is free. Set TMPDIR to a folder with more room."
        )
    with tempfile.TemporaryFile() as file:
        return np.asarray(np.memmap(file, dtype, "w+", shape=shape))
