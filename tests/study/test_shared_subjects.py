"""Test samples of subjects that an untitled column or the ids put in training too."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import hdlss

#: Forty subjects in training; twelve of them return in the test cohort, beside eight new ones.
SUBJECT = np.r_[np.arange(40), np.arange(28, 48)]
TESTED = np.arange(60) >= 40


def cohorts(likeness, where, kind="table"):
    rng = np.random.default_rng(0)
    X = likeness * rng.standard_normal((48, 400))[SUBJECT] + rng.standard_normal((60, 400))
    names = {
        "sheet": {"sheet": {"PID": SUBJECT.astype(str)}},
        "ids": {"samples": [f"P{s}V{1 + t}" for s, t in zip(SUBJECT, TESTED, strict=True)]},
    }[where]
    X = X if kind == "table" else squareform(pdist(X))
    return hdlss.Dataset(X, (SUBJECT % 2).astype(str), kind=kind, **names)


@pytest.mark.parametrize(("where", "kind"), [("sheet", "table"), ("ids", "distances")])
def test_returning_subjects_leave_the_test_cohort(quick, where, kind):
    data = cohorts(0.45, where, kind)
    study = quick(data, test=TESTED, method="nearest-neighbor")
    assert study.validation.cohort.samples == tuple(data.samples[52:])
    assert study.cohort.n_units == 40


def test_they_stay_if_they_are_not_alike_or_the_user_names_the_subjects(quick):
    assert len(quick(cohorts(0, "sheet"), test=TESTED).validation.cohort.samples) == 20
    study = quick(cohorts(0.45, "sheet"), test=TESTED, groups=np.arange(60))
    assert len(study.validation.cohort.samples) == 20
