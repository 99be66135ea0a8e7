"""Values for the tables that a sample lacks, when samples are compared with one another."""

import numpy as np

from hdlss.data.dataset import Dataset
from hdlss.data.tables import spans, without_values
from hdlss.numerics.arrays import Floats


def with_scatter(ready: Floats, data: Dataset, training: Floats | None = None) -> Floats:
    """Return the prepared samples of `data` with the usual scatter in any table that they lack.

    At the table's means they would pass for copies of each other. So each feature takes the value
    of a random sample that has it, from the prepared `training` samples if those are given.
    """
    scattered, rng = ready, np.random.default_rng(int(training is None))
    for span in spans(data.tables):
        lacking = without_values(data.X[:, span])
        source = ready if training is None else training
        donors = np.flatnonzero(~lacking) if training is None else np.arange(len(source))
        for row in np.flatnonzero(lacking):
            scattered = scattered.copy() if scattered is ready else scattered
            columns = np.r_[span]
            scattered[row, span] = source[rng.choice(donors, len(columns)), columns]
    return scattered
