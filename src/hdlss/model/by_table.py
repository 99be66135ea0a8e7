"""Steps for several tables that stand side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hdlss.data.tables import without_values
from hdlss.model.preparation import InPlace
from hdlss.model.site_views import Rescale
from hdlss.model.step import Step, apply_steps
from hdlss.numerics.arrays import Bools, Floats, Ints, Table, dense

Columns = slice | Ints

#: How far the errors of two tables go together. Estimating it did no better on real studies.
CORRELATION = 0.5
_PROBED_COLUMNS = 20


def as_slice(columns: Ints) -> Columns:
    """Return rising columns as a slice if they have no gaps, which spares a copy."""
    unbroken = len(columns) and columns[-1] - columns[0] == len(columns) - 1
    return slice(int(columns[0]), int(columns[-1]) + 1) if unbroken else columns


class OwnSteps(NamedTuple):
    """Some columns, the steps that prepare them, and the factor that follows."""

    columns: Columns
    steps: tuple[InPlace, ...]
    gain: float

    @property
    def with_gain(self) -> tuple[InPlace, ...]:
        """The steps, and last the factor."""
        return self.steps if self.gain == 1 else (*self.steps, Rescale(self.gain, 0.0))


@dataclass(frozen=True, eq=False)
class ByTable(InPlace, Step, kind="by_table"):
    """Give each table its own `steps` and then its gain; `owners` is each column's table.

    If the tables are `whole`, unlike a panel's, a sample that lacks one keeps its gaps there: they
    are no readings too faint to detect.
    """

    owners: Ints
    steps: tuple[tuple[InPlace, ...], ...]
    gains: tuple[float, ...]
    whole: bool

    keeps_zeros = False

    @cached_property
    def tables(self) -> list[OwnSteps]:
        """Each table's part."""
        return [
            OwnSteps(as_slice(np.flatnonzero(self.owners == number)), *own)
            for number, own in enumerate(zip(self.steps, self.gains, strict=True))
        ]

    def rewrite(self, rows: Floats) -> None:
        for table in self.tables:
            if (block := np.array(rows[:, table.columns], order="C")).size:
                lacking = without_values(block) & self.whole
                for step in table.with_gain:
                    step.rewrite(block)
                block[lacking] = np.nan
                rows[:, table.columns] = block


def steps_by_table(steps: Sequence[InPlace]) -> tuple[list[OwnSteps], Sequence[InPlace]]:
    """Split a model's preparation into that of each table, be it only one, and what follows."""
    if steps and isinstance(steps[0], ByTable):
        return steps[0].tables, steps[1:]
    return [OwnSteps(slice(None), tuple(steps), 1.0)], ()


@dataclass(frozen=True, eq=False)
class TableScores(Step, kind="table_scores"):
    """Class scores from one table, whose columns begin at `start`.

    `means` are its training means, and `strength` is the usual size of the scores.
    """

    start: int
    means: Floats
    steps: tuple[Step, ...]
    strength: float

    @property
    def columns(self) -> slice:
        return slice(self.start, self.start + len(self.means))

    def apply(self, X: Table) -> Floats:
        scores: Floats = apply_steps(self.steps, dense(X[:, self.columns]))
        return scores

    def weights(self, X: Table) -> Floats:
        """Return the strength for each sample, or zero if it lacks the table."""
        return self.strength * ~at_means(dense(X[:, self.columns]), self.means)


@dataclass(frozen=True, eq=False)
class TableSum(Step, kind="table_sum"):
    """Add up the evidence of the tables that a sample has."""

    members: tuple[TableScores, ...]
    n_classes: int

    def apply(self, X: Table) -> Floats:
        parts = [(one.apply(X), one.weights(X)) for one in self.members]
        return summed(parts, (X.shape[0], self.n_classes))


def summed(parts: Sequence[tuple[Floats, Floats]], shape: tuple[int, int]) -> Floats:
    """Pool the tables' scores, each given with its weights."""
    total = np.zeros(shape)
    for (scores, _), factor in zip(parts, factors([own for _, own in parts]), strict=True):
        total += scores * factor[:, None]
    return total


def factors(weights: Sequence[Floats]) -> Iterator[Floats]:
    """Yield what multiplies each table's scores, so that their sum is calibrated as they are.

    Evidence that two tables share must count once. A table that is alone, or has only weak
    company, keeps its scores; two of equal strength get two thirds.
    """
    squares, total = sum(np.square(one) for one in weights), sum(weights)
    variance = CORRELATION * np.square(total) + (1 - CORRELATION) * squares
    for one in weights:
        yield (one > 0) * squares / np.where(variance > 0, variance, 1)


def at_means(values: Floats, means: Floats) -> Bools:
    """Mark the prepared samples that lack a table, for which they were given its means."""

    def close(rows: Floats, wanted: Floats) -> Bools:
        return np.asarray(np.isclose(rows, wanted, rtol=1e-5, atol=1e-4).all(axis=-1))

    marks = close(values[:, :_PROBED_COLUMNS], means[:_PROBED_COLUMNS])
    for row in np.flatnonzero(marks):
        marks[row] = close(values[row], means)
    return marks
