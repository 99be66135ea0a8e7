"""Parse records into a grid, a block of lines at a time."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from hdlss import progress
from hdlss.audience import option
from hdlss.errors import InputError
from hdlss.io import size_limits
from hdlss.io.cells.grid import Grid, LazyTexts
from hdlss.io.cells.header import from_header, missing_corner
from hdlss.io.cells.numbers import NumberStyle, number_style
from hdlss.io.cells.records import CELL, Records, cells, extent, first_lines, is_comment
from hdlss.io.cells.text import Lines
from hdlss.io.options import Options
from hdlss.numerics.arrays import slices

BLOCK_CHARACTERS = 1 << 20
_LEADING = 12


def read_grid(records: Records, options: Options, ragged: bool = False) -> Grid:
    """Parse the table that some records hold; `ragged` lines may be longer than the header."""
    records = from_header(records, options.named, ragged)
    sample = first_lines(pair for pair in records if not is_comment(pair[1]))
    notes = records.notes
    corner = missing_corner([record for _, record in sample]) and not ragged
    width = max(extent(record) for _, record in (records if ragged else sample[:1])) + corner
    if not ragged:  # a last column may be there and have no title
        width = max(width, min(extent(record) for _, record in sample[1:] or sample))
    lines = sample[1:] or sample
    height = records.size * len(lines) // sum(len(text) for _, text in lines)
    size_limits.check_cells(height, width)

    def body() -> Lines:
        for number, record in records:
            if record[0] not in "#!^" or not is_comment(record):
                yield number, CELL + record if corner and number == sample[0][0] else record

    step = max(1, width * len(sample) // 2000)
    seen = CELL.join(cell for _, text in sample[1:] for cell in text.split(CELL)[1::step])
    style = number_style(seen, records.separator, options.decimal, options.missing)
    if style.decimal == "," and not options.decimal:
        notes.append("Read commas as decimal marks.")
    with progress.task("Reading the table" if records.size > 10**8 else None):
        leading = _leading_text([record for _, record in lines[-3:]], style)
        grid = parse_grid(body, width, style, height, leading)
    return replace(grid, notes=notes)


def _leading_text(records: list[str], style: NumberStyle) -> int:
    """Count the first columns, up to the last that holds a word in some records."""
    starts = (CELL.join(record.split(CELL, _LEADING)[:_LEADING]) for record in records)
    return 1 + max(max(np.flatnonzero(style.parse(start)[1]).tolist() or [0]) for start in starts)


def parse_grid(
    body: Callable[[], Lines],
    width: int,
    style: NumberStyle,
    height: int = 0,
    leading: int = 1,
) -> Grid:
    """Parse records of about `height` lines, a block at a time.

    The first line and the `leading` columns are parsed apart, so that most blocks hold nothing but
    numbers, and the text of those columns is kept, which spares a second pass through the file.
    """
    height += height // 16 + 2  # unused room takes no memory, but outgrowing it copies the array
    leading = min(leading, width - 1)
    values, words = np.empty((height, width)), np.empty((height, width), bool)
    line_numbers: list[int] = []
    widths: list[int] = []
    leading_cells: list[str] = []

    def blocks() -> Iterator[tuple[str, slice]]:
        block, room = [], 0
        for number, record in body():
            count = record.count(CELL) + 1
            if count != width:
                record = _fitted(record, count, width, number)
            start = record.split(CELL, leading)
            block.append(start.pop())
            leading_cells.extend(start)
            line_numbers.append(number)
            widths.append(count)
            if (room := room - len(record) - 1) < 0:
                size_limits.check_cells(len(widths), width)
                yield CELL.join(block), slice(len(widths) - len(block), len(widths))
                block, room = [], BLOCK_CHARACTERS
        if block:
            yield CELL.join(block), slice(len(widths) - len(block), len(widths))

    def store(block: str, lines: slice) -> None:
        parts = style.parse(block)
        for whole, part in zip((values, words), parts, strict=True):
            if lines.stop > len(whole):  # in place, since joining blocks would double the memory
                whole.resize((lines.stop, width), refcheck=False)
            whole[lines, leading:] = part.reshape(lines.stop - lines.start, -1)

    _store_all(blocks(), store)
    for whole in values, words:
        whole.resize((len(widths), width), refcheck=False)
    rows, columns = partial(_row_texts, body, width), partial(_column_texts, body, width)
    grid = Grid(values, words, LazyTexts(rows), LazyTexts(columns), line_numbers, widths, style)
    for at in range(leading):
        texts = grid.columns.known[at] = list(map(str.strip, leading_cells[at::leading]))
        for lines in slices(len(widths), 1 << 16):
            values[lines, at], words[lines, at] = style.parse(CELL.join(texts[lines]))
    return grid


def _row_texts(body: Callable[[], Lines], width: int, wanted: list[int]) -> list[list[str]]:
    places = set(wanted)
    found = (pair for at, pair in enumerate(islice(body(), wanted[-1] + 1)) if at in places)
    return [(cells(record) + [""] * width)[:width] for _, record in found]


def _column_texts(body: Callable[[], Lines], width: int, wanted: list[int]) -> list[list[str]]:
    # Annotations lie at the edges, so each line is split only from its ends.
    left = [at for at in wanted if 2 * at < width]
    right = [at - width for at in wanted if 2 * at >= width]
    texts: list[list[str]] = [[] for _ in wanted]
    for number, record in body():
        record = _fitted(record, record.count(CELL) + 1, width, number)
        start = record.split(CELL, left[-1] + 1) if left else []
        end = record.rsplit(CELL, -right[0]) if right else []
        for at, column in zip(left + right, texts, strict=True):
            column.append((start if at >= 0 else end)[at].strip())
    return texts


def _store_all(blocks: Iterator[tuple[str, slice]], store: Callable[[str, slice], None]) -> None:
    """Store blocks in order, each in a thread while the next is being cut."""
    with ThreadPoolExecutor(1) as parser:
        pending = []
        for block in blocks:
            pending.append(parser.submit(store, *block))
            if len(pending) > 2:
                pending.pop(0).result()
        for stored in pending:
            stored.result()


def _fitted(record: str, count: int, width: int, number: int) -> str:
    if count <= width:
        return record + CELL * (width - count)
    kept, *extra = record.rsplit(CELL, count - width)
    if "".join(extra).strip():
        raise InputError(too_many_cells(number, extent(record), width))
    return kept


def too_many_cells(line: int, count: int, width: int) -> str:
    """Word the refusal of a line that is longer than its header."""
    return (
        f"Line {line} has {count:,} cells but the header has {width:,}. Name every column, and "
        f"quote any cell that holds the separator (for series of unequal length, use "
        f"{option('kind', 'series')})."
    )
