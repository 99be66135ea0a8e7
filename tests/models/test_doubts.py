"""No sample's class changes without a refusal or a mark on its own row."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import hdlss
from hdlss import Dataset, InputError
from hdlss.data.inputs import Inputs
from hdlss.model.preparation import Fill
from hdlss.preprocessing import Imputer
from hdlss.preprocessing.preparation import choose_preparation
from hdlss.procedure.fingerprints import HASHES, HINTS, seen_in_training
from hdlss.procedure.model_builder import build_model

N = 60
LABELS = np.arange(2 * N) % 2
FORMAT_1 = Path(__file__).parent / "stored" / "format-1"


def logs(width=300, markers=20, effect=1.0):
    """Return training samples followed by as many new ones; every marker is higher in cases."""
    rng = np.random.default_rng(0)
    X = rng.normal(8, 1.5, width) + rng.normal(size=(2 * N, width))
    X[:, :markers] += effect * LABELS[:, None]
    return X


def frame(X):
    return pd.DataFrame(X).add_prefix("f")


def trained(X, transform="auto"):
    plan = choose_preparation(X[:N], transform)
    steps, ready = plan.fit(X[:N])
    predictor = hdlss.DiagonalLDA().fit(ready, LABELS[:N]).predictor_
    names = frame(X).columns
    return build_model(predictor, Inputs(X[:N], [], names), LABELS[:N], plan, steps)


def panel(X, size):
    options = {"method": "diagonal-lda", "repeats": 1, "n_permutations": 19}
    return hdlss.analyze(X[:N], LABELS[:N], panel=size, **options).model


def assert_changes_are_marked(model, before, after, missed=0.02):
    old, new = model.classify(before), model.classify(after, force=True)
    changed = old.predicted != new.predicted
    assert changed.any()
    assert (changed & ~new.unusual).mean() <= missed
    assert old.unusual.mean() <= 0.05


@pytest.mark.parametrize("size", [1, 3, 10, 50])
def test_a_blank_marker_is_marked_where_it_could_decide(size):
    table = frame(2 ** logs(markers=2, effect=2))
    model, new = panel(table, size), table[N:]
    assert_changes_are_marked(model, new, new.assign(**{model.features[0]: np.nan}), missed=0)
    if size > 3:
        assert model.classify(new.assign(**{model.features[-1]: np.nan})).unusual.mean() < 0.4


def test_a_panel_never_takes_a_gap_for_a_low_reading():
    X = logs(markers=2, effect=2)
    X[np.random.default_rng(1).random(X.shape) < 0.15] = np.nan
    table = frame(2**X)
    model = panel(table, 4)
    new = table[N:].dropna(subset=list(model.features))
    for lacking in (new.assign(f0=np.nan), new.drop(columns="f0")):
        assert_changes_are_marked(model, new, lacking, missed=0)


def test_a_wide_table_is_marked_for_lost_markers_but_not_for_a_stray_gap():
    X = logs()
    model, lost, stray = trained(X), X[N:].copy(), X[N:].copy()
    lost[:, :20] = stray[:, 100] = np.nan
    assert_changes_are_marked(model, X[N:], lost)
    assert "missing values could change the class" in model.classify(lost).doubts
    assert model.classify(stray).unusual.mean() <= 0.05


def test_routine_gaps_of_a_wide_table_are_readings():
    X = logs()
    X = np.where(X < 7, np.nan, 2**X)
    assert np.isnan(X).mean() > 0.2
    assert trained(X).classify(X[N:]).unusual.mean() <= 0.05


@pytest.mark.parametrize(
    ("scale", "shift"),
    [
        (np.exp2, lambda X: X * 3),
        (np.exp2, lambda X: X / 2),
        (np.exp2, lambda X: X + 500),
        (np.asarray, lambda X: X * np.log(2)),
        (np.asarray, lambda X: X + 1),
    ],
)
def test_a_shift_that_changes_the_class_is_marked_alone_as_in_a_batch(scale, shift):
    X = scale(logs())
    model, shifted = trained(X), shift(X[N:])
    assert_changes_are_marked(model, X[N:], shifted, missed=0)
    mixed = np.vstack([shifted[:8], X[N : N + 8]])
    alone = [model.classify(row[None], force=True).doubts[0] for row in mixed]
    assert model.classify(mixed, force=True).doubts == alone
    assert model.classify(sparse.csr_array(mixed), force=True).doubts == alone


@pytest.mark.parametrize("level", [0, 0.15, 0.5])
def test_values_about_zero_are_not_marked_whether_seen_in_training_or_new(level):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2 * N, 2000)) + level * rng.normal(size=2000)
    marks = trained(X).classify(X).unusual
    assert marks[:N].mean() <= 0.05 and marks[N:].mean() <= 0.05


def test_a_shift_that_the_model_is_immune_to_is_not_marked():
    X = 2 ** logs()
    model = trained(X, "total,log")
    assert model.classify(X[N:] * 3).doubts == model.classify(X[N:]).doubts


def test_the_rest_of_the_table_shows_a_gain_that_a_panel_takes_for_disease():
    table = frame(2 ** logs(markers=3, effect=1.6))
    model, new = panel(table, 3), table[N:]
    assert_changes_are_marked(model, new, new * 3, missed=0)
    unused = {model.witnesses.features[-1]: "n.d."}
    assert_array_equal(
        model.classify(new.assign(**unused)).predicted, model.classify(new).predicted
    )


def test_shifted_distances_are_marked():
    X = logs(markers=0)
    X += (X - X.mean(axis=0)) * 0.15 * LABELS[:, None]
    D = hdlss.pairwise_distances(X, X[:N])
    rule = hdlss.DissimilarityNN(metric="precomputed").fit(D[:N], LABELS[:N])
    model = build_model(rule.predictor_, Inputs(D[:N], [], [], "distances"))
    assert_changes_are_marked(model, D[N:], D[N:] * 1.5)


@pytest.mark.parametrize("shift", [lambda X: X * 1.8, lambda X: X + 0.7])
def test_shifted_series_are_marked(shift):
    noise = np.random.default_rng(0).normal(0, 0.3, (2 * N, 40))
    X = np.sin(np.arange(40) / 3) * (1 + 0.2 * LABELS[:, None]) + 0.15 * LABELS[:, None] + noise
    rule = hdlss.NearestNeighbor(metric="dtw").fit(list(X[:N]), LABELS[:N])
    model = build_model(rule.predictor_, Inputs(list(X[:N]), [], [], "series"))
    assert_changes_are_marked(model, list(X[N:]), list(shift(X[N:])))


def test_a_panel_on_counts_refuses_shares_and_logs_and_one_on_shares_refuses_counts():
    counts = frame(np.random.default_rng(0).poisson(2 ** logs(effect=2)))
    shares = counts.div(counts.sum(axis=1), axis=0)
    model = panel(counts, 5)
    for trained_on, given in [
        (model, shares),
        (model, shares * 1e6),
        (model, np.log1p(counts)),
        (panel(shares, 5), counts),
    ]:
        with pytest.raises(InputError, match="another scale"):
            trained_on.classify(given)


def test_an_unnamed_array_has_the_width_of_the_panel_or_of_its_table():
    X = logs()
    model = panel(X, 5)
    columns = [int(name.strip("(column )")) - 1 for name in model.features]
    assert_array_equal(model.classify(X).probabilities, model.classify(X[:, columns]).probabilities)
    for other in (X[:, :-1], np.hstack([X[:, :20], X])):
        with pytest.raises(InputError, match=r"takes 5 columns.* or all 300"):
            model.classify(other)


def test_a_panel_of_three_recognises_its_training_samples_but_has_no_hash_of_three_values():
    table = frame((2 ** logs()).round(2))
    model = panel(table, 3)
    assert len(model.provenance[HASHES].split()) == N  # of the wider rows alone
    for part in (table, table[list(model.features)]):
        seen, new = (
            seen_in_training(model, Inputs.of(Dataset(rows.to_numpy(), features=list(rows))))
            for rows in (part[:N], part[N:])
        )
        assert seen.all() and not new.any()
    assert HINTS not in panel(table.round(), 1).provenance


def test_the_low_fill_does_not_give_back_a_faint_sample():
    X = logs(markers=0)[:N]
    X[0] -= 4
    (fill,) = Imputer("low").learn(X)
    assert isinstance(fill, Fill) and (fill.values < np.quantile(X, 0.05, axis=0)).all()
    assert np.corrcoef(fill.values - X.mean(axis=0), X[0] - X.mean(axis=0))[0, 1] < 0.3


def test_a_model_of_format_1_gets_marks_and_is_saved_in_the_current_format(tmp_path):
    model = hdlss.load(FORMAT_1 / "auto-table.hdlss")
    new = np.array(json.loads((FORMAT_1 / "auto-table.json").read_text())["samples"])
    gappy = np.where(np.arange(new.shape[1]) < 25, np.nan, new)
    assert any("missing values" in doubt for doubt in model.classify(gappy).doubts)
    shifted = np.vstack([new + 2, new * 0.7])
    assert any("shift" in doubt for doubt in model.classify(shifted, force=True).doubts)

    hdlss.save(model, tmp_path / "m")
    with zipfile.ZipFile(tmp_path / "m") as archive:
        assert json.loads(archive.read("model.json"))["format_version"] == 2
    before, after = model.classify(gappy), hdlss.load(tmp_path / "m").classify(gappy)
    assert before.doubts == after.doubts
    assert_array_equal(before.probabilities, after.probabilities)
