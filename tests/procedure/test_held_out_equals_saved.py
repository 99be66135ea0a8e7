"""A fold's held-out scores are those of the model saved from its training rows."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import hdlss
from hdlss.data.dataset import Dataset, numbered
from hdlss.data.inputs import Inputs
from hdlss.data.tables import side_by_side
from hdlss.engine.design import Design
from hdlss.engine.folds import from_assignment
from hdlss.io.model_file import write_model
from hdlss.numerics.probability import softmax
from hdlss.preprocessing.preparation import Preparation, choose_preparation
from hdlss.preprocessing.several_tables import preparation_for
from hdlss.procedure.calibration import other_folds
from hdlss.procedure.cut_off import CutOff
from hdlss.procedure.procedure import Procedure, held_out_together
from hdlss.procedure.scorecard import Scorecard
from hdlss.procedure.table_votes import TableVotes
from hdlss.procedure.workspace import Workspace
from hdlss.rules.catalogue import RULES

N, D = 30, 60
MAKERS = {name: entry.make for name, entry in RULES.items()} | {"auto": hdlss.AutoClassifier}


def design_of(labels, units):
    classes = np.array(["a", "b", "c"][: labels.max() + 1])
    units = np.unique(units, return_inverse=True)[1]
    ids = tuple(map(str, range(len(labels))))
    return Design(ids, labels, tuple(classes), classes, None, units, np.arange(len(labels)))


def workspace_of(X, design, kind="table"):
    features = numbered("column", X.shape[1])
    return Workspace(Inputs(X, list(design.samples), features, kind), len(design.classes))


def assert_folds_equal_saved_models(procedure, X, design, path, kind="table"):
    folds = design.folds(3, 2, seed=0)
    held_out = procedure.held_out(workspace_of(X, design, kind), design, folds)
    for b, (train, test) in list(enumerate(folds))[::4]:
        columns = train if kind == "distances" else slice(None)
        own = design_of(design.labels[train], design.units[train])
        if design.batches is not None:
            stated = {name: texts[train] for name, texts in design.stated.items()}
            own = replace(own, batches=design.batches[train], stated=stated)
        fit = procedure.fit(workspace_of(X[train][..., columns], own, kind), own)
        inner = other_folds(held_out, b)
        own_folds = replace(
            inner.folds,
            labels=folds.labels[:, train],
            train=inner.folds.train[:, train],
            test=np.where(inner.folds.test < 0, -1, np.searchsorted(train, inner.folds.test)),
        )
        write_model(fit.model(replace(inner, folds=own_folds, units=own.units)), path)
        saved = hdlss.load(path).classify(X[test][..., columns], force=True).probabilities
        assert_allclose(saved, softmax(held_out.scores[folds.run[b], test]), atol=1e-5)


@pytest.mark.parametrize("rule", MAKERS)
@settings(max_examples=5)
@given(
    transform=st.sampled_from(["auto", "none", "clr", "log,pqn", "snv,derivative", "impute-mean"]),
    gaps=st.booleans(),
    panel=st.sampled_from([None, None, 3, 12]),
    calibrate=st.booleans(),
    n_classes=st.sampled_from([2, 3]),
    grouped=st.booleans(),
    seed=st.integers(0, 99),
)
def test_for_any_preparation_panel_rule_and_calibration(
    tmp_path_factory, rule, transform, gaps, panel, calibrate, n_classes, grouped, seed
):
    rng = np.random.default_rng(seed)
    labels = np.arange(N) // 2 % (2 if rule == "fair" else n_classes)
    X = np.exp(rng.normal(5, 1, (N, D)) + labels[:, None] * (np.arange(D) < 8))
    X[rng.random(X.shape) < 0.1 * gaps] = np.nan
    if panel and transform in ("clr", "log,pqn", "snv,derivative"):
        transform = "log"
    elif gaps and "derivative" in transform:
        transform = f"impute-low,{transform}"
    preparation = choose_preparation(X, transform, panel=bool(panel))
    procedure = Procedure(MAKERS[rule](), preparation, panel, calibrate)
    design = design_of(labels, np.arange(N) // (1 + grouped))
    assert_folds_equal_saved_models(procedure, X, design, tmp_path_factory.mktemp("m") / "m.hdlss")


@pytest.mark.parametrize(
    ("rule", "panel", "markers"),
    [
        (hdlss.AutoClassifier(), None, None),
        (Scorecard(4), 4, None),
        (Scorecard(), None, [7, 2, 30]),
    ],
    ids=["vote", "panel", "markers"],
)
@pytest.mark.parametrize("kind", ["batch", "site"])
def test_across_sites(kind, rule, panel, markers, tmp_path):
    rng, labels, sites = np.random.default_rng(0), np.arange(N) % 2, np.arange(N) // 10
    labels[[1, 3, 20, 22]] ^= 1
    X = rng.normal(size=(N, D)) + rng.normal(size=(3, D))[sites]
    X[:, :8] += labels[:, None]
    markers = markers and np.array(markers)
    procedure = Procedure(rule, panel=panel, markers=markers, across_sites=True)
    design = replace(
        design_of(labels, np.arange(N)), batches=sites, stated={kind: sites.astype(str)}
    )
    assert_folds_equal_saved_models(procedure, X, design, tmp_path / "m")


@pytest.mark.parametrize("make", [hdlss.AutoClassifier, hdlss.DissimilarityNN])
def test_for_distances(make, tmp_path):
    labels = np.arange(N) % 2
    distances = hdlss.pairwise_distances(np.random.default_rng(0).normal(labels, 2, (D, N)).T)
    procedure = Procedure(make(metric="precomputed"), calibrate=True)
    design = design_of(labels, np.arange(N))
    assert_folds_equal_saved_models(procedure, distances, design, tmp_path / "m", "distances")


@pytest.mark.parametrize("panel", [None, 4])
@pytest.mark.parametrize(
    ("covariates", "cut_off"), [(True, None), (False, 0.8), (True, 0.8)], ids=str
)
def test_for_covariates_and_a_cut_off(panel, covariates, cut_off):
    rng, labels = np.random.default_rng(0), np.arange(N) % 2
    X = rng.normal(labels, 4, (D, N)).T
    known = {"age": rng.normal(labels).round(1).astype(str), "sex": rng.choice(["F", "M", ""], N)}
    cut_off = cut_off and CutOff("sensitivity", cut_off, 1)
    procedure = Procedure(hdlss.ShrinkageLDA(), Preparation(), panel, True, covariates, cut_off)

    def setting(rows):
        design = design_of(labels[rows], np.arange(N)[rows])
        inputs = workspace_of(X[rows], design).inputs
        some = {name: texts[rows] for name, texts in known.items()}
        return Workspace(replace(inputs, covariates=some), 2), design

    workspace, design = setting(slice(None))
    held_out = procedure.held_out(workspace, design, design.folds(4, 1, seed=0))
    for train, test in held_out.folds:
        inner = np.unique(held_out.fold_of[:, train], return_inverse=True)[1].reshape(1, -1)
        folds = from_assignment(labels[None, train], inner, design.class_values)
        workspace, own = setting(train)
        model = procedure.fit(workspace, own).model(
            procedure.bare().held_out(workspace, own, folds)
        )
        saved = model.classify(X[test], covariates={k: v[test] for k, v in known.items()})
        assert_allclose(saved.probabilities, softmax(held_out.scores[0, test]), atol=1e-6)
        assert list(saved.predicted) == list(design.class_values[held_out.predicted[0, test]])


def test_procedures_together_prepare_each_fold_once_and_score_as_alone(monkeypatch):
    rng, labels = np.random.default_rng(0), np.arange(N) % 2
    X = np.where(rng.random((N, D)) < 0.1, np.nan, rng.normal(labels, 2, (D, N)).T)
    design = design_of(labels, np.arange(N))
    folds, first = design.folds(3, 1, seed=0), Procedure(hdlss.MADD(), choose_preparation(X))
    procedures = [first, replace(first, rule=hdlss.ShrinkageLDA(), panel=4)]
    alone = [one.held_out(workspace_of(X, design), design, folds) for one in procedures]

    fits, fit = [], Preparation.fit
    monkeypatch.setattr(Preparation, "fit", lambda *given: fits.append(1) or fit(*given))
    workspace = workspace_of(X, design)
    for _ in range(2):
        together = held_out_together(procedures, workspace, design, folds, reused=3)
    assert len(fits) == 3
    for one, other in zip(together, alone, strict=True):
        assert_allclose(one.scores, other.scores)


@pytest.mark.parametrize("lacking", [False, True])
@pytest.mark.parametrize("way", ["votes", "batches", "sites", "gqda", "panel", "scorecard"])
def test_several_tables(way, lacking, tmp_path):
    rng, labels, places = np.random.default_rng(0), np.arange(48) % 2, np.arange(48) // 16
    labels[:5], labels[-5:] = 0, 1
    logs = rng.normal(8, 2, D) + rng.normal(size=(48, D)) + rng.normal(size=(3, D))[places]
    logs[:, ::10] += 1.5 * labels[:, None]
    counts, amounts = np.rint(2 ** logs[:, :35]), np.where(logs < 6, np.nan, 2**logs)[:, 35:]
    if lacking:
        counts[::7] = amounts[3::7] = np.nan
    data = side_by_side({"a": Dataset(counts), "b": Dataset(amounts)})
    design, size = design_of(labels, np.arange(48)), 4 if way in ("panel", "scorecard") else None
    if across := way in ("batches", "sites"):
        stated = {"site" if way == "sites" else "batch": places.astype(str)}
        design = replace(design, batches=places, stated=stated)
    rules = {"gqda": hdlss.GQDA(), "panel": hdlss.DiagonalLDA(), "scorecard": Scorecard(4)}
    rule = rules.get(way, TableVotes({"a": slice(0, 35), "b": slice(35, D)}))
    preparation = preparation_for(data, panel=size is not None)
    procedure = Procedure(rule, preparation, size, across_sites=across)
    assert_folds_equal_saved_models(procedure, data.X, design, tmp_path / "model.hdlss")
