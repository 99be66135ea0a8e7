"""Refuse cells and lines that would otherwise be misread, naming their place in the file."""

import numpy as np

from hdlss.audience import by_audience, option
from hdlss.errors import InputError
from hdlss.io.cells.grid import Grid
from hdlss.io.cells.numbers import MARKED_NUMBER
from hdlss.io.unfinished_dataset import Draft
from hdlss.numerics.arrays import Ints


def check_cells(draft: Draft, ragged: bool = False) -> None:
    """Check the cells of the samples and features that remain; `ragged` lines may be short."""
    if (grid := draft.grid) is None:
        return
    rows, columns = draft.samples.places, draft.features.places
    lines, places = (columns, rows) if grid.transposed else (rows, columns)
    _refuse_words(grid.upright, lines, places)
    if not ragged:
        _refuse_short_lines(grid.upright, lines, places)


def _refuse_words(grid: Grid, rows: Ints, columns: Ints) -> None:
    in_use = np.zeros(grid.values.shape[1], bool)
    in_use[columns] = True
    faulty = rows[np.logical_or.reduce(grid.words, axis=1, where=in_use)[rows]]
    if not len(faulty):
        return
    row = int(faulty[0])
    column = int(np.argmax(grid.words[row] & in_use))
    text = grid.rows[row][column]
    advice = (
        f"Say which mark is the decimal one with {_decimal_options()}."
        if MARKED_NUMBER.fullmatch(text)
        else f"Correct it, or use {option('missing', [text])} if it means a missing value, or "
        f"{option('metadata')} "
        f"or {option('exclude')} if its row or column holds no measurements."
    )
    raise InputError(
        f"{_line(grid, row)}, column {column + 1} "
        f"({grid.rows[0][column]!r}) reads {text!r}, which is not a plain number. {advice}"
    )


def _refuse_short_lines(grid: Grid, rows: Ints, columns: Ints) -> None:
    width = grid.values.shape[1]
    widths = np.asarray(grid.widths)[rows]
    # Programs leave blank annotations off the end of a line; only lost values are a fault.
    short = widths <= columns[-1]
    if short.any():
        row = int(rows[np.argmax(short)])
        count = grid.widths[row]
        raise InputError(
            f"{_line(grid, row)} has {count:,} cells "
            f"but the header has {width:,}, so column {count + 1} ({grid.rows[0][count]!r}) has no "
            f"value. Write NA where one is missing, or use {option('kind', 'series')} for unequal "
            f"series."
        )


def _line(grid: Grid, row: int) -> str:
    name = next(filter(None, grid.rows[row]), "")
    return f"Line {grid.line_numbers[row]} ({name[:40]!r})"


def _decimal_options() -> str:
    return by_audience(
        command="--decimal point or --decimal comma", python="decimal='.' or decimal=','"
    )
