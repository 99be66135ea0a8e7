"""Error rates of runs of held-out predictions, in which -1 marks a row that was not tested."""

import numpy as np

from hdlss.numerics.arrays import Floats, Ints


def error_rates(predicted: Ints, labels: Ints, n_classes: int) -> tuple[Floats, Floats]:
    """Return each run's plain and balanced error; the latter averages the classes it tested."""
    runs = len(predicted)
    cells = (labels + np.arange(0, runs * n_classes, n_classes)[:, None]).ravel()
    tested, right = (
        np.bincount(cells, flags.ravel(), runs * n_classes).reshape(runs, n_classes)
        for flags in (predicted >= 0, predicted == labels)
    )
    wrong = tested - right
    balanced = (wrong / np.maximum(tested, 1)).sum(axis=1) / (tested > 0).sum(axis=1)
    return wrong.sum(axis=1) / tested.sum(axis=1), balanced
