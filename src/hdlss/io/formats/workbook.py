"""Excel and OpenDocument workbooks: a sheet of values, and perhaps sheets that describe them."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from hdlss.errors import InputError, listed
from hdlss.io import limits
from hdlss.io.cells.records import CELL, Records, cells, joined
from hdlss.io.dataset import folded
from hdlss.io.draft import Draft
from hdlss.io.formats import tables
from hdlss.io.formats.extras import parsed_as
from hdlss.io.options import Options
from hdlss.io.sheets.feature_names import name_features
from hdlss.io.sheets.sheet import Sheet, sheet_from_records

_ABOUT_SAMPLES = re.compile(r"sample|meta(?!bo)|label|pheno|design|clinical|patient|class|group")
_ABOUT_FEATURES = re.compile(r"feature|peak|gene|metabolite|variable|compound|protein")
_NUMERIC = re.compile(rf"{CELL}-?[\d.,]+(?:e[-+]\d+)?(?={CELL})")


def is_zipped(path: Path) -> bool:
    """Tell a workbook from other zip archives."""
    with parsed_as("a zip archive"), zipfile.ZipFile(path) as archive:
        return any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist())


def read(path: Path, options: Options, sheet: Sheet | None) -> tuple[Draft, Sheet | None]:
    """Read the measurements, and return them with the sheet given or the one found beside them."""
    pages, numbers = _worksheets(path)
    chosen = _data_worksheet(numbers, options)
    others = _as_sheets({name: page for name, page in pages.items() if name != chosen}, options)
    if sheet is None and not _mentions(pages[chosen], options.target):
        sheet = _sample_sheet(others, options)
    draft = tables.read(pages[chosen], options, sheet, "workbook")
    if len(pages) > 1:
        rest = listed(name for name in pages if name != chosen)
        draft.notes.insert(0, f"Took the values from worksheet {chosen!r} (others: {rest}).")
    for other in others:
        if other is not sheet and not draft.features.annotations:
            name_features(draft, other, required=False)
    return draft, sheet


def read_sheet(path: Path, options: Options) -> Sheet:
    """Read the worksheet that describes the samples."""
    pages, _ = _worksheets(path)
    sheets = _as_sheets(pages, options) if len(pages) > 1 else []
    found = _sample_sheet(sheets, options)
    return found or sheet_from_records(path.name, next(iter(pages.values())), options)


def _worksheets(path: Path) -> tuple[dict[str, Records], dict[str, int]]:
    """Return the worksheets that hold anything, and how many numbers each holds."""
    from python_calamine import CalamineWorkbook

    pages, numbers = {}, {}
    with parsed_as("a workbook"), path.open("rb") as stream:
        _check_size(path)
        book = CalamineWorkbook.from_filelike(stream)
        for name in book.sheet_names:
            rows = _rows(book.get_sheet_by_name(name, load_merged_cells=True))
            lines = [(number, joined(map(_text, row))) for number, row in enumerate(rows, 1)]
            page = Records(lines.__iter__, sum(len(line) for _, line in lines))
            if next(iter(page), None):
                pages[name] = page
                numbers[name] = sum(len(_NUMERIC.findall(line + CELL)) for _, line in lines)
    if not pages:
        raise InputError("The workbook is empty.")
    return pages, numbers


def _rows(worksheet: Any) -> list[list[Any]]:
    """Return the cells. A merged one, such as a class above its samples, fills its whole range."""
    from python_calamine import MergedCellsNotSupported

    rows = worksheet.to_python(skip_empty_area=False, preserve_errors=True)
    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, right) in worksheet.merged_cell_ranges:
            is_title = top >= len(rows) or (right > left and sum(c != "" for c in rows[top]) < 2)
            if not is_title and left < len(rows[top]):
                for row in rows[top : bottom + 1]:
                    row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])
    return rows


def _text(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    # An error such as #DIV/0! comes wrapped.
    return str(value).upper() if isinstance(value, bool) else str(getattr(value, "value", value))


def _check_size(path: Path) -> None:
    """The library makes room for every cell up to the furthest one, so look first."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        entries = archive.infolist()
        limits.check_unpacked(sum(entry.file_size for entry in entries), limits.MAX_WORKBOOK_BYTES)
        for entry in entries:
            with archive.open(entry) as stream:
                found = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', stream.read(2000))
            if found:
                columns = sum((letter - 64) * 26**at for at, letter in enumerate(found[1][::-1]))
                limits.check_cells(int(found[2]), columns, limits.MAX_WORKBOOK_CELLS)


def _data_worksheet(numbers: dict[str, int], options: Options) -> str:
    if options.worksheet:
        named = [name for name in numbers if folded(name) == folded(options.worksheet)]
        if not named:
            raise InputError(f"There is no worksheet {options.worksheet!r}: {listed(numbers, 20)}.")
        return named[0]
    most = max(numbers.values())
    rivals = [name for name, count in numbers.items() if 2 * count >= most]
    if len(rivals) > 1:
        raise InputError(f"{listed(rivals)} all hold values. Choose one with --worksheet.")
    return rivals[0]


def _as_sheets(pages: dict[str, Records], options: Options) -> list[Sheet]:
    sheets = []
    for name, page in pages.items():
        try:
            sheets.append(sheet_from_records(f"worksheet {name!r}", page, options))
        except InputError:
            continue  # remarks or a legend
    return sheets


def _mentions(page: Records, title: str | None) -> bool:
    """Tell whether a title stands among the first rows or in the first columns."""
    lines = [record for _, record in page]
    edges = [
        *cells(CELL.join(lines[:10])),
        *(cell for line in lines for cell in line.split(CELL, 3)[:3]),
    ]
    return bool(title) and folded(title or "") in map(folded, edges)


def _sample_sheet(sheets: list[Sheet], options: Options) -> Sheet | None:
    titled = [
        sheet
        for sheet in sheets
        if _ABOUT_SAMPLES.search(sheet.name.lower())
        and not _ABOUT_FEATURES.search(sheet.name.lower())
    ]
    if not options.target:
        return next(iter(titled), None)
    return next((sheet for sheet in titled + sheets if sheet.has(options.target)), None)
