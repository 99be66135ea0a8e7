"""Where a table's ids, annotations and values sit, and working that out for a plain table."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from hdlss.errors import InputError, counted, listed
from hdlss.io import vocabulary
from hdlss.io.dataset import Assay, folded
from hdlss.io.draft import Axis, Draft
from hdlss.io.grid import Grid
from hdlss.io.margins import MARGIN, Margins, are_codes, find_margins, near_edges
from hdlss.io.matching import told_apart
from hdlss.io.naming import feature_line, id_line
from hdlss.io.numbers import MARKED_NUMBER
from hdlss.io.options import Options, Orientation
from hdlss.io.orientation import orient
from hdlss.io.sheet import Sheet
from hdlss.numerics.arrays import Ints

#: A wavelength or the like, perhaps with its unit or the X that R puts before a number.
_AXIS_POINT = re.compile(r"X?([-+]?\d+([.,]\d*)?([eE][-+]?\d+)?) ?(nm|cm-1|ppm)?")


@dataclass(frozen=True)
class Layout:
    """What a format says about its table. What it leaves open is worked out from the cells.

    Lines are rows or columns of the grid, whichever `samples_in` makes them.
    """

    format: str = "table"
    samples_in: Orientation | None = None
    #: The line of sample ids, and the line of feature names.
    id_line: int | None = None
    name_line: int | None = None
    #: The lines of values. All others are annotations.
    sample_lines: list[int] | None = None
    feature_lines: list[int] | None = None
    assay: Assay | None = None


def arrange(grid: Grid, layout: Layout, options: Options, sheet: Sheet | None) -> Draft:
    """Sort a grid into samples, features and their annotations."""
    if len(grid.values) < 2 and grid.words[0, 1:].any():
        raise InputError("The table has a header and no rows.")
    notes = list(grid.notes)
    margins = find_margins(grid)
    if not grid.rows[0][-1] and grid.words[0, 1:].any() and options.kind != "series":
        _refuse_nameless_values(grid)
    samples_in = layout.samples_in or options.samples_in
    if samples_in is None:
        samples_in, reason = orient(margins, options, sheet)
        if reason:
            notes.append(f"Took the {samples_in} as samples, {reason}.")
    table = _Table(margins if samples_in == "rows" else margins.T, layout, options, sheet, notes)
    return table.draft()


def _refuse_nameless_values(grid: Grid) -> None:
    if not np.isnan(grid.values[:, -1]).all():
        raise InputError(
            f"Column {grid.values.shape[1]}, the last, has values but no name, so the names may be "
            "one place too far left. Add the missing name, or a first cell above the row names."
        )


class _Table:
    """A grid turned so that samples are rows."""

    def __init__(
        self,
        margins: Margins,
        layout: Layout,
        options: Options,
        sheet: Sheet | None,
        notes: list[str],
    ) -> None:
        self.margins, self.grid, self.layout = margins, margins.grid, layout
        self.options, self.sheet, self.notes = options, sheet, notes
        #: What the file calls the lines that are here rows and columns.
        self.row, self.column = ("column", "row") if self.grid.transposed else ("row", "column")
        self.name_row, self.id_column = layout.name_line, layout.id_line
        if self.name_row is None:
            self.name_row = feature_line(margins.T, options, sheet)
        self.titles = self._line_names(margins.T, self.name_row, self.column)
        if self.id_column is None:
            self.id_column = id_line(margins, self.titles, options, sheet)
        self.ids = self._line_names(margins, self.id_column, self.row)
        if (self.id_column if self.grid.transposed else self.name_row) is None:
            notes.append("The first line holds values, so the table has no header.")
        first_column = self.name_row if self.grid.transposed else self.id_column
        corner = self.grid.columns[0][0]
        if (
            first_column == 0
            and not self.grid.upright.words[1:, 0].any()
            and corner
            and not vocabulary.titles_ids(corner)
        ):
            notes.append(
                f"Took the numbers under {corner!r} as names; if wrong, add a column of names."
            )

    def draft(self) -> Draft:
        rows, other_rows = self._lines(self.layout.sample_lines, self._sample_rows, len(self.ids))
        columns, other_columns = self._lines(
            self.layout.feature_lines, lambda: self._feature_columns(rows), len(self.titles)
        )
        other_rows = [at for at in other_rows if at != self.name_row]
        other_columns = [at for at in other_columns if at != self.id_column]
        samples = _axis("sample", rows, self.ids, self.id_column is not None)
        features = _axis("feature", columns, self.titles, self.name_row is not None)
        if self.grid.decimal == ",":
            features.names = [_with_point(name) for name in features.names]
        if self.id_column is not None and self._ids_are_annotation(samples.names):
            other_columns.insert(0, self.id_column)
        texts = self.grid.columns.many(other_columns)
        filled = [at for at in other_columns if any(texts[at][1:])]
        for title, at in zip(told_apart([self.titles[at] for at in filled]), filled, strict=True):
            samples.annotations[title] = [texts[at][row] for row in rows]
        described = {self.ids[at]: at for at in other_rows}
        if readable := vocabulary.readable_title(described):
            labels = self.grid.rows[described[readable]]
            features.annotations[readable] = [labels[at] for at in columns]
        self._note_set_aside([self.titles[at] for at in filled], self.column, "feature")
        self._note_set_aside(list(described), self.row, "sample")
        layout, grid = self.layout, self.grid
        return Draft(
            layout.format, grid.values, samples, features, None, layout.assay, self.notes, grid
        )

    @staticmethod
    def _lines(
        given: list[int] | None, find: Callable[[], list[int]], count: int
    ) -> tuple[list[int], list[int]]:
        lines = find() if given is None else given
        return lines, np.delete(np.arange(count), lines).tolist()

    def _note_set_aside(self, names: list[str], line: str, noun: str) -> None:
        if names := [name for name in names if folded(name) not in self.options.named]:
            count = counted(len(names), line)
            self.notes.append(f"Took {count} as annotation, not {noun}s: {listed(names, 8)}.")

    def _ids_are_annotation(self, ids: list[str]) -> bool:
        title = self.titles[self.id_column or 0]
        return folded(title) in self.options.named or len(set(ids)) < len(ids)

    def _line_names(self, side: Margins, line: int | None, noun: str) -> list[str]:
        """Return the names that a column gives the rows, numbering those that it leaves blank."""
        count = len(side.grid.values)
        names = [""] * count if line is None else side.grid.columns[line]
        if "" not in names:
            return names
        first = 1 - (noun == "row" and self._has_header(side))
        names = list(names)
        # The title of a row of classes may stand in another column than the names.
        above = max((at for at in side.text_rows if at < MARGIN), default=0)
        for at in range(above + 1 if above and line is not None else 0):
            spare = (side.grid.columns[column][at] for column in side.text_columns[:MARGIN])
            names[at] = names[at] or next(filter(None, spare), "")
        return [name or f"({noun} {at + first})" for at, name in enumerate(names)]

    def _has_header(self, side: Margins) -> bool:
        return self.name_row is not None if side.grid is self.grid else 0 in side.text_rows

    def _sample_rows(self) -> list[int]:
        """Return the rows of numbers, less those that describe or sum up the features."""
        rows = np.delete(np.arange(len(self.ids)), self.margins.text_rows).tolist()
        listed_ids = self.sheet.pair(self.ids)[1].pairs if self.sheet else {}
        # A sample that the sheet lists is one even if words fill it; they are then refused.
        rows = sorted({*rows, *(at for at in self.margins.text_rows if self.ids[at] in listed_ids)})
        edges = {rows[at] for at in near_edges(len(rows))}
        others = {rows[at] for at in vocabulary.find_summaries([self.ids[at] for at in rows])}
        if "AveExpr" in self.ids:  # limma's statistics
            others |= {at for at in rows if self.ids[at] in ("t", "B", "F")}

        def is_sample(at: int) -> bool:
            name = self.ids[at]
            if at == self.name_row:
                return False
            if (
                at == 0
                and self.name_row is not None
                and (not self.grid.transposed or self._is_index)
            ):
                return False
            if name in listed_ids or name in self.options.keep:
                return True
            if self.name_row is not None and name == self.ids[self.name_row]:  # a second header
                return False
            if at in others or vocabulary.titles_mean(name) or folded(name) in self.options.named:
                return False
            if self.grid.transposed and vocabulary.describes_features(name):
                return False
            return at not in edges or not self._is_blank(self.margins.T, at, self.id_column)

        return list(filter(is_sample, rows))

    def _feature_columns(self, rows: list[int]) -> list[int]:
        """Return the columns of numbers, less those that describe the samples."""
        options, titles = self.options, self.titles
        is_feature = np.ones(len(titles), bool)
        is_feature[self.margins.text_columns] = False
        # A sheet's column may share its name with a gene, as a mutation status does.
        if named := {name for name in options.named if not (self.sheet and self.sheet.has(name))}:
            is_feature[[at for at, title in enumerate(titles) if folded(title) in named]] = False
        if self.id_column is not None:
            # Nothing above the header is a feature.
            is_feature[0 if self.grid.transposed else self.id_column : self.id_column + 1] = False
        edges = near_edges(len(titles))
        for at in edges:
            is_feature[at] = is_feature[at] and not self._describes_samples(at, rows)
        is_feature[self._coded_columns([at for at in edges if is_feature[at]], rows)] = False
        is_feature[self._before_the_classes(np.flatnonzero(is_feature), named)] = False
        if options.expected and options.kind in (None, "table"):
            is_feature[self.grid.words[rows].any(axis=0)] = False
        if options.measured:
            is_feature[[at for at, title in enumerate(titles) if title in options.measured]] = True
        return np.flatnonzero(is_feature).tolist()

    def _before_the_classes(self, columns: Ints, named: set[str]) -> list[int]:
        """Return the few columns that the classes cut off from the features, if named otherwise."""
        titles = self.titles
        classes = [at for at, title in enumerate(titles[:MARGIN]) if folded(title) in named]
        before, after = np.split(columns, [np.searchsorted(columns, max(classes, default=0))])
        if len(before) > 10 or len(after) < 20 * len(before) or self.name_row is None:
            return []
        others = [titles[at] for at in after[:MARGIN]]
        leading = [folded(title) for title in titles[1:MARGIN]]
        if leading == sorted(leading):  # the alphabet put them there
            return []
        return [at for at in before if not vocabulary.names_measurement(titles[at], others)]

    def _coded_columns(self, columns: list[int], rows: list[int]) -> list[int]:
        """Return the outermost columns of codes, such as 0 and 1, that are unlike the features."""
        coded = {at for at in columns if are_codes(self.grid.values[rows, at])}
        if 5 * len(coded) > len(columns):  # genotypes, presence calls or low counts
            return []
        if not (self.grid.values[np.ix_(rows, columns)] % 1 > 0).any():
            return []
        others = [self.titles[at] for at in columns if at not in coded]

        def stands_out(at: int) -> bool:
            return at in coded and (
                self.name_row is None or not vocabulary.names_measurement(self.titles[at], others)
            )

        return [*takewhile(stands_out, columns), *takewhile(stands_out, reversed(columns))]

    def _describes_samples(self, at: int, rows: list[int]) -> bool:
        title, values = self.titles[at], self.grid.values[rows, at]
        if self.options.kind != "series" and self._is_blank(self.margins, at, self.name_row):
            return True
        if at == 0 and self._is_index:
            return True
        if at < 3 and len(rows) > 4 and values[0] in (0, 1) and (np.diff(values) == 1).all():
            return vocabulary.stem(title) != vocabulary.stem(self.titles[-1])
        # Y may be yttrium, and NO nitric oxide.
        if (len(title) == 1 and not are_codes(values)) or (len(title) == 2 and any(values % 1 > 0)):
            return False
        if self.grid.transposed and np.isnan(values).all() and self._is_remark(at):
            return True
        if self._is_axis and not self.grid.transposed:  # beside wavelengths, a word is no feature
            return not _AXIS_POINT.fullmatch(title)
        if vocabulary.titles_counter(title):
            return len(title) > 1
        return vocabulary.describes_samples(title)

    @cached_property
    def _is_index(self) -> bool:
        """Whether the file's first column is the row numbers that R and pandas write."""
        has_header = (self.id_column if self.grid.transposed else self.name_row) is not None
        title = self.grid.columns[0][0]
        whole = not (self.grid.upright.values[1:, 0] % 1 > 0).any()
        return has_header and (not title or (whole and vocabulary.titles_counter(title)))

    def _is_remark(self, at: int) -> bool:
        """Tell a heading or footnote from a feature that has no values."""
        after_gap = at and self.grid.line_numbers[at] > self.grid.line_numbers[at - 1] + 1
        words = self.titles[at].split()
        return (
            len(words) > 3
            or words[0].endswith(":")
            or bool(after_gap and len(words) > 1)
            or vocabulary.titles_ids(self.titles[at])  # pandas writes it below stacked headers
        )

    @cached_property
    def _is_axis(self) -> bool:
        """Whether the features are named by numbers that run one way, as a spectrum's are."""
        titles = self.titles[:: 1 + len(self.titles) // 200]
        found = filter(None, map(_AXIS_POINT.fullmatch, titles))
        points = np.array([float(point[1].replace(",", ".")) for point in found])
        if len(points) <= max(11, 0.7 * len(titles)):
            return False
        merely_counts = self.titles[-1].startswith("X") and {"X0", "X1"} & {*self.titles}
        return not merely_counts and abs(np.sign(np.diff(points)).mean()) > 0.95

    @staticmethod
    def _is_blank(side: Margins, at: int, name_row: int | None) -> bool:
        """Tell whether a column has neither a name nor values."""
        grid = side.grid
        if not np.isnan(grid.values[:, at]).all() or grid.words[1:, at].any():
            return False
        return name_row is None or not grid.rows[name_row][at]


def _axis(noun: str, lines: list[int], names: list[str], named: bool) -> Axis:
    return Axis(noun, np.array(lines, int), [names[at] for at in lines], named=named)


def _with_point(name: str) -> str:
    return name.replace(",", ".") if MARKED_NUMBER.fullmatch(name) else name
