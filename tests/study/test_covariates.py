"""Variables that are known for every sample, in the model and in the tests."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hdlss
from hdlss.cli.main import main


@pytest.fixture
def clinic(table):
    """Features and covariates that each tell something of their own."""

    def make(n=80, d=2_000, shift=0.9, seed=0):
        X, y = table(n, d, shift, seed=seed)
        rng = np.random.default_rng(seed + 100)
        sex = np.where(rng.random(n) < 0.3 + 0.4 * y, "M", "F")
        return X, y, pd.DataFrame({"age": rng.normal(50 + 15 * y, 10).round(), "sex": sex})

    return make


def test_a_few_covariates_do_not_drown_among_many_features(clinic, quick):
    errors = []
    for seed in range(4):
        X, y, known = clinic(seed=seed)
        study = quick(X, y, covariates=known)
        found = study.covariates
        assert study.balanced_error == found.both
        assert found.features == quick(X, y).balanced_error
        errors.append([found.alone, found.features, found.both])
    alone, features, both = np.mean(errors, axis=0)
    assert both < min(alone, features)


def test_features_that_only_echo_a_covariate_add_nothing(clinic, quick):
    p_values = []
    for seed in range(20):
        X, y, known = clinic(60, 100, 0, seed)
        X[:, :40] += (((known["age"] - 45) / 15) ** 2).to_numpy()[:, None]
        study = quick(X, y, covariates=known, cv=3, n_permutations=19)
        p_values.append(study.covariates.p_value)
        assert study.verdict.outcome != "separable" or p_values[-1] <= 0.05
    assert np.sum(np.array(p_values) <= 0.05) <= 2
    X, y, known = clinic(d=200)
    assert quick(X, y, covariates=known).covariates.p_value < 0.01


def test_feature_tests_agree_with_limma(quick):
    i, j = np.arange(24), np.arange(60)
    X = np.sin((i[:, None] + 1) * (j + 2) * 0.731 + j * j) * (1 + j % 7 / 3)
    y, sex = i % 2, np.array(list("abc"))[i // 3 % 3]
    age = 30 + i * 7 % 23 + 6 * y
    X[:, :5] += 1.5 * y[:, None]
    X[:, 3:9] += 0.1 * age[:, None]
    options = {"transform": "none", "independent": True}
    features = quick(X, y, covariates={"age": age, "sex": sex}, positive=1, **options).features
    # limma 3.54.1: eBayes(lmFit(X, model.matrix(~ y + age + sex)))
    p_values = [0.0009471036358, 0.04220799322, 0.8184593978, 0.1533156248]
    assert_allclose(features.p_value[[0, 3, 6, 19]], p_values, rtol=1e-7)
    differences = [1.412119101, 1.515298477, 0.2326354751, 1.301272457]
    assert_allclose(features.difference[[0, 3, 6, 19]], differences, rtol=1e-8)
    assert_allclose(features.unadjusted_fdr, quick(X, y, **options).features.fdr)
    assert "adjusted for the covariates" in features.summary


def test_nothing_of_a_held_out_sample_reaches_its_fold(clinic, quick):
    X, y, known = clinic(40, 100)
    before = quick(X, y, covariates=known, independent=True)
    wild, *mates = next(iter(before.cohort.folds(5, 1, 0)))[1]
    X[wild] *= 3
    known.loc[wild] = [500, "X"]
    after = quick(X, y, covariates=known, independent=True)
    assert_allclose(*(one.performance.probabilities[mates] for one in (before, after)))


def test_the_model_uses_covariates_if_it_gets_them(clinic, quick, tmp_path):
    (X, y, known), (new, truth, theirs) = clinic(d=200, shift=0.6), clinic(400, 200, 0.6, seed=1)
    hdlss.save(quick(X, y, covariates=known).model, tmp_path / "m.hdlss")
    model = hdlss.load(tmp_path / "m.hdlss")
    both = model.classify(new, covariates=theirs.rename(columns=str.upper))
    with pytest.warns(UserWarning, match="features alone"):
        alone = model.predict_proba(new)
    assert_array_equal(alone, quick(X, y).model.predict_proba(new))
    assert np.mean(both.predicted != truth) < np.mean(alone.argmax(axis=1) != truth) - 0.03

    gappy = model.classify(new, covariates=theirs.assign(age=np.nan))
    changed = gappy.predicted != both.predicted
    assert changed.any()
    assert gappy.unusual[changed].mean() > 0.9
    unknown = model.classify(new, covariates=theirs.assign(age=None, sex="other"))
    assert_allclose(unknown.probabilities, alone)


def test_covariates_from_the_command(clinic, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y, known = clinic(40, 50)
    ids = pd.Index([f"s{row}" for row in range(40)], name="sample")
    pd.DataFrame(X, ids).add_prefix("g").to_csv("table.csv")
    known = known.set_index(ids).mask(np.eye(40, 2, dtype=bool))
    known.assign(dx=y).to_csv("sheet.csv")
    known.to_csv("clinical.csv")
    options = "--target dx --covariates age,SEX --method fair --repeats 1 --out out"
    assert main(f"analyze table.csv --labels sheet.csv {options}".split()) == 0
    found = json.loads((tmp_path / "out/summary.json").read_text())["covariates"]
    assert found.keys() >= {"alone", "features", "both", "p_value"}
    assert "median (quartiles)" in (tmp_path / "out/report.html").read_text()

    printed = []
    for sheet in ("", "--labels clinical.csv", "--labels sheet.csv"):
        capsys.readouterr()
        assert main(f"predict out/model.hdlss table.csv {sheet}".split()) == 0
        printed.append(capsys.readouterr())
    assert ["features alone, and" in one.err for one in printed] == [True, False, False]
    assert ["balanced error" in one.err for one in printed] == [False, False, True]
    assert printed[0].out != printed[1].out == printed[2].out


def test_a_study_too_small_for_inner_folds_still_blends(clinic, quick):
    X, y, known = clinic(8, 20)
    assert np.isfinite(quick(X, y, covariates=known, cv=2).performance.probabilities).all()


@pytest.mark.parametrize(
    ("covariates", "message"),
    [
        ({"c": np.arange(30) % 2}, "the class itself"),
        ({"c": np.ones(30)}, "no two different values"),
        ({"c": [f"id{row}" for row in range(30)]}, "neither numbers nor a few categories"),
        ({"c": np.arange(29)}, "one value for each of the 30"),
        (["age"], "no annotation named 'age'"),
    ],
)
def test_unusable_covariates_are_refused(table, quick, covariates, message):
    with pytest.raises(hdlss.InputError, match=message):
        quick(*table(), covariates=covariates)
