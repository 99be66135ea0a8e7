"""Which rows belong together, and so how they may be split and permuted."""

import re
from dataclasses import dataclass

import numpy as np

from hdlss.engine.permutations import permuted_labels
from hdlss.errors import InputError, listed
from hdlss.evaluation.dependence import crossed, joined
from hdlss.evaluation.signal import distinct_labellings
from hdlss.io.dataset import Texts
from hdlss.numerics.arrays import Bools, Ints

#: With this many subjects in several classes, swapping whole specimens can reach p < 0.01.
ENOUGH_PAIRS = 8


@dataclass(frozen=True, eq=False)
class Design:
    """Integer codes for each row."""

    labels: Ints
    #: Independent of each other; no fold splits one.
    units: Ints
    #: Repeat measurements of one specimen share a code, and move together in permutations.
    specimens: Ints
    batches: Ints | None

    @property
    def groups(self) -> Ints | None:
        """The units, or None when every row is its own."""
        return self.units if self.units.max() + 1 < len(self.units) else None

    @property
    def paired(self) -> Bools:
        """Which rows belong to a unit that holds several classes."""
        cells = np.unique(crossed(self.units, self.labels), return_index=True)[1]
        return np.bincount(self.units[cells])[self.units] > 1

    @property
    def items(self) -> Ints:
        """What tests count: a unit with one class, or a specimen of a unit with several."""
        return crossed(self.units, np.where(self.paired, self.specimens, -1))

    def labellings(self, count: int, rng: np.random.Generator) -> Ints:
        """Return the true labels above up to `count` different ones that the design allows."""
        design = self.units, self.batches, self.specimens
        for draws in (count, 8 * count):  # few possibilities make repeats, so draw more
            runs = distinct_labellings(
                self.labels, permuted_labels(self.labels, draws, rng, *design)
            )
            if len(runs) > count:
                break
        return runs[: count + 1]


def codes(values: Texts) -> Ints:
    """Number the distinct values; each empty one stands alone."""
    numbers = np.unique(values, return_inverse=True)[1]
    alone = np.where(values == "", np.arange(len(values)), -1)
    return crossed(numbers, alone)


def given_design(
    labels: Ints, groups: Texts | None, replicates: Texts | None, batches: Texts | None
) -> Design:
    """Return the design that the user described."""
    rows = np.arange(len(labels))
    units = rows if groups is None else codes(groups)
    specimens: Ints = rows
    if replicates is not None:
        specimens = codes(replicates)
        if groups is not None:
            specimens = crossed(specimens, units)
        if crossed(specimens, labels).max() > specimens.max():
            raise InputError(
                "--replicates must give the repeat measurements of one specimen a name of their "
                "own, but some samples share a name and differ in class. For a column that names "
                "subjects, use --groups; one that merely counts the repeats (1, 2, 3) will not do."
            )
    if batches is not None:
        batches = np.unique(batches, return_inverse=True)[1]
    return Design(labels, joined(units, specimens), specimens, batches)


def with_safe_specimens(design: Design) -> Design:
    """Count a subject's samples of one class as one specimen, as they may be repeat measurements.

    With a handful of subjects that would leave no test, so their samples are trusted. Two
    subjects can show nothing about others in either case.
    """
    if design.units.max() > 1 and len(np.unique(design.units[design.paired])) < ENOUGH_PAIRS:
        return design
    return Design(design.labels, design.units, crossed(design.units, design.labels), design.batches)


def ids_to_groups(samples: list[str], pattern: str) -> Texts:
    """Take each sample's subject out of its id: the pattern's groups, or else its whole match."""
    try:
        matches = [re.search(pattern, sample) for sample in samples]
    except re.error as error:
        raise InputError(f"--group-pattern is not a regular expression: {error}.") from None
    found = [
        "" if match is None else "-".join(filter(None, match.groups() or [match[0]]))
        for match in matches
    ]
    if missed := [sample for sample, name in zip(samples, found, strict=True) if not name]:
        raise InputError(
            f"--group-pattern {pattern!r} finds no subject in {listed(missed)}. "
            "For ids such as 03-212A, use '^(.*\\d)[A-Z]$'."
        )
    return np.array(found)
