"""What a reproduction finds: tables, figures, and claims marked by the numbers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, Literal

from matplotlib.figure import Figure

from hdlss.numerics.arrays import Floats
from hdlss.papers.runs import Effort


@dataclass(frozen=True)
class Claim:
    """A statement, the test it had to pass, and what was measured."""

    statement: str
    criterion: str
    measured: str
    held: bool
    source: Literal["paper", "ours"] = "paper"

    @property
    def verdict(self) -> str:
        """The mark in words."""
        return "held" if self.held else "did not hold"


@dataclass(frozen=True)
class Plot:
    """A figure; `name` is also that of its file."""

    name: str
    title: str
    caption: str
    figure: Figure


@dataclass(frozen=True)
class Experiment:
    """One experiment. Its table is written as ``<name>.csv``."""

    name: str
    title: str
    design: str
    table: Mapping[str, Any]
    plots: Sequence[Plot]
    claims: Sequence[Claim] = field(default_factory=tuple)


@dataclass(frozen=True)
class Paper:
    """A paper and the experiments that reproduce it."""

    title: str
    citation: str
    summary: str
    experiments: Sequence[Callable[[Effort], Experiment]]


def tidy(axes: Mapping[str, Sequence[Any]], **measures: Floats) -> dict[str, Any]:
    """Flatten arrays that share labelled axes into columns, one row for each cell."""
    labels = zip(*product(*axes.values()), strict=True)
    columns: dict[str, Any] = dict(zip(axes, labels, strict=True))
    return columns | {name: values.ravel() for name, values in measures.items()}
