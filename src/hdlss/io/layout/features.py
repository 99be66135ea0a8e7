"""Which columns of a table are features, and which are numbers that describe the samples."""

import re
from itertools import takewhile

import numpy as np

from hdlss.data.names import folded
from hdlss.io import vocabulary
from hdlss.io.layout.margins import MARGIN, are_codes, near_edges
from hdlss.io.layout.table import Table

#: A wavelength or the like, perhaps with its unit or the X that R puts before a number.
_AXIS_POINT = re.compile(r"X?([-+]?\d+([.,]\d*)?([eE][-+]?\d+)?) ?(nm|cm-1|ppm)?")
#: The most columns at an edge that their place or their values may put in doubt.
_FEW = 10


def feature_columns(table: Table, rows: list[int]) -> list[int]:
    """Return the columns of numbers, less those that the user or their title sets aside."""
    options, titles = table.options, table.titles
    is_feature = np.ones(len(titles), bool)
    is_feature[table.margins.text_columns] = False
    # A sheet's column may share its name with a gene, as a mutation status does.
    if named := {name for name in options.named if not (table.sheet and table.sheet.has(name))}:
        is_feature[[at for at, title in enumerate(titles) if folded(title) in named]] = False
    if table.id_column is not None:
        # Nothing above the header is a feature.
        is_feature[0 if table.grid.transposed else table.id_column : table.id_column + 1] = False
    if table.grid.transposed and table.name_row is not None:
        # Nor is a line of a header block, which leaves the column of names empty.
        above = max((at for at in table.margins.text_columns if at < MARGIN), default=0)
        is_feature[[at for at in range(above) if not table.grid.rows[table.name_row][at]]] = False
    on_axis = not table.grid.transposed and _is_axis(titles)
    for at in {*near_edges(len(titles)), *vocabulary.find_sample_titles(titles)}:
        is_feature[at] = is_feature[at] and not _describes_samples(table, at, rows, on_axis)
    if options.kind == "series" and table.name_row is None:  # the UCR archive's class column
        is_feature[0] &= not _are_codes_among_fractions(table, 0, rows)
    if options.expected and options.kind in (None, "table"):
        is_feature[table.grid.words[rows].any(axis=0)] = False
    if options.measured:
        is_feature[[at for at, title in enumerate(titles) if title in options.measured]] = True
    return np.flatnonzero(is_feature).tolist()


def doubtful_features(table: Table, rows: list[int], columns: list[int]) -> list[str]:
    """Return the outermost features that may describe the samples, by their place or values."""
    titles, few = table.titles, min(_FEW, len(columns) // 3)
    inner = [titles[at] for at in columns[few : len(columns) - few : 1 + len(columns) // MARGIN]]
    numbered = vocabulary.are_numbered(inner)

    def is_unlike(at: int) -> bool:
        if numbered and vocabulary.is_plain_word(titles[at]):
            return True
        is_kin = table.name_row is not None and vocabulary.is_kin(titles[at], inner)
        return not is_kin and _are_codes_among_fractions(table, at, rows)

    found = set()
    for edge in columns[: few + 1], columns[: -few - 2 : -1]:
        found |= {*takewhile(is_unlike, edge[:few])}
        gaps = (at for at in range(1, len(edge)) if abs(edge[at] - edge[at - 1]) > 1)
        cut_off = edge[: max(gaps, default=0)]  # from the rest, by an annotation
        found |= {at for at in cut_off if not vocabulary.is_kin(titles[at], inner)}
    return [titles[at] for at in sorted(found) if titles[at] not in table.options.measured]


def _are_codes_among_fractions(table: Table, at: int, rows: list[int]) -> bool:
    values = table.grid.values
    some = values[rows[:20], :: 1 + values.shape[1] // MARGIN]
    return are_codes(values[rows, at]) and bool(np.mean(some % 1 > 0) > 0.5)


def _describes_samples(table: Table, at: int, rows: list[int], on_axis: bool) -> bool:
    title, values = table.titles[at], table.grid.values[rows, at]
    if table.options.kind != "series" and table.margins.is_blank(at, table.name_row):
        return True
    if at == 0 and table.has_index:
        return True
    if at < 3 and len(rows) > 4 and values[0] in (0, 1) and (np.diff(values) == 1).all():
        return vocabulary.stem(title) != vocabulary.stem(table.titles[-1])
    # Y may be yttrium, and NO nitric oxide.
    if (len(title) == 1 and not are_codes(values)) or (len(title) == 2 and any(values % 1 > 0)):
        return False
    if table.grid.transposed and np.isnan(values).all() and _is_remark(table, at):
        return True
    if on_axis:  # beside wavelengths, a word is no feature
        return not _AXIS_POINT.fullmatch(title)
    if vocabulary.titles_counter(title):
        return len(title) > 1
    return vocabulary.describes_samples(title)


def _is_remark(table: Table, at: int) -> bool:
    """Tell a heading or footnote from a feature that has no values."""
    after_gap = at and table.grid.line_numbers[at] > table.grid.line_numbers[at - 1] + 1
    words = table.titles[at].split()
    return (
        len(words) > 3
        or words[0].endswith(":")
        or bool(after_gap and len(words) > 1)
        or vocabulary.titles_ids(table.titles[at])  # pandas writes it below stacked headers
    )


def _is_axis(names: list[str]) -> bool:
    """Tell whether some names are numbers that run one way, as a spectrum's are."""
    titles = names[:: 1 + len(names) // 200]
    found = filter(None, map(_AXIS_POINT.fullmatch, titles))
    points = np.array([float(point[1].replace(",", ".")) for point in found])
    if len(points) <= max(11, 0.7 * len(titles)):
        return False
    merely_counts = names[-1].startswith("X") and {"X0", "X1"} & {*names}
    return not merely_counts and abs(np.sign(np.diff(points)).mean()) > 0.95
