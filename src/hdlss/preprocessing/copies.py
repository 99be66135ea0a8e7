"""Working copies of a table: in memory, or in a temporary file if the table is not in memory."""

from collections.abc import Iterable, Sequence

import numpy as np

from hdlss.model.preparation import InPlace, float_type, prepared
from hdlss.numerics.arrays import LARGE_BYTES, Bools, Table, column_blocks
from hdlss.numerics.mapped import empty_on_disk, is_mapped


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
    return prepared(steps, X, out=empty_on_disk(X.shape, float_type(X)) if on_disk else None)


def take_rows(X: Table, rows: Bools) -> Table:
    """Copy some rows of a table, to a temporary file if it is mapped or large."""
    if not isinstance(X, np.ndarray) or not (is_mapped(X) or X.nbytes >= LARGE_BYTES):
        return X[rows]
    taken = empty_on_disk((int(rows.sum()), X.shape[1]), float_type(X))
    for columns in column_blocks(*X.shape):
        taken[:, columns] = X[rows, columns]
    return taken
