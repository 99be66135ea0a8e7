"""Every kind of input."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import hdlss


def test_containers_agree(table, quick):
    X, y = table()
    counts = np.random.default_rng(0).poisson(np.exp(X)).astype(float)
    kept = counts.copy()
    expected = quick(counts, y)
    frame = pd.DataFrame(counts).add_prefix("g")
    for data in [
        (sparse.csr_array(counts), y),
        (frame, pd.Series(y)),
        (frame.assign(ill=y), "ill"),
    ]:
        study = quick(*data)
        np.testing.assert_allclose(study.features.p_value, expected.features.p_value, rtol=1e-6)
        assert study.balanced_error == expected.balanced_error
    np.testing.assert_array_equal(counts, kept)


def test_named_columns_and_indexed_series(table, quick):
    X, y = table()
    frame = pd.DataFrame(X, index=[f"s{row}" for row in range(30)]).add_prefix("g")
    backwards = pd.Series(y, index=frame.index)[::-1]
    study = quick(frame.assign(pen=np.arange(30) // 2), backwards, groups="pen")
    assert study.cohort.labels.tolist() == y.tolist()
    assert (study.n_features, study.cohort.n_units) == (200, 15)


def test_constant_features_and_offsets_change_nothing(table, quick):
    X, y = table()
    padded = np.column_stack([X + 1e6, np.full((30, 2), [0, 0.1])])
    plain, other = quick(X, y), quick(padded, y, transform="none")
    assert other.p_value == plain.p_value
    np.testing.assert_allclose(other.features.fdr[:200], plain.features.fdr, rtol=1e-5)
    assert other.features.frequency[200:].tolist() == other.features.effect[200:].tolist() == [0, 0]
    with pytest.raises(hdlss.InputError, match="constant"):
        quick(np.ones((30, 5)), y)


@pytest.mark.parametrize("method", ["auto", "madd"])
def test_sequences(method, checks):
    rng = np.random.default_rng(0)
    y = np.arange(24) % 2
    texts = ["".join(rng.choice(list("ACGT"), 20)) + "TATAAT" * 2 * label for label in y]
    study = hdlss.analyze(texts, y, method=method, repeats=1)
    assert study.verdict.outcome == "separable"
    assert study.features is None
    assert (y[study.neighbours.nearest[:, 0]] == y).mean() > 0.8
    assert "length" in checks(study)
    assert study.model.predict(texts).tolist() == y.tolist()


def test_distances_give_what_their_table_gives(table):
    X, y = table()
    options = {"method": "dbda", "repeats": 2, "test": np.arange(30) >= 22}
    of_table = hdlss.analyze(X, y, **options)
    study = hdlss.analyze(np.tril(hdlss.pairwise_distances(X)), y, kind="distances", **options)
    for ours, theirs in [(study, of_table), (study.validation, of_table.validation)]:
        np.testing.assert_allclose(
            ours.performance.probabilities, theirs.performance.probabilities, atol=1e-4
        )
    with pytest.raises(hdlss.InputError, match="needs a table"):
        hdlss.analyze(hdlss.pairwise_distances(X), y, kind="distances", method="fair")


def test_series_have_profiles_when_they_share_an_axis(table):
    X, y = table(16, 30, 3)
    study = hdlss.analyze(X, y, kind="series", repeats=1, cv=2)
    np.testing.assert_allclose(study.profiles.means[1], X[y == 1].mean(axis=0))
    ragged = [row[: 25 + number % 5] for number, row in enumerate(X)]
    assert hdlss.analyze(ragged, y, kind="series", repeats=1, cv=2).profiles is None


def test_metrics_may_be_functions_or_name_the_kind(table):
    X, y = table(12, 30, 3)
    options = {"method": "DissimilarityNN", "repeats": 1}
    named = hdlss.analyze(X, y, metric="manhattan", **options)
    own = hdlss.analyze(X, y, metric=lambda a, b: np.abs(a - b).sum(), **options)
    given = hdlss.analyze(
        hdlss.pairwise_distances(X, metric="manhattan"), y, metric="precomputed", **options
    )
    assert given.method == "dissimilarity-nn"
    for study in (own, given):
        np.testing.assert_allclose(
            study.performance.probabilities, named.performance.probabilities, atol=1e-4
        )


@pytest.mark.parametrize("d", [5, 30])
def test_a_frame_with_one_label_per_row_has_its_samples_in_rows(table, quick, d):
    X, y = table(d=d, shift=0)
    assert quick(pd.DataFrame(X), y).balanced_error == quick(X, y).balanced_error


def test_a_sample_without_values_is_left_out(table, quick):
    X, y = table()
    X[3] = np.nan
    study = quick(X, y)
    assert "(row 4)" not in study.cohort.samples
    assert any("without any value: '(row 4)'" in note for note in study.notes)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_frame_with_y_keeps_every_numeric_column(table, quick, library):
    X, y = table()
    odd = {"Gleason": 6 + np.arange(30) % 4, "Age": np.arange(30), "Batch": np.arange(30) % 2}
    numbers = odd | {f"g{at}": X[:, at] for at in range(40)} | {"Total": X[:, :40].sum(axis=1)}
    others = {"site": ["a", "b", "c"] * 10, "pair": np.arange(30) // 2}
    frame = pytest.importorskip(library).DataFrame(numbers | others)
    assert sorted(quick(frame, y, groups="pair").features.ids) == sorted(numbers)


def test_the_column_that_y_came_from_is_no_feature(table, quick):
    X, y = table()
    frame = pd.DataFrame(X).add_prefix("g").assign(ill=np.unique(y, return_inverse=True)[1])
    assert quick(frame, frame["ill"]).n_features == X.shape[1]


def test_series_follow_a_frames_default_index(table, quick):
    X, y = table()
    frame = pd.DataFrame(X).add_prefix("g").assign(sample=[f"s{row}" for row in range(30)])
    y, pair = pd.Series(y), pd.Series(np.arange(30) // 2)
    expected = quick(frame, y.to_numpy(), groups=pair.to_numpy()).cohort
    found = quick(frame, y.sample(frac=1, random_state=0), groups=pair[::-1]).cohort
    np.testing.assert_array_equal(found.labels, expected.labels)
    np.testing.assert_array_equal(found.units, expected.units)
    with pytest.raises(hdlss.InputError, match="index of y lacks"):
        quick(frame, y.set_axis(range(5, 35)))


@pytest.mark.parametrize("word", ["NA", "nan"])
def test_a_class_named_like_a_missing_label(table, quick, word):
    X, _ = table()
    y = np.array(["wt", "het", word] * 10)
    frame = pd.DataFrame(X).add_prefix("g").assign(genotype=y)
    for study in [
        quick(hdlss.read(frame, target="genotype", keep=[word])),
        quick(frame, "genotype", classes=set(y)),
        quick(X, y, classes=set(y)),
    ]:
        assert set(study.cohort.classes) == set(y)
    assert any(f"{word!r}" in note and "classes=" in note for note in quick(X, y).notes)
    with pytest.raises(hdlss.InputError, match=rf"two classes.*keep=\[{word!r}"):
        quick(frame[y != "het"], "genotype")


def test_every_file_read_is_named(table, quick, tmp_path):
    X, y = table()
    frame = pd.DataFrame(X).add_prefix("g").rename(index="s{}".format).assign(dx=y)
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    frame[:16].to_csv(paths[0])
    frame[16:].to_csv(paths[1])
    study = quick(hdlss.read(paths, target="dx"))
    assert study.model.provenance["input"] == "a.csv, b.csv"
    assert study.provenance.sources == tuple(map(str, paths))
