import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import hdlss
from hdlss.engine.fold_scores import fold_scores, model_scorer
from hdlss.engine.folds import make_folds
from hdlss.engine.summaries import Summaries
from hdlss.model.preparation import prepared
from hdlss.numerics.arrays import dense
from hdlss.preprocessing.preparation import choose_preparation
from hdlss.transform_names import TRANSFORMS
from hdlss.wording import sentences


def simulate(kind, n=24, d=400, seed=0):
    rng = np.random.default_rng(seed)
    logs = rng.normal(8, 2.5, d) + rng.normal(0, 0.7, (n, d))
    raw = 2**logs
    counts = rng.poisson(raw / 8 * rng.uniform(0.4, 2, (n, 1))).astype(float)
    taxa = counts * (rng.random((n, d)) < 0.2)
    axis = np.linspace(0, 1, d)
    peaks = np.exp(-(((axis - rng.random((12, 1))) / 0.03) ** 2))
    return {
        "logs": logs,
        "noise": rng.normal(size=(n, d)),
        "wide noise": rng.normal(0, 500, (n, d)),
        "offset noise": rng.normal(1000, 50, (n, d)),
        "logs with zeros": np.log2(1 + taxa),
        "logs of small values": np.log2(1 + raw / 1000),
        "betas": rng.beta(0.3, 1.5, (n, d)),
        "genotypes": rng.binomial(2, 0.2, (n, d)).astype(float),
        "pixels": np.clip(rng.normal(128, 90, (n, d)).round(), 0, 255),
        "ranks": np.argsort(logs, axis=1) / d,
        "spectra": rng.lognormal(0, 0.3, (n, 12)) @ peaks,
        "smooth noise": rng.normal(size=(n, 12)) @ peaks,
        "counts": counts,
        "deep counts": np.where(logs < 5, counts, counts * 2000),
        "estimated counts": counts + (rng.random((n, d)) < 0.3) * rng.random((n, d)).round(2),
        "taxon counts": taxa,
        "shares": taxa / taxa.sum(axis=1, keepdims=True),
        "percentages": (100 * taxa / taxa.sum(axis=1, keepdims=True)).round(3),
        "intensities": raw,
        "whole intensities": (raw * 1000).round(),
        "tiny intensities": raw * 1e-6,
        "background subtracted": (raw + rng.normal(-50, 100, (n, d))).round(),
        "proteins": np.where(logs + rng.normal(size=(n, d)) < 6, np.nan, raw),
        "log proteins": np.where(logs + rng.normal(size=(n, d)) < 6, np.nan, logs),
        "logs with gaps": np.where(rng.random((n, d)) < 0.3, np.nan, logs),
    }[kind]


EXPECTED = {
    "none": [
        "logs",
        "noise",
        "wide noise",
        "offset noise",
        "logs with zeros",
        "logs of small values",
        "betas",
        "genotypes",
        "pixels",
        "ranks",
        "smooth noise",
        "log proteins",
    ],
    "snv": ["spectra"],
    "counts": ["counts", "deep counts", "estimated counts", "taxon counts"],
    "clr": ["shares", "percentages"],
    "log": [
        "intensities",
        "whole intensities",
        "tiny intensities",
        "background subtracted",
        "proteins",
    ],
}


@pytest.mark.parametrize("shape", [(8, 150), (24, 400), (12, 3_000)], ids=str)
@pytest.mark.parametrize(("name", "kind"), [(n, k) for n, ks in EXPECTED.items() for k in ks])
def test_the_transform_suits_the_values(name, kind, shape):
    assert choose_preparation(simulate(kind, *shape)).name == name


def test_logs_are_left_alone_whatever_the_format_says():
    for assay in ("counts", "composition", "intensities"):
        assert choose_preparation(simulate("logs"), assay=assay).name == "none"


def test_a_clean_table_costs_no_copy_and_no_learned_step():
    X = simulate("logs")
    plan = choose_preparation(X)
    assert plan.fit(X)[1] is X and not plan.learns


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("transform", ["clr", "log,impute-low", "total,pqn,log,impute-mean"])
def test_all_steps_together_cost_one_float32_copy(transform, order):
    X = np.random.default_rng(0).lognormal(5, 2, (200, 30_000)).astype(np.float32, order=order)
    plan = choose_preparation(X, transform)
    tracemalloc.start()
    ready = plan.fit(X, np.arange(200) % 5 > 0)[1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ready.dtype == np.float32 and peak < 1.15 * X.nbytes


@pytest.mark.parametrize("layout", [np.array, np.asfortranarray, sparse.csc_array])
@pytest.mark.parametrize("transform", ["auto", "none", "pqn,log", "log,pqn", "snv,smooth"])
def test_a_fold_equals_a_fit_to_its_training_rows_alone(transform, layout):
    X, train = simulate("proteins"), np.arange(24) % 4 > 0
    plan, given = choose_preparation(X, transform), layout(X)
    steps = plan.fit(X[train])[0]
    assert_allclose(dense(plan.fit(given, train)[1]), prepared(steps, X), atol=1e-12)
    assert_array_equal(dense(given), X)


def test_sparse_counts_stay_sparse():
    X = simulate("taxon counts")
    ready = choose_preparation(sparse.csc_array(X)).fit(sparse.csc_array(X))[1]
    assert ready.nnz == np.count_nonzero(X)
    assert_allclose(ready.toarray(), choose_preparation(X).fit(X)[1])


@pytest.mark.parametrize(
    ("kind", "strategy"), [("proteins", "low"), ("log proteins", "low"), ("logs with gaps", "mean")]
)
def test_gaps_get_a_low_value_only_if_faint_values_go_missing(kind, strategy):
    plan = choose_preparation(simulate(kind))
    assert plan.parts[-1].strategy == strategy
    assert "filled" in sentences(plan.findings)[-1]


@pytest.mark.parametrize("transform", [*TRANSFORMS, "pqn,log", "Log, PQN", "snv,derivative"])
@pytest.mark.parametrize("kind", ["proteins", "counts", "background subtracted"])
def test_every_name_gives_a_finite_table_of_the_same_shape(transform, kind):
    X = simulate(kind)
    plan = choose_preparation(X, transform)
    final = plan.fit(X)[1]
    assert final.shape == X.shape and np.isfinite(final).all() and sentences(plan.findings)


@pytest.mark.parametrize(("kind", "first"), [("intensities", "pqn,median"), ("counts", "median")])
def test_the_offset_follows_the_values_after_normalisation(kind, first):
    plan = choose_preparation(simulate(kind), f"{first},log")
    assert 0.01 <= plan.parts[-1].offset <= 0.1


@pytest.mark.parametrize("kind", ["counts", "shares", "proteins"])
def test_a_panel_is_prepared_without_the_other_features(kind):
    X, columns = simulate(kind), np.array([7, 3, 250])
    qc = np.tile(np.fmax.reduce(X, axis=0), (4, 1))
    qc[0, [3, 9]] *= 9
    plan = choose_preparation(X, qc=qc, panel=True)
    small = plan.narrowed(columns)
    whole = plan.fit(X)[1]
    assert_array_equal(small.fit(X[:, columns])[1], whole[:, columns])


def test_features_unsteady_in_the_qc_samples_are_silenced():
    X = simulate("intensities")
    qc = X.mean(axis=0) * np.random.default_rng(1).normal(1, 0.05, (6, 400))
    qc[:3, [5, 6]] *= 4
    X[::2, 6] *= 1000  # differs far more between samples than between injections
    plan = choose_preparation(X, qc=qc, features=[f"m{j}" for j in range(400)])
    assert list(np.flatnonzero(plan.fit(X)[1].std(axis=0) == 0)) == [5]
    assert "'m5'" in sentences(plan.findings)[-1]
    assert not choose_preparation(X, "none", qc=qc).learns


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"transform": "sqrt"}, "Unknown transform 'sqrt'"),
        ({"transform": "snv", "panel": True}, "panel"),
    ],
)
def test_unusable_transforms_are_refused(options, message):
    with pytest.raises(hdlss.InputError, match=message):
        choose_preparation(simulate("counts"), **options)


def test_values_about_zero_have_no_total_to_scale_to():
    with pytest.raises(hdlss.InputError, match="negative"):
        choose_preparation(simulate("noise"), "clr")


def test_an_infinite_value_is_located():
    X = simulate("logs")
    X[2, 6] = -np.inf
    with pytest.raises(hdlss.InputError, match=r"Sample 3 .* feature 7"):
        choose_preparation(X)


def held_out(X, folds, transform="auto"):
    plan = choose_preparation(X, transform)

    def prepare(raw, b):
        return Summaries(plan.fit(raw.X, folds.train[b])[1])

    scorer = model_scorer(hdlss.DiagonalLDA(n_features=20))
    return fold_scores([(scorer, folds)], Summaries(X), prepare)[0]


@pytest.mark.parametrize(
    ("kind", "transform"),
    [("counts", "auto"), ("shares", "auto"), ("proteins", "auto"), ("proteins", "pqn,log")],
)
def test_a_held_out_sample_has_no_effect_on_its_fold(kind, transform):
    X = simulate(kind)
    folds = make_folds(np.arange(24) % 2, cv=4)
    changed = X.copy()
    changed[folds.test[0, 0]] *= 1000
    before, after = held_out(X, folds, transform), held_out(changed, folds, transform)
    assert_array_equal(before[0, 1:], after[0, 1:])


def test_noise_with_gaps_stays_at_chance():
    labels = np.arange(24) % 2
    folds = make_folds(labels, cv=4)
    scores = [held_out(simulate("logs with gaps", seed=seed), folds) for seed in range(20)]
    accuracy = np.mean([folds.pool(one)[0].argmax(axis=1) == labels for one in scores])
    assert 0.42 < accuracy < 0.58
