"""Ordinary studies in which it is easy to report something false."""

import numpy as np
import pytest
from scipy import sparse, stats

import hdlss
from hdlss.study.class_choice import choose_positive


@pytest.fixture
def taxa():
    """Shares in which one class is the richer; 20 taxa are in one sample each, and 20 in none."""
    rng, y = np.random.default_rng(0), np.arange(80) % 2
    found = rng.random((80, 200)) < np.where(y, 0.2, 0.4)[:, None]
    X = np.hstack([rng.lognormal(0, 2, (80, 200)) * found, np.eye(80)[:, :20], np.zeros((80, 20))])
    X[:, 0] = 50 * y * rng.lognormal(size=80)
    return 100 * X / X.sum(axis=1, keepdims=True), y


@pytest.mark.parametrize("given_as", ["shares", "sparse", "log-ratios", "logs less their median"])
def test_an_absent_taxon_is_no_marker(taxa, quick, given_as):
    X, y = taxa
    present, options = X > 0, {}
    if given_as == "sparse":
        X = sparse.csr_array(X)
    elif given_as == "log-ratios":
        X = np.log(X + 1e-3) - np.log(X + 1e-3).mean(axis=1, keepdims=True)
    elif given_as != "shares":
        options["transform"] = "log,median"
    features = quick(X, y, **options).features
    assert features.order[0] == 0
    assert features.reliable[0]
    assert (features.p_value[200:] == 1).all()
    assert set(features.order[-40:]) == set(range(200, 240))
    np.testing.assert_allclose(features.difference[220:], 0, atol=1e-9)
    np.testing.assert_array_equal(features.detected, [present[y == k].sum(0) for k in (0, 1)])
    assert "40 features were detected in too few samples" in features.summary


def test_richness_is_not_credited_to_a_taxon_of_steady_share(taxa, quick):
    X, y = taxa
    X = np.column_stack([0.9 * X, 10 + np.random.default_rng(1).normal(0, 0.01, len(y))])
    study = quick(X, y)
    assert study.features.p_value[-1] > 0.01
    assert study.table("features").row(0, named=True)["detected(1)"] == 40


def test_replicates_of_one_specimen_are_one_detection(table, quick):
    X, y = table(48)
    subject = np.arange(48) % 12
    X = np.abs(X)
    X[:, 50] = subject == 1
    assert quick(X, y, groups=subject).features.p_value[50] == 1


def test_a_marker_of_a_tiny_class_is_still_tested(table, quick):
    X, y = table(8)
    X[:, 50] = y * (5 + 0.1 * X[:, 50])
    assert quick(X, y).features.order[0] == 50


def test_storage_changes_no_finding(table, quick):
    X, y = table(40, shift=2)
    X[3] *= 60
    dense, compressed = (quick(values, y) for values in (X, sparse.csr_array(X)))
    assert dense.features.reliable.sum() >= 8
    np.testing.assert_allclose(compressed.features.p_value, dense.features.p_value)
    assert compressed.p_value == dense.p_value


@pytest.mark.parametrize("kept", [20, 300, 2_000])
@pytest.mark.parametrize("test", [stats.ttest_ind, stats.mannwhitneyu])
def test_features_picked_with_the_labels(table, quick, checks, kept, test):
    X, y = table(30, 10_000, 0)
    X = X[:, np.argsort(test(X[y == 0], X[y == 1]).pvalue)[:kept]]
    study = quick(X, y)
    assert study.verdict.outcome == "doubtful"
    assert checks(study)["preselected-features"].severity == "serious"
    assert not study.features.reliable.any()
    assert "preselected-features" not in checks(quick(X, y, prespecified=True))


@pytest.mark.parametrize("shift", [0.8, 1.5, 4])
def test_classes_that_differ_in_everything_are_not_suspected(table, quick, checks, shift):
    X, y = table(40, 300, 0)
    assert "preselected-features" not in checks(quick(X + shift * y[:, None], y))


@pytest.mark.parametrize("names", [["HbA1c"], ["glucose", "insulin", "BMI"]])
def test_features_that_carry_the_result_are_named(table, quick, names):
    X, y = table(60, shift=0)
    X[:, : len(names)] += 2.5 * y[:, None]
    features = [*names, *(f"g{j}" for j in range(200 - len(names)))]
    study = quick(hdlss.Dataset(X, y.astype(str), features=features))
    assert set(study.carriers.features) == set(names)
    rest = hdlss.cross_validate(hdlss.DiagonalLDA(10), X[:, len(names) :], y)
    assert study.carriers.balanced_error == pytest.approx(rest.balanced_error)
    assert all(name in repr(study) for name in names)


def test_a_strong_feature_among_others_does_not_carry_the_result(table, quick):
    X, y = table(60, shift=1.5)
    X[:, 0] += 3 * y
    assert quick(X, y).carriers is None


def test_the_verdict_says_which_classes_are_told_apart(table, quick):
    X, y = table(72, shift=0, n_classes=4)
    X[y == 0, :10] += 3
    names = np.array(["healthy", "I", "II", "III"])
    study = quick(X, names[y])
    assert study.verdict.headline == "Only some of the classes can be told apart."
    assert "'healthy' is told apart from every other class." in study.verdict.details
    assert "Not shown to be told apart from each other: 'I', 'II', 'III'." in study.verdict.details

    X[y < 2, 10:20] += 4
    X[y == 0, :10] -= 3
    text = repr(quick(X, names[y]))
    assert "'I' from 'healthy'; 'II' from 'III'. Other pairs are." in text
    everything = quick(*table(60, shift=3, n_classes=3), method="diagonal-lda")
    assert everything.verdict.headline == "The classes can be told apart."


@pytest.mark.parametrize(
    ("positive", "control"),
    [
        ("Case", "DiseaseControl"),
        ("CASE", "DISEASECONTROL"),
        ("AD", "Control2"),
        ("DiseaseControl", "HealthyControl"),
        ("KOLiver", "WTLiver"),
        ("HeLa", "untreated"),
        ("non-small cell carcinoma", "normal"),
        ("not healthy", "healthy"),
        ("Abnormal", "Normal"),
        ("Metastasis", "NoMetastasis"),
    ],
)
def test_a_control_is_never_positive(positive, control):
    classes = sorted([positive, control])
    assert classes[choose_positive(classes, None)[0]] == positive


@pytest.mark.parametrize("metric", ["Bray-Curtis", "jaccard", "jensenshannon", "canberra"])
@pytest.mark.parametrize("on_instance", [False, True])
def test_a_distance_between_amounts_is_taken_on_the_amounts(taxa, metric, on_instance):
    X, y = taxa
    options = {"method": "nearest-neighbor", "metric": metric}
    if on_instance:
        options = {"method": hdlss.NearestNeighbor(metric=metric)}
    study = hdlss.analyze(X, y, repeats=1, independent=True, **options)
    plain = hdlss.cross_validate(hdlss.NearestNeighbor(metric=metric), X, y)
    np.testing.assert_array_equal(study.performance.predicted, plain.predictions[0])
    default = hdlss.analyze(X, y, method="diagonal-lda", repeats=1, independent=True)
    np.testing.assert_allclose(study.features.p_value, default.features.p_value)


def test_a_distance_between_amounts_is_refused_on_log_ratios(taxa):
    with pytest.raises(hdlss.InputError, match="makes values negative"):
        hdlss.analyze(*taxa, metric="braycurtis", transform="clr")


def test_a_subclass_is_the_rule_that_it_does_not_change(table, quick):
    class Mine(hdlss.DiagonalLDA):
        def describe(self):
            return "mine"

    X, y = table(shift=0.8)
    plain, mine = (quick(X, y, method=rule(10)) for rule in (hdlss.DiagonalLDA, Mine))
    np.testing.assert_array_equal(mine.model.predict_proba(X), plain.model.predict_proba(X))
    assert mine.performance.auc == plain.performance.auc


def test_a_subclass_that_predicts_otherwise_cannot_become_a_model(table, quick):
    class Contrary(hdlss.DiagonalLDA):
        def predict(self, X):
            return 1 - super().predict(X)

    with pytest.raises(hdlss.InputError, match="cross_validate"):
        quick(*table(), method=Contrary())


def test_a_cohort_far_above_the_promised_error_raises_a_doubt(table, quick, checks):
    model = quick(*table(100, shift=2)).model
    worse, alike = (
        hdlss.validate(model, hdlss.Dataset(X, y.astype(str)))
        for X, y in (table(100, shift=1, seed=1), table(100, shift=2, seed=1))
    )
    assert "worse-on-test-cohort" in checks(worse)
    assert worse.verdict.doubts
    assert not alike.verdict.doubts


def test_a_class_that_is_never_recognised_raises_a_doubt(table, quick, checks):
    model = quick(*table(60, shift=3, n_classes=3), method="diagonal-lda").model
    X, y = table(60, shift=3, n_classes=3, seed=1)
    X[y == 2, 10:20] -= 3
    found = checks(hdlss.validate(model, hdlss.Dataset(X, y.astype(str))))
    assert "'2'" in found["class-never-recognised"].title
