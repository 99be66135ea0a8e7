"""Every public estimator and function on small, usual, wide and tall tables."""

import tempfile
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from r_peers import r_peers
from scipy.signal import savgol_filter
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.decomposition import KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.impute import SimpleImputer
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import GridSearchCV, cross_val_predict, permutation_test_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize, scale
from sklearn.svm import SVC
from timing import Race, main, simulated

import hdlss
from hdlss import preprocessing

SHAPES = [(20, 500), (100, 20_000), (100, 1_000_000), (2_000, 5_000)]


def one_pass(X):
    return X @ np.ones(X.shape[1], dtype=X.dtype)


def select_then(classifier, d):
    sizes = [k for k in (10, 50, 250, 1000) if k < d]
    pipeline = make_pipeline(SelectKBest(), classifier)
    return GridSearchCV(pipeline, {"selectkbest__k": [*sizes, "all"]}, cv=4)


def classifier_races(X, y, new, size):
    values, d = np.asarray(X), X.shape[1]

    def fit_predict(model):
        return lambda: clone(model).fit(X, y).predict(new)

    def peers(*models, r=()):
        return {name: fit_predict(model) for name, model in models} | r_peers(r, X, y)

    def on_distances(metric):
        knn = KNeighborsClassifier(1, metric=metric, algorithm="brute")
        return lambda: knn.fit(euclidean_distances(X), y).predict(euclidean_distances(new, X))

    def passes():
        return one_pass(values), one_pass(np.asarray(new))

    def gram():
        return values @ values.T

    def cross():
        return np.asarray(new) @ values.T

    def products():
        return cross() @ gram()

    centroid, bayes = ("NearestCentroid", NearestCentroid()), ("GaussianNB", GaussianNB())
    top50 = "SelectKBest + GaussianNB", make_pipeline(SelectKBest(k=50), GaussianNB())
    shrunken = "NearestCentroid", NearestCentroid(shrink_threshold=1.0)
    knn = "KNeighborsClassifier", KNeighborsClassifier(1, algorithm="brute")
    lda = "LinearDiscriminantAnalysis", LinearDiscriminantAnalysis()
    tuned_svc = "grid of SelectKBest + SVC", select_then(SVC(kernel="linear"), d)
    tuned_bayes = "grid of SelectKBest + GaussianNB", select_then(GaussianNB(), d)
    for model, rivals, floor in [
        (hdlss.NearestNeighbor(), peers(knn), cross),
        (hdlss.DissimilarityNN(), {"distances + KNN": on_distances("euclidean")}, products),
        (hdlss.MADD(), {"distances + KNN": on_distances("manhattan")}, products),
        (hdlss.DBDA(), peers(centroid), passes),
        (hdlss.GQDA(), peers(centroid), passes),
        (hdlss.DiagonalLDA(), peers(centroid, bayes), passes),
        (hdlss.DiagonalLDA(50), peers(top50), passes),
        (hdlss.DiagonalQDA(), peers(bayes), passes),
        (hdlss.CanonicalLDA(), peers(centroid, bayes), passes),
        (hdlss.FAIR(), peers(tuned_bayes), gram),
        (hdlss.FisherLDA(), peers(lda), gram),
        (hdlss.ShrunkenCentroids(1.0), peers(shrunken, r=["pamr"]), passes),
        (hdlss.ShrunkenCentroids(), peers(r=["pamr.cv"]), passes),
        (hdlss.ShrinkageLDA(), peers(r=["sda"]), gram),
        (hdlss.AutoClassifier(), peers(tuned_svc, r=["cv.glmnet"]), gram),
    ]:
        if y.max() == 1 or not isinstance(model, hdlss.FAIR):
            yield Race(f"{model}", size, fit_predict(model), rivals, floor=floor)


def function_races(X, y, size):
    race, passes = partial(Race, size=size), partial(one_pass, X)
    top50, pipeline = hdlss.DiagonalLDA(50), make_pipeline(SelectKBest(k=50), GaussianNB())
    euclidean = {"euclidean_distances": lambda: euclidean_distances(X)}
    anova = {"f_classif": lambda: f_classif(X, y)}
    for job, ours, peers, floor in [
        ("pairwise_distances", lambda: hdlss.pairwise_distances(X), euclidean, lambda: X @ X.T),
        (
            "pairwise_distances, Manhattan",
            lambda: hdlss.pairwise_distances(X, metric="manhattan"),
            {"pdist": lambda: pdist(X, "cityblock")},
            lambda: X @ X.T,
        ),
        (
            "DissimilaritySpace()",
            lambda: hdlss.DissimilaritySpace().fit_transform(X),
            euclidean,
            lambda: X @ X.T,
        ),
        (
            "PseudoEuclideanEmbedding()",
            lambda: hdlss.PseudoEuclideanEmbedding().fit_transform(X),
            {"KernelPCA": lambda: KernelPCA().fit_transform(X)},
            lambda: np.linalg.eigh(X @ X.T),
        ),
        ("moderated_f", lambda: hdlss.moderated_f(X, y), anova, passes),
        (
            "cat_scores",
            lambda: hdlss.cat_scores(X, y),
            r_peers(["sda.ranking"], X, y),
            lambda: X @ X.T,
        ),
        (
            "cross_validate, 5-fold, top 50",
            lambda: hdlss.cross_validate(top50, X, y),
            {"cross_val_predict": lambda: cross_val_predict(pipeline, X, y)},
            passes,
        ),
    ]:
        yield race(job, ours=ours, peers=peers, floor=floor)
    yield race(
        "permutation_test, 199 x 5-fold, top 50",
        ours=lambda: hdlss.permutation_test(top50, X, y, n_permutations=199),
        peers={
            "permutation_test_score": lambda: permutation_test_score(
                pipeline, X, y, n_permutations=1
            )
        },
        target=100,
        peer_scale=100,
    )

    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = hdlss.DiagonalLDA().fit(X, y), GaussianNB().fit(X, y)
        path = Path(folder, "model")
        yield race(
            "save + load",
            ours=lambda: (hdlss.save(ours, path, overwrite=True), hdlss.load(path)),
            peers={"joblib (a pickle)": lambda: (joblib.dump(theirs, path), joblib.load(path))},
        )


def preparation_races(X, size):
    X = np.exp(X)
    holed = np.where(X < 0.2, np.nan, X)

    def clr():
        logs = np.log(normalize(X, "l1") + 1e-9)
        return logs - logs.mean(axis=1, keepdims=True)

    def pqn():
        return X / np.median(X / np.median(X, axis=0), axis=1, keepdims=True)

    def missing_filter():
        return holed[:, np.isnan(holed).mean(axis=0) <= 0.5]

    for transformer, table, name, peer in [
        (preprocessing.LibrarySize(), X, "normalize", lambda: normalize(X, "l1")),
        (preprocessing.LogTransform(1.0), X, "NumPy", lambda: np.log2(1 + np.maximum(X, 0))),
        (preprocessing.CLR(), X, "NumPy", clr),
        (preprocessing.MedianNormalizer(), X, "NumPy", lambda: X / np.median(X, 1)[:, None]),
        (preprocessing.PQN(), X, "NumPy", pqn),
        (preprocessing.SNV(), X, "scale", lambda: scale(X, axis=1)),
        (preprocessing.SavitzkyGolay(), X, "savgol_filter", lambda: savgol_filter(X, 11, 2, 1)),
        (
            preprocessing.Imputer(),
            holed,
            "SimpleImputer",
            lambda: SimpleImputer().fit_transform(holed),
        ),
        (preprocessing.MissingFilter(), holed, "NumPy", missing_filter),
    ]:
        ours = partial(transformer.fit_transform, table)
        yield Race(f"{type(transformer).__name__}()", size, ours, {name: peer}, floor=table.copy)


def races():
    for n, d in SHAPES:
        (X, y), size = simulated(n, d), f"{n:,} x {d:,}"
        yield from classifier_races(X, y, simulated(n, d, seed=1)[0], size)
        yield from function_races(X, y, size)
        yield from preparation_races(X, size)

    n, d = SHAPES[1]
    genes = [f"gene{j}" for j in range(d)]
    for variant, options, wrap in [
        ("ten classes", {"n_classes": 10}, np.asarray),
        ("float32", {"dtype": np.float32}, np.asarray),
        ("data frame", {}, lambda X: pd.DataFrame(X, columns=genes)),
    ]:
        (X, y), (new, _) = simulated(n, d, **options), simulated(n, d, seed=1, **options)
        for race in classifier_races(wrap(X), y, wrap(new), f"{n} x {d:,}, {variant}"):
            if race.job in (
                "DissimilarityNN()",
                "CanonicalLDA()",
                "ShrinkageLDA()",
                "AutoClassifier()",
            ):
                yield race


if __name__ == "__main__":
    main(races)
