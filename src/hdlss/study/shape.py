"""The samples as a cloud of points: its axes, its map, and how the classes lie in it."""

from dataclasses import dataclass

import numpy as np

from hdlss.evaluation import mean_or_spread
from hdlss.evaluation.geometry import nearest_rows
from hdlss.evaluation.signal import NEIGHBOURS, permutation_p_value
from hdlss.numerics.arrays import Floats, Ints
from hdlss.study.design import Design
from hdlss.study.parts import Difference, SampleMap
from hdlss.study.words import p_equals


@dataclass(frozen=True, eq=False)
class Shape:
    """Distances between all samples and their principal coordinates, found without labels."""

    distances: Floats
    gram: Floats
    #: The positive eigenvalues of `gram`, largest first, and their n x r eigenvectors.
    values: Floats
    axes: Floats

    def nearest(self, units: Ints) -> Ints:
        """Return each sample's nearest neighbours outside its own unit."""
        return nearest_rows(self.distances, units, min(NEIGHBOURS, max(1, len(units) // 5)))

    def sample_map(self, description: str) -> SampleMap:
        """Return the first two principal coordinates."""
        shown = min(2, len(self.values))
        coordinates, explained = np.zeros((len(self.axes), 2)), np.zeros(2)
        axes = self.axes[:, :shown]
        signs = np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(shown)])
        coordinates[:, :shown] = axes * signs * np.sqrt(self.values[:shown]) * self.distances.max()
        explained[:shown] = self.values[:shown] / self.values.sum()
        return SampleMap(coordinates, (float(explained[0]), float(explained[1])), description)


def shape_of(distances: Floats) -> Shape:
    """Decompose a distance matrix, in units of its largest entry."""
    gram = -0.5 * (distances / distances.max()) ** 2
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    values, axes = np.linalg.eigh(gram)
    kept = np.flatnonzero(values > 1e-10 * values[-1])[::-1]
    return Shape(distances, gram, values[kept], axes[:, kept])


def describe_difference(
    distances: Floats,
    design: Design,
    runs: Ints,
    classes: tuple[str, ...],
    overall_p: float,
    sparse_p: float | None,
    level: float,
) -> Difference:
    """Say whether the classes differ in mean, in spread or both.

    Neither is claimed unless `overall_p` shows that they differ at all. `sparse_p` is the
    evidence of reliable single features, which distances can drown.
    """
    items = design.items
    first = np.unique(items, return_index=True)[1]
    members = np.eye(len(first))[items] / np.bincount(items)
    squares = members.T @ (distances / distances.max()) ** 2 @ members
    np.fill_diagonal(squares, 0)
    runs = runs[:, first]
    variances = mean_or_spread.class_variances(squares, runs[0])
    pooled = max(float(variances.mean()), 1e-12)
    spreads = tuple(np.sqrt(variances / pooled).tolist())
    separation = float(
        np.sqrt(max(mean_or_spread.squared_separation(squares, runs[0]), 0) / pooled)
    )
    if 1 / len(runs) > level:
        summary = "The design allows no test of whether the classes differ in mean or in spread."
        return Difference("too small", 1.0, 1.0, spreads, separation, summary)

    mean_p = permutation_p_value(mean_or_spread.mean_statistics(squares, runs))
    in_few = sparse_p is not None and sparse_p <= level < mean_p
    if in_few and sparse_p is not None:
        mean_p = sparse_p
    spread_p = 1.0
    if np.bincount(runs[0]).min() >= 3:
        spread_p = permutation_p_value(mean_or_spread.spread_statistics(squares, runs))

    widest, tightest = int(np.argmax(spreads)), int(np.argmin(spreads))
    mean = f"in mean ({p_equals(mean_p)}{', in a few features only' * in_few})"
    spread = f"in spread ({p_equals(spread_p)})"
    wider = (
        f" {classes[widest]!r} is the most spread out, with a radius of {spreads[widest]:.2f} "
        f"against {spreads[tightest]:.2f} for {classes[tightest]!r}."
    )
    if overall_p > level:
        summary = "The classes are not shown to differ, so neither in mean nor in spread."
        return Difference("neither", mean_p, spread_p, spreads, separation, summary)
    if mean_p <= level and spread_p <= level:
        summary = f"The classes differ both {mean} and {spread}.{wider}"
        return Difference("both", mean_p, spread_p, spreads, separation, summary)
    if mean_p <= level:
        summary = f"The classes differ {mean}; no difference was found {spread}."
        return Difference("mean", mean_p, spread_p, spreads, separation, summary)
    if spread_p <= level:
        summary = (
            f"The classes differ {spread}; no difference was found {mean}.{wider} Rules on "
            "dissimilarities can use this, and linear rules cannot."
        )
        return Difference("spread", mean_p, spread_p, spreads, separation, summary)
    summary = f"No overall difference was found {mean} or {spread}."
    return Difference("neither", mean_p, spread_p, spreads, separation, summary)
