"""Find two columns of repeated keys that together tell a table's lines apart."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from hdlss.io import vocabulary
from hdlss.io.cells.grid import Grid
from hdlss.numerics.arrays import Floats, Ints

#: How many columns of text, and how many of numbers, are tried as keys.
_MOST_KEYS = 16
#: How many are tried as halves of one key, as subject and visit are of a sample's.
_MOST_PARTS = 8


def coded(cells: Sequence[str] | Floats | Ints) -> Ints:
    """Number the distinct cells from 0."""
    if isinstance(cells, np.ndarray):
        return np.unique(cells, return_inverse=True)[1]
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(cell, len(numbers)) for cell in cells], int)


@dataclass
class Key:
    """One or two columns, with the codes of their cells on the lines looked at."""

    columns: tuple[int, ...]
    codes: Ints

    @cached_property
    def levels(self) -> int:
        return int(self.codes.max()) + 1

    @cached_property
    def ties(self) -> int:
        """The pairs of lines that share a value."""
        counts = np.bincount(self.codes)
        return int(counts @ (counts - 1)) // 2

    @property
    def evenness(self) -> float:
        """1 if all values are as frequent, and less the more they differ."""
        return len(self.codes) ** 2 / (self.levels * (2 * self.ties + len(self.codes)))

    def __add__(self, other: "Key") -> "Key":
        return Key(self.columns + other.columns, coded(self.codes * other.levels + other.codes))

    def fixes(self, codes: Ints, slack: float = 0) -> bool:
        """Tell whether lines that share a key share their code, but for a share of such pairs.

        -1 is no code.
        """
        known = codes >= 0
        own = Key((), self.codes[known])
        return (own + Key((), codes[known])).ties >= (1 - slack) * own.ties


class Lines:
    """The lines below a grid's header or, if they are many, enough of them drawn at random."""

    def __init__(self, grid: Grid, whole: bool = False) -> None:
        self.grid, self.count, self.titles = grid, len(grid.values) - 1, grid.rows[0]
        # Of k lines from a full grid, k² / 2n pairs would share both keys by chance.
        size = self.count if whole else min(self.count, max(4000, 20 * math.isqrt(self.count)))
        self.rows = 1 + np.sort(np.random.default_rng(0).choice(self.count, size, replace=False))
        values = grid.values[self.rows]
        numbers, words = (~np.isnan(values)).sum(axis=0), grid.words[self.rows].sum(axis=0)
        self.text = np.flatnonzero(words > numbers).tolist()
        self.numeric = np.flatnonzero((words <= numbers) & (numbers > 0)).tolist()
        self.columns = {at: Key((at,), coded(values[:, at])) for at in self.numeric}
        for at, texts in grid.columns.many(self.text).items():
            self.columns[at] = Key((at,), coded([texts[row] for row in self.rows.tolist()]))
        # Ids that are partly words read as NaN.
        for at in self.numeric:
            if words[at] and vocabulary.titles_ids(self.titles[at]):
                self.columns[at] = Key((at,), coded(grid.columns[at])[self.rows])

    def levels(self, key: Key) -> int:
        """Count a key's values in the whole table."""
        if len(self.rows) == self.count:
            return key.levels
        grid = self.grid
        first, *rest = (
            Key((at,), coded(grid.columns[at][1:] if at in self.text else grid.values[1:, at]))
            for at in key.columns
        )
        return sum(rest, first).levels

    def keys(self) -> list[Key]:
        """Return the columns whose values repeat, one of each set that says the same."""
        keys: list[Key] = []
        for columns in self.text, self.numeric:
            found = [self.columns[at] for at in columns]
            found = [key for key in found if key.levels > 1 and key.ties]
            found.sort(
                key=lambda key: (
                    -round(key.evenness, 1),
                    not vocabulary.titles_ids(self.titles[key.columns[0]]),
                    bool((self.grid.values[self.rows, key.columns[0]] % 1 > 0).any()),
                )
            )
            room = len(keys) + _MOST_KEYS
            for key in found:
                same = (old.levels == key.levels and old.fixes(key.codes) for old in keys)
                if len(keys) < room and not any(same):
                    keys.append(key)
        return keys

    def crossings(self) -> Iterator[tuple[Key, Key]]:
        """Yield the pairs of keys that hardly any two lines share, though chance would have it."""
        keys = self.keys()
        pairs = [pair for pair in combinations(keys, 2) if self._cross(*pair)]
        yield from sorted(
            pairs, key=lambda pair: ((pair[0] + pair[1]).ties > 0, -pair[0].ties * pair[1].ties)
        )
        if not pairs:
            parts = sorted(keys, key=lambda key: -round(key.evenness, 1))[:_MOST_PARTS]
            for first, second in combinations(parts, 2):
                both = first + second
                yield from ((both, key) for key in parts if self._cross(both, key))

    def _cross(self, first: Key, second: Key) -> bool:
        by_chance = first.ties * second.ties / math.comb(len(self.rows), 2)
        # Rounded measurements repeat too, and some pair of them avoids a few ties by luck.
        are_keys = (
            key.evenness > 0.85 or {*key.columns} <= {*self.text} for key in (first, second)
        )
        enough = 3 if all(are_keys) else 12
        return by_chance >= enough and 10 * (first + second).ties <= by_chance

    def varying(self, first: Key, second: Key) -> list[int]:
        """Return the columns of numbers that neither key fixes, less the numbers of the lines."""
        return [
            at
            for at in self.numeric
            if at not in first.columns + second.columns
            and not first.fixes(self.columns[at].codes)
            and not second.fixes(self.columns[at].codes)
            and not self._numbers_lines(at)
        ]

    def _numbers_lines(self, at: int) -> bool:
        values = self.grid.values[self.rows, at]
        if self.columns[at].ties or (values % 1).any():
            return False
        return bool((np.diff(values) > 0).all() or np.ptp(values) < self.count)
