"""Which samples are analysed, and what their classes are called."""

import numpy as np
import pytest

import hdlss
from hdlss.study.class_choice import choose_positive


@pytest.mark.parametrize(
    "names", [(0, 1), (-1, 1), (False, True), ("HER2-", "HER2+"), ("non responder", "répondeur")]
)
def test_classes_come_back_as_written(table, quick, names):
    X, y = table(12, shift=5)
    labels = [names[label] for label in y]
    study = quick(X, labels)
    predicted = study.model.predict(X)
    assert predicted.tolist() == labels
    assert type(predicted.tolist()[0]) is type(names[0])
    assert (study.model.classes_[study.model.predict_proba(X).argmax(axis=1)] == predicted).all()
    assert study.cohort.classes[study.cohort.positive] == str(names[1])


@pytest.mark.parametrize(
    ("control", "case"),
    [
        ("CTRL", "CASE"),
        ("healthy", "AD"),
        ("WT", "KO"),
        ("Non-Tumor", "Liver Tumor"),
        ("no", "yes"),
    ],
)
def test_the_control_is_not_positive(control, case):
    assert choose_positive((control, case), None)[0] == 1
    assert choose_positive((case, control), None)[0] == 0
    assert choose_positive((case, control), control.lower())[0] == 1


def test_left_out_samples_are_counted(table, quick):
    y = ["a", "b"] * 10 + ["QC"] * 4 + ["Blank_1", "pool", "rare", None, "NA", float("nan")]
    study = quick(table()[0], y)
    assert study.cohort.classes == ("a", "b")
    assert len(study.cohort.samples) == 20
    notes = " ".join(study.notes)
    assert "3 samples without a label" in notes
    assert "6 samples for quality control" in notes
    assert "class 'rare'" in notes
    assert quick(table()[0], y, classes=["a", "qc"]).cohort.classes == ("QC", "a")


def test_a_typo_is_pointed_out(table, quick, checks):
    y = ["Case"] * 13 + ["case", "case "] + ["control"] * 15
    assert "'Case', 'case', 'case '" in checks(quick(table()[0], y))["label-typo"].finding


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["a"] * 30, "two classes"),
        ([f"s{row}" for row in range(30)], "looks like an id"),
        (np.linspace(0, 1, 30), "continuous"),
        ([f"1,{row // 2}" for row in range(30)], "continuous"),
        (["a"] * 29 + ["b"], "'b' has only one sample"),
        ([0, 1] * 10, "one value for each of the 30"),
        ([0, "b"] * 15, "mixes kinds"),
        ([None] * 30, "No sample has a label"),
        (None, "no classes"),
    ],
)
def test_what_is_no_set_of_classes_is_refused(table, y, message):
    with pytest.raises(hdlss.InputError, match=message):
        hdlss.analyze(table()[0], y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": ["0", "7"]}, "'7', but the classes are '0', '1'"),
        ({"positive": "x"}, "`positive` names 'x'"),
        ({"prevalence": 5}, "between 0 and 1"),
        ({"method": "svm"}, "one of auto"),
        ({"panel": 201}, "only 200 features"),
        ({"panel": 0}, "`panel`"),
        ({"cv": 1}, "`cv`"),
        ({"n_permutations": 5}, "at least 19"),
        ({"repeats": 10**9}, "at most"),
        ({"test": "cohort"}, "COLUMN=VALUE"),
        ({"test": np.ones(30, dtype=bool)}, "no samples to learn from"),
        ({"batch": "plate"}, "no annotation named 'plate'"),
        ({"metric": "nonsense"}, "nonsense"),
        ({"kind": "images"}, "images"),
    ],
)
def test_bad_options_are_refused(table, options, message):
    with pytest.raises(hdlss.InputError, match=message):
        hdlss.analyze(*table(), **options)


def test_a_rule_that_cannot_run_is_skipped_unless_it_was_asked_for(table, quick):
    X, y = table(n_classes=3)
    study = quick(X, y)
    assert "fair" not in [rule.name for rule in study.rules]
    assert any(note.startswith("Skipped FAIR") for note in study.notes)
    with pytest.raises(hdlss.InputError, match="FAIR"):
        hdlss.analyze(X, y, method="fair")


def test_two_samples_a_class_are_enough_to_fit(table):
    X, y = table(4, shift=10)
    study = hdlss.analyze(X, y, repeats=1)
    assert study.verdict.outcome == "too small"
    assert study.model.predict(X).tolist() == y.tolist()


@pytest.mark.parametrize("names", [("a", "b"), (2, 10), (0.5, 1.5)])
@pytest.mark.parametrize("panel", [None, 3])
def test_priors_are_matched_to_the_callers_own_classes(names, panel):
    X, y = np.random.default_rng(0).standard_normal((20, 30)), np.tile(names, 10)
    method = hdlss.AutoClassifier(priors={names[1]: 1 - 1e-9, names[0]: 1e-9})
    study = hdlss.analyze(X, y, method=method, repeats=1, panel=panel)
    assert study.performance.sensitivity.tolist() == [0, 1]
    assert study.model.classes_.tolist() == list(names)
