"""Contributions add up to the scores, and reasons name what decided."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import hdlss
from hdlss.data.inputs import Inputs
from hdlss.model.contributions import contributions
from hdlss.model.preparation import prepared
from hdlss.model.raw_values import as_raw
from hdlss.model.reasons import NearSample, reasons
from hdlss.preprocessing.preparation import choose_preparation
from hdlss.procedure.model_builder import build_model
from hdlss.procedure.scorecard import Scorecard
from hdlss.report.cards import cards_html, reason_columns

LABELS = np.arange(48) % 2
LOGS = np.random.default_rng(0).normal(6, 1, size=(48, 80))
LOGS[:, 5] += 5 * LABELS
COUNTS = np.random.default_rng(1).poisson(2**LOGS).astype(float)
NAMES = [f"<g{j}>" for j in range(80)]
ADDITIVE = [
    hdlss.DiagonalLDA(10),
    hdlss.DiagonalQDA(),
    hdlss.CanonicalLDA(),
    hdlss.FisherLDA(),
    hdlss.FAIR(),
    hdlss.ShrunkenCentroids(0.5),
    hdlss.ShrinkageLDA(),
    hdlss.DBDA(),
    hdlss.GQDA(),
    Scorecard(4),
]


def model_of(rule, X=LOGS, transform="none"):
    preparation = choose_preparation(X[:40], transform)
    steps, ready = preparation.fit(X[:40])
    predictor = rule.fit(ready, np.array(["ill", "well"])[LABELS[:40]]).predictor_
    return build_model(predictor, Inputs(X[:40], [], NAMES), LABELS[:40], preparation, steps)


def scores_of(model, X):
    return model.predictor.scores(prepared(model.preparation, X))


def explained(model, X, training=()):
    scores = scores_of(model, X)
    return reasons(model, X, scores, scores.argmax(axis=1), training)


@pytest.mark.parametrize("rule", ADDITIVE, ids=repr)
def test_a_feature_contributes_what_it_changes_in_an_additive_model(rule):
    model, new = model_of(rule), LOGS[40:].copy()
    parts, scores = contributions(model, new), scores_of(model, new)
    assert parts.shape == (8, 81, 2)
    assert_allclose(parts.sum(axis=1), scores, atol=1e-9)
    assert_allclose(np.ptp(parts[:, -1], axis=0), 0, atol=1e-7)
    new[:, 5] = model.plausible.means[:, 5].mean()
    assert_allclose(parts[:, 5], scores - scores_of(model, new), atol=1e-7)
    assert_allclose(contributions(model, new)[:, 5], 0, atol=1e-9)


@pytest.mark.parametrize("transform", ["counts", "clr", "derivative"])
def test_the_default_classifiers_features_account_for_its_calls(transform):
    X = np.log(COUNTS) if transform == "derivative" else COUNTS
    model = model_of(hdlss.AutoClassifier(), X, transform)
    parts, scores = contributions(model, X[40:]), scores_of(model, X[40:])
    assert_allclose(parts.sum(axis=1), scores, atol=1e-9)
    assert np.ptp(np.diff(parts[:, -1])) < 0.1 * np.ptp(np.diff(scores))
    assert_allclose(contributions(model, sparse.csc_array(X[40:])), parts, atol=1e-5)
    assert explained(model, X[40:])[0].raw == (transform != "derivative")


@pytest.mark.parametrize("transform", ["log", "clr", "pqn,log", "median", "log,snv"])
def test_prepared_values_lead_back_to_raw_ones(transform):
    steps, ready = choose_preparation(COUNTS, transform).fit(COUNTS)
    assert_allclose(as_raw(ready[3], steps, COUNTS[3]), COUNTS[3], atol=1e-7)


def test_reasons_give_the_raw_value_beside_each_classs_range():
    model = model_of(hdlss.DiagonalLDA(), COUNTS, "counts")
    found, scores = explained(model, COUNTS[40:]), scores_of(model, COUNTS[40:])
    for why, sample, score in zip(found, COUNTS[40:], scores, strict=True):
        first, shown = why.supporting[0], (*why.supporting, *why.opposing)
        assert (first.feature, first.value) == ("<g5>", sample[5])
        assert not first.usual[why.rival, 0] < first.value < first.usual[why.rival, 1]
        assert all(one.points < 0 for one in why.opposing)
        total = sum(one.points for one in shown) + why.others + why.rest
        assert total == pytest.approx(score[why.call] - score[why.rival])
    inside = [np.diff(why.supporting[0].usual[why.call] > why.supporting[0].value) for why in found]
    assert np.mean(inside) >= 0.75


def test_a_neighbour_rule_names_its_neighbours():
    model = model_of(hdlss.NearestNeighbor())
    assert not contributions(model, LOGS[40:])[:, :-1].any()
    nearest = hdlss.pairwise_distances(LOGS[40:], LOGS[:40]).argsort(axis=1)[:, :3]
    training = [NearSample(f"s{row}", label) for row, label in enumerate(LABELS[:40])]
    found = explained(model, LOGS[40:], training)
    assert [why.nearest for why in found] == [tuple(training[j] for j in row) for row in nearest]
    unnamed = explained(model, LOGS[40:])[0].nearest[0]
    assert unnamed == NearSample(f"no. {nearest[0, 0] + 1}", LABELS[nearest[0, 0]])
    assert reason_columns(found, model.classes_)[0][1][0].startswith(f"s{nearest[0, 0]} (")


def test_a_sequence_is_nearest_to_itself():
    rng = np.random.default_rng(2)
    X = np.array(
        ["".join(rng.choice(list("AACGT" if k else "ACGTT"), 40)) for k in LABELS[:16]], object
    )
    predictor = hdlss.AutoClassifier("auto").fit(X, LABELS[:16]).predictor_
    model = build_model(predictor, Inputs(X, [], [], "sequences"))
    assert_allclose(contributions(model, X)[:, 0], predictor.scores(X))
    assert [why.nearest[0].sample for why in explained(model, X[:2])] == ["no. 1", "no. 2"]


def test_cards_show_every_sample_and_keep_names_as_text():
    model, new = model_of(hdlss.DiagonalLDA()), LOGS[40:].copy()
    plausible = np.eye(2, dtype=bool)[LABELS[40:]]
    plausible[0] = True
    page = cards_html(model.classify(new), explained(model, new), plausible)
    assert (page.count("<article>"), page.count("Cannot tell")) == (8, 1)
    assert "&lt;g5&gt;" in page
    assert "<g5>" not in page
    (_, pro), (_, con) = reason_columns(explained(model, new), model.classes_)
    assert pro[0].startswith(f"<g5> = {new[0, 5]:.3g} (+")
    assert "(-" in con[0]
