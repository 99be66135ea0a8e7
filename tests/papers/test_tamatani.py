import numpy as np
import pytest
from sklearn.base import clone

from hdlss import FAIR, CanonicalLDA, DiagonalLDA, FisherLDA
from hdlss.papers.runs import Effort, simulate
from hdlss.papers.tamatani.comparison import CLAIMS
from hdlss.papers.tamatani.grid import POINTS, Errors, Point
from hdlss.papers.tamatani.trials import LEAVE_ONE_OUT, STRATIFIED, TRUE, pair_trial, rival_trial


@pytest.mark.parametrize(
    ("trial", "rules"),
    [(pair_trial, (DiagonalLDA(), CanonicalLDA())), (rival_trial, (FisherLDA(), FAIR()))],
)
def test_a_batch_of_runs_equals_the_estimators_refitted(trial, rules):
    cell = Point(n=12, d=30, rho=0.5, share=0.25).cell()
    found = trial(cell, 3, np.random.default_rng(0))
    studies, y = cell.classes.sample(cell.sizes, 3, np.random.default_rng(0))
    for X, errors in zip(studies, found, strict=True):
        for rule, measured in zip(rules, errors, strict=True):
            assert measured[TRUE] == pytest.approx(cell.classes.linear_error(rule.fit(X, y)))
            fits = [clone(rule).fit(np.delete(X, i, 0), np.delete(y, i)) for i in range(12)]
            wrong = np.array([fit.predict(X[[i]])[0] for i, fit in enumerate(fits)]) != y
            assert measured[LEAVE_ONE_OUT] == pytest.approx([wrong[:3].mean(), wrong[3:].mean()])


def test_leave_one_out_makes_the_gap_at_equal_sizes():
    runs = simulate(pair_trial, [Point().cell()], 200, chunk=50, effort=Effort(), label="test")
    errors = runs[:, 0].mean(axis=(0, -1))
    assert errors[:, TRUE] == pytest.approx([0.379, 0.379], abs=0.006)
    assert errors[:, LEAVE_ONE_OUT] == pytest.approx([0.515, 0.385], abs=0.03)
    assert errors[0, STRATIFIED] == errors[1, STRATIFIED]


def test_no_claim_holds_if_naive_bayes_is_the_better_rule():
    canonical = np.random.default_rng(0).uniform(0.3, 0.5, (20, len(POINTS), 3, 2))
    errors = Errors([canonical - 0.1, canonical])
    assert not any(claim(errors).held for claim in CLAIMS)


def test_the_seed_depends_on_the_chunk_and_not_on_the_workers():
    def draw(n_jobs):
        effort = Effort(n_jobs=n_jobs)
        return simulate(
            lambda cell, runs, rng: cell + rng.random(runs),
            [0, 10],
            7,
            chunk=3,
            effort=effort,
            label="a",
        )

    alone = draw(1)
    assert np.array_equal(alone, draw(3))
    assert np.floor(alone).tolist() == [[0, 10]] * 7
    assert len(np.unique((alone % 1).round(9))) == 14
