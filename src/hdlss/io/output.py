"""Write a file whole or not at all, and tables as CSV."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO, TypeAlias

import numpy as np

from hdlss.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]

_FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"
# Class names such as -1, + and -/- cannot call anything, and must come back as written.
_HARMLESS = r"^([+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|[+\-/]+)$"
_ROWS_AT_ONCE = 100_000


@contextmanager
def new_file(path: PathLike, overwrite: bool = False) -> Iterator[Path]:
    """Yield a scratch name whose file becomes `path` if the block ends without an error."""
    file = Path(path).resolve()
    if file.is_dir():
        raise InputError(f"{path} is a folder; give the name of a file")
    if file.exists() and not overwrite:
        raise InputError(f"{path} exists; choose another name, or pass overwrite=True")
    file.parent.mkdir(parents=True, exist_ok=True)
    scratch = scratch_name(file)
    try:
        yield scratch
        scratch.replace(file)
    finally:
        scratch.unlink(missing_ok=True)


def write_csv(
    target: PathLike | TextIO, columns: Mapping[str, Any] | Iterable[tuple[str, Any]]
) -> None:
    """Write named columns of equal length as UTF-8 CSV that is safe to open in a spreadsheet.

    Text that would be taken for a formula gets a leading apostrophe. None and NaN are left empty.
    """
    if isinstance(target, str | os.PathLike):
        with Path(target).open("w", encoding="utf-8", newline="") as stream:
            write_csv(stream, columns)
        return
    import polars as pl

    named = list(columns.items() if isinstance(columns, Mapping) else columns)
    # Names may repeat, which a frame's may not, so the header is written as a row of text.
    header = pl.DataFrame([_cells([str(name)]) for name, _ in named], orient="col")
    body = pl.DataFrame([_cells(values) for _, values in named], orient="col")
    for part in (header, *body.iter_slices(_ROWS_AT_ONCE)):
        target.write(part.write_csv(include_header=False))


def scratch_name(path: Path) -> Path:
    """A hidden name beside `path` that no other run will pick."""
    return path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")


def _cells(values: Any) -> Any:
    import polars as pl

    is_numeric = isinstance(values, np.ndarray) and values.dtype.kind in "biuf"
    cells = pl.Series(values if is_numeric else np.asarray(values, object).tolist(), strict=False)
    if cells.dtype.is_float():
        return cells.fill_nan(None)
    if cells.dtype != pl.String:
        return cells
    formulas = cells.str.contains(_FORMULA_START) & ~cells.str.contains(_HARMLESS)
    cells = ("'" + cells).zip_with(formulas, cells) if formulas.any() else cells
    return cells.set(cells == "", None).alias("")
