"""Features, panels, curves, rates and checks."""

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

import hdlss
from hdlss.procedure.panel import panel_columns
from hdlss.study.performance import predictive_values


def test_two_strong_twins_are_both_reliable(table):
    X, y = table(20, 2_000, 0)
    X[:, 7] -= 3.5 * y
    X[:, 9] = X[:, 7] + 0.05 * X[:, 9]
    features = hdlss.analyze(X, y, repeats=2).features
    assert np.flatnonzero(features.reliable).tolist() == [7, 9]
    assert features.frequency[[7, 9]].tolist() == [1, 1]
    assert features.highest[7] == 0
    assert features.difference[7] == pytest.approx(X[y == 1, 7].mean() - X[y == 0, 7].mean())
    pooled = np.sqrt((X[y == 1, 7].var(ddof=1) + X[y == 0, 7].var(ddof=1)) / 2)
    assert features.effect[7] == pytest.approx(features.difference[7] / pooled)


def test_rates_follow_the_predictions(table, quick):
    X, y = table(shift=0.7)
    result = quick(X, y, positive=0, prevalence=0.1).performance
    counts = confusion_matrix(y, result.predicted)
    np.testing.assert_array_equal(result.confusion, counts)
    assert result.sensitivity[0] == pytest.approx(counts[0, 0] / 15)
    assert result.specificity[0] == pytest.approx(counts[1, 1] / 15)
    values = result.predictive_values
    expected = predictive_values(result.sensitivity[0], result.specificity[0], 0.1)
    assert (values.positive, values.negative) == pytest.approx(expected)
    assert values.positive_interval[0] < values.positive < values.positive_interval[1]
    assert result.calibration.counts.sum() == 30


def test_predictive_values():
    assert predictive_values(0.9, 0.8, 0.1) == pytest.approx((9 / 27, 72 / 73))


def test_a_single_rule_is_calibrated_on_held_out_scores(table):
    X, y = table(40, 500, 0)
    new = table(50, 500, 0, seed=1)[0]
    assert hdlss.DiagonalLDA().fit(X, y).predict_proba(new).max() > 0.99
    model = hdlss.analyze(X, y, method="diagonal-lda", repeats=3).model
    assert model.predict_proba(new).max() < 0.8
    assert (model.predict(new) == hdlss.DiagonalLDA().fit(X, y).predict(new)).all()


def test_a_panel_needs_no_other_feature(table):
    X, y = table(shift=2)
    counts = np.random.default_rng(0).poisson(np.exp(X + 4)).astype(float)
    names = [f"g{column}" for column in range(200)]
    data = hdlss.Dataset(counts, y.astype(str), features=names)
    study = hdlss.analyze(data, panel=4, repeats=1)
    columns = [names.index(name) for name in study.panel]
    assert len(columns) == 4
    assert max(columns) < 10
    small = hdlss.Dataset(counts[:, columns[::-1]], features=list(study.panel[::-1]))
    np.testing.assert_allclose(study.model.predict_proba(small), study.model.predict_proba(data))

    study = hdlss.analyze(data, method="diagonal-lda", panel=4, repeats=1)
    counts[:, 100:] = np.random.default_rng(1).permutation(counts[:, 100:])
    again = hdlss.analyze(data, method="diagonal-lda", panel=4, repeats=1)
    np.testing.assert_allclose(again.performance.probabilities, study.performance.probabilities)


def test_a_panel_serves_every_class(table):
    X, y = table(60, n_classes=4, shift=2)
    X[y == 1, :10] += 10
    assert {0, 1, 2} <= set(panel_columns(X, y, 6) // 10)
    assert panel_columns(X, y, 6).tolist() == panel_columns(X, y, 50)[:6].tolist()


def test_curves_fall_with_features_and_samples(table, quick):
    study = quick(*table(80, 500, 0.9), repeats=2)
    assert study.panel_curve.errors[3] < study.panel_curve.errors[0] - 0.05
    assert study.learning_curve.sizes.tolist() == [16, 32, 48, 64]
    assert study.learning_curve.errors[-1] < study.learning_curve.errors[0] - 0.1


def test_clear_differences_between_rules_are_called(table):
    X, y = table(60, 500, 0)
    X[y == 1] *= 0.8
    rules = {rule.name: rule for rule in hdlss.analyze(X, y, method="madd", repeats=1).rules}
    assert rules["diagonal-lda"].standing == "worse"
    assert rules["gqda"].standing == "same"


def test_clean_data_raise_no_check(table, quick):
    assert quick(*table(shift=2)).checks == ()


@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_recoded_label_is_a_serious_doubt(table, quick, checks, noise):
    X, y = table(shift=0)
    X[:, 3] = y + noise * X[:, 3]
    study = quick(X, y)
    assert "(column 4)" in checks(study)["giveaway-feature"].finding
    assert study.verdict.outcome == "doubtful"


def test_library_size_and_missingness(table, quick, checks):
    X, y = table(shift=0)
    rng = np.random.default_rng(0)
    counts = rng.poisson(np.exp(X + 3) * (1 + y[:, None]))
    assert "library-size" in checks(quick(counts, y))
    X[rng.random(X.shape) < 0.02 + 0.1 * y[:, None]] = np.nan
    assert "missingness" in checks(quick(X, y))


def test_an_outlier_and_a_wrong_label_are_named(table, quick, checks):
    X, y = table(40, shift=2)
    X[4, 20:] *= 4
    y[6] = 1
    found = checks(quick(X, y, repeats=3))
    assert found["outliers"].samples == ("(row 5)",)
    assert found["always-misclassified"].samples[0] == "(row 7)"


def test_the_methods_paragraph_cites_what_it_uses(table):
    methods = hdlss.analyze(*table(), method="fair", repeats=2).provenance
    assert "5-fold cross-validation, repeated 2 times" in methods.methods
    assert any(reference.startswith("Fan J, Fan Y (2008)") for reference in methods.references)
    assert not any("Horikawa" in reference for reference in methods.references)


def test_one_wild_sample_does_not_hide_the_features(table, quick):
    X, y = table(24, shift=2.5)
    X[0] *= 1000
    study = quick(X, y)
    assert study.features.reliable[:10].sum() >= 8
    assert study.p_value < 0.005
    assert any("wild samples" in note for note in study.notes)
