import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats

import hdlss
from hdlss.engine.summaries import Summaries
from hdlss.model.site_views import RowRanks
from hdlss.procedure import across_sites
from hdlss.procedure.site_effects import site_effects

WIDTH = 300


def simulate(counts, signal, seed=0, shift=1.0, width=WIDTH):
    """Return values, labels and sites, given each site's number of samples of each class."""
    rng = np.random.default_rng(seed)
    labels = np.concatenate([np.repeat(np.arange(len(row)), row) for row in counts])
    sites = np.repeat(np.arange(len(counts)), np.sum(counts, axis=1))
    X = rng.normal(8, 2, width) + rng.normal(size=(len(labels), width))
    X += shift * rng.normal(size=(len(counts), width))[sites]
    X[:, :30] += signal * labels[:, None] * np.resize([1, -1], min(30, width))
    return X, labels, sites


def learn(X, labels, sites, rule=None):
    rule, classes = rule or hdlss.AutoClassifier(), np.arange(labels.max() + 1)
    return across_sites.learn_across_sites(rule, Summaries(X), classes, labels, None, sites)


def test_site_effects_are_those_of_least_squares():
    X, labels, sites = simulate([(9, 2), (3, 8), (5, 0)], 1)
    design = np.column_stack([np.eye(3)[sites], labels])
    solution, squares = np.linalg.lstsq(design, X)[:2]
    effects = site_effects(X, labels, sites)
    assert_allclose(effects.means[1] - effects.means[0], solution[3], atol=1e-4)
    assert_allclose(effects.shifts, solution[:3] - solution[:3].mean(axis=0), atol=1e-4)
    assert_allclose(effects.variance, squares / (len(X) - 4), atol=1e-4)


def test_row_ranks_share_ties():
    X = np.random.default_rng(0).poisson(1, (5, 40)).astype(float)
    assert_allclose(RowRanks().apply(X), (stats.rankdata(X, axis=1) - 0.5) / 40)


@pytest.mark.parametrize("rule", [hdlss.AutoClassifier(), hdlss.DiagonalLDA()])
def test_a_sites_mix_of_classes_is_not_learned(rule):
    follows_site = []
    for seed in range(8):
        X, labels, sites = simulate([(64, 16), (16, 64)], 0, seed)
        labels[1::2] = -1
        calls = learn(X, labels, sites, rule).predictor_.predict(X[1::2])
        follows_site.append(np.mean(calls == sites[1::2]))
    assert 0.4 < np.mean(follows_site) < 0.6
    assert np.mean(rule.fit(X[::2], labels[::2]).predict(X[1::2]) == sites[1::2]) > 0.9


def test_the_rule_works_at_a_new_site_on_another_scale():
    X, labels, sites = simulate([(24, 6), (6, 24), (20, 0), (50, 50)], 1.2, shift=0.7)
    new = sites == 3
    predictor = learn(X, np.where(new, -1, labels), sites).predictor_
    assert np.mean(predictor.predict(X[new]) != labels[new]) < 0.1
    assert_allclose(predictor.scores(X[new] / 7 - 3), predictor.scores(X[new]), atol=1e-3)
    assert_allclose(predictor.scores(X[new][:1]), predictor.scores(X[new])[:1], atol=1e-4)


def test_unlabelled_rows_have_no_influence_and_the_table_is_untouched():
    X, labels, sites = simulate([(10, 10, 5), (8, 8, 8), (5, 5, 5)], 1)
    hidden = (sites == 1) | (np.arange(len(X)) % 7 == 0)
    before = X.copy()
    masked = learn(X, np.where(hidden, -1, labels), sites).predictor_
    dropped = learn(X[~hidden], labels[~hidden], sites[~hidden]).predictor_
    assert_array_equal(X, before)
    assert_allclose(masked.scores(X), dropped.scores(X))


def test_a_class_that_differs_in_level_keeps_it():
    X, labels, sites = simulate([(20, 20)] * 3, 0, shift=0.2)
    X += 0.5 * labels[:, None]
    calls = learn(X, np.where(sites == 2, -1, labels), sites).predictor_.predict(X)
    assert np.mean((calls != labels)[sites == 2]) < 0.1


@pytest.mark.parametrize(
    ("counts", "width"),
    [([(8, 0), (0, 8)], 60), ([(6, 6)], 60), ([(1, 1)] * 6, 3), ([(2, 1), (0, 1)], 60)],
)
def test_awkward_designs_give_finite_scores(counts, width):
    X, labels, sites = simulate(counts, 1, width=width)
    X[:, 0] = 1
    table = sparse.csc_array(X.astype(np.float32))
    assert np.isfinite(learn(table, labels, sites).predictor_.scores(table)).all()


def test_a_wide_table_gives_the_ridges_its_most_varying_columns(monkeypatch):
    monkeypatch.setattr(across_sites, "MOST_RIDGE_COLUMNS", 100)
    X, labels, sites = simulate([(20, 20)] * 2, 3)
    vote = learn(X, labels, sites).predictor_.steps[0]
    assert set(range(30)) <= set(vote.members[1][0].columns)
