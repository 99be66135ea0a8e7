import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    RepeatedStratifiedKFold,
    ShuffleSplit,
    StratifiedGroupKFold,
    StratifiedKFold,
    cross_val_predict,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import hdlss


def table(n=30, d=200, shift=0.0, seed=0):
    y = np.arange(n) % 2
    X = np.random.default_rng(seed).normal(size=(n, d))
    X[:, :10] += shift * y[:, None]
    return X, y


def replicated_noise(seed, specimens=12):
    X, y = table(specimens, 50, seed=seed)
    error = np.random.default_rng(seed).normal(size=(3 * specimens, 50)) * 0.01
    return X.repeat(3, axis=0) + error, y.repeat(3), np.arange(specimens).repeat(3)


def test_errors_are_pooled_within_a_repeat_then_averaged():
    X, _ = table(shift=1)
    y = np.where(np.arange(30) % 3, "control", "case")
    result = hdlss.cross_validate(hdlss.DiagonalLDA(5), X, y, repeats=3)
    assert result.predictions.shape == (3, 30)
    assert result.error == pytest.approx((result.predictions != y).mean())
    each = [1 - balanced_accuracy_score(y, row) for row in result.predictions]
    assert_allclose(result.balanced_errors, each)
    assert result.interval[0] < result.balanced_error == pytest.approx(np.mean(each))
    assert result.balanced_error < result.interval[1]


def test_other_estimators_see_the_users_own_frame_and_labels():
    X, y = table(shift=1)
    frame, names = pd.DataFrame(X).add_prefix("g"), np.array(["a", "b"])[y]
    model = make_pipeline(SelectKBest(k=5), SVC(class_weight={"a": 3, "b": 1}))
    result = hdlss.cross_validate(model, frame, names, cv=StratifiedKFold(3))
    assert_array_equal(result.predictions[0], cross_val_predict(model, frame, names, cv=3))


def test_a_subclass_of_a_rule_is_refitted():
    class Contrary(hdlss.DiagonalLDA):
        def predict(self, X):
            return 1 - super().predict(X)

    assert hdlss.cross_validate(Contrary(), *table(shift=5)).error == 1


def test_any_splitter_is_cut_into_repeats():
    X, y = table(shift=5)
    model = hdlss.DiagonalLDA()
    repeated = hdlss.cross_validate(model, X, y, cv=RepeatedStratifiedKFold(n_repeats=3))
    assert_array_equal(repeated.predictions, [y] * 3)
    partial = hdlss.cross_validate(model, X, y, cv=ShuffleSplit(4, test_size=9, random_state=0))
    assert partial.predictions.count() == 36
    assert partial.error == partial.interval[0] == 0


def test_selection_inside_the_folds_leaves_noise_at_chance():
    errors = [
        hdlss.cross_validate(hdlss.DiagonalLDA(20), *table(40, 5000, seed=seed)).balanced_error
        for seed in range(20)
    ]
    assert 0.42 < np.mean(errors) < 0.58


@pytest.mark.parametrize("cv", [4, "loo"])
def test_groups_keep_replicates_out_of_training(cv):
    model, errors = hdlss.NearestNeighbor(), []
    for seed in range(20):
        X, y, groups = replicated_noise(seed)
        assert hdlss.cross_validate(model, X, y, cv=cv).error < 0.1
        errors.append(hdlss.cross_validate(model, X, y, cv=cv, groups=groups).error)
    assert 0.4 < np.mean(errors) < 0.65


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    "wrap", [lambda model: model, lambda m: make_pipeline(StandardScaler(), m)]
)
def test_groups_reach_a_models_inner_folds(routing, wrap):
    X, y, groups = replicated_noise(0)
    model = wrap(hdlss.ShrunkenCentroids(cv=GroupKFold(3)))  # which raises without groups
    with sklearn.config_context(enable_metadata_routing=routing):
        result = hdlss.cross_validate(model, X, y, cv=3, groups=groups, n_jobs=2)
    assert result.predictions.shape == (1, 36)


def test_small_classes_lower_the_fold_count_and_say_so():
    with pytest.warns(UserWarning, match="too small for 10 folds; using 3"):
        result = hdlss.cross_validate(hdlss.DiagonalLDA(), *table(6), cv=10)
    assert [len(test) for _, test in result.splits] == [2, 2, 2]


def test_a_splitter_that_ignores_groups_is_pointed_out():
    X, y, groups = replicated_noise(0)
    with pytest.warns(UserWarning, match="both sides"):
        hdlss.cross_validate(hdlss.DiagonalLDA(), X, y, cv=KFold(5), groups=groups)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"y": ["a", "b"] * 14 + ["a", "rare"]}, "'rare' has only one sample"),
        ({"groups": np.arange(30) % 2}, "only one group"),
        ({"groups": [1, 2]}, "one group for each"),
        ({"groups": [np.nan, *range(29)]}, "missing"),
        ({"cv": 1}, "at least 2"),
        ({"cv": "ten"}, "'loo'"),
        ({"cv": [(range(20), range(19, 30))]}, "both sides"),
        ({"cv": KFold(2), "y": [0] * 15 + [1] * 15}, "split 0 of cv trains on one class"),
        ({"cv": GroupKFold(3)}, "GroupKFold cannot split"),
        ({"random_state": -1}, "seed"),
        ({"repeats": 0}, "repeats"),
        ({"model": hdlss.DiagonalLDA}, "must be a classifier"),
    ],
)
def test_bad_requests_name_their_cause(options, cause):
    X, y = table()
    with pytest.raises(hdlss.InputError, match=cause):
        hdlss.cross_validate(**{"model": hdlss.DiagonalLDA(), "X": X, "y": y, **options})


@pytest.mark.parametrize("cv", [5, "loo", StratifiedKFold(5), RepeatedStratifiedKFold(n_repeats=2)])
def test_a_clear_signal_gets_the_least_p_value(cv):
    test = hdlss.permutation_test(hdlss.DiagonalLDA(10), *table(shift=3), cv, n_permutations=99)
    assert (test.p_value, test.balanced_error, len(test.null_errors)) == (0.01, 0, 99)


@pytest.mark.parametrize("cv", [4, "loo", GroupKFold(4), "list"])
def test_whole_groups_exchange_their_labels(cv):
    X, y, groups = replicated_noise(0, specimens=24)
    cv = list(StratifiedGroupKFold(3).split(X, y, groups)) if cv == "list" else cv
    test = hdlss.permutation_test(hdlss.DBDA(), X + 2 * y[:, None], y, cv, 99, groups=groups)
    assert test.p_value <= 0.02


def test_ties_count_against_the_model():
    assert hdlss.permutation_test(DummyClassifier(), *table(), n_permutations=9).p_value == 1


@pytest.mark.parametrize("design", ["rows", "splitter", "subjects", "pairs"])
def test_noise_is_rejected_at_the_stated_level(design):
    p_values = []
    for seed in range(300):
        (X, y), groups = table(20, 50, seed=seed), None
        if design == "subjects":
            X, y, groups = replicated_noise(seed)
        if design == "pairs":
            groups = np.arange(20) // 2
            X += 3 * table(10, 50, seed=seed + 1000)[0][groups]
        cv = StratifiedKFold(5) if design == "splitter" else 5
        test = hdlss.permutation_test(hdlss.DBDA(), X, y, cv, 39, groups=groups, random_state=seed)
        p_values.append(test.p_value)
    assert np.mean(np.array(p_values) <= 0.05) <= 0.075  # two standard errors above 0.05
    assert 0.45 < np.mean(p_values) < 0.65


def test_early_stopping_ends_at_the_tenth_permutation_as_good():
    model, (X, y) = hdlss.DiagonalLDA(10), table(seed=3)
    full, early = (hdlss.permutation_test(model, X, y, early_stop=stop) for stop in (False, True))
    used = np.flatnonzero(full.null_errors <= full.balanced_error + 1e-12)[9] + 1
    assert (early.n_permutations, early.p_value) == (used, 10 / used)
    assert full.balanced_error == hdlss.cross_validate(model, X, y).balanced_error


@pytest.mark.parametrize("model", [hdlss.DiagonalLDA(10), hdlss.MADD(), SVC()], ids=repr)
def test_the_number_of_workers_changes_nothing(model):
    X, y = table(shift=0.5)
    one, two = (hdlss.permutation_test(model, X, y, 3, 15, n_jobs=n) for n in (1, 2))
    assert_array_equal(one.null_errors, two.null_errors)
    one, two = (hdlss.cross_validate(model, X, y, repeats=2, n_jobs=n) for n in (1, 2))
    assert_array_equal(one.predictions, two.predictions)


def test_series_follow_their_index():
    ids, y, pair = [f"s{row}" for row in range(20)], np.repeat([0, 1], 10), np.arange(20) // 2
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 30)) + y[:, None], ids)
    rule = hdlss.DiagonalLDA()

    def results(y, groups):
        cv = hdlss.cross_validate(rule, X, y, groups=groups)
        test = hdlss.permutation_test(rule, X, y, n_permutations=19, groups=groups)
        return cv.predictions.tolist(), cv.interval, test.null_errors.tolist()

    named = [pd.Series(values, ids).sample(frac=1, random_state=0) for values in (y, pair)]
    more = pd.concat([pd.Series({"other": 1}), named[0]])
    for given in named, (more, pair), (pd.Series(y), pd.Series(pair)):
        assert results(*given) == results(y, pair)
    with pytest.raises(hdlss.InputError, match="index of y lacks the rows 's0'"):
        results(named[0].rename({"s0": "t0"}), pair)
    with pytest.raises(hdlss.InputError, match="index of groups lacks"):
        results(y, named[1].rename({"s0": "t0"}))
