"""A rectangle of cells, header included, that can be seen either way up."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from hdlss import progress
from hdlss.errors import InputError
from hdlss.io import limits, vocabulary
from hdlss.io.numbers import NumberStyle, number_style
from hdlss.io.options import Options
from hdlss.io.records import CELL, Records, cells, first_lines, from_header, is_comment, is_number
from hdlss.io.text import Lines
from hdlss.numerics.arrays import Bools, Floats, slices

BLOCK_CHARACTERS = 1 << 19
BULK_CHARACTERS = 1 << 22  # from here on, importing Polars pays


class LazyTexts:
    """The text of some rows, or of some columns, fetched when first asked for.

    Ids such as ``007`` and ``1.10`` must stay as written, yet keeping the text of every cell
    would take more memory than the numbers do.
    """

    def __init__(self, fetch: Callable[[list[int]], list[list[str]]]) -> None:
        self.fetch = fetch
        self.known: dict[int, list[str]] = {}

    def __getitem__(self, place: int) -> list[str]:
        return self.many([place])[place]

    def many(self, places: Sequence[int]) -> dict[int, list[str]]:
        """Return several at the cost of one pass through the file."""
        if absent := sorted(set(places) - self.known.keys()):
            self.known.update(zip(absent, self.fetch(absent), strict=True))
        return {place: self.known[place] for place in places}


@dataclass
class Grid:
    """The cells of a table as numbers, with their text on request."""

    #: NaN where a cell is missing or is a word.
    values: Floats
    words: Bools
    rows: LazyTexts
    columns: LazyTexts
    #: The file's number for each of its lines, and how many cells each line had.
    line_numbers: Sequence[int]
    widths: Sequence[int]
    notes: list[str] = field(default_factory=list)
    decimal: str = "."
    #: Whether the first line is known to be a header, as a data frame's is.
    headed: bool = False
    transposed: bool = False

    @property
    def T(self) -> "Grid":
        return replace(
            self,
            values=self.values.T,
            words=self.words.T,
            rows=self.columns,
            columns=self.rows,
            transposed=not self.transposed,
        )

    @property
    def upright(self) -> "Grid":
        """The grid as it lies in its file."""
        return self.T if self.transposed else self


def read_grid(records: Records, options: Options, ragged: bool = False) -> Grid:
    """Parse the table that some records hold; `ragged` lines may be longer than the header."""
    records = from_header(records, options.named, ragged)
    sample = first_lines(pair for pair in records if not is_comment(pair[1]))
    notes = records.notes
    corner = missing_corner([record for _, record in sample]) and not ragged
    width = max(_extent(record) for _, record in (records if ragged else sample[:1])) + corner
    if not ragged:  # a last column may be there and have no title
        width = max(width, min(_extent(record) for _, record in sample[1:] or sample))
    lines = sample[1:] or sample
    height = records.size * len(lines) // sum(len(text) for _, text in lines)
    limits.check_cells(height, width)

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
        grid = parse_grid(body, width, style, records.size, height)
    return replace(grid, notes=notes, decimal=style.decimal)


def missing_corner(sample: list[str]) -> bool:
    """Tell whether the header leaves out the cell above the row names, as R's does."""
    header, *rows = sample
    if not rows or max(map(_extent, rows)) != _extent(header) + 1:
        return False
    longer = sum(row.count(CELL) > header.count(CELL) for row in rows)
    if 2 * longer <= len(rows):
        return False
    first, second, *_ = [*cells(header), ""]
    if not vocabulary.titles_ids(first) or vocabulary.is_class_title(first):
        return True
    # R's row names beside a column of ids, or a header that has lost a name?
    starts = [cells(CELL.join(row.split(CELL, 3)[:2])) for row in rows]
    if all(row[0].isdigit() or row[0] == row[-1] for row in starts):
        return True
    is_text = not any(is_number(row[-1]) for row in starts) and any(row[-1] for row in starts)
    last = cells(rows[-1])
    second_fits = len(last) > 2 and is_number(last[2]) != vocabulary.titles_text(second)
    return is_text and second_fits


def _extent(record: str) -> int:
    return record.rstrip(f"{CELL} ").count(CELL) + 1


def parse_grid(
    body: Callable[[], Lines], width: int, style: NumberStyle, size: int, height: int = 0
) -> Grid:
    """Parse records of about `size` characters and `height` lines, a block at a time."""
    height += height // 16 + 2  # unused room takes no memory, but outgrowing it copies the array
    values, words = np.empty((height, width)), np.empty((height, width), bool)
    line_numbers: list[int] = []
    widths: list[int] = []
    first_column: list[str] = []

    # The first line and column are parsed apart, so that most blocks hold nothing but numbers.
    def blocks() -> Iterator[tuple[str, slice]]:
        block, length = [], 0
        for number, record in body():
            count = record.count(CELL) + 1
            name, _, rest = _fitted(record, count, width, number).partition(CELL)
            line_numbers.append(number)
            widths.append(count)
            first_column.append(name)
            block.append(rest)
            length += len(rest) + 1
            if length > BLOCK_CHARACTERS or len(widths) == 1:
                limits.check_cells(len(widths), width)
                yield CELL.join(block), slice(len(widths) - len(block), len(widths))
                block, length = [], 0
        if block:
            yield CELL.join(block), slice(len(widths) - len(block), len(widths))

    def store(block: str, lines: slice, in_bulk: bool) -> None:
        parts = style.parse(block, in_bulk and lines.start > 0)  # a header is no quicker in bulk
        for whole, part in zip((values, words), parts, strict=True):
            if lines.stop > len(whole):  # in place, since joining blocks would double the memory
                whole.resize((lines.stop, width), refcheck=False)
            whole[lines, 1:] = part.reshape(lines.stop - lines.start, -1)

    _store_all(blocks(), store, size)
    for whole in values, words:
        whole.resize((len(widths), width), refcheck=False)
    for lines in slices(len(widths), 4096):
        values[lines, 0], words[lines, 0] = style.parse(CELL.join(first_column[lines]))

    def rows(wanted: list[int]) -> list[list[str]]:
        places = set(wanted)
        found = (pair for at, pair in enumerate(islice(body(), wanted[-1] + 1)) if at in places)
        return [(cells(record) + [""] * width)[:width] for _, record in found]

    def columns(wanted: list[int]) -> list[list[str]]:
        # Annotations lie at the edges, so each line is split only from its ends.
        left = [at for at in wanted if 2 * at < width]
        right = [at - width for at in wanted if 2 * at >= width]
        texts: list[list[str]] = [[] for _ in wanted]
        for (number, record), count in zip(body(), widths, strict=False):
            record = _fitted(record, count, width, number)
            start = record.split(CELL, left[-1] + 1) if left else []
            end = record.rsplit(CELL, -right[0]) if right else []
            for at, column in zip(left + right, texts, strict=True):
                column.append((start if at >= 0 else end)[at].strip())
        return texts

    grid = Grid(values, words, LazyTexts(rows), LazyTexts(columns), line_numbers, widths)
    grid.columns.known[0] = [name.strip() for name in first_column]
    return grid


def _store_all(
    blocks: Iterator[tuple[str, slice]], store: Callable[[str, slice, bool], None], size: int
) -> None:
    """Store blocks in order. Polars works on one, in a thread, while the next is being cut."""
    length = 0  # a compressed file turns out longer than its size
    while max(size, length) <= BULK_CHARACTERS:
        if (block := next(blocks, None)) is None:
            return
        length += len(block[0])
        store(*block, False)
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as parser:
        pending = []
        for block in blocks:
            pending.append(parser.submit(store, *block, True))
            if len(pending) > 2:
                pending.pop(0).result()
        for stored in pending:
            stored.result()


def _fitted(record: str, count: int, width: int, number: int) -> str:
    if count <= width:
        return record + CELL * (width - count)
    kept, *extra = record.rsplit(CELL, count - width)
    if "".join(extra).strip():
        raise InputError(too_many_cells(number, _extent(record), width))
    return kept


def too_many_cells(line: int, count: int, width: int) -> str:
    """Word the refusal of a line that is longer than its header."""
    return (
        f"Line {line} has {count:,} cells but the header has {width:,}. Name every column, and "
        "quote any cell that holds the separator (for series of unequal length, use --kind series)."
    )
