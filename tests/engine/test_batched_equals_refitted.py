"""The property that holds the engine together: every route gives what clone, fit, predict gives."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, RepeatedStratifiedKFold, StratifiedShuffleSplit

import hdlss
from hdlss.engine import moment_route
from hdlss.engine.fold_scores import held_out_scores, model_scorer, useful_threads
from hdlss.engine.folds import make_folds
from hdlss.engine.null_folds import NullFolds
from hdlss.engine.refit import refitted_scores
from hdlss.numerics.probability import softmax
from hdlss.numerics.ranking import Selection
from hdlss.numerics.screening import shortlist

RULES = [
    hdlss.NearestNeighbor(),
    hdlss.NearestNeighbor("manhattan", 3),
    hdlss.DissimilarityNN(),
    hdlss.DissimilarityNN(skip_self=True, n_neighbors=3),
    hdlss.DissimilarityNN("precomputed", skip_self=True),
    hdlss.DissimilarityNN(skip_self=True, prototypes=5, prototype_selection="random"),
    hdlss.MADD(),
    hdlss.DBDA(),
    hdlss.GQDA(),
    hdlss.GQDA("precomputed"),
    hdlss.DiagonalLDA(),
    hdlss.DiagonalLDA(5, bias_correction=True),
    hdlss.DiagonalLDA(60),
    hdlss.DiagonalQDA(),
    hdlss.DiagonalQDA(4),
    hdlss.CanonicalLDA(),
    hdlss.CanonicalLDA(6),
    hdlss.CanonicalLDA(6, ranking="p"),
    hdlss.FisherLDA(),
    hdlss.FAIR(),
    hdlss.FAIR(7),
    hdlss.ShrunkenCentroids(0.5),
    hdlss.ShrunkenCentroids(),
    hdlss.ShrinkageLDA(),
]
SPLITTERS = [
    3,
    "loo",
    KFold(5, shuffle=True, random_state=0),
    RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0),
    StratifiedShuffleSplit(2, train_size=0.6, test_size=0.25, random_state=0),
]


def awkward_table(seed, n_classes, flavour, n=24, d=150):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n) % n_classes)
    X = rng.normal(size=(n, d)) * rng.uniform(0.5, 2, d)
    X[:, :5] += y[:, None]
    if flavour == "counts":  # many exact ties
        X = rng.poisson(0.4, size=(n, d)).astype(float)
    X[:, 5:8] = 0, 7, 0.1
    X[:, 8] = np.arange(n) == 1
    if flavour == "wild":
        X[rng.integers(4)] *= 1e3
    if flavour == "offset":
        X += 1e7
    return X.astype(np.float32) if flavour == "float32" else X, y


def assert_same(scores, expected, folds):
    tested = folds.test >= 0
    assert_array_equal(scores.argmax(axis=-1)[tested], expected.argmax(axis=-1)[tested])
    assert_allclose(softmax(scores)[tested], softmax(expected)[tested], atol=1e-5)


@pytest.mark.parametrize("model", RULES, ids=repr)
@pytest.mark.parametrize("flavour", ["plain", "offset", "counts", "wild", "float32"])
@settings(max_examples=4)
@given(st.integers(0, 999), st.integers(2, 3), st.sampled_from(SPLITTERS), st.booleans())
def test_cross_validation(model, flavour, seed, n_classes, cv, grouped):
    X, y = awkward_table(seed, 2 if isinstance(model, hdlss.FAIR) else n_classes, flavour)
    if getattr(model, "metric", None) == "precomputed":
        X = hdlss.pairwise_distances(X)
    groups = np.arange(len(y)) // 2 if grouped and isinstance(cv, int | str) else None
    folds = make_folds(y, cv, groups=groups, random_state=seed)
    (scores,) = held_out_scores([model], X, folds, groups)
    assert_same(scores, refitted_scores(model, X, folds, groups), folds)


@pytest.mark.parametrize("model", RULES, ids=repr)
@pytest.mark.parametrize("cv", [4, "loo"])
def test_permuted_labels(model, cv):
    X, y = awkward_table(0, 2, "plain", n=14)
    if getattr(model, "metric", None) == "precomputed":
        X = hdlss.pairwise_distances(X)
    folds = NullFolds(make_folds(y, cv), cv, None, 2, np.random.default_rng(0))[0:2]
    assert_same(held_out_scores([model], X, folds)[0], refitted_scores(model, X, folds), folds)


@pytest.mark.parametrize("model", [rule for rule in RULES if "precomp" not in repr(rule)], ids=repr)
def test_layout_of_a_table_of_many_blocks_changes_nothing(model, tmp_path, monkeypatch):
    monkeypatch.setattr("hdlss.numerics.arrays.MIN_BLOCK_WIDTH", 64)
    X, y = awkward_table(1, 2, "plain", n=16, d=9000)
    X[:, 8990:] += y[:, None]
    np.save(tmp_path / "X.npy", X)
    expected = hdlss.cross_validate(model, X, y, cv=2).probabilities
    fitted = clone(model).fit(X, y).predict_proba(X[:3] + 0.5)
    for same in np.asfortranarray(X), csr_array(X), np.load(tmp_path / "X.npy", mmap_mode="r"):
        assert_allclose(
            hdlss.cross_validate(model, same, y, cv=2).probabilities, expected, atol=1e-7
        )
        assert_allclose(clone(model).fit(same, y).predict_proba(X[:3] + 0.5), fitted, atol=1e-7)


@pytest.mark.parametrize("model", [hdlss.DiagonalLDA(50), hdlss.CanonicalLDA(50)], ids=repr)
@pytest.mark.parametrize("sparse", [False, True])
def test_shortlists_settle_most_folds_of_a_wide_table(model, sparse, monkeypatch):
    X, y = awkward_table(2, 3, "offset", n=45, d=5000)
    if sparse:
        X[:, ::2] = (X[:, ::2] - 1e7) * (np.random.default_rng(0).random((45, 2500)) < 0.03)
    folds = make_folds(y, 5, repeats=4)
    redone, general = [], moment_route._from_all_moments
    monkeypatch.setattr(
        moment_route,
        "_from_all_moments",
        lambda *args: redone.append(len(args[1])) or general(*args),
    )
    assert_same(held_out_scores([model], X, folds)[0], refitted_scores(model, X, folds), folds)
    assert sum(redone) <= (5 if sparse else 2)  # of 20; exact ties at the limit are redone


def test_guessing_the_limit_leaves_shortlists_unchanged():
    X, y = awkward_table(5, 2, "plain", n=20, d=3000)
    X += np.random.default_rng(0).normal(size=(20, 1))  # a shared factor makes the limits vary
    folds = NullFolds(make_folds(y, 5), 5, None, 80, np.random.default_rng(0))[0:80]

    def lists(part):
        return shortlist(X, folds.labels, folds.run[part], folds.train[part], 2, Selection(10))[0]

    in_small_batches = [lists(slice(start, start + 100)) for start in range(0, 400, 100)]
    assert_array_equal(lists(slice(None)), np.concatenate(in_small_batches))


@pytest.mark.parametrize(
    "model", [*RULES, hdlss.AutoClassifier(priors={0: 1, 1: 2, 2: 9})], ids=repr
)
@pytest.mark.parametrize("absent", [1, 2])
def test_a_fold_that_lacks_a_class_never_predicts_it(model, absent):
    X, y = awkward_table(3, 3, "plain")
    if getattr(model, "metric", None) == "precomputed":
        X = hdlss.pairwise_distances(X)
    tested = (y == absent) | (np.arange(len(y)) < 3)
    folds = make_folds(y, [(np.flatnonzero(~tested), np.flatnonzero(tested))])
    (scores,) = held_out_scores([model], X, folds)
    assert np.isneginf(scores[..., absent]).all()
    assert_same(scores, refitted_scores(model, X, folds), folds)


def test_a_fold_with_one_class_is_refused():
    X, y = awkward_table(3, 2, "plain")
    folds = make_folds(y, 2)
    folds.train[0] &= y == 0
    with pytest.raises(hdlss.InputError, match="only one class, '0'"):
        held_out_scores([hdlss.DBDA()], X, folds)


@pytest.mark.parametrize("workers", [1, 3])
def test_models_scored_together_or_in_pieces_score_as_they_do_alone(workers, monkeypatch):
    X, y = awkward_table(2, 2, "plain")
    models = [model for model in RULES if "precomp" not in repr(model)]
    models += [hdlss.AutoClassifier()]
    folds = make_folds(y, 3, repeats=2)
    monkeypatch.setattr("hdlss.numerics.arrays._COPIED_CELLS", 500)
    monkeypatch.setattr("hdlss.engine.fold_scores._CELLS_FOR_TWO_THREADS", 1)
    together = held_out_scores(models, X, folds, n_jobs=workers)
    for model, scores in zip(models, together, strict=True):
        assert_same(scores, refitted_scores(model, X, folds), folds)


def test_only_small_fits_of_our_own_are_denied_threads():
    small, large = np.empty((30, 2_000)), np.broadcast_to(0.0, (200, 100_000))
    auto, batched, foreign = map(
        model_scorer, [hdlss.AutoClassifier(), hdlss.MADD(), SimpleImputer()]
    )
    assert useful_threads([auto, batched], small) == 1
    assert useful_threads([auto], large) > 8
    assert useful_threads([batched], small) is None
    assert useful_threads([auto, foreign], small) is None
