"""Which rows of a table are samples, and which columns are features."""

import re
from itertools import takewhile

import numpy as np

from hdlss.io import vocabulary
from hdlss.io.dataset import folded
from hdlss.io.layout.margins import MARGIN, Margins, are_codes, near_edges
from hdlss.io.layout.table import Table
from hdlss.numerics.arrays import Ints

#: A wavelength or the like, perhaps with its unit or the X that R puts before a number.
_AXIS_POINT = re.compile(r"X?([-+]?\d+([.,]\d*)?([eE][-+]?\d+)?) ?(nm|cm-1|ppm)?")


def sample_rows(table: Table) -> list[int]:
    """Return the rows of numbers, less those that describe or sum up the features."""
    rows = np.delete(np.arange(len(table.ids)), table.margins.text_rows).tolist()
    listed_ids = table.sheet.pair(table.ids)[1].pairs if table.sheet else {}
    # A sample that the sheet lists is one even if words fill it; they are then refused.
    rows = sorted({*rows, *(at for at in table.margins.text_rows if table.ids[at] in listed_ids)})
    edges = {rows[at] for at in near_edges(len(rows))}
    others = {rows[at] for at in vocabulary.find_summaries([table.ids[at] for at in rows])}
    if "AveExpr" in table.ids:  # limma's statistics
        others |= {at for at in rows if table.ids[at] in ("t", "B", "F")}

    def is_sample(at: int) -> bool:
        name = table.ids[at]
        if at == table.name_row:
            return False
        if (
            at == 0
            and table.name_row is not None
            and (not table.grid.transposed or table.has_index)
        ):
            return False
        if name in listed_ids or name in table.options.keep:
            return True
        if table.name_row is not None and name == table.ids[table.name_row]:  # a second header
            return False
        if at in others or vocabulary.titles_mean(name) or folded(name) in table.options.named:
            return False
        if table.grid.transposed and vocabulary.describes_features(name):
            return False
        return at not in edges or not _is_blank(table.margins.T, at, table.id_column)

    return list(filter(is_sample, rows))


def feature_columns(table: Table, rows: list[int]) -> list[int]:
    """Return the columns of numbers, less those that describe the samples."""
    options, titles = table.options, table.titles
    is_feature = np.ones(len(titles), bool)
    is_feature[table.margins.text_columns] = False
    # A sheet's column may share its name with a gene, as a mutation status does.
    if named := {name for name in options.named if not (table.sheet and table.sheet.has(name))}:
        is_feature[[at for at, title in enumerate(titles) if folded(title) in named]] = False
    if table.id_column is not None:
        # Nothing above the header is a feature.
        is_feature[0 if table.grid.transposed else table.id_column : table.id_column + 1] = False
    edges = near_edges(len(titles))
    on_axis = not table.grid.transposed and _is_axis(titles)
    for at in edges:
        is_feature[at] = is_feature[at] and not _describes_samples(table, at, rows, on_axis)
    is_feature[_coded_columns(table, [at for at in edges if is_feature[at]], rows)] = False
    is_feature[_before_the_classes(table, np.flatnonzero(is_feature), named)] = False
    if options.expected and options.kind in (None, "table"):
        is_feature[table.grid.words[rows].any(axis=0)] = False
    if options.measured:
        is_feature[[at for at, title in enumerate(titles) if title in options.measured]] = True
    return np.flatnonzero(is_feature).tolist()


def _before_the_classes(table: Table, columns: Ints, named: set[str]) -> list[int]:
    """Return the few columns that the classes cut off from the features, if named otherwise."""
    titles = table.titles
    classes = [at for at, title in enumerate(titles[:MARGIN]) if folded(title) in named]
    before, after = np.split(columns, [np.searchsorted(columns, max(classes, default=0))])
    if len(before) > 10 or len(after) < 20 * len(before) or table.name_row is None:
        return []
    others = [titles[at] for at in after[:MARGIN]]
    leading = [folded(title) for title in titles[1:MARGIN]]
    if leading == sorted(leading):  # the alphabet put them there
        return []
    return [at for at in before if not vocabulary.names_measurement(titles[at], others)]


def _coded_columns(table: Table, columns: list[int], rows: list[int]) -> list[int]:
    """Return the outermost columns of codes, such as 0 and 1, that are unlike the features."""
    coded = {at for at in columns if are_codes(table.grid.values[rows, at])}
    if 5 * len(coded) > len(columns):  # genotypes, presence calls or low counts
        return []
    if not (table.grid.values[np.ix_(rows, columns)] % 1 > 0).any():
        return []
    others = [table.titles[at] for at in columns if at not in coded]

    def stands_out(at: int) -> bool:
        return at in coded and (
            table.name_row is None or not vocabulary.names_measurement(table.titles[at], others)
        )

    return [*takewhile(stands_out, columns), *takewhile(stands_out, reversed(columns))]


def _describes_samples(table: Table, at: int, rows: list[int], on_axis: bool) -> bool:
    title, values = table.titles[at], table.grid.values[rows, at]
    if table.options.kind != "series" and _is_blank(table.margins, at, table.name_row):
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


def _is_blank(side: Margins, at: int, name_row: int | None) -> bool:
    """Tell whether a column has neither a name nor values."""
    grid = side.grid
    if not np.isnan(grid.values[:, at]).all() or grid.words[1:, at].any():
        return False
    return name_row is None or not grid.rows[name_row][at]
