"""Time a whole fit of AutoClassifier, inner tuning included, against tuned linear models.

Times are CPU times, so run this with OPENBLAS_NUM_THREADS=1.
"""

import time
from functools import partial

import numpy as np
from r_peers import CPU_CLOCK, r_peers
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from timing import Race, Seconds, main, simulated

from hdlss import AutoClassifier

#: The samples, features, classes and type, and the speed-up asked for.
SHAPES = [
    (20, 500, 2, np.float64, 2),
    (100, 20_000, 2, np.float64, 6),
    (100, 20_000, 2, np.float32, 6),
    (100, 20_000, 10, np.float64, 2),
    (200, 5_000, 2, np.float64, 2),
    (2_000, 5_000, 2, np.float64, 2),
]


def cpu_time(call, *arguments):
    """Return the least CPU time of three calls."""
    times = []
    for _ in range(3):
        start = time.process_time()
        call(*arguments)
        times.append(time.process_time() - start)
    return Seconds(min(times))


def grid_search(X, y):
    """Choose among five numbers of features by four-fold cross-validation, and refit."""
    sizes = [10, 50, 250, min(1000, X.shape[1] - 1), "all"]
    pipeline = make_pipeline(SelectKBest(), SVC(kernel="linear"))
    return GridSearchCV(pipeline, {"selectkbest__k": sizes}, cv=4).fit(X, y)


def races():
    for n, d, n_classes, dtype, target in SHAPES:
        X, y = simulated(n, d, n_classes, dtype)
        peers = {"grid search over SelectKBest + SVC": partial(cpu_time, grid_search, X, y)}
        if n > 100:
            peers = r_peers(["cv.glmnet"], lambda X=X, y=y: (X, y), CPU_CLOCK)
        size = f"{n:,} x {d:,}, {n_classes} classes, {dtype.__name__}"
        ours = partial(cpu_time, AutoClassifier().fit, X, y)
        yield Race("AutoClassifier.fit", size, ours, peers, target)


if __name__ == "__main__":
    main(races)
