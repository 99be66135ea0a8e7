"""Time a whole fit of AutoClassifier, inner tuning included, against a tuned linear SVM."""

import numpy as np
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from timing import Race, main, simulated

from hdlss import AutoClassifier

SHAPES = [
    (20, 500, 2, np.float64),
    (100, 20_000, 2, np.float64),
    (100, 20_000, 2, np.float32),
    (100, 20_000, 10, np.float64),
]


def grid_search(X, y):
    """Choose among five numbers of features by four-fold cross-validation, and refit."""
    sizes = [10, 50, 250, min(1000, X.shape[1] - 1), "all"]
    pipeline = make_pipeline(SelectKBest(), SVC(kernel="linear"))
    return GridSearchCV(pipeline, {"selectkbest__k": sizes}, cv=4).fit(X, y)


def races():
    for n, d, n_classes, dtype in SHAPES:
        X, y = simulated(n, d, n_classes, dtype)
        yield Race(
            "AutoClassifier.fit",
            f"{n:,} x {d:,}, {n_classes} classes, {dtype.__name__}",
            lambda X=X, y=y: AutoClassifier().fit(X, y),
            {"grid search over SelectKBest + SVC": lambda X=X, y=y: grid_search(X, y)},
            floor=lambda X=X: X @ X.T,
        )


if __name__ == "__main__":
    main(races)
