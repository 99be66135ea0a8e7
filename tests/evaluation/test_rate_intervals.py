"""Intervals for sensitivity, specificity, AUC and predictive values."""

import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from hdlss.engine.folds import make_folds
from hdlss.evaluation.held_out import HeldOut
from hdlss.evaluation.rate_intervals import (
    auc_interval,
    predictive_value_intervals,
    sensitivities,
    specificities,
)

LABELS = np.repeat([0, 1], [30, 12])


def cohort(odds, labels=LABELS, units=None):
    units = np.arange(len(labels)) if units is None else units
    return HeldOut.of_cohort(np.column_stack([0 * odds, odds]), labels, np.arange(2), units)


def draw(rng, spread=1.0):
    return np.where(LABELS, 1 + spread * rng.normal(size=42), -1 + rng.normal(size=42))


def all_limits(scores, auc):
    rates = sensitivities(scores)[:, 1:], specificities(scores)[:, 1:]
    return np.vstack(
        [*rates, auc_interval(scores, auc), *predictive_value_intervals(scores, 1, 0.2)]
    )


def test_a_cohorts_rates_have_the_exact_binomial_interval():
    odds = draw(np.random.default_rng(0))
    exact = binomtest(int((odds[LABELS == 1] > 0).sum()), 12).proportion_ci()
    assert sensitivities(cohort(odds))[:, 1:][1] == pytest.approx(exact)
    assert specificities(cohort(odds))[:, 1:][0] == pytest.approx(exact)


@pytest.mark.parametrize("spread", [1.0, 4.0])
def test_a_cohorts_intervals_cover(spread):
    rng, hit, clear = np.random.default_rng(1), ndtr(1 / spread), ndtr(1)
    truth = [clear, hit, hit, clear, ndtr(2 / np.hypot(1, spread))]
    truth += [hit / (hit + 4 * (1 - clear)), 4 * clear / (4 * clear + 1 - hit)]
    draws = [draw(rng, spread) for _ in range(150)]
    low, high = np.transpose([all_limits(cohort(x), roc_auc_score(LABELS, x)) for x in draws])
    assert ((truth >= low.T) & (truth <= high.T)).mean(axis=0).min() >= 0.92
    assert (high - low).mean() < 0.45


def test_measuring_subjects_again_narrows_nothing():
    odds, units = draw(np.random.default_rng(2)), np.arange(42).repeat(3)
    auc = roc_auc_score(LABELS, odds)
    repeated = all_limits(cohort(odds[units], LABELS[units], units), auc)
    assert repeated == pytest.approx(all_limits(cohort(odds), auc))


def test_cross_validation_is_less_sure_than_a_cohort():
    odds, folds = draw(np.random.default_rng(3)), make_folds(LABELS, 5, 2)
    fixed, auc = cohort(odds), roc_auc_score(LABELS, odds)
    refitted = HeldOut(folds, fixed.raw_scores[0][folds.test], fixed.units)
    assert (np.diff(all_limits(refitted, auc)) > np.diff(all_limits(fixed, auc))).all()


@pytest.mark.parametrize(
    ("odds", "auc"), [(2.0 * LABELS - 1, 1), (0 * LABELS - 1.0, 0.5), (0.5 - LABELS, 0)]
)
def test_extreme_results_keep_a_width(odds, auc):
    low, high = all_limits(cohort(odds), auc).T
    assert ((low >= 0) & (high > low + 0.02) & (high <= 1)).all()


def test_an_absent_class_has_no_interval():
    scores = cohort(np.ones(8), np.ones(8, dtype=int))
    assert np.isnan(sensitivities(scores)[:, 1:]).tolist() == [[True, True], [False, False]]
    assert np.isnan(predictive_value_intervals(scores, 1, 0.1)).all()
