"""Subjects, replicates and batches."""

import numpy as np
import pytest

import hdlss
from hdlss.study.stated_design import ids_to_groups

SPECIMEN = np.arange(36) // 3


def replicated(seed=0, error=0.01, d=300):
    """Twelve specimens of noise, each measured three times."""
    rng = np.random.default_rng(seed)
    return rng.standard_normal((12, d))[SPECIMEN] + error * rng.standard_normal((36, d))


@pytest.mark.parametrize("option", ["groups", "replicates", None])
def test_replicates_of_noise_stay_at_chance(quick, checks, option):
    given = {option: SPECIMEN} if option else {}
    studies = [quick(replicated(seed), SPECIMEN % 2, **given) for seed in range(12)]
    assert 0.4 < np.mean([study.balanced_error for study in studies]) < 0.6
    assert {study.cohort.n_units for study in studies} == {12}
    assert ("independent=True" in repr(studies[0])) == (option is None)
    assert ("near-duplicates" in checks(studies[0])) == (option is None)


def test_near_copies_are_named_unless_declared_independent(quick, checks):
    found = checks(quick(replicated(), SPECIMEN % 2))["near-duplicates"]
    assert "'(row 1)', '(row 2)', '(row 3)'" in found.finding
    assert quick(replicated(), SPECIMEN % 2, independent=True).balanced_error < 0.2


def test_replicates_under_larger_variation_are_found(quick):
    rng = np.random.default_rng(0)
    pairs = np.arange(40) // 2
    X = rng.standard_normal((20, 500))[pairs] + rng.standard_normal((40, 500))
    X += rng.standard_normal((40, 3)) @ rng.standard_normal((3, 500))
    assert quick(X, pairs % 2).cohort.n_units in (20, 21, 22)


@pytest.mark.parametrize("n", [6, 8, 30])
def test_a_tight_class_is_not_taken_for_copies(table, quick, n):
    X, y = table(n, shift=0)
    X[y == 1] = 0.2 * X[y == 1] + 3
    assert quick(X, y).cohort.n_units == n


def test_a_duplicate_with_another_label_is_pointed_out(table, quick, checks):
    X, y = table()
    X[1] = X[0]
    assert checks(quick(X, y))["duplicates-disagree"].samples == ("(row 1)", "(row 2)")


@pytest.mark.parametrize(
    ("names", "error"),
    [
        ({"sheet": {"Patient ID": SPECIMEN.astype(str)}}, 100),
        ({"sheet": {"tube": SPECIMEN.astype(str)}}, 3.5),
        ({"samples": [f"03-{row // 3}{'ABC'[row % 3]}" for row in range(36)]}, 3.5),
    ],
)
def test_subjects_are_found_in_the_sheet_or_the_ids(quick, checks, names, error):
    study = quick(hdlss.Dataset(replicated(error=error), (SPECIMEN % 2).astype(str), **names))
    assert study.cohort.n_units == 12
    assert "subject-column" in checks(study)


def test_an_unrelated_column_is_not_taken_for_subjects(table, quick):
    X, y = table(36)
    study = quick(hdlss.Dataset(X, y.astype(str), sheet={"age": SPECIMEN.astype(str)}))
    assert study.cohort.n_units == 36


def test_restarting_numbers_are_not_taken_for_subjects(table, quick, checks):
    X, y = table(60)
    sheet = {"mouse": (np.arange(60) // 2).astype(str)}
    study = quick(hdlss.Dataset(X, y.astype(str), sheet=sheet))
    assert study.cohort.n_units == 60
    assert "groups='mouse'" in checks(study)["subject-column"].advice


def test_groups_of_one_get_a_warning(table, quick, checks):
    assert "single-groups" in checks(quick(*table(), groups=np.arange(30)))


def test_samples_without_a_group_stand_alone(table, quick):
    groups = [None] * 10 + [row // 2 for row in range(20)]
    assert quick(*table(), groups=groups).cohort.n_units == 20


def test_group_pattern():
    ids = ["03-212A", "03-212B", "04-1A"]
    assert ids_to_groups(ids, r"^(.*\d)[A-Z]$").tolist() == ["03-212", "03-212", "04-1"]
    assert ids_to_groups(ids, r"\d+").tolist() == ["03", "03", "04"]
    with pytest.raises(hdlss.InputError, match="'04-1A'"):
        ids_to_groups(ids, "212")
    with pytest.raises(hdlss.InputError, match="not a regular expression"):
        ids_to_groups(ids, "(")


def test_a_nested_design_moves_whole_specimens_within_donors(table, quick):
    donor, specimen = np.arange(40) // 4, np.arange(40) // 2
    design = quick(table(40)[0], specimen % 2, groups=donor, replicates=specimen).cohort
    runs = design.permutations(999, np.random.default_rng(0))
    assert len(runs) == 2**9
    assert (runs[:, ::2] == runs[:, 1::2]).all()
    assert (runs.reshape(-1, 10, 4).sum(axis=2) == 2).all()


def test_repeating_a_measurement_adds_no_evidence(table, quick):
    X, y = table(20, shift=1.0)
    donor = np.arange(20) // 2
    once = quick(X, y, groups=donor)
    twice = quick(
        X.repeat(2, 0), y.repeat(2), groups=donor.repeat(2), replicates=np.arange(40) // 2
    )
    np.testing.assert_allclose(twice.features.p_value, once.features.p_value, rtol=1e-8)
    assert twice.significance.smallest_p == once.significance.smallest_p
    assert twice.p_value == pytest.approx(once.p_value, rel=0.5)
    assert np.ptp(twice.interval) > 0.8 * np.ptp(once.interval)


def test_pairing_uncovers_features_that_subjects_hide(table, quick):
    X, y = table(24, shift=2.5)
    donor = np.arange(24) // 2
    X += 10 * table(12, shift=0, seed=1)[0][donor]
    assert np.flatnonzero(quick(X, y, groups=donor).features.fdr < 0.01).tolist() == [*range(10)]
    assert quick(X, y, independent=True).features.fdr.min() > 0.5


def test_replicates_must_share_their_class(table):
    with pytest.raises(hdlss.InputError, match="differ in class"):
        hdlss.analyze(*table(), replicates=np.arange(30) // 2)


@pytest.mark.parametrize("panel", [None, 5])
def test_subjects_that_take_a_whole_class_out_of_a_fold(panel):
    y = np.array(list("aabbdd" + "aabbcc" + "aaccdd" + "aaaaaa" * 3))
    X = np.random.default_rng(0).standard_normal((36, 60)) + 5 * (y == "a")[:, None]
    study = hdlss.analyze(X, y, groups=np.arange(36) // 6, cv=2, repeats=1, panel=panel)
    assert study.performance.sensitivity[0] == 1
    assert len(study.rules) > 5
