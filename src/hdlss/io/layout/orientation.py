"""Decide whether the samples of a table lie in its rows or in its columns."""

from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from hdlss.audience import option
from hdlss.data.changes import DataChange
from hdlss.data.names import folded
from hdlss.errors import InputError
from hdlss.io import vocabulary
from hdlss.io.layout.margins import MARGIN, Margins, are_categories
from hdlss.io.options import Options, Orientation
from hdlss.io.sheets.matching import is_counter, pair_ids
from hdlss.io.sheets.sheet import Sheet

#: A reason, and how strongly it speaks for the rows of some margins being the samples.
Clue = tuple[str, Callable[[Margins], float]]


class _Guess(str):
    """A reason that is only what tables are usually like."""


class _WeakGuess(_Guess):
    """One that a table which lists features would mislead."""


def orient(
    margins: Margins, options: Options, sheet: Sheet | None
) -> tuple[Orientation, list[str]]:
    """Return where the samples lie, by the first clue that takes a side, and a note of it."""
    sides = margins, margins.T
    for reason, support in _clues(options, sheet):
        in_rows, in_columns = map(support, sides)
        if in_rows != in_columns:
            if in_rows and isinstance(reason, _WeakGuess) and _may_list_features(margins):
                break
            return _noted("rows" if in_rows > in_columns else "columns", reason)
    if options.kind not in (None, "table") or options.expected or (sheet and not sheet.ordered):
        # A sheet or model that fits neither way is refused later.
        return _noted("rows", "as is usual")
    raise InputError(
        "Nothing says whether the samples are the rows or the columns. Give a sample sheet with "
        f"{option('labels')}, name the classes with {option('target')}, or add "
        f"{option('samples_in', 'rows')} (or columns)."
    )


def _noted(samples_in: Orientation, reason: str) -> tuple[Orientation, list[str]]:
    note = f"Took the {samples_in} as samples, {reason}."
    return samples_in, [DataChange(note) if isinstance(reason, _Guess) else note] if reason else []


def _clues(options: Options, sheet: Sheet | None) -> Iterator[Clue]:
    def names(side: Margins) -> Iterator[list[str]]:
        return (side.body(texts) for texts in side.naming_columns().values())

    def titles(side: Margins) -> Iterator[str]:
        return (title for texts in side.T.naming_columns().values() for title in texts)

    def known_features(side: Margins) -> int:
        return max(len(options.measured.intersection(found)) for found in names(side.T))

    def class_columns(side: Margins) -> int:
        columns = side.grid.columns.many(side.text_columns[:MARGIN]).values()
        # Adducts and gene types repeat too, so their table's shape comes first.
        is_tall = has_few_rows(side.T, 2) and not vocabulary.titles_samples(side.grid.rows[0][0])
        return any(
            are_categories(side.body(texts))
            for texts in columns
            if side.grid.transposed or not is_tall or vocabulary.describes_samples(texts[0])
        )

    def locates_peaks(side: Margins) -> bool:
        tests = vocabulary.titles_mass, vocabulary.titles_retention
        titles = side.grid.columns[0][:MARGIN]
        return side.grid.transposed and all(any(map(test, titles)) for test in tests)

    def holds_classes(side: Margins, named: set[str]) -> bool:
        columns = side.grid.columns.many(side.text_columns[:MARGIN]).values()
        titled = (texts for texts in columns if named & {*map(folded, texts[:MARGIN])})
        return any(are_categories(side.body(texts)) for texts in titled)

    def class_titles(side: Margins) -> bool:
        counts = Counter(_edges(side.grid.rows[0]))  # a "disease" that repeats is itself a class
        return any(vocabulary.is_class_title(title) for title in counts if counts[title] == 1)

    def is_square(side: Margins) -> bool:
        if side.grid.transposed or abs(len(side.body_rows) - len(side.T.body_rows)) > 1:
            return False
        if not np.nan_to_num(side.grid.values[::-1, ::-1].diagonal()[:-1]).any():
            return True
        ids, header = side.body(side.grid.columns[0]), side.T.body(side.grid.rows[0])
        return not is_counter(ids) and len(pair_ids(ids, header).pairs) >= len(ids) - 1 > 0

    def has_few_rows(side: Margins, ratio: int, least_columns: int = 0) -> bool:
        return max(ratio * len(side.body_rows), least_columns) <= len(side.T.body_rows)

    def names_features(side: Margins, columns: list[int]) -> bool:
        titles = (side.grid.columns[0][at] for at in columns)
        return side.grid.transposed and any(map(vocabulary.titles_features, titles))

    by_shape = _Guess(
        f"since features usually outnumber samples; if not, use {option('samples_in')}"
    )
    if options.expected:
        yield "by the model's features", known_features
    if options.kind in (None, "distances"):
        yield "", is_square  # either way will do, so there is nothing to note
    if sheet and not sheet.ordered:
        yield "by the sheet's ids", lambda side: any(map(sheet.lists, names(side)))  # the quickest
        yield "by the sheet's ids", lambda side: max(map(sheet.agreement, names(side)))
    if named := {name for name in options.named if not (sheet and sheet.has(name))}:
        yield "by the columns named", lambda side: len(named & {*map(folded, titles(side))})
        yield "by the columns named", lambda side: holds_classes(side, named)
    if options.expected:
        count = len(options.expected.features)
        yield "by the number of features", lambda side: len(side.T.body_rows) - count in (0, -1)
    if sheet:
        yield "by the number of labels", lambda side: len(side.body_rows) - len(sheet) in (0, -1)
    yield "by the header", lambda side: names_features(side, [0]) or locates_peaks(side)
    if options.kind in (None, "table"):
        yield by_shape, lambda side: has_few_rows(side, 10, 2000)
    yield _WeakGuess("by the title of the classes"), class_titles
    yield "by the header", lambda side: names_features(side, side.text_rows[:MARGIN])
    yield _WeakGuess("by where the annotations lie"), class_columns
    if options.kind in (None, "table"):
        yield by_shape, lambda side: has_few_rows(side, 2)
    yield "by the header", lambda side: not side.grid.transposed and _lists_samples(side)


def _edges(titles: list[str]) -> list[str]:
    return titles[1:MARGIN] + titles[MARGIN:][-3:]


def _may_list_features(upright: Margins) -> bool:
    """Tell whether a column of classes could as well be one of lipid classes or gene types."""
    corner = upright.grid.rows[0][0]
    has_names = 0 in upright.text_columns and folded(corner) != "id" and not _lists_samples(upright)
    return has_names and len(upright.body_rows) > max(20, 3 * len(upright.T.body_rows))


def _lists_samples(upright: Margins) -> bool:
    return vocabulary.titles_samples(upright.grid.rows[0][0])
