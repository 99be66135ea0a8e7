"""GCT 1.2 and 1.3 tables, and the CLS files that label them by position."""

import re
from itertools import islice

from hdlss.errors import InputError
from hdlss.io import limits
from hdlss.io.draft import Draft
from hdlss.io.grid import read_grid
from hdlss.io.layout import Layout, arrange
from hdlss.io.options import Options
from hdlss.io.records import delimited
from hdlss.io.sheet import Sheet
from hdlss.io.text import TextFile


def recognises(file: TextFile) -> bool:
    return re.match(r'"?#1\.[23]"?[\s,;]', file.start) is not None


def read(file: TextFile, options: Options) -> Draft:
    number, line = [*islice((pair for pair in file.lines() if pair[1].strip()), 2)][-1]
    sizes = [int(size) for size in re.findall(r"\d{1,12}", line)]
    if len(sizes) not in (2, 4) or re.search(r"[^\d\s,;\"]", line):
        raise InputError(f"Line {number} of a GCT file must give its numbers of rows and columns.")
    features, samples, side, top = [*sizes, 1, 0][:4]
    limits.check_cells(features, samples)
    grid = read_grid(delimited(file, lambda: islice(file.lines(), number, None)), options)
    height, width = grid.values.shape
    if (height, width) != (1 + top + features, 1 + side + samples):
        raise InputError(
            f"Line {number} announces {features:,} rows of {samples:,} samples, but the table has "
            f"{height - 1 - top:,} of {width - 1 - side:,}. If it is complete, correct that line."
        )
    layout = Layout("GCT", "columns", 0, 0, [*range(1 + side, width)], [*range(1 + top, height)])
    draft = arrange(grid, layout, options, None)
    for texts in draft.samples.annotations.values():  # the Connectivity Map's missing value
        texts[:] = ["" if text == "-666" else text for text in texts]
    return draft


def is_cls(file: TextFile) -> bool:
    return re.match(r"\d+[ \t]+\d+[ \t]+1\s*[\r\n]\s*#|#numeric\s", file.start) is not None


def read_cls(file: TextFile, options: Options) -> Sheet:
    """Read a count line, a line of class names, and one label for each sample."""
    counts, *lines = [line.strip() for _, line in file.lines() if line.strip()]
    if counts.startswith("#") or len(lines) < 2:
        raise InputError("This CLS file holds no classes; it may be a continuous profile.")
    names = lines[0].lstrip("#").split()
    if len(names) != int(counts.split()[1][:9]):
        names = [name.strip() for name in lines[0].lstrip("#").strip().split("\t")]
    labels = " ".join(lines[1:]).split()
    used = list(dict.fromkeys(labels))
    if len(labels) != int(counts.split()[0][:9]) or len(used) > len(names):
        raise InputError(
            f"The first line reads {counts!r}, but there are {len(labels)} labels of {len(used)} "
            f"classes and {len(names)} class names. Correct the file."
        )
    notes = []
    meaning = {label: label for label in used}
    if not set(used) <= set(names):
        meaning = dict(zip(used, names, strict=False))
        pairs = ", ".join(f"{code} is {name}" for code, name in meaning.items())
        notes.append(
            f"In {file.path.name}, {pairs}: labels take names in order of appearance, as in GSEA."
        )
    column = [meaning[label] for label in labels]
    return Sheet(file.path.name, {options.target or "class": column}, ordered=True, notes=notes)
