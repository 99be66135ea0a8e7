"""The batched statistics against their formulas, written plainly."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score

from hdlss import moderated_f
from hdlss.engine.permutations import distinct_labellings
from hdlss.evaluation import mean_or_spread, signal
from hdlss.evaluation.comparison import difference_p_value, holm
from hdlss.evaluation.dependence import tight_clusters
from hdlss.evaluation.discrimination import fold_roc, reliability
from hdlss.evaluation.feature_tests import feature_tests, selection_frequency
from hdlss.numerics.codes import joined
from hdlss.numerics.moderation import moderated_test


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_feature_signal_is_a_norm_of_explained_shares(rng):
    X = rng.standard_normal((14, 30_000)) + 100
    runs = np.array([rng.permutation(np.arange(14) % 3) for _ in range(4)])
    for run, found in zip(
        runs, signal.feature_signal(X, signal.class_contrasts(runs)), strict=True
    ):
        means = np.array([X[run == k].mean(axis=0) for k in range(3)])
        shares = means[run].var(axis=0) / X.var(axis=0)
        np.testing.assert_allclose(found, [np.linalg.norm(shares, q) for q in signal.POWERS], 1e-5)


def test_renamed_classes_are_no_new_labelling():
    permuted = np.array([[1, 1, 0, 0], [0, 1, 0, 1], [1, 0, 1, 0], [0, 0, 1, 1]])
    runs = distinct_labellings(np.array([0, 0, 1, 1]), permuted)
    assert runs.tolist() == [[0, 0, 1, 1], [0, 1, 0, 1]]


def test_feature_tests_without_blocks_are_moderated_f(rng):
    X, y = rng.standard_normal((18, 200)) * rng.lognormal(size=200), np.arange(18) % 3
    train = np.arange(18)[None] >= 6
    tests = feature_tests(X, y, np.arange(18), [], train)
    np.testing.assert_allclose([tests.statistic, tests.p_value], moderated_f(X, y), rtol=1e-8)
    assert stats.spearmanr(tests.strengths[0], moderated_f(X[6:], y[6:])[0])[0] > 0.99


def test_paired_tests_are_moderated_tests_of_the_differences(rng):
    X, y = rng.standard_normal((16, 100)) * rng.lognormal(size=100), np.arange(16) % 2
    tests = feature_tests(X, y, np.arange(16), [np.arange(16) // 2], np.ones((1, 16), dtype=bool))
    gaps = X[1::2] - X[::2]
    np.testing.assert_allclose(tests.means[1], gaps.mean(axis=0))
    expected = moderated_test(8 * gaps.mean(axis=0) ** 2, 1, 8 * gaps.var(axis=0), 7)
    np.testing.assert_allclose([tests.statistic, tests.p_value], expected, rtol=1e-6)


def test_selection_stability(rng):
    assert selection_frequency(np.tile(rng.random(50), (5, 1)), 10)[1] == 1
    frequency, stability = selection_frequency(rng.random((50, 500)), 10)
    assert frequency.sum() == pytest.approx(10)
    assert abs(stability) < 0.02


def test_variances_and_separation_from_distances(rng):
    X, y = rng.standard_normal((12, 30)), (np.arange(12) < 5) * 1
    squares = cdist(X, X, "sqeuclidean")
    variances = np.array([X[y == k].var(axis=0, ddof=1).sum() for k in (0, 1)])
    np.testing.assert_allclose(mean_or_spread.class_variances(squares, y), variances)
    gap = ((X[y == 0].mean(axis=0) - X[y == 1].mean(axis=0)) ** 2).sum()
    unbiased = gap - (variances / [7, 5]).sum()
    assert mean_or_spread.squared_separation(squares, y) == pytest.approx(unbiased)


def test_auc_is_counted_within_folds(rng):
    y = np.arange(28) % 2 == 1
    scores = np.round(rng.standard_normal((1, 28)) + y)
    assert fold_roc(scores, y, np.zeros((1, 28), int))[1] == pytest.approx(
        roc_auc_score(y, scores[0])
    )
    # A model that returns its training shares leans against whatever is held out.
    for n_folds in (3, 5, 13):
        fold_of = np.arange(28) % n_folds
        shares = np.array([y[fold_of != fold].mean() for fold in fold_of])
        assert roc_auc_score(y, shares) < 0.5
        assert fold_roc(shares[None], y, fold_of[None])[1] == 0.5
    assert fold_roc(scores, y, np.arange(28)[None]) is None


def test_true_probabilities_are_reliable(rng):
    chance = rng.random(4_000)
    y = (rng.random(4_000) < chance) * 1
    predicted, observed, _ = reliability(np.column_stack([1 - chance, chance])[None], y, 1)
    np.testing.assert_allclose(observed, predicted, atol=0.06)


def test_rules_differ_only_on_enough_samples():
    weights, rows = np.full(60, 1 / 60), np.arange(60)
    right = np.zeros((3, 60), dtype=bool)
    assert difference_p_value(right, right, weights, rows, 5) == 1
    assert difference_p_value(right | (rows < 3), right, weights, rows, 5) > 0.1
    assert difference_p_value(right | (rows < 20), right, weights, rows, 5) < 0.001
    assert difference_p_value(right | (rows < 20), right, weights, rows // 10, 5) > 0.1
    np.testing.assert_allclose(holm(np.array([0.04, 0.01, 0.03])), [0.06, 0.03, 0.06])


@pytest.mark.parametrize("d", [3, 30, 1_000])
def test_independent_samples_form_no_clusters(rng, d):
    clouds = rng.standard_normal((30, 30, d))
    assert sum(bool(tight_clusters(cdist(X, X))) for X in clouds) <= 1


def test_groupings_join_through_chains():
    assert joined(np.array([0, 0, 1, 1, 2]), np.array([0, 1, 1, 2, 3])).tolist() == [0, 0, 0, 0, 1]
