"""A rectangle of cells, header included, that can be seen either way up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from hdlss.io.cells.numbers import NumberStyle
from hdlss.numerics.arrays import Bools, Floats


class LazyTexts:
    """The text of some rows, or of some columns, fetched when first asked for.

    Ids such as ``007`` and ``1.10`` must stay as written, yet keeping the text of every cell
    would take more memory than the numbers do.
    """

    def __init__(self, fetch: Callable[[list[int]], list[list[str]]]) -> None:
        self.fetch = fetch
        self.known: dict[int, list[str]] = {}

    def __getitem__(self, place: int) -> list[str]:
        return self.many([place])[place]

    def many(self, places: Sequence[int]) -> dict[int, list[str]]:
        """Return several at the cost of one pass through the file."""
        if absent := sorted(set(places) - self.known.keys()):
            self.known.update(zip(absent, self.fetch(absent), strict=True))
        return {place: self.known[place] for place in places}


@dataclass
class Grid:
    """The cells of a table as numbers, with their text on request."""

    #: NaN where a cell is missing or is a word.
    values: Floats
    words: Bools
    rows: LazyTexts
    columns: LazyTexts
    #: The file's number for each of its lines, and how many cells each line had.
    line_numbers: Sequence[int]
    widths: Sequence[int]
    style: NumberStyle
    notes: list[str] = field(default_factory=list)
    #: Whether the first line is known to be a header, as a data frame's is.
    headed: bool = False
    transposed: bool = False

    @property
    def T(self) -> "Grid":
        return replace(
            self,
            values=self.values.T,
            words=self.words.T,
            rows=self.columns,
            columns=self.rows,
            transposed=not self.transposed,
        )

    @property
    def upright(self) -> "Grid":
        """The grid as it lies in its file."""
        return self.T if self.transposed else self
