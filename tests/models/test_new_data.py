import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import hdlss
from hdlss import Dataset, InputError
from hdlss.data.inputs import Inputs
from hdlss.model.matching import match_columns
from hdlss.preprocessing.preparation import choose_preparation
from hdlss.procedure.model_builder import build_model
from hdlss.wording import sentence

pytestmark = pytest.mark.filterwarnings("error")
NAMES = [f"g-{number}" for number in range(200)]


def simulate(kind, n=130):
    rng = np.random.default_rng(0)
    logs = rng.normal(8, 2, 200) + rng.normal(0, 0.7, (n, 200))
    logs[1::2, :20] += 1.5
    counts = rng.poisson(2**logs * rng.uniform(0.3, 3, (n, 1))).astype(float)
    return {
        "genes": logs,
        "intensities": 2**logs,
        "counts": counts,
        "taxa": counts * (rng.random((n, 200)) < 0.25),
        "proteins": np.where(logs + rng.normal(size=(n, 200)) < 6.5, np.nan, 2**logs),
    }[kind]


def train(kind, n=30):
    """Return a model and honest new samples."""
    X, y = simulate(kind), np.array(["a", "b"] * (n // 2))
    plan = choose_preparation(X[:n])
    steps, final = plan.fit(X[:n])
    predictor = hdlss.DiagonalLDA().fit(final, y).predictor_
    return build_model(predictor, Inputs(X[:n], [], NAMES), None, plan, steps), X[30:]


def frame(X):
    return pd.DataFrame(X, index=[f"s{row}" for row in range(len(X))], columns=NAMES)


KINDS = ["genes", "intensities", "counts", "taxa", "proteins"]


@pytest.mark.parametrize("kind", KINDS)
def test_shuffled_and_extra_features_change_nothing(kind):
    model, X = train(kind)
    other = frame(X).sample(frac=1, axis=1, random_state=0).assign(extra=1e9, label="text")
    prediction = model.classify(other)
    assert_allclose(prediction.probabilities, model.classify(X).probabilities, atol=1e-12)
    assert prediction.notes[0] == "Ignored 2 features that the model does not use."


@pytest.mark.parametrize("n", [6, 30])
@pytest.mark.parametrize("kind", KINDS)
def test_an_honest_sample_alone_is_accepted_and_classified_as_in_a_batch(kind, n):
    model, X = train(kind, n)
    batch = model.classify(X)
    alone = np.vstack([model.classify(row[None]).probabilities for row in X])
    assert_allclose(alone, batch.probabilities, atol=1e-12)
    assert batch.unusual.mean() <= 0.03


def test_every_container_gives_the_same_answer():
    model, X = train("taxa")
    expected = model.predict_proba(X[:3])
    table = frame(X[:3]).iloc[:, ::-1]
    for data in (
        X[:3].tolist(),
        X[:3].astype(int),
        sparse.csr_matrix(X[:3]),
        table.astype("Int64"),
        pl.DataFrame(table.to_dict("list")),
        Dataset(table.to_numpy(), features=NAMES[::-1]),
    ):
        assert_allclose(model.predict_proba(data), expected, atol=1e-12)
    assert_allclose(model.predict_proba(table.loc["s1"]), expected[[1]], atol=1e-12)


@pytest.mark.parametrize("layout", [np.array, sparse.csr_array])
def test_a_table_in_batches_gives_the_same_answer_and_the_same_refusal(layout, monkeypatch):
    model, X = train("counts")
    X[[8, 99]] = np.log2(1 + X[[8, 99]])
    whole = model.classify(X)
    monkeypatch.setattr("hdlss.model.model._CELLS_AT_ONCE", 7 * 200)
    batched = model.classify(layout(X))
    assert_allclose(batched.probabilities, whole.probabilities, atol=1e-12)
    assert batched.notes == whole.notes and batched.unusual[[8, 99]].all()
    X[40:99] = np.log2(1 + X[40:99])
    with pytest.raises(InputError, match="another scale"):
        model.classify(layout(X))


def test_a_large_table_of_integers_is_never_converted_whole(monkeypatch):
    model, X = train("counts")
    many = np.tile(X, (200, 1)).astype(np.int32)
    monkeypatch.setattr("hdlss.model.model._CELLS_AT_ONCE", 20_000)
    tracemalloc.start()
    predicted = model.classify(many).predicted
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(predicted, np.tile(model.classify(X).predicted, 200))
    assert peak < many.nbytes / 2


@pytest.mark.parametrize("kind", ["genes", "intensities", "counts"])
def test_absent_genes_are_named_and_refused(kind):
    model, X = train(kind)
    with pytest.raises(InputError, match=r"lacks 3 of the model's 200 features \('g-0', 'g-1'"):
        model.predict(frame(X).iloc[:, 3:])


@pytest.mark.parametrize(("kind", "value"), [("taxa", 0), ("proteins", np.nan)])
def test_absent_taxa_and_proteins_are_filled_and_counted(kind, value):
    model, X = train(kind)
    prediction = model.classify(frame(X).iloc[:, 3:])
    X[:, :3] = value
    assert_array_equal(prediction.probabilities, model.classify(X).probabilities)
    assert "lacks 3 of" in prediction.notes[0]
    with pytest.raises(InputError, match="too few features"):
        model.predict(frame(X).iloc[:, :40])
    with pytest.raises(InputError, match="none of the model's features"):
        model.predict(frame(X).add_prefix("other"))


def test_one_sample_may_list_only_the_taxa_that_it_has():
    model, X = train("taxa")
    for _, sample in frame(X[:30]).iterrows():
        listed = model.classify(sample[sample > 0])
        assert_array_equal(listed.probabilities, model.classify(sample).probabilities)


def test_names_respelt_by_r_match_but_opposite_signs_do_not():
    model, X = train("genes")
    prediction = model.classify(frame(X).rename(columns=lambda name: name.replace("-", ".")))
    assert_allclose(prediction.probabilities, model.predict_proba(X), atol=1e-12)
    assert "'g.0' for 'g-0'" in prediction.notes[0]
    with pytest.raises(InputError, match="lacks 1 "):
        model.predict(frame(X).rename(columns={"g-7": "g+7"}))


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("genes", lambda X: 2**X),
        ("genes", lambda X: X * np.log10(2)),
        ("genes", lambda X: (X - X.mean(axis=0)) / X.std(axis=0)),
        ("intensities", np.log2),
        ("intensities", lambda X: X * 1000),
        ("proteins", np.log2),
        ("counts", np.log1p),
        ("taxa", np.log1p),
    ],
)
def test_another_scale_is_refused_unless_forced(kind, change):
    model, X = train(kind)
    for data in (change(X), change(X)[:1]):
        with pytest.raises(InputError, match="another scale"):
            model.predict(data)
        assert model.classify(data, force=True).unusual.all()


def test_counts_may_come_at_any_depth_or_as_shares():
    model, X = train("taxa")
    for data in (X * 50, X / X.sum(axis=1, keepdims=True)):
        assert_allclose(model.predict_proba(data), model.predict_proba(X), atol=1e-9)


def test_odd_samples_in_a_batch_are_flagged_by_name():
    model, X = train("genes")
    X[2], X[5], X[7] = X[2, ::-1].copy(), X[5] * 100, np.nan
    prediction = model.classify(frame(X[:10]))
    assert list(np.flatnonzero(prediction.unusual)) == [2, 5, 7]
    assert prediction.doubts[0] == "" and prediction.doubts[2].startswith("unlike any")
    assert "another scale" in prediction.doubts[5] and "missing" in prediction.doubts[7]
    assert all(f"'s{row}'" in " ".join(prediction.notes) for row in (2, 5, 7))


def test_a_gap_is_filled_and_counted_even_if_training_had_none():
    model, X = train("genes")
    X[0, 4] = simulate("genes")[:30, 4].mean()
    expected = model.predict_proba(X)
    X[0, 4] = np.nan
    with pytest.warns(UserWarning, match="Missing values filled.*: 1"):
        assert_allclose(model.predict_proba(X), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X: X[:, 1:], "takes 200 columns"),
        (lambda X: X[0], "single sample"),
        (lambda X: X[:0], "no samples"),
        (lambda X: "new.csv", "hdlss.read"),
        (lambda X: None, "takes a table"),
        (lambda X: ["ACGT", "ACGA"], "takes a table"),
        (lambda X: frame(X).assign(**{"g-3": "n.d."}), "must be numbers"),
        (lambda X: frame(X).assign(**{"g-3": np.inf}), "'s0' has the value inf for 'g-3'"),
        (lambda X: frame(X).iloc[:, :60].reindex(columns=NAMES), "Over 50% .* no value"),
        (lambda X: frame(X).iloc[:, [0, *range(200)]], "more than one feature named 'g-0'"),
    ],
)
def test_bad_data_is_refused_with_its_cause(change, message):
    model, X = train("genes")
    with pytest.raises(InputError, match=message):
        model.predict(change(X))


def test_distances_are_matched_by_training_id():
    X, ids = simulate("genes"), [f"t{row}" for row in range(30)]
    D = hdlss.pairwise_distances(X, X[:30])
    rule = hdlss.DissimilarityNN(metric="precomputed").fit(D[:30], np.arange(30) % 2)
    model = build_model(rule.predictor_, Inputs(D[:30], ids, [], "distances"))
    new = pd.DataFrame(D[30:], columns=ids).iloc[:, ::-1]
    assert_array_equal(model.predict(new), rule.predict(D[30:]))
    notes = model.classify(new.assign(other=1.0)).notes
    assert "Ignored 1 distance column that the model does not use." in notes
    for data, message in [
        (new.iloc[:, 1:], r"training samples \('t29'\)"),
        (new * 100, "another scale"),
        (-new, "cannot use"),
    ]:
        with pytest.raises(InputError, match=message):
            model.predict(data)


def test_sequences_of_another_alphabet_are_refused_and_odd_lengths_flagged():
    rng = np.random.default_rng(0)
    dna = ["".join(rng.choice(list("ACGT"), 30)) for _ in range(10)]
    rule = hdlss.NearestNeighbor(metric="edit").fit(dna, np.arange(10) % 2)
    model = build_model(rule.predictor_, Inputs(dna, [], [], "sequences"))
    assert list(model.classify([dna[0][:-3] + "NNN", "ACG"]).unusual) == [False, True]
    for data in (["MKVLWEERSLPQHHIYDFNMKVLWEERSLP"], np.ones((2, 30))):
        with pytest.raises(InputError):
            model.predict(data)


def test_series_may_differ_in_length_but_not_in_scale():
    rng = np.random.default_rng(0)
    series = [rng.normal(size=length) for length in rng.integers(30, 40, 16)]
    rule = hdlss.NearestNeighbor(metric="dtw").fit(series[:10], np.arange(10) % 2)
    model = build_model(rule.predictor_, Inputs(series[:10], [], [], "series"))
    assert_array_equal(model.predict(series[10:]), rule.predict(series[10:]))
    with pytest.raises(InputError, match="another scale"):
        model.predict([series[10] * 100])


def test_features_of_one_name_in_another_order_are_pointed_out():
    wanted = ["a", "b", "a (2)", "c"]
    assert not match_columns(np.eye(5), [*wanted, "d"], wanted, None, "feature")[1][1:]
    notes = match_columns(np.eye(4), ["c", "a", "b", "a (2)"], wanted, None, "feature")[1]
    assert "'a', may be swapped" in sentence(notes[0])
