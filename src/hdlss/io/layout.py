"""Where a table's ids, annotations and values sit, and working that out for a plain table."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hdlss.errors import InputError, listed
from hdlss.io import vocabulary
from hdlss.io.dataset import Assay, folded
from hdlss.io.draft import Axis, Draft, counted
from hdlss.io.grid import Grid
from hdlss.io.margins import MARGIN, Margins, are_distinct, find_margins
from hdlss.io.matching import is_counter, told_apart
from hdlss.io.numbers import MARKED_NUMBER
from hdlss.io.options import Options, Orientation
from hdlss.io.orientation import orient
from hdlss.io.sheet import Sheet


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
        self, margins: Margins, layout: Layout, options: Options, sheet: Sheet | None, notes: list
    ) -> None:
        self.margins, self.grid, self.layout = margins, margins.grid, layout
        self.options, self.sheet, self.notes = options, sheet, notes
        #: What the file calls the lines that are here rows and columns.
        self.row, self.column = ("column", "row") if self.grid.transposed else ("row", "column")
        self.name_row = self._name_row() if layout.name_line is None else layout.name_line
        self.titles = self._line_names(self.margins.T, self.name_row, self.column)
        self.id_column = self._id_column() if layout.id_line is None else layout.id_line
        self.ids = self._line_names(self.margins, self.id_column, self.row)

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
        if title := vocabulary.readable_title(described):
            labels = self.grid.rows[described[title]]
            features.annotations[title] = [labels[at] for at in columns]
        self._note_set_aside([self.titles[at] for at in filled], self.column, "feature")
        self._note_set_aside(list(described), self.row, "sample")
        layout, grid = self.layout, self.grid
        return Draft(
            layout.format, grid.values, samples, features, None, layout.assay, self.notes, grid
        )

    @staticmethod
    def _lines(given: list[int] | None, find: Callable[[], list[int]], count: int) -> tuple:
        lines = find() if given is None else given
        return lines, np.setdiff1d(np.arange(count), lines).tolist()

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
        # The title of a row of classes may stand in another column than the names.
        spare = side.grid.columns[0] if line and side.text_columns[:1] == [0] else names
        first = 1 - (noun == "row" and self._has_header(side))
        return [
            name or (at in side.text_rows and spare[at]) or f"({noun} {at + first})"
            for at, name in enumerate(names)
        ]

    def _has_header(self, side: Margins) -> bool:
        return self.name_row is not None if side.grid is self.grid else 0 in side.text_rows

    def _name_row(self) -> int | None:
        side = self.margins.T
        if self.options.expected and self.options.measured:
            known = {
                at: len(self.options.measured.intersection(texts))
                for at, texts in side.naming_columns().items()
            }
            if max(known.values()) > 1:
                return max(known, key=known.__getitem__)
        if self.sheet and 0 not in side.text_columns and self.grid.transposed:
            first_title = self.grid.rows[0][0]
            if first_title and self.sheet.pair([first_title])[1].pairs:
                return next(iter(side.text_columns), None)
        return self._naming_column(side, vocabulary.titles_features)

    def _id_column(self) -> int | None:
        side, options = self.margins, self.options
        if options.id_column:
            titles = [folded(title) for title in self.titles]
            if folded(options.id_column) in titles:
                return titles.index(folded(options.id_column))
            if not (self.sheet and self.sheet.has(options.id_column)):
                raise InputError(
                    f"There is no column of ids named {options.id_column!r}. The first are: "
                    f"{listed(self.titles, 10)}."
                )
        usual = self._naming_column(side, vocabulary.titles_samples)
        if self.sheet and not self.sheet.ordered:
            agreement = {
                at: self.sheet.agreement(side.body(texts))
                for at, texts in side.naming_columns().items()
                if at == usual or not self._counts_rows(at, texts)
            }
            best = max(agreement, key=lambda at: (agreement[at], at == usual), default=None)
            if best is not None and agreement[best]:
                return best
        return usual

    def _counts_rows(self, at: int, texts: list[str]) -> bool:
        return vocabulary.titles_counter(texts[0]) and is_counter(self.margins.body(texts))

    def _naming_column(self, side: Margins, fits: Callable[[str], bool]) -> int | None:
        """Choose the column that names the rows: the samples' ids or, turned, the features'."""
        is_header = side.grid.transposed  # then the columns of `side` are the file's lines
        ranked = []
        for at, texts in side.naming_columns().items():
            title, body = texts[0], side.body(texts)
            if side is self.margins and not is_header and self._is_not_id(title):
                continue
            is_text, is_titled = at in side.text_columns, vocabulary.titles_ids(title)
            if is_header and at == 0 and (is_text or side.grid.headed or self._is_header(side)):
                rank = 0 if are_distinct(body) or not body else 4
            elif is_header:
                rank = 1 if is_text and are_distinct(body) and at < MARGIN else None
            elif not are_distinct(body) and body:
                rank = 4 if at == 0 and (is_titled or not title) and any(body) else None
            elif is_counter(body) and len(body) > 1:
                rank = 3 if is_titled or vocabulary.titles_counter(title) else None
            elif at == 0 and (is_text or is_titled or _names_by_number(side)):
                rank = 0 if len(set(body)) == len(body) or fits is vocabulary.titles_features else 2
            elif is_text or fits(title):
                rank = (1 if is_titled else 2) + (len(set(body)) < len(body)) / 2
            else:
                rank = None
            if rank is not None:
                ranked.append((rank, at))
        if is_header and not any(at == 0 for _, at in ranked):
            self.notes.append("The first line holds values, so the table has no header.")
            return None
        return min(ranked)[1] if ranked else None

    def _is_not_id(self, title: str) -> bool:
        return folded(title) in self.options.named - {folded(self.options.groups or "")}

    def _is_header(self, side: Margins) -> bool:
        """Tell whether a first line of numbers names the columns, as wavelengths do."""
        texts = side.grid.columns[0]
        edges = [texts[0], *(texts[at] for at in side.text_rows[:MARGIN]), texts[-1]]
        return (
            not texts[0]
            or bool(side.grid.words[side.body_rows, 0].any())
            or any(folded(title) in self.options.named for title in edges)
            or any(map(vocabulary.titles_ids, edges))
            or any(map(vocabulary.is_class_title, edges))
            or _names_by_number(side)
        )

    def _sample_rows(self) -> list[int]:
        """Return the rows of numbers, less those that describe or sum up the features."""
        rows = np.setdiff1d(np.arange(len(self.ids)), self.margins.text_rows).tolist()
        listed_ids = self.sheet.pair(self.ids[:3000])[1].pairs if self.sheet else {}
        # A sample that the sheet lists is one even if words fill it; they are then refused.
        rows = sorted({*rows, *(at for at in self.margins.text_rows if self.ids[at] in listed_ids)})
        edges = {*rows[:MARGIN], *rows[-MARGIN:]}

        def is_sample(at: int) -> bool:
            name = self.ids[at]
            if at == self.name_row or (at == 0 and self.name_row is not None):
                return False
            if name in listed_ids or name in self.options.keep:
                return True
            if vocabulary.is_summary(name) or folded(name) in self.options.named:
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
        if options.named:
            # A sheet's column may share its name with a gene, as a mutation status does.
            named = {name for name in options.named if not (self.sheet and self.sheet.has(name))}
            is_feature[[at for at, title in enumerate(titles) if folded(title) in named]] = False
        for at in {*range(len(titles))[:MARGIN], *range(len(titles))[-MARGIN:]}:
            if is_feature[at] and self._describes_samples(at, rows):
                is_feature[at] = False
        if options.expected and options.kind in (None, "table"):
            is_feature[self.grid.words[rows].any(axis=0)] = False
        if options.measured:
            is_feature[[at for at, title in enumerate(titles) if title in options.measured]] = True
        if self.id_column is not None:
            is_feature[[0, self.id_column] if self.grid.transposed else self.id_column] = False
        return np.flatnonzero(is_feature).tolist()

    def _describes_samples(self, at: int, rows: list[int]) -> bool:
        title, values = self.titles[at], self.grid.values[rows, at]
        if self.options.kind != "series" and self._is_blank(self.margins, at, self.name_row):
            return True
        if at < 3 and len(rows) > 4 and values[0] in (0, 1) and (np.diff(values) == 1).all():
            return not re.search(r"[1-9]", title) or title == "(column 1)"
        if len(title) <= 2 and (values % 1 > 0).any():  # Y may be yttrium, and NO nitric oxide
            return False
        if self.grid.transposed and np.isnan(values).all() and self._is_remark(at):
            return True
        if self._is_axis and not self.grid.transposed:  # beside wavelengths, a word is no feature
            return bool(self.grid.words[self.name_row, at])
        if vocabulary.titles_counter(title):
            return title.startswith("Unnamed") or (len(title) > 1 and title.isalpha())
        return vocabulary.describes_samples(title)

    def _is_remark(self, at: int) -> bool:
        """Tell a heading or footnote from a feature that has no values."""
        after_gap = at and self.grid.line_numbers[at] > self.grid.line_numbers[at - 1] + 1
        words = self.titles[at].split()
        return len(words) > 3 or words[0].endswith(":") or bool(after_gap and len(words) > 1)

    @cached_property
    def _is_axis(self) -> bool:
        """Whether the features are named by numbers that run one way, as a spectrum's are."""
        if self.name_row is None:
            return False
        names = self.grid.values[self.name_row]
        steps = np.sign(np.diff(names[~np.isnan(names)]))
        return len(steps) > max(10, 0.7 * len(names)) and abs(steps.mean()) > 0.95

    @staticmethod
    def _is_blank(side: Margins, at: int, name_row: int | None) -> bool:
        """Tell whether a column has neither a name nor values."""
        grid = side.grid
        if not np.isnan(grid.values[:, at]).all() or grid.words[1:, at].any():
            return False
        return name_row is None or not grid.rows[name_row][at]


def _names_by_number(side: Margins) -> bool:
    """Tell whether a first column of numbers names the rows: an axis, or ids among fractions."""
    rows, grid = side.body_rows, side.grid
    values = grid.values[rows, 0]
    if not side.grid.columns[0][0] or vocabulary.titles_counter(side.grid.columns[0][0]):
        return len(set(values)) == len(values) and bool((values % 1 == 0).all())
    if len(values) < 5 or np.isnan(values).any():
        return False
    steps = np.diff(values)
    if (steps > 0).all() or (steps < 0).all():
        even = np.median(np.abs(np.diff(steps))) <= 0.2 * np.median(np.abs(steps))
        # Peaks lie unevenly, but then the first sample must not run one way as well.
        beside = np.sign(np.diff(grid.values[rows, min(1, grid.values.shape[1] - 1)]))
        if even or (grid.transposed and len(values) > 10 and abs(beside.mean()) < 0.9):
            return True
    others = grid.values[rows[:20], 1:200]
    among_fractions = np.count_nonzero(others % 1 > 0) > 0.9 * others.size
    return among_fractions and len(set(values)) == len(values) and bool((values % 1 == 0).all())


def _axis(noun: str, lines: list[int], names: list[str], named: bool) -> Axis:
    return Axis(noun, np.array(lines, int), [names[at] for at in lines], named=named)


def _with_point(name: str) -> str:
    return name.replace(",", ".") if MARKED_NUMBER.fullmatch(name) else name
