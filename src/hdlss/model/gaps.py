"""Tell whether the values that a sample lacks could change its class."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hdlss.model.baseline import Baseline
from hdlss.model.step import Step
from hdlss.numerics.arrays import Floats, Ints

Scorer = Callable[[Floats], Floats]

#: Up to this many features, or this many gaps, every gap may take its worst value at once.
NARROW, FEW_GAPS = 50, 3
REACH, JOINT_REACH = 3.0, 2.5  # standard deviations: of one value, and of many values' effect
LEVELS, DRAWS = 5, 12


@dataclass(frozen=True, eq=False)
class Plausible(Step, kind="plausible"):
    """What prepared values are like: K x d class `means`, the `spread` about them, and a floor.

    `faint` says that training filled gaps with a low value, as readings too faint to detect.
    """

    means: Floats
    spread: Floats
    lowest: float
    faint: bool
    #: What adapting to another site needs, which only a cross-validated model knows.
    baseline: Baseline | None = None

    def could_change(self, row: Floats, gaps: Ints, call: int, score: Scorer) -> bool:
        """Tell whether plausible values in the `gaps` of a prepared row give another class."""

        def margins(fillings: Floats) -> Floats:
            rows = np.tile(row, (len(fillings), 1))
            rows[:, gaps] = fillings
            scores = score(rows)
            return scores[:, [call]] - scores

        means, spread = self.means[:, gaps], self.spread[gaps]
        if len(row) <= NARROW or len(gaps) <= FEW_GAPS:
            low = np.maximum(means.min(axis=0) - REACH * spread, self.lowest)
            levels = np.linspace(low, means.max(axis=0) + REACH * spread, LEVELS)
            return _worst_margin(row[gaps], levels, margins) < 0
        # Many values are never all extreme: they follow some class, and scatter about it.
        noise = np.random.default_rng(0).standard_normal((DRAWS, len(gaps)))
        centre = means.mean(axis=0)
        tried = margins(np.vstack([centre + noise * spread, centre, means]))
        drawn, central, by_class = tried[:DRAWS], tried[DRAWS], tried[DRAWS + 1 :]
        bias = np.minimum(drawn.mean(axis=0) - central, 0)  # some rules read the scatter itself
        return bool((by_class + bias < JOINT_REACH * drawn.std(axis=0, ddof=1)).any())


def _worst_margin(filled: Floats, levels: Floats, margins: Scorer) -> float:
    """Try each gap's levels alone, then together those that most favour each other class."""
    places = np.arange(len(filled))
    trials = np.where(places[:, None, None] == places, levels, filled)
    alone = margins(trials.reshape(-1, len(filled))).reshape(len(filled), len(levels), -1)
    together = margins(levels[alone.argmin(axis=1).T, places])
    return float(min(alone.min(), together.min()))
