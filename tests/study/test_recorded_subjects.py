"""Subjects that the sheet or the ids record under any title, and columns that only look so."""

import numpy as np
import pytest

import hdlss
from hdlss.study.arguments import given_samples
from hdlss.study.sample_selection import select_samples
from hdlss.study.settings import Settings
from hdlss.study.setup import set_up

ROWS = np.arange(48)
HALVES = ROWS // 24


def alike(*effects, seed=0, d=300):
    """Noise with common factors, plus an effect of some size for each grouping."""
    rng = np.random.default_rng(seed)
    n = len(effects[0][0])
    X = rng.standard_normal((n, d)) + rng.standard_normal((n, 3)) @ rng.standard_normal((3, d)) / 2
    for groups, size in effects:
        X += size * rng.standard_normal((groups.max() + 1, d))[groups]
    return X


def settled(X, y, ids=(), options=None, **sheet):
    """Return the number of units, and the columns or patterns that were taken for subjects."""
    sheet = {name: np.asarray(values).astype(str) for name, values in sheet.items()}
    data = hdlss.Dataset(X, y.astype(str), samples=list(ids), sheet=sheet)
    settings = Settings(method="diagonal-lda", **options or {})
    setup = set_up(select_samples(given_samples(data, None, settings), settings), settings)
    found = [one.facts for one in setup.findings if one.code == "subject-column"]
    return setup.design.n_units, [one["column"] or one["pattern"] for one in found]


@pytest.mark.parametrize("size", [2, 4, 12])
@pytest.mark.parametrize("form", ["m{}", "{}.5", "2021-03-{:02}"])
def test_groups_of_one_class_stay_whole_however_large(size, form):
    groups = ROWS // size
    column = [form.format(group + 1) for group in groups]
    assert settled(alike((groups, 0.35)), HALVES, x=column) == (48 // size, ["x"])


def test_small_groups_across_classes_are_subjects_and_large_ones_are_not():
    y = ROWS % 2
    assert settled(alike((ROWS // 2, 0.35)), y, x=ROWS // 2) == (24, ["x"])
    assert settled(alike((ROWS // 12, 0.35)), y, x=ROWS // 12) == (48, [])


@pytest.mark.parametrize("form", ["P{:02}V{}", "{1}_{0}", "1{:02}{}"])
def test_the_pattern_that_is_offered_gives_the_same_subjects(form):
    X, ids = alike((ROWS // 4, 0.3)), [form.format(row // 4, row % 4 + 1) for row in ROWS]
    count, (pattern,) = settled(X, HALVES, ids)
    assert count == 12
    assert settled(X, HALVES, ids, {"group_pattern": pattern}) == (12, [])


def test_blocks_of_a_running_number_are_no_subjects():
    ids = [f"GSM{1000 + row}" for row in range(60)]
    rows = np.arange(60)
    assert settled(alike((rows // 15, 0.3)), rows // 30, ids) == (60, [])


def test_the_cases_of_one_site_are_no_subject():
    site = ROWS // 8 % 3
    ids = [f"site{site[row]}_{'ab'[row // 24]}_{row}" for row in ROWS]
    assert settled(alike((site, 0.4)), HALVES, ids) == (48, [])
    # The same ids, where the numbers restart in each class, as those of cages do.
    assert settled(alike((ROWS // 8, 0.4)), HALVES, ids)[0] == 6


def test_subjects_are_found_within_sites():
    site = ROWS // 8 % 3
    X = alike((site, 0.6), (ROWS // 4, 0.3))
    assert settled(X, HALVES, a=site, b=ROWS // 4) == (12, ["b"])


def test_a_cage_must_be_alike_beyond_its_mice():
    rows = np.arange(96)
    mouse, cage = rows // 3, rows // 12
    assert settled(alike((mouse, 0.4)), rows // 48, a=cage, b=mouse) == (32, ["b"])
    assert settled(alike((mouse, 0.4), (cage, 0.3)), rows // 48, a=cage, b=mouse)[0] == 8


@pytest.mark.parametrize("controls", ["none", ""])
def test_stages_of_the_cases_are_no_subjects_but_their_patients_are(controls):
    for size, expected in [(8, (48, [])), (3, (32, ["x"]))]:
        groups = np.where(HALVES, ROWS // size, 0)
        X = alike((ROWS // size, 0.4))
        assert settled(X, HALVES, x=np.where(HALVES, groups.astype(str), controls)) == expected


def test_equal_ages_are_no_subject():
    rng = np.random.default_rng(0)
    age = rng.integers(30, 70, 100)
    X = rng.standard_normal((100, 300)) + np.outer(age / 20, rng.standard_normal(300))
    assert settled(X, np.arange(100) % 2, age=age) == (100, [])


def test_innocent_columns_are_allowed_for():
    rng = np.random.default_rng(0)
    X = alike((ROWS, 0))
    sheet = {f"v{j}": rng.integers(0, 4 + j % 30, 48) + 100 * HALVES * (j % 2) for j in range(300)}
    assert settled(X, HALVES, **sheet) == (48, [])


def test_groups_override_every_guess_but_true_copies():
    X = alike((ROWS // 4, 2))
    assert settled(X, HALVES)[0] == 12
    X[1] = X[0]
    assert settled(X, HALVES, (), {"groups": ROWS}, patient=ROWS // 4) == (47, [])


def test_a_cohort_on_a_smaller_scale_is_no_set_of_copies():
    X = alike((ROWS, 0)) + 10
    X[:18] /= 50
    assert settled(X, ROWS % 2)[0] == 48


def test_a_subject_stays_whole_although_its_periods_are_more_alike():
    rows = np.arange(96)
    subject, spell = rows // 12, rows // 4
    X = alike((subject, 0.25), (spell, 0.4), (spell % 3, 1))
    assert settled(X, subject % 2, a=spell, b=subject)[0] == 8
