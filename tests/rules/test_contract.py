"""What scikit-learn expects of every estimator, and what users expect on awkward data."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import hdlss
from hdlss.rules.catalogue import RULES

ALL = [entry.make() for entry in RULES.values()]
each_rule = pytest.mark.parametrize("model", ALL, ids=repr)


@parametrize_with_checks(
    [
        *ALL,
        hdlss.CanonicalLDA(2),
        hdlss.DissimilarityNN("precomputed"),
        hdlss.GQDA("precomputed"),
        hdlss.DissimilaritySpace(),
        hdlss.DissimilaritySpace("precomputed", prototypes=4),
        hdlss.SelectModeratedF(1),
        hdlss.SelectCAT(1),
    ],
    expected_failed_checks=lambda estimator: (
        {"check_decision_proba_consistency": "it passes features where distances are expected"}
        if repr(estimator) == "GQDA(metric='precomputed')"
        else {}
    ),
)
def test_estimator_checks(estimator, check):
    try:
        check(estimator)
    except hdlss.InputError as refusal:
        if check.func.__name__ == "check_dtype_object" and "has 1 sample" in str(refusal):
            pytest.skip("this scikit-learn makes a class of one sample, which has no spread")
        raise


def separated(per_class=5, d=50, seed=0):
    y = np.repeat([0, 1], per_class)
    return np.random.default_rng(seed).normal(size=(len(y), d)) + 4.0 * y[:, None], y


@each_rule
@pytest.mark.parametrize(
    "names", [(0, 1), (-1, 1), ("HER2+", "HER2-"), ("non responder", "réponse"), (False, True)]
)
def test_classes_come_back_as_written_with_the_highest_probability(model, names):
    X, codes = separated(per_class=3, d=4)
    y = np.array(names)[codes]
    model = clone(model).fit(X, list(y))
    assert_array_equal(model.predict(X), y)
    assert_array_equal(model.classes_[model.predict_proba(X).argmax(axis=1)], y)


@each_rule
@pytest.mark.filterwarnings("error")
def test_constant_features_change_nothing(model):
    X, y = separated()
    X -= 3.5 * y[:, None]
    padded = np.hstack([np.tile([0, 7, 0.1], (10, 1)), X])
    if not isinstance(model, hdlss.ShrunkenCentroids | hdlss.ShrinkageLDA):  # they take a median
        expected = hdlss.cross_validate(model, X, y, cv="loo").probabilities
        assert_allclose(hdlss.cross_validate(model, padded, y, cv="loo").probabilities, expected)
    padded[0, 0] = 1  # now constant in one fold only
    assert np.isfinite(hdlss.cross_validate(model, padded, y, cv="loo").probabilities).all()


@each_rule
def test_a_constant_table_is_refused(model):
    with pytest.raises(hdlss.InputError, match="constant"):
        clone(model).fit(np.full((10, 5), 0.1), np.arange(10) % 2)


@each_rule
@pytest.mark.filterwarnings("error")
def test_a_feature_constant_within_classes_is_used(model):
    y = np.repeat([0, 1], 6)
    X, new = np.random.default_rng(0).normal(size=(2, 12, 20)) * 0.1
    X[:, 0] = new[:, 0] = 3.0 * y
    model = clone(model).fit(X, y)
    assert np.isfinite(model.predict_proba(new)).all()
    if not isinstance(model, hdlss.FisherLDA):  # the pseudo-inverse ignores it by definition
        assert_array_equal(model.predict(new), y)


@each_rule
@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_a_common_unit_changes_nothing(model, unit):
    X, y = separated()
    X -= 3.6 * y[:, None]
    expected = hdlss.cross_validate(model, X, y).probabilities
    assert_allclose(hdlss.cross_validate(model, X * unit, y).probabilities, expected, atol=1e-7)


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (["a"] * 6, "only one class"),
        (list("abcdef"), "only one sample"),
        ([0.1, 0.5, 0.5, 1.2, 1.2, 3.3], "continuous"),
        (["a", "a", "b", "b", None, None], "missing"),
        (["a", "a", "b", "b", np.nan, np.nan], "missing"),
        ([0, 0, 1, 1, np.nan, np.nan], "missing"),
        ([0, 1, 0, 1], "X has 6 and y has 4"),
    ],
)
def test_unusable_labels_are_refused(y, cause):
    with pytest.raises(hdlss.InputError, match=cause):
        hdlss.DiagonalLDA().fit(separated(3)[0], y)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (hdlss.DBDA(), "class 'rare' has 1 sample"),
        (hdlss.DiagonalQDA(bias_correction=True), "'rare'"),
        (hdlss.FAIR(), "3 classes"),
        (hdlss.DiagonalLDA(0), "n_features"),
        (hdlss.CanonicalLDA(ranking="t"), "'b', 'p'"),
        (hdlss.NearestNeighbor(n_neighbors=11), "only 10 samples"),
        (hdlss.NearestNeighbor("precomputed"), "Negative values"),
        (hdlss.ShrunkenCentroids(-1), "threshold"),
    ],
    ids=str,
)
def test_a_rule_that_cannot_run_says_why(model, cause):
    with pytest.raises(hdlss.InputError, match=cause):
        model.fit(separated()[0], ["a"] * 5 + ["b"] * 4 + ["rare"])


def test_ties_go_to_the_first_object_and_the_first_column():
    model = hdlss.NearestNeighbor().fit([[0.3], [0.1], [5], [6]], ["b", "a", "a", "b"])
    assert model.predict([[0.2]]) == ["b"]
    X, y = separated(d=1)
    assert_array_equal(hdlss.DiagonalLDA(2).fit(X * [0.1, 3, 7, 1] + 1, y).selected_, [0, 1])


@each_rule
def test_data_frames_are_checked_by_name(model):
    X, y = separated()
    frame = pd.DataFrame(X).add_prefix("gene")
    model = clone(model).fit(frame, pd.Series(y).astype("category"))
    assert_array_equal(model.feature_names_in_, frame.columns)
    assert_array_equal(model.predict(frame), y)
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame.iloc[:, ::-1])


@pytest.mark.parametrize("empty", [0, np.nan])
def test_a_triangle_trains_but_its_empty_half_is_never_a_distance(empty):
    X, y = separated()
    D = hdlss.pairwise_distances(X)
    triangle = np.where(np.tri(10), D, empty)
    model = hdlss.DissimilarityNN("precomputed").fit(triangle, y)
    assert_array_equal(model.predict(D), y)
    assert hdlss.cross_validate(model, triangle, y).error == 0
    with pytest.raises(hdlss.InputError, match=r"triangle|NaN"):
        model.predict(triangle)


def test_a_missing_distance_is_named():
    X, y = separated()
    D = hdlss.pairwise_distances(X)
    D[1, 2] = np.nan
    with pytest.raises(hdlss.InputError, match="sample 2 and sample 3 is a missing value"):
        hdlss.MADD("precomputed").fit(D, y)


def test_samples_of_the_wrong_kind_get_advice():
    (X, y), words = separated(), ["AAAA", "AAAC"] * 2 + ["AACA"] + ["GGTT", "GTTT"] * 2 + ["GGGT"]
    for fitted_on, new in (X, words), (words, X):
        with pytest.raises(hdlss.InputError, match="was fitted on"):
            hdlss.AutoClassifier().fit(fitted_on, y).predict(new)
    with pytest.raises(hdlss.InputError, match="'edit'"):
        hdlss.DissimilarityNN().fit(words, y)
    with pytest.raises(hdlss.InputError, match="'series'"):
        hdlss.AutoClassifier().fit([[1, 2], [1, 2, 3]] * 5, y)


def test_pipelines_and_grid_searches():
    X, y = separated(10)
    search = GridSearchCV(
        make_pipeline(StandardScaler(), hdlss.CanonicalLDA()), {"canonicallda__n_features": [2, 9]}
    )
    assert search.fit(X, y).best_score_ == 1
    on_matrix = make_pipeline(hdlss.DissimilaritySpace("precomputed", prototypes=4), SVC())
    assert cross_val_score(on_matrix, hdlss.pairwise_distances(X), y).min() == 1


@each_rule
def test_a_wide_float32_table_is_never_copied_to_float64(model):
    X = np.random.default_rng(0).standard_normal((100, 60_000), dtype=np.float32)
    y = np.arange(100) % 2
    clone(model).fit(X[:, :50].copy(), y).predict(X[:, :50].copy())  # loads the kernels
    tracemalloc.start()
    clone(model).fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * X.nbytes
