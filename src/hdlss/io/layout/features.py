"""Which columns of a table are features, and which are numbers that describe the samples."""

import re
from collections.abc import Callable
from functools import cache
from itertools import takewhile
from typing import TypeVar

import numpy as np

from hdlss.data.names import folded
from hdlss.io import vocabulary
from hdlss.io.layout.margins import MARGIN, are_codes, near_edges
from hdlss.io.layout.table import Table
from hdlss.numerics.arrays import Floats

Item = TypeVar("Item")

#: A wavelength or the like, perhaps with its unit or the X that R puts before a number.
_AXIS_POINT = re.compile(r"X?([-+]?\d+([.,]\d*)?([eE][-+]?\d+)?) ?(nm|cm-1|ppm)?")
#: The most columns at an edge that their place or their values may set aside.
_FEW = 10
#: How a spreadsheet stores the days from 1990 to 2049.
_SERIAL_DATES = range(32_874, 54_789)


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
    annotations = {at for at in edges if not is_feature[at]}
    is_feature[_coded_columns(table, [at for at in edges if is_feature[at]], rows)] = False
    if table.name_row is not None:
        for inwards in range(len(titles)), range(len(titles))[::-1]:
            edge = [at for at in inwards[:MARGIN] if is_feature[at] or at in annotations]
            is_feature[_cut_off(table, edge, annotations, int(is_feature.sum()))] = False
        is_feature[_on_another_scale(table, np.flatnonzero(is_feature).tolist(), rows)] = False
    if options.expected and options.kind in (None, "table"):
        is_feature[table.grid.words[rows].any(axis=0)] = False
    if options.measured:
        is_feature[[at for at, title in enumerate(titles) if title in options.measured]] = True
    return np.flatnonzero(is_feature).tolist()


def doubtful_features(names: list[str]) -> list[str]:
    """Return the outermost names that are words, where all the others are numbered alike."""
    inner = names[_FEW : -_FEW : 1 + len(names) // MARGIN]
    if len(names) < 3 * _FEW or not vocabulary.are_numbered(inner):
        return []
    return _outermost(names, vocabulary.is_plain_word)


def _outermost(items: list[Item], test: Callable[[Item], bool]) -> list[Item]:
    """Return the few items at either end that pass a test, up to the first that fails."""
    return [*takewhile(test, items[:_FEW]), *takewhile(test, reversed(items[-_FEW:]))]


def _cut_off(table: Table, edge: list[int], annotations: set[int], count: int) -> list[int]:
    """Return the few columns that an annotation cuts off from `count` features, if named otherwise.

    The `edge` runs from the outermost column inwards.
    """
    titles = table.titles
    columns = [at for at in edge if at not in annotations]
    most = min(_FEW, count // 21)
    others = [titles[at] for at in columns[most:]]
    order = [titles[at] for at in sorted(edge) if at]
    if order in (sorted(order), sorted(order, key=folded)):  # the alphabet put them there
        return []
    found = []
    for place, at in enumerate(edge):
        outer = [column for column in edge[:place] if column not in annotations]
        if len(outer) > most:
            break
        if not outer or at not in annotations or at == table.id_column:
            continue
        title = titles[at]
        is_titled = vocabulary.describes_samples(title) and not vocabulary.is_symbol(title, others)
        if folded(title) in table.options.named or vocabulary.is_class_title(title):
            # A favourite gene may be put beside the classes, but hardly between age and sex.
            found += [c for c in outer if not vocabulary.names_measurement(titles[c], others)]
        elif is_titled or at in table.margins.text_columns:
            found += [c for c in outer if not vocabulary.is_kin(titles[c], others)]
    return found


def _on_another_scale(table: Table, columns: list[int], rows: list[int]) -> list[int]:
    """Return the outermost columns whose titles and numbers are both unlike the features'."""
    if len(columns) < 3 * _FEW:
        return []
    inner = columns[_FEW:-_FEW]
    others = [table.titles[at] for at in inner[:: 1 + len(inner) // MARGIN]]

    @cache
    def usual() -> Floats:
        places = np.ix_(rows[:: 1 + len(rows) // 20], inner[:: 1 + len(inner) // 1000])
        some = table.grid.values[places]
        return some[np.isfinite(some) & (some != 0)]

    def stands_out(at: int) -> bool:
        title, values = table.titles[at], table.grid.values[rows, at]
        values = values[np.isfinite(values)]
        if vocabulary.is_kin(title, others) or len(set(values.tolist())) < 4 or len(usual()) < 100:
            return False
        is_odd_word = vocabulary.is_plain_word(title) and vocabulary.are_numbered(others)
        is_odd = is_odd_word or all(day % 1 == 0 and int(day) in _SERIAL_DATES for day in values)
        return _differ_in_rounding(values, usual()) or (is_odd and _lie_above(values, usual()))

    return _outermost(columns, stands_out)


def _differ_in_rounding(values: Floats, usual: Floats) -> bool:
    """Tell a score among fractions, or a fraction among counts.

    Rounding to a few digits also leaves large values whole and small ones not; that is no sign.
    """
    if (values % 1).any():
        among_counts = not (usual % 1).any() and 0 < usual.min() < np.median(values)
        return bool(among_counts and np.mean(values % 1 > 0) > 0.5)
    digits = len(str(int(np.abs(values).max())))
    if digits > 5 or np.mean(usual % 1 == 0) > 0.15:
        return False
    scaled = usual / 10 ** (np.floor(np.log10(np.abs(usual))) + 1 - digits)
    return bool(np.mean(np.abs(scaled - scaled.round()) > 1e-6) > 0.5)


def _lie_above(values: Floats, usual: Floats) -> bool:
    """Tell values beyond a bounded scale, such as logarithms or methylation fractions."""
    low, high = usual.min(), usual.max()
    is_bounded = usual.mean() - low > (high - low) / 4
    return bool(is_bounded and np.median(values) > high + (high - low) / 2 and values.min() > high)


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
