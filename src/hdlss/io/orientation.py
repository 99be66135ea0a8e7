"""Decide whether the samples of a table lie in its rows or in its columns."""

from collections.abc import Callable, Iterator

from hdlss.errors import InputError
from hdlss.io import vocabulary
from hdlss.io.dataset import folded
from hdlss.io.margins import MARGIN, Margins, are_categories
from hdlss.io.options import Options, Orientation
from hdlss.io.sheet import Sheet

#: A reason, and how strongly it speaks for the rows of some margins being the samples.
Clue = tuple[str, Callable[[Margins], float]]


def orient(margins: Margins, options: Options, sheet: Sheet | None) -> tuple[Orientation, str]:
    """Return where the samples lie and how that is known, by the first clue that takes a side."""
    sides = margins, margins.T
    for reason, support in _clues(options, sheet):
        in_rows, in_columns = map(support, sides)
        if in_rows != in_columns:
            return "rows" if in_rows > in_columns else "columns", reason
    if options.kind not in (None, "table") or (sheet and not sheet.ordered):
        return "rows", "as is usual"  # a sheet that fits neither way gets a better message later
    raise InputError(
        "Nothing says whether the samples are the rows or the columns. Give a sample sheet with "
        "--labels, name the classes with --target, or say --samples-in rows or --samples-in columns."
    )


def _clues(options: Options, sheet: Sheet | None) -> Iterator[Clue]:
    def names(side: Margins) -> Iterator[list[str]]:
        return (side.body(texts) for texts in side.naming_columns().values())

    def titles(side: Margins) -> Iterator[str]:
        return (title for texts in side.T.naming_columns().values() for title in texts)

    def known_features(side: Margins) -> int:
        return max(len(options.measured.intersection(found)) for found in names(side.T))

    def class_columns(side: Margins) -> int:
        columns = side.grid.columns.many(side.text_columns[:MARGIN]).values()
        return any(are_categories(side.body(texts)) for texts in columns)

    def class_titles(side: Margins) -> bool:
        return any(map(vocabulary.is_class_title, _edges(side.grid.rows[0])))

    if options.expected:
        yield "by the model's features", known_features
    if sheet and not sheet.ordered:
        yield "by the sheet's ids", lambda side: max(map(sheet.agreement, names(side)))
    if named := {name for name in options.named if not (sheet and sheet.has(name))}:
        yield (
            "by the columns named",
            lambda side: len(named.intersection(map(folded, titles(side)))),
        )
    if sheet and sheet.ordered:
        yield "by the number of labels", lambda side: len(side.body_rows) - len(sheet) in (0, -1)
    yield "by the title of the classes", class_titles
    yield "by the header", lambda side: side.grid.transposed and _lists_features(side.T)
    yield "by where the annotations lie", class_columns
    if options.kind in (None, "table"):
        yield (
            "since features usually outnumber samples; if not, use --samples-in",
            lambda side: 2 * len(side.body_rows) <= len(side.T.body_rows),
        )
    yield "by the header", lambda side: not side.grid.transposed and _lists_samples(side)


def _edges(titles: list[str]) -> list[str]:
    return titles[1:MARGIN] + titles[-3:]


def _lists_features(upright: Margins) -> bool:
    header = upright.grid.rows[0]
    return any(vocabulary.titles_features(header[at]) for at in [0, *upright.text_columns[:MARGIN]])


def _lists_samples(upright: Margins) -> bool:
    return vocabulary.titles_samples(upright.grid.rows[0][0])
