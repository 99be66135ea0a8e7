"""What AutoClassifier finds, and does not claim to find, in simulated tables."""

import numpy as np
import pytest

from hdlss import AutoClassifier, cross_validate


def classes(rng, sizes, d=1000, shifted=0, shift=1.0, spread=1.0):
    """Gaussian classes; each after the first shifts features of its own and has `spread`."""
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = rng.standard_normal((len(y), d), dtype=np.float32)
    X[y > 0] *= spread
    for k in range(1, len(sizes)):
        X[y == k, (k - 1) * shifted : k * shifted] += shift
    return X, y


def trials(runs, sizes, damage=None, **design):
    """Fit on fresh samples; return the models and their probabilities for the true classes."""
    rng = np.random.default_rng(0)
    new, truth = classes(rng, [200 // len(sizes)] * len(sizes), **design)
    models = []
    for _ in range(runs):
        X, y = classes(rng, sizes, **design)
        if damage:
            damage(X)
        models.append(AutoClassifier().fit(X, y))
    chances = np.array([model.predict_proba(new) for model in models])
    error = np.mean(chances.argmax(axis=2) != truth)
    return models, error, chances[:, np.arange(len(truth)), truth]


def leading_kinds(models):
    return {next(iter(model.vote_)) for model in models}


def make_one_sample_wild(X):
    X[0] *= 1000


@pytest.mark.parametrize(("size", "spread"), [(10, 0.9), (5, 0.8)])
def test_sees_spread(size, spread):
    models, error, _ = trials(10, [size, size], spread=spread)
    assert error <= 0.05
    assert leading_kinds(models) == {"spread"}
    assert models[0].explain().startswith("The vote rests on rules that use spread")


def test_sees_spread_among_replicated_subjects():
    rng = np.random.default_rng(0)
    subjects, scores = np.arange(10).repeat(4), []
    for _ in range(6):
        X, y = classes(rng, [5, 5], spread=0.85)
        model = AutoClassifier().fit(X[subjects], y[subjects], groups=subjects)
        scores.append(model.score(*classes(rng, [100, 100], spread=0.85)))
    assert np.mean(scores) > 0.95


def test_sees_five_features_among_twenty_thousand():
    models, error, _ = trials(2, [25, 25], d=20_000, shifted=5, shift=2.0)
    assert error < 0.05
    assert leading_kinds(models) == {"few features"}
    for model in models:
        assert set(np.argsort(model.feature_importances_)[-5:]) == set(range(5))
        assert model.feature_importances_.sum() == pytest.approx(1)
        assert list(model.feature_directions_[:5]) == [1] * 5


def test_sees_many_weak_features_beyond_the_shortlist():
    models, error, _ = trials(3, [20, 20], d=5000, shifted=5000, shift=0.14)
    assert error < 0.06  # the nearest centroid, which is right for this design, has 0.022
    assert leading_kinds(models) == {"many features"}


def test_sees_features_hidden_by_a_common_factor():
    rng = np.random.default_rng(0)
    X, y = classes(rng, [130, 130], d=3000, shifted=10, shift=1.5)
    X += 3 * np.outer(rng.standard_normal(260), rng.choice([-1, 1], 3000))
    train = np.arange(260) % 130 < 30
    assert AutoClassifier().fit(X[train], y[train]).score(X[~train], y[~train]) > 0.93


def test_a_metric_sees_subtypes_that_differ_in_no_mean():
    X, y = classes(np.random.default_rng(0), [100, 100], d=300)
    subtype = np.tile([-1.5, 1.5], 100)[:, None]
    X[:, :20] += subtype
    X[:, 20:40] += subtype * (2 * y[:, None] - 1)
    assert AutoClassifier("euclidean").fit(X[::5], y[::5]).score(X[1::5], y[1::5]) > 0.9


def test_sees_spread_in_single_features():
    X, y = classes(np.random.default_rng(0), [100, 100], d=300)
    X[y == 0, :20] *= 3
    X[y == 1, 20:40] *= 3
    model = AutoClassifier().fit(X[::5], y[::5])
    assert model.score(X[1::5], y[1::5]) > 0.9
    assert leading_kinds([model]) == {"spread"}


def test_tells_one_class_by_its_mean_and_another_by_its_spread():
    X, y = classes(np.random.default_rng(0), [60, 60, 60])
    X[y == 1, :20] += 1.5
    X[y == 2] *= 0.85
    model = AutoClassifier().fit(X[::5], y[::5])
    assert model.score(X[1::5], y[1::5]) > 0.9
    assert 0.1 < model.vote_["spread"] < 0.9


@pytest.mark.parametrize(("sizes", "shift"), [([4] * 20, 2.2), ([3, 3], 2.5), ([2, 20], 2.5)])
def test_finds_each_class_s_few_markers(sizes, shift):
    assert trials(3, sizes, shifted=10, shift=shift)[1] < 0.1


def test_looks_at_slopes_only_in_curves():
    rng = np.random.default_rng(0)
    X, y = classes(rng, [15, 15], d=300, shifted=1, shift=8.0)
    X = np.roll(X, 150, axis=1)
    on_curves = AutoClassifier().fit(X.cumsum(axis=1), y).members_
    assert any("slopes" in member.name for member in on_curves)
    on_noise = AutoClassifier().fit(X, rng.permutation(y)).members_
    assert not any("slopes" in member.name for member in on_noise)


@pytest.mark.parametrize("sizes", [[6, 6], [20, 20], [45, 5], [8] * 4])
def test_stays_near_the_priors_on_noise(sizes):
    _, error, chances = trials(30, sizes, d=500)
    chance = 1 / len(sizes)
    assert error == pytest.approx(1 - chance, abs=0.04)
    assert np.abs(chances - chance).mean() < 0.07


def test_probabilities_are_calibrated():
    _, error, chances = trials(10, [25, 25], shifted=30, shift=0.7)
    assert 0.05 < error < 0.25
    assert np.minimum(chances, 1 - chances).mean() == pytest.approx(error, abs=0.05)


@pytest.mark.parametrize("design", [{"shifted": 40}, {"spread": 0.88}])
def test_one_wild_sample_costs_little(design):
    clean = trials(5, [15, 15], **design)[1]
    assert trials(5, [15, 15], make_one_sample_wild, **design)[1] < clean + 0.03


def test_finds_the_rare_class_of_ninety_to_ten():
    _, _, chances = trials(3, [90, 10], shifted=40)
    assert (chances[:, :100] > 0.5).mean() > 0.9
    assert (chances[:, 100:] > 0.5).mean() > 0.85


@pytest.mark.parametrize("sizes", [[2, 2], [2, 2, 2], [2, 30], [4] * 20])
def test_works_with_tiny_and_many_classes(sizes):
    assert trials(1, sizes, d=2000, shifted=100, shift=2.5)[1] < 0.05


def test_a_class_of_one_does_not_spoil_the_others():
    _, _, chances = trials(1, [1, 5, 5], shifted=100, shift=2.5)
    assert chances[:, 66:].min() > 0.5


def test_learns_around_missing_values():
    rng = np.random.default_rng(0)
    X, y = classes(rng, [100, 100], shifted=60)
    X[rng.random(X.shape) < 0.3] = np.nan
    X[:, -1] = X[-1] = np.nan
    model = AutoClassifier().fit(X[1::5], y[1::5])
    assert np.isfinite(model.predict_proba(X)).all()
    assert model.score(X[::5], y[::5]) > 0.9


def test_learns_from_which_values_are_missing():
    rng = np.random.default_rng(0)
    X, y = classes(rng, [60, 60], d=300)
    X[:, :10][rng.random((120, 10)) < np.where(y, 0.8, 0.1)[:, None]] = np.nan
    assert AutoClassifier().fit(X[::3], y[::3]).score(X[1::3], y[1::3]) > 0.9


def test_uses_a_feature_that_is_constant_within_classes():
    rng = np.random.default_rng(0)
    X, y = classes(rng, [30, 30], d=50)
    X[:, :4] = [0, 7, 0.1, 0]
    X[0, 3], X[:, 4] = 1, y
    model = AutoClassifier().fit(X[::6], y[::6])
    assert model.score(X, y) > 0.95
    assert model.feature_importances_.argmax() == 4
    assert not model.feature_importances_[:3].any()


def test_groups_keep_replicates_from_inflating_confidence():
    rng = np.random.default_rng(0)
    subjects = np.arange(16).repeat(3)
    X = rng.standard_normal((16, 300))[subjects] + 0.01 * rng.standard_normal((48, 300))
    y = subjects % 2
    new = rng.standard_normal((100, 300))
    grouped = AutoClassifier().fit(X, y, groups=subjects).predict_proba(new)
    ungrouped = AutoClassifier().fit(X, y).predict_proba(new)
    assert np.abs(grouped - 0.5).mean() < 0.05 < np.abs(ungrouped - 0.5).mean()
    assert cross_validate(AutoClassifier(), X, y, groups=subjects).balanced_error > 0.25
