"""Whether the classes differ in mean, in spread or in both."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hdlss.data.finding import Finding
from hdlss.evaluation import mean_or_spread
from hdlss.evaluation.likeness import unit_means
from hdlss.evaluation.signal import permutation_p_value
from hdlss.numerics.codes import first_rows
from hdlss.study.concluded import Concluded
from hdlss.study.features import Features
from hdlss.study.setup import Setup
from hdlss.study.significance import FEW, LEVEL, Significance

DifferenceKind = Literal["mean", "spread", "both", "neither", "too small"]
_KINDS: dict[tuple[bool, bool], DifferenceKind] = {
    (True, True): "both",
    (True, False): "mean",
    (False, True): "spread",
    (False, False): "neither",
}


@dataclass(frozen=True, eq=False)
class Difference(Concluded):
    """How the classes differ."""

    kind: DifferenceKind
    mean_p: float
    spread_p: float
    #: Each class's root mean squared distance from its centre, relative to the pooled value.
    spreads: tuple[float, ...]
    #: The root mean squared distance between class means (unbiased), in the same unit.
    separation: float


def describe_difference(setup: Setup, test: Significance, features: Features | None) -> Difference:
    """Test both on the distances. Neither is claimed unless the fixed `test` shows a difference."""
    distances, items = setup.cloud.distances, setup.design.items
    squares = unit_means((distances / distances.max()) ** 2, items)
    np.fill_diagonal(squares, 0)
    runs = setup.labellings[:, first_rows(items)]
    variances = mean_or_spread.class_variances(squares, runs[0])
    pooled = max(float(variances.mean()), 1e-12)
    spreads = tuple(np.sqrt(variances / pooled).tolist())
    separation = float(
        np.sqrt(max(mean_or_spread.squared_separation(squares, runs[0]), 0) / pooled)
    )
    if test.smallest_p > LEVEL:
        conclusion = Finding("difference-untestable")
        return Difference("too small", 1.0, 1.0, spreads, separation, conclusion=conclusion)

    mean_p = permutation_p_value(mean_or_spread.mean_statistics(squares, runs))
    # Distances can drown a few reliable features.
    in_few = bool(features and features.reliable.any() and test.parts[FEW] <= LEVEL < mean_p)
    if in_few:
        mean_p = test.parts[FEW]
    spread_p = 1.0
    if np.bincount(runs[0]).min() >= 3:
        spread_p = permutation_p_value(mean_or_spread.spread_statistics(squares, runs))

    kind: DifferenceKind = "neither"
    conclusion = Finding("difference-unshown")
    if test.significant:
        kind = _KINDS[mean_p <= LEVEL, spread_p <= LEVEL]
        radii = list(zip(setup.design.classes, spreads, strict=True))
        conclusion = Finding(
            "difference",
            kind=kind,
            mean_p=mean_p,
            spread_p=spread_p,
            in_few=in_few,
            widest=radii[np.argmax(spreads)],
            tightest=radii[np.argmin(spreads)],
        )
    return Difference(kind, mean_p, spread_p, spreads, separation, conclusion=conclusion)
