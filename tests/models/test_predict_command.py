import csv
import io
import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hdlss
from hdlss.cli.main import main

QUICK = {"method": "diagonal-lda", "repeats": 1, "n_permutations": 19}


@pytest.fixture(scope="module")
def cohorts():
    rng = np.random.default_rng(0)
    means = np.tile(rng.lognormal(4, 1.5, 80), (40, 1))
    means[1::2, :8] *= 6
    counts = rng.poisson(means * rng.lognormal(0, 0.2, means.shape) * rng.uniform(1, 3, (40, 1)))
    table = pd.DataFrame(counts, index=[f"{row:03}" for row in range(40)]).add_prefix("gene")
    table.insert(0, "status", ["-1", "=HER2+"] * 20)
    return table[:28], table[28:]


@pytest.fixture(scope="module")
def model(cohorts, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.hdlss"
    hdlss.save(hdlss.analyze(hdlss.read(cohorts[0], target="status"), **QUICK).model, path)
    return str(path)


@pytest.fixture
def predict(model, tmp_path, capsys):
    def run(table, *options, status=0):
        table.to_csv(tmp_path / "new.csv", index_label="id")
        assert main(["predict", model, str(tmp_path / "new.csv"), *map(str, options)]) == status
        out, err = capsys.readouterr()
        return list(csv.reader(io.StringIO(out))), err

    return run


def test_the_output_has_ids_classes_and_probabilities(predict, cohorts, model):
    (header, *rows), _ = predict(cohorts[1])
    assert header == ["sample", "predicted", "-1", "'=HER2+", "doubt", "plausible"]
    assert [row[0] for row in rows] == list(cohorts[1].index)
    assert [row[1] for row in rows] == ["-1", "'=HER2+"] * 6
    assert_allclose(
        np.array(rows)[:, 2:4].astype(float), hdlss.load(model).predict_proba(cohorts[1])
    )


def test_one_sample_in_either_orientation_with_shuffled_features(predict, cohorts):
    batch, _ = predict(cohorts[1])
    one = cohorts[1].iloc[[3], :0:-1].assign(extra=7)
    for table in (one, one.T):
        (_, row), notes = predict(table)
        assert row[:2] == batch[4][:2] and float(row[2]) == pytest.approx(float(batch[4][2]))
        assert "Ignored 1 feature" in notes


def test_a_refusal_prints_nothing_but_its_cause(predict, cohorts):
    logs = np.log2(cohorts[1].iloc[:, 1:] + 1)
    rows, message = predict(logs, status=2)
    assert not rows and "another scale" in message
    rows, notes = predict(logs, "--force")
    assert len(rows) == 13 and all(row[4] and row[4] in notes for row in rows[1:])


def test_a_doubt_stands_on_its_own_row(predict, cohorts, model, tmp_path):
    new = cohorts[1].iloc[:, 1:].astype(float)
    new.iloc[2] = np.log2(new.iloc[2] + 1)
    rows, _ = predict(new, "--out", tmp_path / "out")
    doubts = [row[4] for row in rows[1:]]
    assert doubts == hdlss.load(model).classify(new).doubts
    assert doubts[2] and doubts.count("") > 8
    assert list(csv.reader((tmp_path / "out" / "predictions.csv").read_text().splitlines())) == rows


def test_redirected_output_is_utf8_without_escape_codes(model, cohorts, tmp_path):
    cohorts[1].rename(index={"028": "腫瘍é", "029": "a\x1b[31mb"}).to_csv(tmp_path / "new.csv")
    command = [sys.executable, "-m", "hdlss", "predict", model, tmp_path / "new.csv"]
    out = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert [line.split(",")[0] for line in out.decode().splitlines()[1:3]] == [
        "腫瘍é",
        r"a\x1b[31mb",
    ]


def test_a_labelled_cohort_is_scored_and_reported(predict, cohorts, tmp_path):
    rows, summary = predict(cohorts[1], "--target", "status", "--out", tmp_path / "out")
    assert len(rows) == 13 and "error" in summary
    assert json.loads((tmp_path / "out" / "summary.json").read_text())["balanced_error"] == 0
    assert (tmp_path / "out" / "report.html").exists()
    assert "--overwrite" in predict(cohorts[1], "--out", tmp_path / "out", status=2)[1]


def test_without_classes_out_receives_the_predictions(predict, cohorts, tmp_path):
    rows, _ = predict(cohorts[1].iloc[:, 1:], "--out", tmp_path / "out")
    assert list(csv.reader((tmp_path / "out" / "predictions.csv").read_text().splitlines())) == rows


def test_predicting_loads_no_heavy_library(model, cohorts, tmp_path):
    cohorts[1].to_csv(tmp_path / "new.csv")
    script = "import sys; from hdlss.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "predict", model, tmp_path / "new.csv"]
    *rows, modules = subprocess.check_output(command, text=True).splitlines()
    assert len(rows) == 13
    heavy = {"sklearn", "scipy", "numba", "pandas", "polars", "matplotlib", "rich"}
    assert not heavy & set(modules.split())


def test_a_panel_predicts_the_same_from_its_columns_alone(cohorts):
    X, new = (cohort.iloc[:, :0:-1].to_numpy(float) for cohort in cohorts)
    model = hdlss.analyze(hdlss.Dataset(X, cohorts[0].status.to_numpy(str)), panel=4, **QUICK).model
    columns = [int(name.strip("(column )")) - 1 for name in model.features]
    assert_array_equal(model.predict_proba(new[:, columns]), model.predict_proba(new))


def test_a_file_name_for_the_folder_is_refused(predict, cohorts, tmp_path):
    assert "> predictions.csv" in predict(cohorts[1], "--out", tmp_path / "p.csv", status=2)[1]
    assert not (tmp_path / "p.csv").exists()


def test_swapped_arguments_are_named_as_such(model, capsys):
    assert main(["predict", "new.csv", model]) == 2
    assert "The model comes first" in capsys.readouterr().err
