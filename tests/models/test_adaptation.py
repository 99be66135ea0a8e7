import argparse
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hdlss
from hdlss import wording
from hdlss.cli import adapt as command
from hdlss.errors import InputError
from hdlss.model.adaptation.adapt import adapted
from hdlss.model.adaptation.references import used_as_reference
from hdlss.model.preparation import prepared
from hdlss.model.samples import take_samples
from hdlss.procedure.home_site import with_baseline

WIDTH, SIGNALS = 400, 20
GENES = [f"ENSG{number:011}.{number % 9 + 1}" for number in range(WIDTH)]
CLASSES = np.array(["case", "control"])
QUICK = {"method": "diagonal-lda", "repeats": 1, "n_permutations": 19}
PROFILE = np.random.default_rng(0).normal(10, 2, WIDTH)
SIGNS = np.resize([1, -1], SIGNALS)


def cohort(cases, controls, seed=1, shift=0.0):
    """Return logs and classes. A shifted site also moves all its samples towards the controls."""
    rng = np.random.default_rng(seed)
    labels = np.repeat([0, 1], [cases, controls])
    X = PROFILE + rng.normal(size=(len(labels), WIDTH))
    X[:, SIGNALS:] += shift * rng.normal(size=WIDTH - SIGNALS)
    X[:, :SIGNALS] += (1.3 * labels[:, None] + 0.7 * shift) * SIGNS
    return pd.DataFrame(X, [f"s{row}" for row in range(len(X))], GENES), CLASSES[labels]


@cache
def trained(raw=False, panel=None):
    (X, y), (fresh, _) = cohort(30, 30, 100), cohort(30, 30, 101)
    X, fresh = (2**X, 2**fresh) if raw else (X, fresh)
    model = hdlss.analyze(X, y, panel=panel, **QUICK).model
    X, fresh = (table[list(model.features)].to_numpy() for table in (X, fresh))
    scores = model.predictor.scores(prepared(model.preparation, fresh))
    return with_baseline(model, X, np.repeat([0, 1], 30), scores[None])


def error(model, X, y):
    wrong = model.classify(X, force=True).predicted != y
    return np.mean([wrong[y == name].mean() for name in set(y)])


def codes(result):
    assert all(wording.sentences(result.findings))
    return [finding.code for finding in result.findings]


@pytest.mark.parametrize("sizes", [(40, 40), (64, 16), (16, 64)])
def test_a_shift_is_undone_whatever_the_mix_of_classes(sizes):
    X, y = cohort(*sizes, shift=1)
    result = adapted(trained(), X)
    assert codes(result) == ["threshold-moved"]
    assert error(result.model, X, y) < 0.08 < 0.2 < error(trained(), X, y)
    assert result.model.classify(X).unusual.mean() < 0.1
    assert_allclose(
        result.model.classify(X[:1]).probabilities, result.model.classify(X).probabilities[:1]
    )


@pytest.mark.parametrize(
    ("sizes", "shift", "code"),
    [
        ((30, 10), 0, "site-not-shifted"),
        ((40, 0), 0, "site-not-shifted"),
        ((0, 40), 0.5, "threshold-kept"),
        ((40, 0), 0.5, "threshold-kept"),
        ((3, 3), 1, "too-few-to-adapt"),
    ],
)
def test_calls_stay_where_the_samples_cannot_tell(sizes, shift, code):
    X = cohort(*sizes, shift=shift)[0]
    result = adapted(trained(), X)
    assert codes(result) == [code]
    assert_allclose(result.model.classify(X).probabilities, trained().classify(X).probabilities)


def test_a_few_references_set_the_threshold_and_are_recognised_later():
    X, y = cohort(43, 43, shift=1)
    rows = [0, 1, 2, 83, 84, 85]
    result = adapted(trained(), X.iloc[rows], y[rows])
    assert codes(result) == ["threshold-from-references"]
    assert error(result.model, X[3:83], y[3:83]) < 0.1
    renamed = take_samples(X.iloc[:, ::-1].reset_index(drop=True), "table")
    assert np.flatnonzero(used_as_reference(result.model, renamed)).tolist() == rows


def test_references_show_a_shift_that_looks_like_the_other_class():
    X, y = cohort(40, 0)
    X.iloc[:, :SIGNALS] += 1.3 * SIGNS
    assert error(adapted(trained(), X).model, X, y) > 0.9
    assert error(adapted(trained(), X, dict.fromkeys(X.index[:4], "Case")).model, X, y) < 0.25


@pytest.mark.parametrize(
    ("y", "message"),
    [(["case"], "1 labels"), (["ill"] * 20, "labelled 'ill'"), ({"x": "case"}, "named 'x'")],
)
def test_bad_labels_are_refused(y, message):
    with pytest.raises(InputError, match=message):
        adapted(trained(), cohort(10, 10)[0], y)


PLATFORMS = {
    "amounts": lambda X: 2**X,
    "small units": lambda X: 2**X / 1e5,
    "large units": lambda X: 2**X * 1e4,
    "logs": lambda X: X,
    "decimal logs": lambda X: X * np.log10(2),
    "log ratios": lambda X: X - PROFILE,
    "with gaps": lambda X: (X - PROFILE).mask(np.random.default_rng(0).random(X.shape) < 0.03),
}


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_another_platform_is_brought_to_scale(platform, raw):
    X, y = cohort(45, 25, shift=0.5)
    X = PLATFORMS[platform](X)
    model = adapted(trained(raw), X).model
    assert error(model, X, y) < 0.1
    assert model.classify(X).unusual.mean() < 0.2


def test_the_new_model_still_guards_against_wrong_data():
    X = cohort(30, 30, shift=1)[0]
    model = adapted(trained(), X / 10).model
    with pytest.raises(InputError, match="another scale"):
        model.classify(X)


@pytest.mark.parametrize("raw", [False, True])
def test_absent_features_cost_their_share_of_the_evidence(raw, tmp_path):
    X, y = cohort(40, 40, shift=0.5)
    X = (2**X if raw else X).rename(columns=lambda name: name.partition(".")[0])
    kept = X.iloc[:, np.arange(WIDTH) % 4 < 2]
    result = adapted(trained(raw), kept)
    assert 0.35 < result.model.provenance["adapted_to"][0]["evidence_left"] < 0.65
    assert "adapted-without" in codes(result)
    assert error(result.model, kept, y) < 0.15
    hdlss.save(result.model, tmp_path / "new.hdlss")
    loaded = hdlss.load(tmp_path / "new.hdlss")
    assert not loaded.holds_training_rows
    assert_array_equal(
        loaded.classify(kept).probabilities, result.model.classify(kept).probabilities
    )
    assert error(adapted(loaded, kept.iloc[:, 2:]).model, kept, y) < 0.2


def test_too_little_evidence_is_refused_however_many_features_remain():
    flat = trained().plausible.baseline
    flat = replace(flat, gaps=flat.gaps * (np.arange(WIDTH) < SIGNALS))
    model = replace(trained(), plausible=replace(trained().plausible, baseline=flat))
    with pytest.raises(InputError, match="of its evidence"):
        adapted(model, cohort(20, 20)[0].iloc[:, SIGNALS - 1 :])


def test_a_panel_is_adapted_from_its_markers_alone():
    model = trained(panel=10)
    X, y = cohort(40, 40, shift=0.3)
    X = X[list(model.features)] + 8
    assert error(adapted(model, X).model, X, y) < 0.15


def test_a_shifted_cohort_is_noticed_until_the_model_is_adapted():
    def noticed(model, X):
        return model.plausible.baseline.notice_shift(prepared(model.preparation, X.to_numpy()))

    X = cohort(20, 20, shift=1)[0]
    assert "adapt" in wording.sentence(*noticed(trained(), X))
    assert not noticed(adapted(trained(), X).model, X)
    assert not noticed(trained(), cohort(40, 0)[0])


@pytest.mark.parametrize(
    ("name", "message"), [("auto-table", "Train it again"), ("auto-sequences", "takes sequences")]
)
def test_models_that_cannot_be_adapted_say_why(name, message):
    (path,) = (Path(__file__).parent / "stored").glob(f"*/{name}.hdlss")
    with pytest.raises(InputError, match=message):
        adapted(hdlss.load(path), cohort(10, 10)[0])


def spectra(axis, name="{:g}"):
    rng = np.random.default_rng(0)
    heights = rng.normal(1, 0.1, (30, 3)) + np.outer(np.arange(30) % 2, [0.3, 0, 0])
    peaks = np.exp(-(((axis - np.array([[1100], [1200], [1300]])) / 40) ** 2))
    return pd.DataFrame(heights @ peaks, columns=[name.format(point) for point in axis])


def test_spectra_on_another_axis_are_interpolated():
    own = spectra(np.arange(1000, 1400, 4))
    model = hdlss.analyze(own, np.arange(30) % 2, **QUICK).model
    moved = model.classify(spectra(np.arange(1402, 998, -2.5), "X{:g}nm"))
    assert "interpolated" in moved.notes[0]
    assert_allclose(moved.probabilities, model.classify(own).probabilities, atol=0.02)
    with pytest.raises(InputError, match="lacks"):
        model.classify(spectra(np.arange(1101, 1400, 3)))


def test_genes_with_numbers_for_names_are_not_interpolated():
    X, y = cohort(10, 10)
    X.columns = [str(number) for number in range(WIDTH)]
    with pytest.raises(InputError, match="lacks 1 of"):
        hdlss.analyze(X, y, **QUICK).model.classify(X.drop(columns="7"))


def test_the_command_writes_a_model_and_never_replaces_an_input(tmp_path, monkeypatch, capsys):
    def run(*words):
        parser = argparse.ArgumentParser()
        command.add_arguments(parser)
        command.run(parser.parse_args(["model.hdlss", "new.csv", *words]))

    monkeypatch.chdir(tmp_path)
    X, y = cohort(20, 20, shift=1)
    X.to_csv("new.csv", index_label="id")
    pd.Series(y, X.index, name="status")[::10].to_csv("sheet.csv", index_label="id")
    hdlss.save(trained(), "model.hdlss")
    run("--labels", "sheet.csv", "--target", "status", "--out", "local.hdlss")
    assert "4 reference samples among 40" in capsys.readouterr().err
    local = hdlss.load("local.hdlss")
    assert local.provenance["adapted_to"][0]["input"] == "new.csv"
    assert error(local, X, y) < 0.1
    with pytest.raises(InputError, match="--overwrite"):
        run("--out", "local.hdlss")
    for name in ("model.hdlss", "new.csv"):
        with pytest.raises(InputError, match="is an input"):
            run("--out", name, "--overwrite")
    run("--out", "local.hdlss", "--overwrite")
    assert hdlss.load("local.hdlss").provenance["adapted_to"][0]["reference_samples"] == 0
