"""A cut-off, plausible classes and a prevalence, from the analysis to the command's output."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hdlss
from hdlss.cli.main import main
from hdlss.report.summary import summary_json


@pytest.mark.parametrize(("rate", "label"), [("sensitivity", 1), ("specificity", 0)])
def test_a_cut_off_reaches_its_level_on_new_samples(table, quick, rate, label):
    new, truth = table(2_000, 50, 0.6, seed=99)
    reached = []
    for seed in range(5):
        study = quick(*table(120, 50, 0.6, seed=seed), **{rate: 0.95})
        point, result = study.operating_point, study.model.classify(new)
        assert_array_equal(result.predicted, result.probabilities[:, 1] > point.threshold)
        reached.append([getattr(point, rate), np.mean(result.predicted[truth == label] == label)])
    assert np.mean(reached, axis=0) == pytest.approx(0.95, abs=0.03)
    assert json.loads(summary_json(study))["operating_point"]["threshold"] == point.threshold

    scored = hdlss.validate(study.model, hdlss.Dataset(new, truth.astype(str)))
    assert scored.performance.sensitivity[label] == pytest.approx(reached[-1][1])


def test_a_cut_off_changes_calls_and_no_probability(table, quick):
    X, y = table(60, shift=0.7)
    plain, moved = quick(X, y).model, quick(X, y, sensitivity=0.95).model
    new = table(100, shift=0.7, seed=1)[0]
    assert_allclose(moved.predict_proba(new), plain.predict_proba(new))
    assert moved.predict(new).sum() > plain.predict(new).sum()


def test_too_few_samples_for_a_cut_off(table, quick, checks):
    assert "at least 99" in checks(quick(*table(), sensitivity=0.99))["too-few-for-cut-off"].finding
    with pytest.raises(hdlss.InputError, match="at least three folds"):
        quick(*table(), sensitivity=0.8, cv=2)


def test_each_class_stays_plausible_for_its_own_samples(table, quick):
    study = quick(*table(150, 50, 0.7, n_classes=3), method="diagonal-lda")
    new, truth = table(900, 50, 0.7, n_classes=3, seed=1)
    result = study.model.classify(new)
    assert all(result.plausible[truth == k, k].mean() > 0.82 for k in range(3))
    assert result.plausible[np.arange(900), result.predicted].all()
    clear = np.mean(result.plausible.sum(axis=1) == 1)
    assert clear == pytest.approx(study.performance.clear_calls.share, abs=0.15)


def test_the_command_adds_its_columns_after_the_old_ones(table, quick, tmp_path, capsys):
    X, y = table(40, 20, 0.8)
    frame = pd.DataFrame(X, [f"s{row}" for row in range(40)]).add_prefix("g")
    hdlss.save(
        quick(frame, np.array(["well", "ill"])[y], positive="ill").model, tmp_path / "m.hdlss"
    )
    frame.to_csv(tmp_path / "new.csv", index_label="sample")
    assert (
        main(["predict", f"{tmp_path}/m.hdlss", f"{tmp_path}/new.csv", "--prevalence", ".1"]) == 0
    )
    rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    assert list(rows[0])[:6] == ["sample", "predicted", "ill", "well", "doubt", "plausible"]
    assert {row["plausible"] for row in rows} == {"ill", "well", "ill or well"}
    even = np.array([float(row["ill"]) for row in rows])
    rare = [float(row["ill at prevalence 0.1"]) for row in rows]
    assert_allclose(rare, 0.1 * even / (0.1 * even + 0.9 * (1 - even)))
