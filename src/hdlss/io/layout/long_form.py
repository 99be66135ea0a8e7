"""Recognise a table with a line for each value, whose lines would pass for samples.

Its lines are told apart by two crossed keys, the sample and the feature. So are those of a wide
table of subjects and visits; but that has more columns of values than a subject has lines.
"""

import re
from dataclasses import dataclass

import numpy as np

from hdlss.audience import option
from hdlss.data.labels import MISSING
from hdlss.data.names import folded, squeezed
from hdlss.errors import InputError, listed
from hdlss.io import vocabulary
from hdlss.io.cells.grid import Grid
from hdlss.io.layout.keys import Key, Lines, coded
from hdlss.io.layout.pivot import Roles
from hdlss.io.options import Options
from hdlss.io.sheets.sheet import Sheet
from hdlss.numerics.arrays import Ints

#: No export has more numbers to say about one value.
_MOST_NUMBERS = 200
#: Few designs measure a subject more often.
_MOST_VISITS = 8
#: The share of a sample's pairs of lines that may differ in their class.
_TYPOS = 0.1


@dataclass
class _Reading:
    """A way of reading a table as long."""

    lines: Lines
    sample: Key
    feature: Key
    values: list[int]
    #: Whether the classes or the sheet show which key is the sample's.
    anchored: bool

    def titles(self, columns: tuple[int, ...] | list[int]) -> list[str]:
        return [self.lines.titles[at] or f"(column {at + 1})" for at in columns]

    def is_likely(self) -> bool:
        """Weigh it against a wide table. Titles count only where the shape allows either."""
        width = len(self.values)
        if width <= 1:
            return width == 1
        samples, features = map(self.lines.levels, (self.sample, self.feature))
        # In a sparse grid, such as subjects by dates, what counts is how many each has.
        if (filled := self.lines.count / (samples * features)) < 1 / 3:
            samples, features = round(filled * samples), round(filled * features)
        fewer = min(features, samples)
        keys = self.titles(self.sample.columns + self.feature.columns)
        if fewer <= 3 * width and all(map(_titles_design, keys[-1:] if self.anchored else keys)):
            return False
        is_titled = vocabulary.titles_features(keys[-1])
        if self.anchored and is_titled and features > min(width, _MOST_VISITS):
            return True
        if self._values_are_alike() and (
            fewer <= width or not (self.anchored or any(map(vocabulary.titles_samples, keys)))
        ):
            return False
        if not self.anchored and fewer <= min(width, _MOST_VISITS):
            # A few runs; or else the visits of many subjects, or the charges of many peptides.
            names_runs = vocabulary.titles_samples(keys[0])
            return names_runs and features > (width if is_titled else 10 * width)
        return features > width and (features > _MOST_VISITS or features >= 2 * width)

    def _values_are_alike(self) -> bool:
        """Tell columns that are peers, as samples or features are, from a value and its scores."""
        titles = self.titles(self.values)
        if vocabulary.are_numbered(titles):
            return True
        if self.anchored:
            return False
        sizes = np.nanmean(np.abs(self.lines.grid.values[self.lines.rows][:, self.values]), 0)
        is_plain = 2 * sum(map(vocabulary.is_plain_word, titles)) > len(titles)
        are_few = len(titles) < min(self.sample.levels, self.feature.levels)
        return bool(sizes.max() < 5 * sizes.min()) and not (is_plain and are_few)

    def roles(self, options: Options) -> Roles:
        """Return the columns to pivot on, or refuse if they are in doubt."""
        titles = self.lines.titles
        values = [at for at in self.values if vocabulary.titles_values(titles[at])] or self.values
        if options.quantity:
            values = [
                at for at in self.values if squeezed(titles[at]) == squeezed(options.quantity)
            ]
        sample, feature = self.titles(self.sample.columns), self.titles(self.feature.columns)[0]
        is_told = vocabulary.titles_samples(sample[0]) != vocabulary.titles_samples(feature)
        if len(values) == 1 and (self.anchored or is_told or _is_titled(self.lines, self.feature)):
            return Roles(self.sample.columns, self.feature.columns[0], values[0])
        names = sorted(self.titles(values or self.values), key=vocabulary.describes_features)
        raise InputError(
            f"This table seems to have a line for each value: the sample in {listed(sample)}, the "
            f"feature in {feature!r} and the value in {'one of ' * (len(names) > 1)}"
            f"{listed(names, 4)}. If so, give {option('id_column', ','.join(sample))}, "
            f"{option('feature_column', feature)} and {option('quantity', names[0])}. If each line "
            f"is a sample or a feature, read it with {option('keep', names[:1])}."
        )


def find_roles(
    grid: Grid, options: Options, sheet: Sheet | None, is_sample: bool = False
) -> Roles | None:
    """Find the columns of an upright grid that has a line for each value; None if it has not.

    If the grid `is_sample` of a file's lines, only a plain case is settled.
    """
    height, width = grid.values.shape
    is_tall = width >= 3 and height >= max(8, width) and not _is_known_wide(grid, options, sheet)
    if is_tall and np.count_nonzero(~np.isnan(grid.values[1:9]).all(axis=0)) <= _MOST_NUMBERS:
        lines = Lines(grid, whole=is_sample)
        classes = _classes(lines, options, sheet)
        for pair in lines.crossings():
            reading = _reading(lines, pair, classes, sheet, options)
            if reading and (reading.is_likely() or (options.feature_column and reading.values)):
                is_plain = len(reading.values) == 1 and not _are_pairs(lines, *pair)
                return reading.roles(options) if is_plain or not is_sample else None
    if options.feature_column:
        raise InputError(
            f"With {option('feature_column')}, also name the column of samples with "
            f"{option('id_column')} and that of values with {option('quantity')}."
        )
    return None


def _are_pairs(lines: Lines, first: Key, second: Key) -> bool:
    """Tell whether both keys name the same things, as in a list of distances."""
    ours, theirs = (set(lines.grid.columns[key.columns[0]]) for key in (first, second))
    return 2 * len(ours & theirs) > max(len(ours), len(theirs))


def _is_known_wide(grid: Grid, options: Options, sheet: Sheet | None) -> bool:
    """Tell whether the caller, a model or the sheet names columns as features or as samples."""
    titles = grid.rows[0]
    if options.samples_in == "columns" or options.measured.intersection(titles):
        return True
    if sheet and len(sheet.pair(titles)[1].pairs) > 1:
        return True
    # Classes that are in no column are in a row, above their samples.
    target = folded(options.target or "")
    return bool(target) and not sheet and target not in map(folded, titles)


def _classes(lines: Lines, options: Options, sheet: Sheet | None) -> Ints | None:
    """Return each line's class, or -1, if the table or a list of labels gives one."""
    is_target = [
        folded(title) == folded(options.target)
        if options.target
        else not sheet and vocabulary.is_class_title(title)
        for title in lines.titles
    ]
    if sheet and sheet.ordered and len(sheet) == lines.count:
        texts = ["", *next(iter(sheet.columns.values()))]
    elif sum(is_target) == 1:
        texts = lines.grid.columns[is_target.index(True)]
    else:
        return None
    texts = [texts[row] for row in lines.rows.tolist()]
    codes = np.where([text in MISSING for text in texts], -1, coded(texts))
    return codes if len(set(texts) - MISSING) > 1 else None


def _reading(
    lines: Lines, pair: tuple[Key, Key], classes: Ints | None, sheet: Sheet | None, options: Options
) -> _Reading | None:
    """Decide which key is the sample's: the one in the sheet, or the one that fixes the class."""
    values = lines.varying(*pair)
    ways = [way for way in (pair, pair[::-1]) if len(way[1].columns) == 1]
    told = [way for way in ways if _is_told(lines, *way, options)]
    ways, anchored = told or ways, bool(told)
    if sheet and not sheet.ordered and not anchored:
        found = [way for way in ways if _in_sheet(lines, way[0], sheet)]
        anchored = bool(found)
        if not found and any(_in_sheet(lines, key, sheet) for key in _line_ids(lines)):
            return None
        ways = found or ways
    if classes is not None and not anchored:
        ways = [way for way in ways if way[0].fixes(classes, _TYPOS)]
        count = len(np.unique(classes[classes >= 0]))
        anchored = any(sample.levels > count for sample, _ in ways)
        if not anchored and len(values) > 1:  # the key is the class itself, as before and after are
            ways = [way for way in ways if _is_titled(lines, way[1])]
    if not ways:
        return None
    sample, feature = max(
        ways,
        key=lambda way: (
            _is_titled(lines, way[1]),
            vocabulary.titles_samples(lines.titles[way[0].columns[0]]),
            way[1].levels,
        ),
    )
    return _Reading(lines, sample, feature, values, anchored)


def _is_told(lines: Lines, sample: Key, feature: Key, options: Options) -> bool:
    """Tell whether the caller names either key, or a model knows the features."""
    ours, theirs = (folded(lines.titles[key.columns[0]]) for key in (sample, feature))
    if (
        ours
        and theirs
        and (
            ours == folded(options.id_column or "")
            or theirs == folded(options.feature_column or "")
        )
    ):
        return True
    names = set(lines.grid.columns[feature.columns[0]]) if options.expected else set()
    return 2 * len(names & options.measured) > len(names)


def _line_ids(lines: Lines) -> list[Key]:
    return [
        key
        for at, key in lines.columns.items()
        if not key.ties and (at == 0 or at in lines.text or vocabulary.titles_ids(lines.titles[at]))
    ]


def _in_sheet(lines: Lines, key: Key, sheet: Sheet) -> bool:
    """Tell whether a key's values are the sheet's ids, in any of its columns."""
    for texts in lines.grid.columns.many(key.columns).values():
        if sheet.agreement(list(dict.fromkeys(texts[1:]))) > 0.25:
            return True
    return False


def _is_titled(lines: Lines, feature: Key) -> bool:
    return vocabulary.titles_features(lines.titles[feature.columns[0]])


def _titles_design(title: str) -> bool:
    """Tell a title such as ``Visit`` or ``Patient ID`` from ``Assay ID`` or a bare ``ID``."""
    bare = re.sub(r"[\W_]*id$", "", title, flags=re.IGNORECASE)
    return vocabulary.describes_samples(bare)
