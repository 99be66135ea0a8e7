"""``hdlss analyze`` and ``hdlss demo``."""

import json

import numpy as np
import pandas as pd
import pytest

from hdlss.cli import demo
from hdlss.cli.main import main

OUTPUTS = {"report.html", "model.hdlss", "predictions.csv", "features.csv", "summary.json"}


def run(*words):
    return main([str(word) for word in words])


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


@pytest.fixture
def data(table, tmp_path):
    X, y = table(48, 60, 2, n_classes=3)
    frame = pd.DataFrame(X, index=[f"{row // 2:02}{'AB'[row % 2]}" for row in range(48)])
    frame = frame.add_prefix("g").assign(
        status=np.array(["healthy", "ill, early", "other"])[y],
        plate=np.arange(48) // 24,
        cohort=np.where(np.arange(48) < 36, "first", "second"),
    )
    frame.to_csv(tmp_path / "data.csv", index_label="id")
    return tmp_path / "data.csv"


def test_every_design_option_at_once(data, tmp_path, capsys):
    out = tmp_path / "out"
    words = ["analyze", data, "--target", "status", "--out", out, "--repeats", 1, "--panel", 3]
    words += ["--classes", "ill, early,healthy", "--group-pattern", r"^\d+", "--batch", "plate"]
    words += ["--test", "cohort=second", "--prevalence", 0.05, "--method", "shrinkage-lda"]
    assert run(*words) == 0
    result = summary(out)
    assert (result["n_samples"], result["n_units"], result["n_features"]) == (24, 18, 60)
    assert result["positive"] == "ill, early"
    assert result["validation"]["n_samples"] == 8
    assert "--panel 3" in result["provenance"]["command"]
    assert {path.name for path in out.iterdir()} >= OUTPUTS | {"validation"}
    assert "The classes can be told apart." in capsys.readouterr().out

    assert run(*words) == 2
    assert "--overwrite" in capsys.readouterr().err


def test_an_interrupted_run_leaves_nothing(data, tmp_path, monkeypatch):
    def interrupt(*args, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr("hdlss.report.files.write_model", interrupt)
    words = ["--target", "status", "--method", "dbda", "--repeats", 1, "--out", tmp_path / "out"]
    assert run("analyze", data, *words) == 130
    assert list(tmp_path.iterdir()) == [data]


def test_demo(tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "N_GENES", 300)
    assert run("demo", "--out", tmp_path / "out") == 0
    result = summary(tmp_path / "out")
    assert result["verdict"]["outcome"] == "separable"
    assert result["interval"][0] <= result["balanced_error"] <= result["interval"][1] < 0.5


def test_donors_tissues_and_injections(shared, tmp_path):
    files = shared / "files"
    words = [files / "report.pg_matrix.tsv", "--labels", files / "pg_matrix_labels.csv"]
    words += ["--target", "Group", "--groups", "Donor", "--replicates", "Replicate"]
    assert run("analyze", *words, "--repeats", 1, "--out", tmp_path / "out") == 0
    result = summary(tmp_path / "out")
    assert result["n_units"] == 10
    assert result["permutation_test"]["smallest_p"] == pytest.approx(1 / 2**9)


def test_a_continuous_target_is_refused(shared, tmp_path, capsys):
    words = [shared / "files/NIRSpectra.csv", "--target", "Viscosity", "--out", tmp_path / "out"]
    assert run("analyze", *words) == 2
    assert "continuous" in capsys.readouterr().err
