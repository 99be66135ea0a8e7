import io
import sys

import numpy as np
import pytest

from hdlss.cli.main import main
from hdlss.io.output import write_csv
from hdlss.theory import GaussianClasses, plan, plan_from_pilot


def write_pilot(path, effect, damage=lambda X: X):
    means = np.zeros((2, 200))
    means[1, :8] = effect
    X, y = GaussianClasses(means).sample((15, 15))
    columns = {"sample": [f"s{i}" for i in range(30)], "class": np.where(y, "case", "control")}
    write_csv(path, columns | {f"g{j}": column for j, column in enumerate(damage(X.copy()).T)})
    return X, y


def forecast(folder):
    return np.genfromtxt(folder / "plan.csv", delimiter=",", names=True)


def test_an_assumed_effect_gives_a_table_a_plot_and_the_assumptions(tmp_path, capsys):
    options = "--effect 1 --informative 10 --features 2000 --goal 0.85 --samples 100,40"
    assert main(["plan", *options.split(), "--out", str(tmp_path)]) == 0
    out, expected = capsys.readouterr().out, plan(1, 10, 2000)
    assert f"85% needs about {expected.samples_for(0.85)} samples." in out
    assert "10 of 2,000 features differ" in out
    assert forecast(tmp_path)["accuracy"] == pytest.approx(expected.accuracy([40, 100]))
    assert (tmp_path / "plan.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "plan.txt").read_text() == out


def test_defaults_are_announced(capsys):
    assert main(["plan", "--effect", "0.5"]) == 0
    out, err = capsys.readouterr()
    assert "assuming --informative 10 --features 10000" in err
    assert "95% is beyond the forecast" in out


def with_gaps(X):
    X[::7, 50::9] = np.nan
    return X


@pytest.mark.parametrize("damage", [np.copy, with_gaps])
def test_a_pilot_file(tmp_path, capsys, damage):
    X, y = write_pilot(tmp_path / "pilot.csv", 1.3, damage)
    words = [str(tmp_path / "pilot.csv"), "--target", "class", "--out", str(tmp_path / "out")]
    assert main(["plan", *words]) == 0
    table = forecast(tmp_path / "out")
    assert table["accuracy"] == pytest.approx(
        plan_from_pilot(X, y).accuracy(table["samples"]), abs=0.01
    )
    out = capsys.readouterr().out
    assert "likely range" in out
    assert "pure noise" not in out


def write_rows(path, X, **annotations):
    ids = {"sample": [f"s{i}" for i in range(len(X))]}
    write_csv(path, ids | annotations | {f"g{j}": column for j, column in enumerate(X.T)})
    return str(path)


@pytest.mark.parametrize(
    ("label", "options"), [("QC", []), ("", []), ("NA", []), ("other", ["--classes", "a,b"])]
)
def test_samples_that_analyze_leaves_out_are_left_out(tmp_path, capsys, label, options):
    X, y = write_pilot(tmp_path / "plain.csv", 1.3)
    alike = np.random.default_rng(1).normal(size=(6, 200))  # as a class, the hardest to tell apart
    path = write_rows(
        tmp_path / "p.csv", np.r_[X, alike], kind=[*"a" * 15, *"b" * 15, *[label] * 6]
    )
    assert main(["plan", path, "--target", "kind", *options, "--out", str(tmp_path / "out")]) == 0
    assert "Left out 6 samples" in capsys.readouterr().err
    table = forecast(tmp_path / "out")
    assert table["accuracy"] == pytest.approx(plan_from_pilot(X, y).accuracy(table["samples"]))


def test_an_ascii_terminal_gets_escapes_for_class_names(tmp_path, monkeypatch):
    X, y = write_pilot(tmp_path / "plain.csv", 1.3)
    path = write_rows(tmp_path / "p.csv", X, kind=np.where(y, "腫瘍", "normal"))
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    assert main(["plan", path, "--target", "kind"]) == 0
    assert rb"\u816b\u760d" in stream.buffer.getvalue()


def test_a_pilot_of_noise_is_called_so(tmp_path, capsys):
    write_pilot(tmp_path / "pilot.csv", 0)
    assert main(["plan", str(tmp_path / "pilot.csv"), "--target", "class"]) == 0
    assert "could be pure noise" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--effect -1", "the effect must be"),
        ("--informative 50 --features 20", "between 1 and 20"),
        ("--goal 90", "between 0.5 and 1"),
        ("--samples 4", "at least 8"),
        ("--target class", "give its file"),
        ("pilot.csv --effect 1", "leave out --effect"),
    ],
)
def test_bad_options_are_refused(words, message, capsys):
    assert main(["plan", *words.split()]) == 2
    out, err = capsys.readouterr()
    assert message in err
    assert not out
