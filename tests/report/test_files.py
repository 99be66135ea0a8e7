import csv
import json
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import hdlss
from hdlss import validate
from hdlss.data.dataset import Dataset
from hdlss.errors import InputError
from hdlss.report import figures, files, rounded
from hdlss.report.summary import summary_json


def rows(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def contents(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def test_every_kind_of_study_writes_its_files(study, results, case):
    folder, result = results(case), study(case)
    summary = strict_json((folder / "summary.json").read_text(encoding="utf-8"))
    assert summary["n_samples"] == len(result.cohort.samples)
    assert summary["n_features"] == result.n_features
    assert summary["balanced_error"] == result.balanced_error
    assert summary["interval"] == list(result.interval)
    assert summary["p_value"] == result.p_value
    assert list(hdlss.load(folder / "model.hdlss").classes_) == summary["classes"]
    assert rows(folder / "features.csv")[0]["rank"] == "1"
    for figure in folder.glob("figures/*.svg"):
        assert ElementTree.parse(figure).getroot().tag == "{http://www.w3.org/2000/svg}svg"


def test_predictions_belong_to_their_samples_and_classes(study, results):
    result, written = study("signal"), rows(results("signal") / "predictions.csv")
    assert [row["sample"] for row in written] == list(result.cohort.samples)
    assert [row["actual"] for row in written] == ["control"] * 14 + ["case"] * 18
    for row, probabilities in zip(written, result.performance.probabilities, strict=True):
        by_class = {name: float(row[f"p({name})"]) for name in result.cohort.classes}
        assert list(by_class.values()) == pytest.approx(probabilities)
        assert row["predicted"] == max(by_class, key=by_class.get)


def test_features_come_best_first_with_their_own_evidence(study, results):
    found, written = study("signal").features, rows(results("signal") / "features.csv")
    assert len(written) == 60
    assert {row["feature"] for row in written[:6]} == {f"gene{column}" for column in range(6)}
    assert {row["highest_in"] for row in written[:6]} == {"case"}
    for row in written:
        column = found.ids.index(row["feature"])
        assert float(row["effect"]) == pytest.approx(found.effect[column])
        assert float(row["fdr"]) == pytest.approx(found.fdr[column])


def test_a_panel_is_marked(study, results):
    written = rows(results("cohort") / "features.csv")
    marked = {row["feature"] for row in written if row["in_panel"] == "true"}
    assert marked == set(study("cohort").panel)


def test_sequences_get_prototypes_and_neighbours(study, results):
    samples = study("sequences").cohort.samples
    assert rows(results("sequences") / "features.csv")[0]["prototype"] in samples
    nearest = [row for row in rows(results("sequences") / "neighbours.csv") if row["rank"] == "1"]
    assert [row["sample"] for row in nearest] == list(samples)
    assert all(row["class"] == row["neighbour_class"] for row in nearest)
    assert all(row["sample"] != row["neighbour"] for row in nearest)


def test_names_survive_and_formulas_do_not_run(study, results):
    assert "'=SUM(A1)" in {row["feature"] for row in rows(results("awkward") / "features.csv")}
    written = rows(results("awkward") / "predictions.csv")
    assert {row["actual"] for row in written} == set(study("awkward").cohort.classes)


def test_numbers_that_json_lacks_become_null(study):
    result = study("signal")
    odd = replace(result.performance, auc=float("nan"), sensitivity=np.array([np.inf, 0.5]))
    summary = strict_json(summary_json(replace(result, performance=odd)))
    assert summary["auc"] is None
    assert [row["sensitivity"] for row in summary["per_class"]] == [None, 0.5]


def test_the_test_cohort_is_written_beside_the_study(study, results, tmp_path):
    validation = study("cohort").validation
    validation.write(tmp_path / "alone")
    next((tmp_path / "alone").glob(".hdlss-predict-*")).unlink()
    assert contents(tmp_path / "alone") == contents(results("cohort") / "validation")
    assert len(rows(tmp_path / "alone" / "predictions.csv")) == 12
    summary = strict_json((results("cohort") / "summary.json").read_text(encoding="utf-8"))
    assert summary["validation"]["balanced_error"] == validation.performance.balanced_error


def test_a_cohort_of_one_class_is_not_held_against_guessing(study, tmp_path):
    data = Dataset(np.random.default_rng(1).normal(size=(4, 60)), np.array(["control"] * 4))
    validate(study("signal").model, data).write(tmp_path)
    assert "guessing:" not in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert strict_json((tmp_path / "summary.json").read_text(encoding="utf-8"))["auc"] is None


def test_overwriting_is_asked_for_and_leaves_nothing_stale(study, results, tmp_path):
    study("cohort").write(tmp_path)
    (tmp_path / "mine.txt").write_bytes(b"mine")
    with pytest.raises(InputError, match="earlier results"):
        study("sequences").write(tmp_path)
    study("sequences").write(tmp_path, overwrite=True)
    assert contents(tmp_path) == contents(results("sequences")) | {"mine.txt": b"mine"}


def test_writing_spares_the_data_file_and_a_study(study, tmp_path):
    study("cohort").write(tmp_path)
    before, validation = contents(tmp_path), study("cohort").validation
    for folder in (tmp_path, tmp_path / "validation"):
        with pytest.raises(InputError, match="in the way"):
            validation.write(folder, overwrite=True)
    provenance = replace(validation.provenance, sources=("a", tmp_path / "predictions.csv"))
    for result in (study("cohort"), validation):
        with pytest.raises(InputError, match="is an input"):
            replace(result, provenance=provenance).write(tmp_path, overwrite=True)
    assert contents(tmp_path) == before


def test_an_interruption_leaves_nothing(study, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(files, "write_model", interrupt)
    with pytest.raises(KeyboardInterrupt):
        study("sequences").write(tmp_path / "results")
    assert list(tmp_path.iterdir()) == []


def test_a_model_that_cannot_be_saved_does_not_cost_the_report(tmp_path):
    X = np.random.default_rng(0).normal(size=(10, 5))
    rule = hdlss.NearestNeighbor(metric=lambda a, b: abs(a - b).sum())
    result = hdlss.analyze(X, ["a", "b"] * 5, method=rule, repeats=1, n_permutations=19)
    with pytest.warns(UserWarning, match=r"model\.hdlss was not written"):
        result.write(tmp_path)
    assert (tmp_path / "report.html").exists()
    assert not (tmp_path / "model.hdlss").exists()


def test_the_manual_names_every_key_column_and_picture(results):
    manual = (Path(__file__).parents[2] / "docs" / "report.md").read_text(encoding="utf-8")
    summary = strict_json((results("cohort") / "summary.json").read_text(encoding="utf-8"))
    names = {*summary, *figures.STUDY_PLOTS}
    for part in ("verdict", "provenance", "permutation_test", "features", "difference"):
        names |= set(summary[part])
    for case in ("cohort", "sequences"):
        for table in results(case).glob("*.csv"):
            names |= {re.sub(r"\(.*\)", "(CLASS)", column) for column in rows(table)[0]}
    assert names - set(re.findall(r"`([^`\n]+)`", manual)) == set()


def test_equal_repeats_are_not_given_as_a_range(results):
    page = (results("confounded") / "report.html").read_text(encoding="utf-8")
    assert "the balanced error was always 0%" in page


@pytest.mark.parametrize("name", ["tiny", "confounded"])
def test_without_a_test_nothing_is_claimed_or_denied(results, name):
    page = (results(name) / "report.html").read_text(encoding="utf-8").lower()
    assert not re.search(
        r"no real difference|\b0 (permutations|different|shuffles)|top features", page
    )


def test_the_map_is_in_the_predictions(study, results):
    written = [[row["map_1"], row["map_2"]] for row in rows(results("signal") / "predictions.csv")]
    assert np.array(written, float) == pytest.approx(study("signal").sample_map.coordinates)


def test_a_cohort_says_which_class_it_lacks(study):
    classes = study("gaps").cohort.classes
    data = Dataset(np.random.default_rng(1).normal(size=(8, 80)), np.array(classes[:2] * 4))
    data.features = list(study("gaps").features.ids)
    cohort = validate(study("gaps").model, data, force=True)
    assert f"2 of the model's 3 classes, with no {classes[2]!r}" in rounded.design(cohort)
    assert classes[2] not in cohort.provenance.methods
