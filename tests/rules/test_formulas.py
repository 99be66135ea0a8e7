"""Each named rule against its paper's formula, written out naively."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.special import digamma, polygamma, softmax
from scipy.stats import chi2
from scipy.stats import f as f_distribution
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import f_classif
from sklearn.neighbors import KNeighborsClassifier

import hdlss
from hdlss.numerics.moderation import f_tail


def sample(sizes=(9, 14), d=60, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    units = rng.uniform(0.3, 3, d)
    X = rng.normal(size=(len(y), d)) + rng.normal(size=(len(y), 1)) * 0.5
    X[:, :8] += rng.normal(size=(len(sizes), 8))[y]
    return X * units + 5, y, rng.normal(size=(40, d)) * units + 5


def summaries(X, y):
    parts = [X[y == k] for k in np.unique(y)]
    means = np.array([part.mean(axis=0) for part in parts])
    variances = np.array([part.var(axis=0, ddof=1) for part in parts])
    pooled = ((X - means[y]) ** 2).sum(axis=0) / (len(y) - len(parts))
    return np.bincount(y), means, variances, pooled


SIZES = [(9, 14), (5, 8, 12)]


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize("corrected", [False, True])
def test_diagonal_lda(sizes, corrected):
    X, y, new = sample(sizes)
    n, means, _, pooled = summaries(X, y)
    score = ((new[:, None] - means) ** 2 / pooled).sum(axis=2)
    if corrected:
        freedom = len(y) - len(n)
        score = score * (freedom - 2) / freedom - X.shape[1] / n
    model = hdlss.DiagonalLDA(bias_correction=corrected).fit(X, y)
    assert_allclose(model.predict_proba(new), softmax(-score / 2, axis=1), atol=1e-10)


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize("corrected", [False, True])
def test_diagonal_qda(sizes, corrected):
    X, y, new = sample(sizes)
    n, means, variances, _ = summaries(X, y)
    score, d = ((new[:, None] - means) ** 2 / variances).sum(axis=2), X.shape[1]
    if corrected:
        half = (n - 1) / 2
        score = score * (n - 3) / (n - 1) - d / n - d * (digamma(half) - np.log(half))
    score += np.log(variances).sum(axis=1)
    model = hdlss.DiagonalQDA(bias_correction=corrected).fit(X, y)
    assert_allclose(model.predict_proba(new), softmax(-score / 2, axis=1), atol=1e-10)


@pytest.mark.parametrize("sizes", SIZES)
def test_selection_keeps_the_largest_f_statistics(sizes):
    X, y, new = sample(sizes)
    order = np.argsort(-f_classif(X, y)[0])
    model = hdlss.DiagonalLDA(7).fit(X, y)
    assert_array_equal(model.ranking_, order)
    on_those = hdlss.DiagonalLDA().fit(X[:, order[:7]], y)
    assert_allclose(model.predict_proba(new), on_those.predict_proba(new[:, order[:7]]))


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize("d", [10, 21, 60])
def test_fisher(sizes, d):
    X, y, new = sample(sizes, d)
    n, means, _, _ = summaries(X, y)
    residuals = X - means[y]
    inverse = np.linalg.pinv(residuals.T @ residuals / (len(y) - len(n)), rcond=1e-11)
    gaps = new[:, None] - means
    score = np.einsum("ikj,jl,ikl->ik", gaps, inverse, gaps)
    proba = hdlss.FisherLDA().fit(X, y).predict_proba(new)
    assert_allclose(proba, softmax(-score / 2, axis=1), atol=1e-6)


def test_fisher_is_ordinary_lda_in_low_dimension():
    X, y, new = sample((20, 20, 20), d=9)
    expected = LinearDiscriminantAnalysis().fit(X, y).predict(new)
    assert_array_equal(hdlss.FisherLDA().fit(X, y).predict(new), expected)


@pytest.mark.parametrize("sizes", SIZES)
def test_canonical_axes(sizes):
    X, y, new = sample(sizes)
    pooled, n, rank = summaries(X, y)[3], len(y), len(sizes) - 1
    Y = np.eye(len(sizes))[y].T
    C = np.diag(pooled**-0.5) @ ((X - X.mean(axis=0)).T @ Y.T / n)
    C = C @ np.linalg.inv(np.sqrt(Y @ Y.T / n))
    p, values, _ = np.linalg.svd(C, full_matrices=False)
    model = hdlss.CanonicalLDA().fit(X, y)
    p = p[:, :rank] * np.sign((p[:, :rank] * model.canonical_vectors_).sum(axis=0))
    b = p / np.sqrt(pooled)[:, None]
    assert_allclose(model.singular_values_, values[:rank])
    assert model.singular_values_[0] > 1
    assert_allclose(model.directions_, b, atol=1e-12)
    assert_allclose(model.transform(new), (new - X.mean(axis=0)) @ b, atol=1e-10)


def test_canonical_rule_splits_two_classes_at_the_grand_mean():
    X, y, new = sample()
    _, means, _, pooled = summaries(X, y)
    b = (means[1] - means[0]) / pooled
    model = hdlss.CanonicalLDA().fit(X, y)
    assert_allclose(model.decision_function(new), (new - X.mean(axis=0)) @ b)
    assert_array_equal(model.predict(new), model.transform(new)[:, 0] > 0)
    assert_array_equal(model.ranking_, np.argsort(-abs(b)))
    by_p = hdlss.CanonicalLDA(5, ranking="p").fit(X, y)
    assert_array_equal(by_p.ranking_, np.argsort(-abs(b) * np.sqrt(pooled)))
    assert_array_equal(np.flatnonzero(by_p.directions_), np.sort(by_p.ranking_[:5]))


def test_canonical_rule_hides_no_class_between_two_others():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1, 2], 10)
    X, new = rng.normal(size=(2, 30, 300)) + y[:, None]
    assert_array_equal(hdlss.CanonicalLDA().fit(X, y).predict(new), y)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("sizes", "d"), [((9, 14), 150), ((20, 6), 40), ((110, 100), 30)])
def test_fair(sizes, d, seed):
    X, y, new = sample(sizes, d, seed)
    (n0, n1), means, variances, _ = summaries(X, y)
    n, v = n0 + n1, variances.mean(axis=0)
    T = (means[1] - means[0]) / np.sqrt(variances[1] / n1 + variances[0] / n0)
    order = np.argsort(-abs(T))
    Z = ((X - means[y]) / np.sqrt((n - 2) * v))[:, order]
    gains = []
    for M in range(1, d + 1):
        S = (T[order[:M]] ** 2).sum()
        gain = n * (S + M * (n1 - n0) / n) ** 2 / (n1 * n0 * (M + S))
        gains.append(gain / np.linalg.norm(Z[:, :M], 2) ** 2)
    for size, model in [(np.argmax(gains) + 1, hdlss.FAIR()), (6, hdlss.FAIR(6))]:
        kept = order[:size]
        assert_array_equal(model.fit(X, y).selected_, kept)
        terms = (means[1] - means[0]) * (new - means.mean(axis=0)) / v
        assert_allclose(model.decision_function(new), terms[:, kept].sum(axis=1))


def test_horikawas_example():
    X, y = [[-2, -2], [0, 0], [1, 0], [1.5, 0.5]], ["A", "A", "B", "B"]
    assert hdlss.DissimilarityNN().fit(X, y).predict([[10, 10]]) == ["A"]
    assert hdlss.NearestNeighbor().fit(X, y).predict([[10, 10]]) == ["B"]


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "correlation"])
@pytest.mark.parametrize("sizes", SIZES)
def test_neighbour_rules(metric, sizes):
    X, y, new = sample(sizes, d=12)
    D, Q = cdist(X, X, metric), cdist(new, X, metric)
    gaps, others = Q[:, None, :] - D, ~np.eye(len(y), dtype=bool)
    for model, score in [
        (hdlss.NearestNeighbor(metric), Q),
        (hdlss.DissimilarityNN(metric), (gaps**2).sum(axis=2)),
        (hdlss.DissimilarityNN(metric, skip_self=True), (gaps**2 * others).sum(axis=2)),
        (hdlss.MADD(metric), (abs(gaps) * others).sum(axis=2)),
    ]:
        assert_array_equal(model.fit(X, y).predict(new), y[score.argmin(axis=1)])
        model.set_params(metric="precomputed")
        assert_array_equal(model.fit(D, y).predict(Q), y[score.argmin(axis=1)])


@pytest.mark.parametrize("k", [2, 5])
def test_several_neighbours_vote_as_in_scikit_learn(k):
    X, y, new = sample((5, 8, 12))
    space = hdlss.DissimilaritySpace()
    peer = KNeighborsClassifier(k).fit(space.fit_transform(X), y)
    model = hdlss.DissimilarityNN(n_neighbors=k).fit(X, y)
    assert_allclose(model.predict_proba(new), peer.predict_proba(space.transform(new)), atol=1e-8)
    assert_array_equal(model.predict(new), peer.predict(space.transform(new)))


@pytest.mark.parametrize("method", ["kcentres", "forward", "random"])
@pytest.mark.parametrize("skip_self", [False, True])
def test_prototypes_are_the_only_objects_measured(method, skip_self):
    X, y, new = sample()
    model = hdlss.DissimilarityNN(skip_self=skip_self, prototypes=6, prototype_selection=method)
    kept = model.fit(X, y).prototypes_
    assert len(model.predictor_.steps[0].objects) == len(kept) == 6
    terms = (cdist(new, X[kept])[:, None] - cdist(X, X[kept])) ** 2
    used = (np.arange(len(y))[:, None] != kept) | (not skip_self)
    score = (terms * used).sum(axis=2) / used.sum(axis=1)
    assert_array_equal(model.predict(new), y[score.argmin(axis=1)])


@pytest.mark.parametrize("sizes", SIZES)
def test_dbda_and_gqda(sizes):
    X, y, new = sample(sizes)
    n, means, variances, _ = summaries(X, y)
    r, t, d = ((new[:, None] - means) ** 2).sum(axis=2), variances.sum(axis=1), X.shape[1]
    for rule, score in [
        (hdlss.DBDA, (r - t / n) / t.mean()),
        (hdlss.GQDA, (d * r / t - d / n + d * np.log(t)) / d),
    ]:
        expected = softmax(-score, axis=1)
        assert_allclose(rule().fit(X, y).predict_proba(new), expected)
        on_matrix = rule("precomputed").fit(cdist(X, X), y)
        assert_allclose(on_matrix.predict_proba(cdist(new, X)), expected)


@pytest.mark.parametrize("sizes", SIZES)
def test_shrunken_centroids(sizes):
    X, y, new = sample(sizes)
    n, means, _, pooled = summaries(X, y)
    scale, c = np.sqrt(pooled) + np.median(np.sqrt(pooled)), np.sqrt(1 / n - 1 / len(y))[:, None]
    t = (means - X.mean(axis=0)) / (c * scale)
    for h in [0, 0.7, 100]:
        u = c * np.sign(t) * np.maximum(abs(t) - h, 0)
        score = (new - X.mean(axis=0)) / scale @ u.T - (u**2).sum(axis=1) / 2 + np.log(n)
        proba = hdlss.ShrunkenCentroids(h).fit(X, y).predict_proba(new)
        assert_allclose(proba, softmax(score, axis=1))


@pytest.mark.parametrize("priors", [None, "equal"])
@pytest.mark.parametrize("sizes", SIZES)
def test_tuned_threshold_is_the_largest_with_least_refitted_error(sizes, priors):
    X, y, _ = sample(sizes)
    model = hdlss.ShrunkenCentroids(priors=priors).fit(X, y)
    results = [
        hdlss.cross_validate(hdlss.ShrunkenCentroids(h, priors=priors), X, y)
        for h in model.thresholds_
    ]
    errors = np.round([r.balanced_error if priors else r.error for r in results], 12)
    assert_allclose(model.cv_errors_, errors, atol=1e-11)
    assert model.threshold_ == model.thresholds_[errors == errors.min()].max()


@pytest.mark.parametrize("sizes", SIZES)
def test_shrinkage_lda_and_cat_scores(sizes):
    X, y, new = sample(sizes, d=30)
    counts, means, _, pooled = summaries(X, y)
    n, K, E = len(y), len(sizes), X - means[y]
    f, w = counts / n, (E**2).mean(axis=0)
    lf = min(1, (f * (1 - f)).sum() / ((n - 1) * ((f - 1 / K) ** 2).sum()))
    lv = ((E**4).mean(axis=0) - w**2).sum() / ((n - 1) * ((w - np.median(w)) ** 2).sum())
    products = (E / np.sqrt(w))[:, :, None] * (E / np.sqrt(w))[:, None]
    R, apart = products.mean(axis=0), ~np.eye(30, dtype=bool)
    lam = products.var(axis=0)[apart].sum() / (n - 1) / (R[apart] ** 2).sum()
    priors, v = lf / K + (1 - lf) * f, lv * np.median(pooled) + (1 - lv) * pooled
    values, axes = np.linalg.eigh(lam * np.eye(30) + (1 - lam) * R)
    shifts = (means - priors @ means) / np.sqrt(v)
    beta = shifts @ (axes / values) @ axes.T / np.sqrt(v)
    score = new @ beta.T - (beta * (means + priors @ means) / 2).sum(axis=1) + np.log(priors)
    assert_allclose(hdlss.ShrinkageLDA().fit(X, y).predict_proba(new), softmax(score, axis=1))
    cat = shifts / np.sqrt((1 - priors) / (n * priors))[:, None] @ (axes / values**0.5) @ axes.T
    assert_allclose(hdlss.cat_scores(X, y), (1 - priors) @ cat**2)


@pytest.mark.parametrize("sizes", SIZES)
def test_moderated_f(sizes):
    X, y, _ = sample(sizes, d=300)
    n, means, _, pooled = summaries(X, y)
    freedom, tested = len(y) - len(n), len(n) - 1
    e = np.log(pooled) - digamma(freedom / 2) + np.log(freedom / 2)
    grid = np.geomspace(1000, 0.1, 100_001)
    d0 = np.interp(e.var(ddof=1) - polygamma(1, freedom / 2), polygamma(1, grid / 2), grid)
    prior = np.exp(e.mean() + digamma(d0 / 2) - np.log(d0 / 2))
    moderated = (d0 * prior + freedom * pooled) / (d0 + freedom)
    F = n @ (means - X.mean(axis=0)) ** 2 / (tested * moderated)
    statistics, p_values = hdlss.moderated_f(X, y)
    assert_allclose(statistics, F, rtol=1e-6)
    assert_allclose(p_values, f_distribution.sf(F, tested, freedom + d0), rtol=1e-5)
    kept = hdlss.SelectModeratedF(5).fit(X, y).get_support(indices=True)
    assert set(kept) == set(np.argsort(-F)[:5])


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize(
    "model",
    [
        hdlss.DiagonalLDA(9),
        hdlss.CanonicalLDA(),
        hdlss.FisherLDA(),
        hdlss.ShrunkenCentroids(1.0),
        hdlss.ShrinkageLDA(),
    ],
    ids=repr,
)
def test_coefficients_give_the_decision_function(model, sizes):
    X, y, new = sample(sizes)
    model.fit(X, y)
    assert_allclose(
        (new @ model.coef_.T + model.intercept_).squeeze(), model.decision_function(new)
    )


@pytest.mark.parametrize("tested", [1, 2, 19])
@pytest.mark.parametrize("freedom", [1.5, 7.3, 140.2, 1e9])
def test_interpolated_p_values_equal_the_exact_ones(tested, freedom):
    statistics = np.r_[0, np.geomspace(1e-9, 1e4, 3000)]
    exact = f_distribution.sf(statistics, tested, freedom)
    if freedom == 1e9:
        exact = chi2.sf(tested * statistics, tested)
    assert_allclose(f_tail(statistics, tested, freedom), exact, rtol=1e-9)
