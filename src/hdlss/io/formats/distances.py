"""Distances that are no table with a header: PHYLIP, ragged triangles and lists of pairs."""

import re
from itertools import islice

import numpy as np

from hdlss.errors import InputError
from hdlss.io import size_limits
from hdlss.io.cells.numbers import NumberStyle
from hdlss.io.cells.records import CELL
from hdlss.io.cells.text import TextFile
from hdlss.io.unfinished_dataset import Axis, Draft
from hdlss.numerics.arrays import Floats

_NUMBER = re.compile(r"[-+]?[\d.]+([eE][-+]?\d+)?|nan|NaN|NA")
_LOOK = 12
Row = tuple[int, str, list[str]]


def recognises(file: TextFile) -> bool:
    rows = [_cells(line[:2000]) for line in islice(file.first_lines(), _LOOK)]
    return _has_count(rows) or _is_triangle(rows) or _are_pairs(rows)


def _cells(line: str) -> list[str]:
    line = line.strip()
    separator = (
        "\t" if "\t" in line else "," if re.search(r",\s*[\d.]+,?$|^\D+,\D+,\D+$", line) else None
    )
    return [cell.strip('" ') for cell in line.rstrip(",").split(separator) if cell.strip()]


def _has_count(rows: list[list[str]]) -> bool:
    if len(rows) < 3 or len(rows[0]) != 1 or not re.fullmatch(r"[0-9]{1,9}", rows[0][0]):
        return False
    if len(rows[1]) == 2 and rows[1][1].strip("0.") and len(rows[2]) == 3:
        return False  # no count, but a numeric id at the top of a triangle
    return len(rows[2]) > 1 and bool(_NUMBER.fullmatch(rows[2][-1]))


def _is_triangle(rows: list[list[str]]) -> bool:
    growing = len(rows) > 3 and all(len(row) - at == len(rows[0]) for at, row in enumerate(rows))
    return (
        growing
        and len(rows[0]) <= 2
        and all(_NUMBER.fullmatch(row[-1]) for row in rows[1:])
        and not _NUMBER.fullmatch(rows[1][0])
    )


def _are_pairs(rows: list[list[str]]) -> bool:
    if len(rows) < 4 or any(len(row) != 3 for row in rows):
        return False
    first, second, distances = zip(*rows[1:], strict=True)
    are_ids = all(map(str.isdigit, first + second)) or not all(map(_NUMBER.fullmatch, second))
    repeats = len(set(first)) < len(first) and are_ids
    chained = set(first) & set(second) or len(set(first)) == 1
    return bool(repeats and chained and all(map(_NUMBER.fullmatch, distances)))


def read(file: TextFile) -> Draft | None:
    """Read the distances, or return None if the pairs turn out to be of samples and features."""
    lines = [(number, line) for number, line in file.lines() if line.strip()]
    start = [_cells(line[:2000]) for _, line in lines[:_LOOK]]
    if _are_pairs(start):
        rows = [(number, _cells(line)) for number, line in lines]
        first, second = ({row[side] for _, row in rows[1:] if len(row) > 1} for side in (0, 1))
        if len(first) > 1 and len(first & second) <= len(first) // 10:
            return None
        if all(map(str.isdigit, second)) and not _list_each_pair(rows, len(first | second)):
            return None
        names, D = _from_pairs(rows)
    else:
        count = int(start[0][0]) if _has_count(start) else len(lines)
        size_limits.check_cells(count, count)
        names, D = _from_rows(_rows(lines[_has_count(start) :], count), count)
    samples, features = (Axis.of(noun, len(D), names) for noun in ("sample", "feature"))
    name = "pairwise distances" if _are_pairs(start) else "PHYLIP"
    return Draft(name, D, samples, features, "distances", notes=list(file.notes))


def _list_each_pair(rows: list[tuple[int, list[str]]], count: int) -> bool:
    """Tell pairs of numbered samples from other tables of whole numbers."""
    lines = [row for _, row in rows if len(row) == 3 and row[0].isdigit()]
    pairs = {frozenset(row[:2]) for row in lines if row[0] != row[1]}
    is_hollow = not any(row[2].strip("0.") for row in lines if row[0] == row[1])
    return is_hollow and len(pairs) >= (count - 1) * (count - 2) // 2 + 1


def _rows(lines: list[tuple[int, str]], count: int) -> list[Row]:
    """Split off each name. PHYLIP wraps long rows, and pads names, spaces and all, to ten."""
    wrapped = len(lines) > count
    rows: list[Row] = []
    for number, line in lines:
        name, *texts = _cells(line) or [""]
        if wrapped and rows and _NUMBER.fullmatch(name) and (line[0] in " \t" or "." in name):
            rows[-1][2].extend([name, *texts])
            continue
        padded = re.fullmatch(r"\S+( \S+)+ *", line[:10]) and line[9:11].count(" ") + (
            len(line) < 11
        )
        # With single spaces, the first ten characters may end in a distance of 0.
        is_whole = not wrapped and len(texts) == (len(rows[0][2]) if rows else count) == count
        if "\t" not in line and padded and "." not in line[:10] and not is_whole:
            name, texts = line[:10].strip(), line[10:].split()
        elif "\t" in line:
            texts = " ".join(texts).split()
        rows.append((number, name, texts))
    if len(rows) != count:
        raise InputError(
            f"The first line announces {count:,} samples but {len(rows):,} follow. The file may be "
            "cut short, or hold several matrices."
        )
    return rows


def _from_rows(rows: list[Row], count: int) -> tuple[list[str], Floats]:
    first, last = len(rows[0][2]), len(rows[-1][2])
    D = np.full((count, count), np.nan)
    for at, (number, name, texts) in enumerate(rows):
        if first == last or (first == count and last > 1):
            start, stop = 0, count
        else:
            start, stop = (0, at + first) if first < last else (count - first + at, count)
        if len(texts) != stop - start or not 0 <= start <= stop <= count:
            raise InputError(
                f"Line {number} ({name!r}) has {len(texts):,} distances where a square or a "
                f"triangle of {count:,} samples needs {min(stop - start, count):,}."
            )
        D[at, start:stop] = _numbers(texts, number)
    return [name for _, name, _ in rows], D


def _from_pairs(rows: list[tuple[int, list[str]]]) -> tuple[list[str], Floats]:
    rows = rows[not _NUMBER.fullmatch(rows[0][1][-1]) :]
    if odd := [number for number, row in rows if len(row) != 3]:
        raise InputError(f"Line {odd[0]} must hold two ids and their distance.")
    names = list(dict.fromkeys(name for _, row in rows for name in row[:2]))
    if len(names) * (len(names) - 1) > 2 * len(rows):
        raise InputError(
            "This table has a row for each value. Give every pair if these are distances; "
            "otherwise reshape it to a row or a column for each sample."
        )
    place = {name: at for at, name in enumerate(names)}
    first, second = ([place[row[side]] for _, row in rows] for side in (0, 1))
    D = np.full((len(names), len(names)), np.nan)
    D[first, second] = _numbers([row[2] for _, row in rows])
    return names, np.where(np.isnan(D), D.T, D)


def _numbers(texts: list[str], line: int | None = None) -> Floats:
    if not texts:
        return np.empty(0)
    values, words = NumberStyle().parse(" ".join(texts).replace(CELL, "?").replace(" ", CELL))
    if words.any() or len(values) != len(texts):
        word = texts[min(int(np.argmax(words)), len(texts) - 1)]
        raise InputError(f"{f'Line {line}' if line else 'A line'} has {word!r} for a distance.")
    return values
