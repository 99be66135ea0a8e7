import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifierCV
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import hdlss
from hdlss import AutoClassifier, InputError, pairwise_distances
from hdlss.engine.fold_scores import held_out_scores
from hdlss.engine.folds import make_folds
from hdlss.model.step import apply_steps
from hdlss.numerics.probability import balanced_weights
from hdlss.rules.auto.kernel_ridge import PENALTIES, ridge
from hdlss.rules.auto.objects_rules import fit_rule


def sequences(n, seed=0, letters="ACGT", aligned=False):
    """Random letters; every second sequence holds a motif."""
    rng, y = np.random.default_rng(seed), np.arange(n) % 2
    motif, X = (letters[::-1] + letters[1:3] + letters)[:10], []
    for label in y:
        text = "".join(rng.choice(list(letters), 40 if aligned else rng.integers(30, 50)))
        start = 12 if aligned else rng.integers(20)
        X.append(text[:start] + motif + text[start + 10 :] if label else text)
    return X, y


def series(n, seed=0, ragged=False):
    """Noise with a bump anywhere, which in every second series is a dip."""
    rng, y, X = np.random.default_rng(seed), np.arange(n) % 2, []
    for label in y:
        t = np.arange(rng.integers(40, 70) if ragged else 50)
        bump = np.exp(-(((t - rng.integers(8, 32)) / 2) ** 2)) * (1 - 2 * label)
        X.append(bump + 0.15 * rng.standard_normal(len(t)))
    return X, y


def gaussians(sizes, shift=0.0, scale=1.0, seed=0):
    y = np.repeat([0, 1], sizes)
    X = np.random.default_rng(seed).standard_normal((len(y), 1000))
    X[y == 1] = X[y == 1] * scale + shift
    return X, y


CASES = {
    "dna": ("auto", sequences),
    "aligned": ("auto", lambda n, seed=0: sequences(n, seed, aligned=True)),
    "protein": ("auto", lambda n, seed=0: sequences(n, seed, "ACDEFGHIKLMW")),
    "text": ("auto", lambda n, seed=0: sequences(n, seed, "c1(=O)N")),
    "series": ("series", series),
    "ragged": ("series", lambda n, seed=0: series(n, seed, ragged=True)),
    "named": ("manhattan", lambda n, seed=0: gaussians([n // 2] * 2, 0.3, seed=seed)),
}


@pytest.mark.parametrize("case", CASES)
def test_it_learns_and_the_saved_model_agrees(case, tmp_path):
    metric, make = CASES[case]
    model, (new, truth) = AutoClassifier(metric).fit(*make(40)), make(40, seed=1)
    assert model.score(new, truth) >= 0.9
    assert sum(model.vote_.values()) == pytest.approx(1)
    with pytest.warns(UserWarning, match="holds training samples"):
        hdlss.save(model, tmp_path / "m.hdlss")
    loaded = hdlss.load(tmp_path / "m.hdlss")
    assert np.allclose(loaded.predict_proba(new), model.predict_proba(new))
    assert np.allclose(loaded.predict_proba(new[:1]), model.predict_proba(new)[:1])


@pytest.mark.parametrize("case", [*CASES, "precomputed"])
@pytest.mark.parametrize("groups", [None, np.arange(18) // 3])
def test_shared_distances_equal_a_refit_in_each_fold(case, groups):
    metric, make = CASES.get(case, ("precomputed", CASES["named"][1]))
    X, y = make(18)
    model = AutoClassifier(metric, priors=[1, 2])
    X = model.check_samples(pairwise_distances(X) if metric == "precomputed" else X)
    folds = make_folds(y, 3, groups=groups)
    (scores,) = held_out_scores([model], X, folds, groups)
    for b, (train, test) in enumerate(folds):
        known = X[:, train] if metric == "precomputed" else X
        refit = clone(model).fit(known[train], y[train], None if groups is None else groups[train])
        gaps = scores[b, : len(test), 1] - scores[b, : len(test), 0]
        assert np.allclose(gaps, refit.decision_function(known[test]), atol=1e-6)


def test_each_pair_is_measured_once_for_all_folds():
    calls = []

    def metric(a, b):
        calls.append(1)
        return abs(a.count("G") - b.count("G"))

    hdlss.cross_validate(AutoClassifier(metric), *sequences(20), repeats=2)
    assert len(calls) == 20 * 19 / 2


@pytest.mark.parametrize("units", [np.arange(14), np.repeat(np.arange(6), [1, 1, 2, 2, 3, 5])])
def test_ridge_scores_equal_refits_without_each_unit(units):
    rng = np.random.default_rng(0)
    X, labels, units = rng.standard_normal((14, 20)), np.arange(14) % 3, rng.permutation(units)
    weights, targets = 14 * balanced_weights(labels), np.eye(3)[labels] - 1 / 3
    centred = X - weights @ X / 14
    design, fit = np.c_[np.ones(14), X], ridge(X @ X.T, labels, units)

    def refit(rows, penalty):
        ridges = np.diag([0] + [penalty * np.median((centred**2).sum(axis=1))] * 20)
        weighted = design[rows].T * weights[rows]
        return design @ np.linalg.solve(weighted @ design[rows] + ridges, weighted @ targets[rows])

    for p, penalty in enumerate(PENALTIES):
        assert np.allclose(centred @ X.T @ fit.coefficients[p], refit(units >= 0, penalty))
        for own in units == np.unique(units)[:, None]:
            assert np.allclose(fit.held_out[p, own], refit(~own, penalty)[own])


@pytest.mark.parametrize("rule", ["square", "plain", "decay"])
@pytest.mark.parametrize("units", [np.arange(12), np.arange(12) // 2])
def test_equidistant_objects_favour_no_class(rule, units):
    fit = fit_rule(rule, 1 - np.eye(12), np.repeat([0, 1], [8, 4]), units)
    least_penalty = np.eye(len(PENALTIES))[0]
    assert np.abs(fit.held_out[0]).max() < 1e-3
    assert np.abs(apply_steps(fit.merge(least_penalty), np.ones((1, 12)))).max() < 1e-3


@given(st.data())
def test_any_small_task_gives_probabilities(data):
    sizes = data.draw(
        st.lists(st.integers(1, 5), min_size=2, max_size=4).filter(lambda s: max(s) > 1)
    )
    y = np.repeat(np.arange(len(sizes)), sizes)
    rng = np.random.default_rng(data.draw(st.integers(0, 999)))
    groups = data.draw(st.sampled_from([None, rng.integers(4, size=len(y))]))
    words = ["".join(rng.choice(list("AC"), rng.integers(4))) for _ in y]
    for metric in ["auto", "edit"]:
        chances = AutoClassifier(metric).fit(words, y, groups).predict_proba([*words, "G" * 99])
        assert np.allclose(chances.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("sizes", "shift", "scale", "wild", "most"),
    [
        ([10, 10], 0, 0.9, 1, 0.05),
        ([5, 5], 0, 0.8, 1, 0.02),
        ([10, 10], 0, 0.9, 100, 0.08),
        ([20, 20], 0.15, 1, 100, 0.22),
        ([27, 3], 0.25, 1, 1, 0.12),
        ([2, 2], 0.5, 1, 1, 0.1),
    ],
    ids=["spread", "tiny spread", "wild spread", "wild shift", "imbalance", "two a class"],
)
def test_distances_in_high_dimensions(sizes, shift, scale, wild, most):
    new, truth = gaussians([100, 100], shift, scale, seed=99)
    errors = []
    for seed in range(8):
        X, y = gaussians(sizes, shift, scale, seed)
        X[0] *= wild
        model = AutoClassifier("precomputed").fit(pairwise_distances(X), y)
        errors.append(1 - model.score(pairwise_distances(new, X), truth))
    assert np.mean(errors) <= most


@pytest.mark.parametrize("sizes", [[2, 2], [5, 5], [27, 3]])
def test_noise_gets_no_confidence(sizes):
    new, _ = gaussians([20, 20], seed=99)
    models = [AutoClassifier("euclidean").fit(*gaussians(sizes, seed=seed)) for seed in range(10)]
    assert np.mean([np.abs(model.predict_proba(new) - 0.5).mean() for model in models]) < 0.12


def test_replicates_in_groups_get_no_confidence():
    (X, y), (new, _) = gaussians([6, 6]), gaussians([20, 20], seed=99)
    groups = np.arange(12).repeat(3)
    copies = X[groups] + 0.05 * gaussians([18, 18], seed=1)[0]
    model = AutoClassifier("euclidean").fit(copies, y[groups], groups)
    assert np.abs(model.predict_proba(new) - 0.5).mean() < 0.1


def test_scikit_learn_cuts_a_matrix_both_ways():
    X, y = gaussians([10, 10], 0.4)
    assert cross_val_score(AutoClassifier("precomputed"), pairwise_distances(X), y).mean() == 1


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_units_do_not_matter(unit):
    (X, y), (new, _) = series(20), series(10, seed=1)
    X, new = np.array(X), np.array(new)
    for metric in ["series", "euclidean"]:
        expected = AutoClassifier(metric).fit(X, y).predict_proba(new)
        found = AutoClassifier(metric).fit(X * unit, y).predict_proba(new * unit)
        assert np.allclose(found, expected, atol=1e-3)


def unrelated_proteins(n, seed):
    """Random chains; those of the second class are twice as long, and richer in two letters."""
    rng, y, X = np.random.default_rng(seed), np.arange(n) % 2, []
    for label in y:
        shares = np.exp(rng.normal(0.2 * label * (np.arange(20) < 2), 0.25))
        length = int(rng.lognormal(4.5 + 0.7 * label, 0.4))
        X.append("".join(rng.choice(list("ACDEFGHIKLMNPQRSTVWY"), length, p=shares / shares.sum())))
    return X, y


def test_unrelated_proteins_are_told_by_length_as_well_as_ridge_on_edit_distances_does():
    (new, truth), ours, theirs = unrelated_proteins(300, 99), [], []
    for seed in range(4):
        X, y = unrelated_proteins(50, seed)
        model = AutoClassifier().fit(X, y)
        assert next(iter(model.vote_)).startswith("length")
        ours.append(model.score(new, truth))
        peer = make_pipeline(StandardScaler(), RidgeClassifierCV(np.logspace(-2, 5, 15)))
        peer.fit(pairwise_distances(X, metric="edit"), y)
        theirs.append(peer.score(pairwise_distances(new, X, metric="edit"), truth))
    assert np.mean(ours) >= np.mean(theirs) - 0.005


def test_case_and_rna_letters_do_not_matter():
    X, y = sequences(20, aligned=True)
    model = AutoClassifier().fit(X, y)
    rna = [sequence.replace("T", "U").lower() for sequence in X]
    assert (model.predict_proba(rna) == model.predict_proba(X)).all()


@pytest.mark.parametrize(
    ("metric", "X"),
    [
        ("auto", ["", "A", "A", "A", "CC", "CC", "CCG", "C"]),
        ("series", [[0], [0, 0], [0.1] * 3, [0, 0], [1, 5], [2, 6, 9], [1, 7], [0, 5]]),
        ("manhattan", [[0], [0], [0], [0], [1], [1], [1], [1]]),
    ],
)
@pytest.mark.parametrize("groups", [None, [0] * 8, [0, 0, 0, 0, 1, 1, 2, 2]])
def test_copies_and_scraps_are_fitted(metric, X, groups):
    y = np.repeat([0, 1], 4)
    assert AutoClassifier(metric).fit(X, y, groups).score(X, y) == 1


def test_too_many_objects_are_refused_before_any_is_measured():
    def metric(a, b):
        raise AssertionError

    with pytest.raises(InputError, match="at most 5,000"):
        AutoClassifier(metric).fit(list(range(5001)), np.arange(5001) % 2)


def test_promoters(shared):
    folder = shared / "data" / "objects"
    data = hdlss.read(folder / "promoters.fasta", labels=folder / "promoters.labels.csv")
    assert hdlss.cross_validate(AutoClassifier(), data.X, data.y).balanced_error < 0.06
