"""Give a model the baseline that it needs to be adapted to another site."""

from dataclasses import replace

import numpy as np

from hdlss.model.baseline import Baseline
from hdlss.model.model import Model
from hdlss.model.preparation import float_type
from hdlss.numerics.arrays import Floats, Ints, Table
from hdlss.numerics.codes import crossed
from hdlss.procedure.site_effects import site_effects

#: The mean of a smaller class says too much of its samples.
FEWEST_FOR_A_MEAN = 3


def with_baseline(
    model: Model, X: Table, labels: Ints, scores: Floats, sites: Ints | None = None
) -> Model:
    """Return the model with its `Baseline`, if it takes a table and its classes are not tiny.

    `X` is the training table as the model takes it. `scores` are R x n x K held-out scores on the
    scale of the model's own, and NaN where a row was not tested.
    """
    repeats, rows = np.nonzero(np.isfinite(scores).all(axis=2))
    fewest = np.bincount(labels[np.unique(rows)], minlength=scores.shape[2]).min()
    if model.plausible is None or fewest < FEWEST_FOR_A_MEAN:
        return model
    sites = np.zeros_like(labels) if sites is None else crossed(sites)
    values = site_effects(X, labels, sites, model.preparation)
    centre = values.means.mean(axis=0)

    tested, labels_tested, sites_tested = (
        scores[repeats, rows],
        labels[rows],
        crossed(sites[rows]),
    )
    scored = site_effects(tested, labels_tested, sites_tested)
    residuals = tested - scored.means[labels_tested] - scored.shifts[sites_tested]
    precision = float_type(X)
    baseline = Baseline(
        centre.astype(precision),
        (values.means - centre).astype(precision),
        values.variance.astype(precision),
        scored.means,
        np.cov(residuals.T),
        int(fewest),
    )
    return replace(model, plausible=replace(model.plausible, baseline=baseline))
