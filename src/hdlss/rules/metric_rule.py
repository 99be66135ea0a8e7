"""What estimators that work on distances share."""

from typing import Any

from hdlss.engine.summaries import Summaries
from hdlss.model.neighbours import Distances
from hdlss.model.scores import Select
from hdlss.model.step import Step
from hdlss.numerics.arrays import Floats, Ints
from hdlss.rules.prototypes import choose_prototypes


class UsesMetric:
    """For estimators with `metric` and `metric_params`."""

    metric: Any
    metric_params: dict[str, Any] | None

    def _distances(self, data: Summaries) -> Floats:
        return data.distances(self.metric, self.metric_params)

    def _measuring_steps(self, X: Any, kept: Ints | None = None) -> list[Step]:
        """Return the steps from new samples to their distances to the kept training objects."""
        if self.metric == "precomputed":
            return [] if kept is None else [Select(kept)]
        objects = X if kept is None else X[kept]
        return [Distances(objects, self.metric, dict(self.metric_params or {}))]


class UsesPrototypes:
    """For estimators with `prototypes`, `prototype_selection` and `random_state`."""

    prototypes: int | None
    prototype_selection: str
    random_state: Any

    def _choose_prototypes(self, distances: Floats, labels: Ints | None) -> Ints | None:
        """Return the rows that serve as prototypes, or None when all do."""
        if self.prototypes is None:
            return None
        method, seed = self.prototype_selection, self.random_state
        return choose_prototypes(distances, labels, self.prototypes, method, seed)
