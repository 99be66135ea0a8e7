"""Find the line on which a table starts, and whether it leaves out its first cell."""

from itertools import takewhile

from hdlss.data.names import folded
from hdlss.errors import InputError, counted
from hdlss.io import vocabulary
from hdlss.io.cells.records import CELL, Records, cells, extent, first_lines, is_comment, is_number


class SkippedLines(str):
    """The note on lines above a table, which does not say in which file."""


def from_header(records: Records, named: set[str], ragged: bool = False) -> Records:
    """Skip the titles and comments above a table; `named` are titles that its header may hold."""
    sample = first_lines(pair for pair in records if not is_comment(pair[1]))
    if not sample:
        raise InputError("The file holds no table.")
    filled = [_filled(record) for _, record in sample]
    usual = sorted(filled[len(filled) // 2 :])[len(filled) // 4]
    needed = min(2, usual) if ragged else usual // 2 + 1
    start = next(place for place, count in enumerate(filled) if count >= needed)
    if max(filled) < 8 and not ragged:  # "Exported by,Ann" is then half as wide as the table
        start = _header_of_narrow_table([cells(text) for _, text in sample], filled, named)
    line = sample[start][0]
    table = records.starting_at(line)
    if above := sum(1 for _ in takewhile(lambda numbered: numbered[0] < line, records)):
        count = counted(above, "title or comment line")
        table.notes.append(
            SkippedLines(f"Skipped {count} above the table, which starts on line {line}.")
        )
    return table


def _header_of_narrow_table(rows: list[list[str]], filled: list[int], named: set[str]) -> int:
    wide = [
        at for at, count in enumerate(filled) if count >= max(max(filled) - 1, min(2, max(filled)))
    ]
    first = wide[0]
    if filled[first] < max(filled) or max(filled) == 2:  # as wide as the table, it is part of it
        for at in wide[:10]:
            if vocabulary.titles_ids(rows[at][0]) or named.intersection(map(folded, rows[at])):
                return at
    if first and max(filled) == 2 and len(rows[first - 1]) == 1:
        # Above a single column, R's header is one cell, as a title would be.
        last = rows[first][-1]
        return first - (is_number(last) or any(last in row for row in rows[first + 1 :]))
    return first


def _filled(record: str) -> int:
    """Count the cells in use, an empty corner among them."""
    row = record.split(CELL)
    return len(row) - row[1:].count("") if "".join(row[1:]).strip() else 1


def missing_corner(sample: list[str]) -> bool:
    """Tell whether the header leaves out the cell above the row names, as R's does."""
    header, *rows = sample
    if not rows or max(map(extent, rows)) != extent(header) + 1:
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
