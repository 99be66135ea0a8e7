"""Nothing about a held-out sample reaches its model, and noise is called noise."""

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import hdlss
from hdlss.engine.folds import make_folds


def test_noise_stays_at_chance_with_selection_and_tuning(table):
    studies = [hdlss.analyze(*table(40, 500, 0, seed=s), repeats=1, cv=3) for s in range(12)]
    assert 0.42 < np.mean([study.balanced_error for study in studies]) < 0.58
    assert sum(study.verdict.outcome == "no evidence" for study in studies) >= 10
    assert not any(study.features.reliable.any() for study in studies)
    assert all(study.features.summary.startswith("No feature is reliable") for study in studies)
    # The best line of the table is luck, and must be called so.
    assert not any(rule.standing == "better" for study in studies for rule in study.rules)


@pytest.mark.parametrize("panel", [None, 5])
def test_imputed_noise_stays_at_chance(table, quick, panel):
    errors = []
    for seed in range(10):
        X, y = table(40, 300, 0, seed=seed)
        X[np.random.default_rng(seed).random(X.shape) < 0.3] = np.nan
        errors.append(quick(X, y, panel=panel, cv=3).balanced_error)
    assert 0.42 < np.mean(errors) < 0.58


@pytest.mark.parametrize("panel", [None, 5])
def test_a_wild_sample_leaves_the_rest_of_its_fold_unchanged(table, panel):
    X, y = table(shift=0.8)
    X[np.random.default_rng(1).random(X.shape) < 0.1] = np.nan
    wild, *mates = next(iter(make_folds(y, 3)))[1]
    options = {"repeats": 1, "cv": 3, "panel": panel, "transform": "impute-mean"}
    before = hdlss.analyze(X, y, **options).performance
    X[wild] *= 1000
    after = hdlss.analyze(X, y, **options).performance
    # A panel's probabilities are rescaled by a factor from the other folds.
    odds = [np.diff(np.log(one.probabilities[mates]), axis=1) for one in (before, after)]
    factor = odds[1][0] / odds[0][0] if panel else 1
    np.testing.assert_allclose(odds[1], factor * odds[0], rtol=1e-6, atol=1e-9)
    assert not np.allclose(before.probabilities, after.probabilities)


def test_the_headline_is_the_cross_validated_error_of_the_method(table):
    X, y = table(shift=0.7)
    study = hdlss.analyze(X, y, repeats=2)
    plain = hdlss.cross_validate(hdlss.AutoClassifier(), X, y, repeats=2)
    assert study.balanced_error == pytest.approx(plain.balanced_error)
    assert study.interval == pytest.approx(plain.interval)
    assert study.rules[0].standing == "chosen"
    assert study.rules[0].balanced_error == pytest.approx(study.balanced_error)
    assert study.performance.repeat_errors.mean() == pytest.approx(study.balanced_error)


def test_imbalance_does_not_look_like_accuracy(table):
    study = hdlss.analyze(table(shift=0)[0], np.arange(30) < 3, repeats=2)
    assert study.verdict.outcome == "no evidence"
    assert study.interval[0] < 0.5 < study.interval[1]
    assert "guessing gives 50%" in repr(study)


@pytest.mark.parametrize("by_blocks", [False, True])
def test_results_do_not_depend_on_the_workers(table, monkeypatch, by_blocks):
    X, y = table(24, 45_000 if by_blocks else 12_000, 1.0)
    X[0, 0] = np.nan
    if by_blocks:  # as when memory allows one fold at a time
        X = X.astype(np.float32)
        monkeypatch.setattr("hdlss.procedure.workspace.folds_at_once", lambda *_: 1)
        monkeypatch.setattr("hdlss.numerics.block_map._FEWEST_BLOCKS", 2)
    studies = []
    for jobs in (1, 2):
        with threadpool_limits(jobs):
            studies.append(hdlss.analyze(X, y, repeats=1, cv=3, n_jobs=jobs))
    one, two = studies
    np.testing.assert_array_equal(one.model.predict_proba(X[1:]), two.model.predict_proba(X[1:]))
    np.testing.assert_array_equal(one.performance.probabilities, two.performance.probabilities)
    np.testing.assert_array_equal(one.significance.null, two.significance.null)
    np.testing.assert_array_equal(one.features.fdr, two.features.fdr)
    assert [vars(rule) for rule in one.rules] == [vars(rule) for rule in two.rules]


@pytest.mark.parametrize("grouped", [False, True])
def test_the_test_keeps_its_level_on_noise(table, quick, grouped):
    p_values = []
    for seed in range(40):
        X, y = table(24, 60, 0, seed=seed)
        subjects = np.arange(24) % 12
        X += grouped * table(12, 60, 0, seed=100 + seed)[0][subjects]
        study = quick(X, y, groups=subjects if grouped else None, cv=2, random_state=seed)
        p_values.append(study.p_value)
    assert np.sum(np.array(p_values) <= 0.05) <= 5
    assert 0.35 < np.mean(p_values) < 0.65


def test_three_and_three_are_too_small_to_test(table):
    study = hdlss.analyze(*table(6, shift=10), cv=10, repeats=1)
    assert study.verdict.outcome == "too small"
    assert "too small to test" in study.verdict.headline
    assert study.p_value == study.significance.smallest_p == pytest.approx(0.1)
    assert study.n_folds == 3
    assert any("10 folds" in note for note in study.notes)


def test_four_and_four_have_an_exact_p_value(table, quick):
    assert quick(*table(8, shift=10)).p_value == pytest.approx(1 / 35)


def test_one_subject_per_class_is_too_small_to_test(table):
    X, y = table()
    with pytest.raises(hdlss.InputError, match="too small to test"):
        hdlss.analyze(X, y, groups=y)


def test_two_subjects_with_both_classes_are_too_small_to_test(table, quick):
    assert quick(*table(), groups=np.arange(30) // 15).verdict.outcome == "too small"


def test_refitted_permutations(table, quick):
    found = quick(*table(), refit=True, n_permutations=39).significance
    assert found.refitted
    assert found.p_value == pytest.approx(1 / 40)
    assert found.null.mean() == pytest.approx(0.5, abs=0.06)
    nothing = quick(*table(shift=0), refit=True).significance
    assert nothing.n_permutations < 199
    assert nothing.p_value == pytest.approx(10 / nothing.n_permutations)


@pytest.mark.parametrize(
    ("shift", "scale", "kind"), [(0.3, 1, "mean"), (0, 0.8, "spread"), (0.3, 0.8, "both")]
)
def test_mean_or_spread(table, quick, shift, scale, kind):
    X, y = table(shift=0, seed=1)
    X[y == 1] = scale * X[y == 1] + shift
    study = quick(X, y)
    assert study.p_value < 0.005
    assert study.difference.kind == kind
    assert study.difference.spreads[1] / study.difference.spreads[0] == pytest.approx(scale, 0.05)


def test_a_shift_hidden_by_correlation_is_found(table, quick):
    X, y = table(40, 100, 0)
    X += 5 * np.random.default_rng(1).standard_normal((40, 1))
    X[y == 1] += 0.5 * (-1) ** np.arange(100)
    assert quick(X, y).p_value <= 0.01


def test_the_map_ignores_the_labels(table, quick):
    X, y = table()
    maps = [quick(X, labels).sample_map.coordinates for labels in (y, np.sort(y))]
    np.testing.assert_array_equal(*maps)
    left, values, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    np.testing.assert_allclose(np.abs(maps[0]), np.abs(left * values)[:, :2], atol=1e-8)
