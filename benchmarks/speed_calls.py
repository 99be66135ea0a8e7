"""Every public estimator and function on small, usual, wide and tall tables."""

import tempfile
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from r_peers import r_peers
from scipy.signal import savgol_filter
from scipy.spatial.distance import pdist
from scipy.stats import skew
from sklearn.base import clone
from sklearn.decomposition import KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.impute import SimpleImputer
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import GridSearchCV, cross_val_predict, permutation_test_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid, NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KernelCenterer, normalize, scale
from sklearn.svm import SVC
from timing import Race, main, simulated

import hdlss
from hdlss import preprocessing

SHAPES = [(20, 500), (100, 20_000), (100, 1_000_000), (2_000, 5_000)]
VARIANTS = {
    "ten classes": {"n_classes": 10},
    "float32": {"dtype": np.float32},
    "data frame": {"framed": True},
}
IN_VARIANTS = ("DissimilarityNN()", "CanonicalLDA()", "ShrinkageLDA()", "AutoClassifier()")


@dataclass
class Data:
    """The inputs of one size, each made on first use: in the untimed first run of our call."""

    n: int
    d: int
    n_classes: int = 2
    dtype: type = np.float64
    framed: bool = False

    def _table(self, seed):
        X = simulated(self.n, self.d, self.n_classes, self.dtype, seed)[0]
        return pd.DataFrame(X, columns=[f"gene{j}" for j in range(self.d)]) if self.framed else X

    @cached_property
    def X(self):
        return self._table(seed=0)

    @cached_property
    def new(self):
        return self._table(seed=1)

    @cached_property
    def y(self):
        return np.arange(self.n) % self.n_classes

    @cached_property
    def distances(self):
        return euclidean_distances(self.X)

    @cached_property
    def raw(self):
        return np.exp(self.X)

    @cached_property
    def holed(self):
        """Faint values are missing, and so is most of every tenth feature."""
        return np.where(self.raw < np.where(np.arange(self.d) % 10, 0.2, 1.5), np.nan, self.raw)

    @cached_property
    def qc(self):
        return np.random.default_rng(2).lognormal(0, 0.25, (6, self.d))

    def one_pass(self, table=None):
        return np.asarray(self.X if table is None else table) @ np.ones(self.d, dtype=self.dtype)

    def gram(self):
        values = np.asarray(self.X)
        return values @ values.T

    def in_r(self, *names):
        return r_peers(names, lambda: (self.X, self.y))


def select_then(classifier, d):
    sizes = [k for k in (10, 50, 250, 1000) if k < d]
    pipeline = make_pipeline(SelectKBest(), classifier)
    return GridSearchCV(pipeline, {"selectkbest__k": [*sizes, "all"]}, cv=4)


def classifier_races(data, size):
    def fit_predict(model):
        return lambda: clone(model).fit(data.X, data.y).predict(data.new)

    def peers(*models, r=()):
        return {name: fit_predict(model) for name, model in models} | data.in_r(*r)

    def on_distances(metric):
        knn = KNeighborsClassifier(1, metric=metric, algorithm="brute")
        return lambda: knn.fit(euclidean_distances(data.X), data.y).predict(
            euclidean_distances(data.new, data.X)
        )

    def passes():
        return data.one_pass(), data.one_pass(data.new)

    def cross():
        return np.asarray(data.new) @ np.asarray(data.X).T

    def products():
        return cross() @ data.gram()

    centroid, bayes = ("NearestCentroid", NearestCentroid()), ("GaussianNB", GaussianNB())
    top50 = "SelectKBest + GaussianNB", make_pipeline(SelectKBest(k=50), GaussianNB())
    shrunken = "NearestCentroid", NearestCentroid(shrink_threshold=1.0)
    knn = "KNeighborsClassifier", KNeighborsClassifier(1, algorithm="brute")
    lda = "LinearDiscriminantAnalysis", LinearDiscriminantAnalysis()
    tuned_svc = "grid of SelectKBest + SVC", select_then(SVC(kernel="linear"), data.d)
    tuned_bayes = "grid of SelectKBest + GaussianNB", select_then(GaussianNB(), data.d)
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
        (hdlss.FAIR(), peers(tuned_bayes), data.gram),
        (hdlss.FisherLDA(), peers(lda), data.gram),
        (hdlss.ShrunkenCentroids(1.0), peers(shrunken, r=["pamr"]), passes),
        (hdlss.ShrunkenCentroids(), peers(r=["pamr.cv"]), passes),
        (hdlss.ShrinkageLDA(), peers(r=["sda"]), data.gram),
        (hdlss.AutoClassifier(), peers(tuned_svc, r=["cv.glmnet"]), data.gram),
    ]:
        yield Race(f"{model}", size, fit_predict(model), rivals, floor=floor)


def distance_races(data, size):
    def eigenvalues():
        return np.linalg.eigvalsh(KernelCenterer().fit_transform(-(data.distances**2) / 2))

    def hubness():
        search = NearestNeighbors(metric="precomputed").fit(data.distances)
        return skew(np.bincount(search.kneighbors(return_distance=False).ravel(), minlength=data.n))

    euclidean = {"euclidean_distances": lambda: euclidean_distances(data.X)}
    for job, ours, peers, floor in [
        ("pairwise_distances", lambda: hdlss.pairwise_distances(data.X), euclidean, data.gram),
        (
            "pairwise_distances, Manhattan",
            lambda: hdlss.pairwise_distances(data.X, metric="manhattan"),
            {"pdist": lambda: pdist(data.X, "cityblock")},
            data.gram,
        ),
        (
            "DissimilaritySpace()",
            lambda: hdlss.DissimilaritySpace().fit_transform(data.X),
            euclidean,
            data.gram,
        ),
        (
            "PseudoEuclideanEmbedding()",
            lambda: hdlss.PseudoEuclideanEmbedding().fit_transform(data.X),
            {"KernelPCA": lambda: KernelPCA().fit_transform(data.X)},
            lambda: np.linalg.eigh(data.gram()),
        ),
        (
            "negative_eigenfraction",
            lambda: hdlss.negative_eigenfraction(data.distances),
            {"KernelCenterer + eigvalsh": eigenvalues},
            lambda: np.linalg.eigvalsh(data.distances),
        ),
        (
            "hubness",
            lambda: hdlss.hubness(data.distances),
            {"NearestNeighbors + skew": hubness},
            lambda: data.distances.copy(),
        ),
    ]:
        yield Race(job, size, ours, peers, floor=floor)


def selection_races(data, size):
    def given_data(function):
        return lambda: function(data.X, data.y)

    top50, pipeline = hdlss.DiagonalLDA(50), make_pipeline(SelectKBest(k=50), GaussianNB())
    k_best = {"SelectKBest": given_data(SelectKBest(k=50).fit_transform)}
    resampled = {"cross_val_predict": given_data(partial(cross_val_predict, pipeline))}
    ranked = data.in_r("sda.ranking")
    for job, ours, peers, floor in [
        ("moderated_f", hdlss.moderated_f, {"f_classif": given_data(f_classif)}, data.one_pass),
        ("SelectModeratedF(k=50)", hdlss.SelectModeratedF(50).fit_transform, k_best, data.one_pass),
        ("cat_scores", hdlss.cat_scores, ranked, data.gram),
        ("SelectCAT(k=50)", hdlss.SelectCAT(50).fit_transform, ranked, data.gram),
        (
            "cross_validate, 5-fold, top 50",
            partial(hdlss.cross_validate, top50),
            resampled,
            data.one_pass,
        ),
    ]:
        yield Race(job, size, given_data(ours), peers, floor=floor)
    twice = partial(permutation_test_score, pipeline, n_permutations=1)
    yield Race(
        "permutation_test, 199 x 5-fold, top 50",
        size,
        given_data(partial(hdlss.permutation_test, top50, n_permutations=199)),
        {"permutation_test_score": given_data(twice)},
        target=100,
        peer_scale=100,
    )


def model_races(data, size, path):
    @cache
    def fitted():
        return hdlss.DiagonalLDA().fit(data.X, data.y), GaussianNB().fit(data.X, data.y)

    def save_and_load():
        hdlss.save(fitted()[0], path, overwrite=True)
        return hdlss.load(path)

    pickled = {"joblib (a pickle)": lambda: (joblib.dump(fitted()[1], path), joblib.load(path))}
    yield Race("save + load", size, save_and_load, pickled)

    loaded, bayes = cache(save_and_load), {"GaussianNB": lambda: fitted()[1].predict(data.new)}
    yield Race(
        "Model.predict", size, lambda: loaded().predict(data.new), bayes, floor=data.one_pass
    )


def preparation_races(data, size):
    def clr(X):
        logs = np.log(normalize(X, "l1") + 1e-9)
        return logs - logs.mean(axis=1, keepdims=True)

    def pqn(X):
        return X / np.median(X / np.median(X, axis=0), axis=1, keepdims=True)

    def steady(X):
        return X[:, data.qc.std(axis=0, ddof=1) <= 0.3 * data.qc.mean(axis=0)]

    def race(transformer, name, peer, values="raw", job=None):
        def given_table(function):
            return lambda: function(getattr(data, values))

        ours = given_table(lambda X: transformer().fit_transform(X))
        job = job or type(transformer()).__name__
        return Race(f"{job}()", size, ours, {name: given_table(peer)}, floor=given_table(np.copy))

    log = partial(preprocessing.LogTransform, 1.0)
    yield race(preprocessing.LibrarySize, "normalize", lambda X: normalize(X, "l1"))
    yield race(log, "NumPy", lambda X: np.log2(1 + np.maximum(X, 0)))
    yield race(preprocessing.CLR, "NumPy", clr)
    yield race(preprocessing.MedianNormalizer, "NumPy", lambda X: X / np.median(X, 1)[:, None])
    yield race(preprocessing.PQN, "NumPy", pqn)
    yield race(preprocessing.SNV, "scale", lambda X: scale(X, axis=1))
    yield race(preprocessing.SavitzkyGolay, "savgol_filter", lambda X: savgol_filter(X, 11, 2, 1))
    yield race(preprocessing.Imputer, "SimpleImputer", SimpleImputer().fit_transform, "holed")
    yield race(
        preprocessing.MissingFilter,
        "NumPy",
        lambda X: X[:, np.isnan(X).mean(axis=0) <= 0.5],
        "holed",
    )
    yield race(lambda: preprocessing.QCFilter(data.qc), "NumPy", steady, job="QCFilter")


def races():
    with tempfile.TemporaryDirectory() as folder:
        for n, d in SHAPES:
            data, size = Data(n, d), f"{n:,} x {d:,}"
            yield from classifier_races(data, size)
            yield from distance_races(data, size)
            yield from selection_races(data, size)
            yield from model_races(data, size, Path(folder, "model"))
            yield from preparation_races(data, size)

    n, d = SHAPES[1]
    for variant, options in VARIANTS.items():
        everything = classifier_races(Data(n, d, **options), f"{n} x {d:,}, {variant}")
        yield from (race for race in everything if race.job in IN_VARIANTS)


if __name__ == "__main__":
    main(races)
