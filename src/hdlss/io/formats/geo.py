"""GEO series matrix: ``!Sample_`` lines that annotate the samples, then a table between markers."""

import re
from collections import defaultdict
from itertools import dropwhile

from hdlss.audience import option
from hdlss.errors import InputError
from hdlss.io.cells.parsing import read_grid
from hdlss.io.cells.records import delimited, split_line
from hdlss.io.cells.text import Lines, TextFile
from hdlss.io.layout.arrange import Layout, arrange
from hdlss.io.options import Options
from hdlss.io.unfinished_dataset import Draft

_BEGIN, _END = "!series_matrix_table_begin", "!series_matrix_table_end"


def recognises(file: TextFile) -> bool:
    return re.match(r'"?!(series|sample)_', file.start, re.IGNORECASE) is not None


def read(file: TextFile, options: Options) -> Draft:
    def table() -> Lines:
        lines = dropwhile(lambda numbered: not _is_marker(numbered[1], _BEGIN), file.lines())
        next(lines, None)
        for number, line in lines:
            if _is_marker(line, _END):
                return
            yield number, line
        raise InputError(f"There is no {_END} line: the file is cut short. Download it again.")

    grid = read_grid(delimited(file, table), options)
    if len(grid.values) < 2:
        raise InputError(
            "The series matrix has a header and no data rows, as is usual for sequencing studies. "
            f"Download the series' supplementary table as the data, and give this file as "
            f"{option('labels')}."
        )
    height, width = grid.values.shape
    layout = Layout("GEO series matrix", "columns", 0, 0, [*range(1, width)], [*range(1, height)])
    draft = arrange(grid, layout, options, None)
    columns = sample_annotations(file)
    ids = draft.samples.names
    accessions = columns.pop("geo_accession", ids)
    row = {name: at for at, name in enumerate(accessions)}
    if not row.keys() >= set(ids) or any(len(texts) != len(row) for texts in columns.values()):
        raise InputError("The !Sample_ lines and the table do not list the same samples.")
    for title, texts in columns.items():
        draft.samples.annotations[title] = [texts[row[name]] for name in ids]
    return draft


def _is_marker(line: str, marker: str) -> bool:
    return line[:40].lstrip('" ').lower().startswith(marker)


def sample_annotations(file: TextFile) -> dict[str, list[str]]:
    """Return the characteristics by key, and the other lines that tell the samples apart."""
    lines = []
    for _, line in file.lines():
        if _is_marker(line, _BEGIN):
            break
        found = re.match(r'"?!sample_\w+"?([\t,;])', line, re.IGNORECASE)
        if found and found[1] == "\t":  # GEO does not escape the quotation marks inside a cell
            lines.append([cell.strip().strip('"').strip() for cell in line.split("\t")])
        elif found:
            lines.append(split_line(line, found[1]))
    count = max((max(at for at, cell in enumerate(row) if cell) for row in lines), default=0)
    if not count:
        raise InputError("There are no !Sample_ lines. Give the series_matrix.txt file.")
    keyed: dict[str, list[str]] = defaultdict(lambda: [""] * count)
    others: dict[str, list[str]] = {}
    spelling: dict[str, str] = {}
    for name, *texts in lines:
        name, texts = name[len("!Sample_") :], (texts + [""] * count)[:count]
        if not name.startswith("characteristics"):
            if len(set(texts)) > 1 or name == "geo_accession":
                others.setdefault(name, texts)
            continue
        # A sample that lacks an entry has its later ones a line higher, so only keys count.
        channel = "" if name.endswith("ch1") else f" ({name.rpartition('_')[2]})"
        for at, text in enumerate(texts):
            for key, value in _characteristics(text):
                key = key + channel if key else name
                column = keyed[spelling.setdefault(key.casefold(), key)]
                column[at] = f"{column[at]}; {value}" if column[at] else value
    return {**keyed, **{name: texts for name, texts in others.items() if name not in keyed}}


def _characteristics(text: str) -> list[tuple[str, str]]:
    """Split ``key: value``. Early submissions put several in one cell, or give no key."""
    parts = [part for part in text.split(";") if part.strip()]
    if len(parts) < 2 or not all(":" in part for part in parts):
        parts = [text] if text else []
    pairs = [part.partition(":") for part in parts]
    return [(key.strip(), value.strip()) if mark else ("", key) for key, mark, value in pairs]
