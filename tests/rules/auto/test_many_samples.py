"""Beyond some hundreds of samples, ridge rules are iterated. They must agree with exact ones."""

import numpy as np
import pytest

from hdlss import AutoClassifier, pairwise_distances
from hdlss.numerics.probability import balanced_weights
from hdlss.rules.auto import krylov
from hdlss.rules.auto.kernel_ridge import PENALTIES, exact_ridge, iterated_ridge
from hdlss.rules.auto.ridge_lda import ridge_lda, weighted_ridge_lda
from hdlss.rules.auto.training import Split, class_averages, inner_folds


@pytest.fixture
def iterate(monkeypatch):
    """Return a switch that sends tasks of a few hundred samples down the iterated route."""

    def switch():
        monkeypatch.setattr(krylov, "_FEWEST_SAMPLES", 0)
        assert krylov.worth_iterating(420, 5)

    return switch


def correlated(n, d, shares, decay=0.5, shift=0.3):
    rng = np.random.default_rng(0)
    labels = rng.choice(len(shares), n, p=shares)
    X = rng.standard_normal((n, d)) + shift * rng.standard_normal((len(shares), d))[labels]
    return X * np.arange(1.0, d + 1) ** -decay, labels


def assert_close(found, expected, share):
    assert np.sqrt(np.mean((found - expected) ** 2)) <= share * expected.std()


@pytest.mark.parametrize(("d", "decay"), [(3, 0), (100, 1), (900, 0), (900, 0.5)])
def test_iterated_discriminants_score_as_the_factored_ones(d, decay, iterate):
    X, labels = correlated(520, d, [0.6, 0.3, 0.1], decay)
    rows, new, labels = X[:420].astype(np.float32), X[420:], labels[:420]
    split = Split(np.arange(420), [], labels, class_averages(labels, 3))
    weights = np.random.default_rng(1).random((2, d), dtype=np.float32)

    def scores():
        plain = ridge_lda(rows @ rows.T, split, [0.3])
        weighted = weighted_ridge_lda(rows, weights, split, [[0.3, 3.0], [3.0]])
        rules = zip(*map(np.concatenate, zip(plain, weighted, strict=True)), strict=True)
        return [
            new * own @ (mix @ rows).T + offsets
            for own, (mix, offsets) in zip([1, *weights[[0, 0, 1]]], rules, strict=True)
        ]

    expected = scores()
    iterate()
    for found, exact in zip(scores(), expected, strict=True):
        assert_close(found, exact, 0.05)


@pytest.mark.parametrize(
    ("metric", "power", "least"), [("euclidean", 1, 0), ("euclidean", 2, 0), ("manhattan", 2, 3)]
)
def test_iterated_kernel_ridge_scores_as_the_exact_one(metric, power, least):
    """The last kernel is indefinite, and a small ridge leaves its many flips to chance."""
    X, labels = correlated(400, 30, [0.6, 0.3, 0.1], shift=1)
    kernel, labels = -(pairwise_distances(X, X[:300], metric=metric) ** power), labels[:300]
    new = kernel[300:] - balanced_weights(labels) @ kernel[:300]
    exact, iterated = (
        f(kernel[:300], labels, np.arange(300)) for f in (exact_ridge, iterated_ridge)
    )
    for p in np.flatnonzero(least <= PENALTIES):
        expected = new @ exact.coefficients[p] - exact.lean[p]
        assert_close(new @ iterated.coefficients[p] - iterated.lean[p], expected, 0.1)


def test_iterated_held_out_scores_equal_refits_without_each_fold():
    X, labels = correlated(200, 20, [0.5, 0.3, 0.2])
    units, weights = np.arange(200) // 4, 200 * balanced_weights(labels)
    design, targets = np.c_[np.ones(200), X], np.eye(3)[labels] - 1 / 3
    typical = np.median(np.square(X - weights @ X / 200).sum(axis=1))
    fit = iterated_ridge(X @ X.T, labels, units)
    for test in inner_folds(labels, units):
        train = ~np.isin(units, units[test])
        weighted = design[train].T * weights[train]
        for held_out, penalty in zip(fit.held_out, PENALTIES, strict=True):
            ridges = np.diag([0] + [penalty * typical] * 20)
            slopes = np.linalg.solve(weighted @ design[train] + ridges, weighted @ targets[train])
            np.testing.assert_allclose(held_out[test], design[test] @ slopes, atol=5e-3)


@pytest.mark.parametrize("metric", ["auto", "euclidean"])
def test_a_rare_class_is_found_in_high_dimensions(metric, iterate):
    X, labels = correlated(1200, 1000, [0.95, 0.05], decay=0, shift=0.17)
    iterate()
    predicted = AutoClassifier(metric).fit(X[:450], labels[:450]).predict(X[450:])
    for k in range(2):
        assert np.mean(predicted[labels[450:] == k] == k) > 0.9


@pytest.mark.parametrize("metric", ["auto", "euclidean"])
@pytest.mark.parametrize("unit", [1e-15, 1e15])
def test_copies_of_two_points_and_a_class_of_one_are_fitted(metric, unit, iterate):
    labels = np.r_[np.arange(600) % 2, 2]
    X = unit * np.eye(3)[labels]
    iterate()
    assert list(AutoClassifier(metric).fit(X, labels).predict(X[:2])) == [0, 1]


def test_identical_objects_get_even_chances(iterate):
    iterate()
    model = AutoClassifier().fit(["ACGT"] * 300, np.arange(300) % 5 == 0)
    np.testing.assert_allclose(model.predict_proba(["ACGT", "TT"]), 0.5, atol=0.02)
