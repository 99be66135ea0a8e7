"""GCT 1.2 and 1.3 tables, and the CLS files that label them by position."""

import re
from itertools import islice

from hdlss.data.names import folded
from hdlss.errors import InputError, listed
from hdlss.io import size_limits
from hdlss.io.cells.parsing import read_grid
from hdlss.io.cells.records import delimited
from hdlss.io.cells.text import TextFile
from hdlss.io.layout.arrange import Layout, arrange
from hdlss.io.options import Options
from hdlss.io.sheets.sheet import Sheet
from hdlss.io.unfinished_dataset import Draft


def recognises(file: TextFile) -> bool:
    return re.match(r'"?#1\.[23]"?[\s,;]', file.start) is not None


def read(file: TextFile, options: Options) -> Draft:
    number, line = [*islice((pair for pair in file.lines() if pair[1].strip()), 2)][-1]
    sizes = [int(size) for size in re.findall(r"\d{1,12}", line)]
    if len(sizes) not in (2, 4) or re.search(r"[^\d\s,;\"]", line):
        raise InputError(f"Line {number} of a GCT file must give its numbers of rows and columns.")
    features, samples, side, top = [*sizes, 1, 0][:4]
    size_limits.check_cells(features, samples)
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
    counts = r"\d+[ \t]+\d+[ \t]+1\s*[\r\n]\s*"
    return re.match(rf"{counts}(#|[^\r\n]+\s*$)|#numeric\s", file.start) is not None


def read_cls(file: TextFile, options: Options) -> Sheet:
    """Read a count line, perhaps a line of class names, and one label for each sample."""
    counts, *lines = [line.strip() for _, line in file.lines() if line.strip()]
    heading = lines.pop(0).lstrip("#").strip() if lines and lines[0][0] == "#" else ""
    if counts.startswith("#") or not lines:
        raise InputError("This CLS file holds no classes; it may be a continuous profile.")
    n_labels, n_classes = (int(count[:9]) for count in counts.split()[:2])
    labels = " ".join(lines).split()
    used = list(dict.fromkeys(labels))
    names = heading.split() or used
    if len(names) != n_classes and heading:
        names = [name.strip() for name in heading.split("\t")]
    if len(labels) != n_labels or len(used) > len(names):
        raise InputError(
            f"The first line reads {counts!r}, but there are {len(labels)} labels of {len(used)} "
            f"classes and {len(names)} class names. Correct the file."
        )
    meaning, note = _class_names(used, names)
    column = [meaning.get(label, label) for label in labels]
    notes = [f"In {file.path.name}, {note}"] if note else []
    return Sheet(file.path.name, {options.target or "class": column}, ordered=True, notes=notes)


def _class_names(used: list[str], names: list[str]) -> tuple[dict[str, str], str]:
    """Return the name that each label stands for, and a note if that needs one.

    GenePattern gives 0 the first name, and GSEA gives it to the label that appears first.
    """
    if {*map(folded, used)} <= {*map(folded, names)}:
        return {}, ""
    meaning = dict(zip(used, names, strict=False))
    first = int("0" not in used and "1" in used)
    by_number = {str(number): name for number, name in enumerate(names, first)}
    if meaning.keys() <= by_number.keys() and not meaning.items() <= by_number.items():
        return {}, (
            f"the classes keep their numbers, since GenePattern and GSEA would give them the names "
            f"{listed(names)} in different orders. Write the names in place of the numbers."
        )
    return meaning, ", ".join(f"{code} is {name}" for code, name in meaning.items()) + "."
