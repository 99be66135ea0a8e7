"""Accuracy against dimension: the shape that all later experiments share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from hdlss.numerics.arrays import Floats
from hdlss.papers.experiments import tidy
from hdlss.papers.horikawa.looks import LOOKS
from hdlss.papers.horikawa.trials import RULES, DimensionCase, Setting, gaussian_trial
from hdlss.papers.panels import curve_grid
from hdlss.papers.runs import Effort, Trial, simulate, standard_error
from hdlss.theory.spherical import SphericalClasses

#: Accuracies that differ by no more than this count as equal.
MARGIN = 0.05
SPREADS = (0.2, 0.4, 0.6, 0.8, 1.0)
_CHUNK_DISTANCES = 60_000  # keeps a chunk's arrays in the processor's cache


@dataclass(frozen=True)
class Sweep:
    """Mean accuracies and their standard errors, as settings x rules x classes x dimensions."""

    dimensions: Sequence[int]
    settings: Sequence[Setting]
    accuracy: Floats
    error: Floats

    def curves(self, rule: int, label: int = 0) -> dict[Setting, Floats]:
        """Return one rule's accuracy on one class, for each setting."""
        return dict(zip(self.settings, self.accuracy[:, rule, label], strict=True))

    def moving(self, rule: int, direction: int, label: int = 0) -> set[Setting]:
        """Return the settings where accuracy clearly rises (+1) or falls (-1) from end to end."""
        curves = self.curves(rule, label).items()
        return {setting for setting, curve in curves if direction * (curve[-1] - curve[0]) > MARGIN}

    def bayes(self, label: int = 0) -> Floats:
        """Return the exact accuracy of the Bayes rule, as settings x dimensions."""
        errors = [
            [SphericalClasses(d, *setting).bayes_error()[label] for d in self.dimensions]
            for setting in self.settings
        ]
        return 1 - np.array(errors)

    def table(self) -> dict[str, Any]:
        """Return one row for each setting, rule, class and dimension."""
        axes: dict[str, Sequence[Any]] = {"setting": self.settings, "rule": RULES}
        axes |= {"class": ["C1", "C2"], "dimension": self.dimensions}
        columns = tidy(axes, accuracy=self.accuracy, standard_error=self.error)
        mu, sigma = zip(*columns.pop("setting"), strict=True)
        return {"mu": mu, "sigma": sigma} | columns

    def figure(
        self,
        rules: Iterable[int],
        label: int = 0,
        beside: Mapping[str, Floats] | None = None,
        titles: Sequence[Sequence[str]] | None = None,
        x_label: str = "dimension",
    ) -> Figure:
        """Draw a panel for each setting, five to a row unless `titles` lays them out."""
        if titles is None:
            names = [
                f"\N{GREEK SMALL LETTER MU} = {mu:g}, \N{GREEK SMALL LETTER SIGMA} = {sigma:g}"
                for mu, sigma in self.settings
            ]
            titles = [names[start : start + 5] for start in range(0, len(names), 5)]
        curves = {RULES[rule]: self.accuracy[:, rule, label] for rule in rules} | dict(beside or {})
        x = [(x_label, self.dimensions)] * len(titles[0])
        return curve_grid(titles, curves, LOOKS, x, f"accuracy on C{label + 1}")


def sweep(
    cell: DimensionCase,
    dimensions: Sequence[int],
    runs: int,
    effort: Effort,
    label: str,
    trial: Trial = gaussian_trial,
) -> Sweep:
    """Run `trial` on `cell` at each dimension."""
    cells = [cell._replace(n_features=d) for d in dimensions]
    chunk = _CHUNK_DISTANCES // (2 * cell.n_train * cell.n_test)
    measured = np.moveaxis(
        simulate(trial, cells, runs, chunk=chunk, effort=effort, label=label), 1, -1
    )
    return Sweep(dimensions, cell.settings, measured.mean(axis=0), standard_error(measured))


def named(settings: Iterable[Setting]) -> str:
    """List settings in a sentence."""
    return ", ".join(f"({mu:g}, {sigma:g})" for mu, sigma in sorted(settings)) or "none"
