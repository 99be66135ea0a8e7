"""The single rules and the resampling engine against the targets set for them."""

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import (
    GridSearchCV,
    LeaveOneOut,
    cross_val_predict,
    permutation_test_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from timing import Race, main, simulated

import hdlss

SIZES = [(30, 2_000), (100, 20_000), (500, 50_000)]


def fit_predict(model, X, y, new):
    return lambda: model.fit(X, y).predict(new)


def resampling_races(n, d):
    X, y = simulated(n, d)
    new, size = simulated(n, d, seed=1)[0], f"{n} x {d:,}"
    ease = 2 / 3 if (n, d) == SIZES[0] else 1
    peers = {
        type(peer).__name__: fit_predict(peer, X, y, new)
        for peer in (GaussianNB(), NearestCentroid())
    }
    for rule in hdlss.DiagonalLDA(), hdlss.CanonicalLDA(), hdlss.DiagonalQDA(), hdlss.FAIR(50):
        yield Race(f"fit + predict, {rule}", size, fit_predict(rule, X, y, new), peers, 3 * ease)

    def products():
        distances, queries = X @ X.T, new @ X.T
        return queries @ distances.T

    horikawa = hdlss.DissimilarityNN()
    yield Race(f"fit + predict, {horikawa}", size, fit_predict(horikawa, X, y, new), floor=products)

    # The peers' folds all cost the same, so the slowest jobs time only some of them.
    top50, pipeline = hdlss.DiagonalLDA(50), make_pipeline(SelectKBest(k=50), GaussianNB())
    some = list(LeaveOneOut().split(X))[: 10 if n > 100 else n]

    def refitted(model):
        if len(some) == n:
            return lambda: cross_val_predict(model, X, y, cv=LeaveOneOut())
        return lambda: [model.fit(X[train], y[train]).predict(X[test]) for train, test in some]

    for job, model, name, peer, target in [
        ("leave-one-out, top 50", top50, "SelectKBest + GaussianNB", pipeline, 200),
        ("leave-one-out, all features", hdlss.DiagonalLDA(), "GaussianNB", GaussianNB(), 100),
        ("leave-one-out, DissimilarityNN", horikawa, "refitted per fold", horikawa, 100),
    ]:
        yield Race(
            job,
            size,
            lambda model=model: hdlss.cross_validate(model, X, y, cv="loo"),
            {name: refitted(peer)},
            target * ease,
            peer_scale=n / len(some),
        )
    runs = 2 if n > 100 else 10
    yield Race(
        "999 permutations of 5-fold, top 50",
        size,
        lambda: hdlss.permutation_test(top50, X, y),
        {
            "permutation_test_score": lambda: permutation_test_score(
                pipeline, X, y, n_permutations=runs - 1
            )
        },
        250 * ease,
        peer_scale=1000 / runs,
    )


def races():
    for n, d in SIZES:
        yield from resampling_races(n, d)

    X, y = simulated(100, 20_000)
    search = GridSearchCV(NearestCentroid(), {"shrink_threshold": np.linspace(0.1, 3, 30)}, cv=5)
    peers = {"GridSearchCV over NearestCentroid": lambda: search.fit(X, y)}
    tuned = hdlss.ShrunkenCentroids()
    yield Race("fit, tuned ShrunkenCentroids", "100 x 20,000", lambda: tuned.fit(X, y), peers, 50)

    X, y = simulated(100, 2_000)
    peer = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")
    peers = {"LinearDiscriminantAnalysis(shrinkage)": fit_predict(peer, X, y, X)}
    ours = fit_predict(hdlss.ShrinkageLDA(), X, y, X)
    yield Race("fit + predict, ShrinkageLDA", "100 x 2,000", ours, peers, 200)

    X, y = simulated(2_000, 50)
    D = hdlss.pairwise_distances(X)
    for rule in hdlss.NearestNeighbor, hdlss.DissimilarityNN, hdlss.MADD:
        model = rule("precomputed")
        splits = list(LeaveOneOut().split(D))[:10]
        yield Race(
            f"leave-one-out on a matrix, {rule.__name__}",
            "2,000 objects",
            lambda model=model: hdlss.cross_validate(model, D, y, cv="loo"),
            {
                "refitted per fold": lambda model=model, splits=splits: [
                    model.fit(D[np.ix_(train, train)], y[train]).predict(D[np.ix_(test, train)])
                    for train, test in splits
                ]
            },
            100,
            peer_scale=len(D) / len(splits),
        )


if __name__ == "__main__":
    main(races)
