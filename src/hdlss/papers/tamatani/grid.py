"""The grid of sample sizes, dimensions and correlations, and the errors measured on it."""

from dataclasses import dataclass
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np

from hdlss.numerics.arrays import Floats
from hdlss.papers.runs import Effort, simulate, standard_error
from hdlss.papers.tamatani.trials import (
    CANONICAL,
    LEAVE_ONE_OUT,
    NAIVE_BAYES,
    RULES,
    STRATIFIED,
    TRUE,
    Cell,
    pair_trial,
    rival_trial,
)
from hdlss.theory.gaussian import GaussianClasses

Structure = Literal["autoregressive", "equicorrelated"]
STRUCTURES: tuple[Structure, ...] = ("autoregressive", "equicorrelated")
EQUAL, UNEQUAL = 0.5, 0.25
N_INFORMATIVE = 10


class Point(NamedTuple):
    """One design of the grid."""

    n: int = 20
    d: int = 1000
    rho: float = 0.1
    structure: Structure = "autoregressive"
    share: float = EQUAL

    def cell(self) -> Cell:
        """Return the classes and their sizes."""
        means = np.zeros((2, self.d))
        means[1, :N_INFORMATIVE] = 1
        smaller = round(self.n * self.share)
        return Cell(
            GaussianClasses(means, 1, self.rho, self.structure), (smaller, self.n - smaller)
        )


class Line(NamedTuple):
    """One setting varied from a base design."""

    label: str
    fixed: str
    field: str
    values: tuple[float, ...]
    base: Point

    def points(self, structure: Structure, share: float) -> list[Point]:
        """Return the designs along the line."""
        base = self.base._replace(structure=structure, share=share)
        changes: list[dict[str, Any]] = [{self.field: value} for value in self.values]
        return [base._replace(**change) for change in changes]


LINES = (
    Line("samples n", "d = 1,000, rho = 0.1", "n", (12, 20, 40, 80), Point()),
    Line("dimension d", "n = 20, rho = 0.1", "d", (10, 30, 100, 300, 1000), Point()),
    Line("correlation rho", "n = 20, d = 100", "rho", (0.1, 0.3, 0.5, 0.7, 0.9), Point(d=100)),
)
POINTS = tuple(
    dict.fromkeys(
        point
        for share, structure, line in product((EQUAL, UNEQUAL), STRUCTURES, LINES)
        for point in line.points(structure, share)
    )
)


@dataclass(frozen=True)
class Errors:
    """Each rule's errors, as runs x points x measures x classes."""

    by_rule: list[Floats]

    def balanced(self, rule: int, measure: int, points: list[Point]) -> Floats:
        """Return runs x points errors, the mean over the two classes."""
        return self.by_rule[rule][:, [POINTS.index(p) for p in points], measure].mean(axis=-1)

    def gap(self, measure: int, points: list[Point]) -> Floats:
        """Return, as runs x points, by how much naive Bayes errs more than the canonical rule."""
        naive = self.balanced(NAIVE_BAYES, measure, points)
        return naive - self.balanced(CANONICAL, measure, points)

    def table(self) -> dict[str, Any]:
        """Return one row for each design and rule, every CV error beside the true one."""
        measures = {"true": TRUE, "leave_one_out": LEAVE_ONE_OUT, "stratified": STRATIFIED}
        rows = []
        for (position, point), (rule, name) in product(enumerate(POINTS), enumerate(RULES)):
            errors = self.by_rule[rule][:, position]
            row = point._asdict() | {"rule": name, "runs": len(errors)}
            for measure, index in measures.items():
                found = errors[:, index] if index < errors.shape[1] else np.full((2, 2), np.nan)
                row[f"{measure}_error"] = found.mean()
                row[f"{measure}_standard_error"] = standard_error(found.mean(axis=-1))
                row[f"{measure}_error_by_shares"] = found.mean(0) @ [point.share, 1 - point.share]
            rows.append(row)
        return {column: [row[column] for row in rows] for column in rows[0]}


def measure_grid(effort: Effort) -> Errors:
    """Simulate all four rules at every point."""
    cells = [point.cell() for point in POINTS]
    runs, rival_runs = effort.choose(full=(500, 80), quick=(50, 3))
    pair = simulate(
        pair_trial, cells, runs, chunk=25, effort=effort, label="Naive Bayes and the canonical rule"
    )
    rivals = simulate(
        rival_trial, cells, rival_runs, chunk=10, effort=effort, label="Fisher's rule and FAIR"
    )
    return Errors([*np.moveaxis(pair, 2, 0), *np.moveaxis(rivals, 2, 0)])
