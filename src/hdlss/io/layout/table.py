"""A grid turned so that its samples are rows, with the names of its rows and columns."""

from functools import cached_property

from hdlss.data.changes import DataChange
from hdlss.io import vocabulary
from hdlss.io.layout.margins import MARGIN, Margins
from hdlss.io.layout.naming import feature_line, id_line
from hdlss.io.options import Options
from hdlss.io.sheets.sheet import Sheet


class Table:
    """The lines that hold the names are found, unless the format gives them."""

    def __init__(
        self,
        margins: Margins,
        options: Options,
        sheet: Sheet | None,
        name_row: int | None,
        id_column: int | None,
    ) -> None:
        self.margins, self.grid, self.options, self.sheet = margins, margins.grid, options, sheet
        #: What the file calls the lines that are here rows and columns.
        nouns = ("column", "row") if self.grid.transposed else ("row", "column")
        self.row_noun, self.column_noun = nouns
        self.name_row = feature_line(margins.T, options, sheet) if name_row is None else name_row
        self.titles = self._line_names(margins.T, self.name_row, self.column_noun)
        if id_column is None:
            id_column = id_line(margins, self.titles, options, sheet)
        self.id_column = id_column
        self.ids = self._line_names(margins, id_column, self.row_noun)

    @property
    def has_header(self) -> bool:
        """Whether a line of the file names its columns."""
        return (self.id_column if self.grid.transposed else self.name_row) is not None

    @cached_property
    def has_index(self) -> bool:
        """Whether the file's first column is the row numbers that R and pandas write."""
        title = self.grid.columns[0][0]
        whole = not (self.grid.upright.values[1:, 0] % 1 > 0).any()
        return self.has_header and (not title or (whole and vocabulary.titles_counter(title)))

    def doubts(self) -> list[str]:
        """Return notes on what was assumed about the names."""
        notes: list[str] = []
        if not self.has_header:
            notes.append("The first line holds values, so the table has no header.")
        first_column = self.name_row if self.grid.transposed else self.id_column
        corner = self.grid.columns[0][0]
        are_numbers = first_column == 0 and not self.grid.upright.words[1:, 0].any()
        if are_numbers and corner and not vocabulary.titles_ids(corner):
            notes.append(
                DataChange(
                    f"Took the numbers under {corner!r} as names; if wrong, add a column of names."
                )
            )
        return notes

    def _line_names(self, side: Margins, line: int | None, noun: str) -> list[str]:
        """Return the names that a column gives the rows, numbering those that it leaves blank."""
        count = len(side.grid.values)
        names = [""] * count if line is None else side.grid.columns[line]
        if "" not in names:
            return names
        first = 1 - (noun == "row" and self._starts_below_header(side))
        names = list(names)
        # The title of a row of classes may stand in another column than the names.
        above = max((at for at in side.text_rows if at < MARGIN), default=0)
        for at in range(above + 1 if above and line is not None else 0):
            spare = (side.grid.columns[column][at] for column in side.text_columns[:MARGIN])
            names[at] = names[at] or next(filter(None, spare), "")
        return [name or f"({noun} {at + first})" for at, name in enumerate(names)]

    def _starts_below_header(self, side: Margins) -> bool:
        return self.name_row is not None if side.grid is self.grid else 0 in side.text_rows
