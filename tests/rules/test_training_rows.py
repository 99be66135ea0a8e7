"""Which saved models give their training samples away, and that they say so."""

import warnings
import zipfile

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

import hdlss
from hdlss.model.model import nested_steps
from hdlss.procedure.from_estimator import as_model
from hdlss.rules.catalogue import RULES

WIDTH = 400
TABLES = {
    "normal": lambda z: z,
    "float32": lambda z: z.astype(np.float32),
    "counts": lambda z: np.round(np.exp(z + 3)),
    "zeros": lambda z: np.maximum(z, 0),
    "missing": lambda z: np.where(z < -1, np.nan, z),
    "curves": lambda z: z + np.roll(z, 1, axis=1) + 6 * np.sin(np.arange(WIDTH) / 20) * z[:, :1],
}


def study(n, n_classes):
    rng = np.random.default_rng(n)
    y = np.arange(n) % n_classes
    return rng.standard_normal((n, WIDTH)) + (y[:, None] == np.arange(WIDTH) % 40), y


def stored_arrays(model, path):
    with warnings.catch_warnings(action="error"):
        hdlss.save(model, path)
    with zipfile.ZipFile(path) as archive:
        return [np.load(archive.open(name)) for name in archive.namelist() if name.endswith(".npy")]


def standardised(rows):
    rows = np.nan_to_num(rows.astype(float), posinf=0)
    rows -= rows.mean(axis=1, keepdims=True)
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-300)


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize(("n", "n_classes"), [(8, 2), (13, 2), (24, 4), (57, 3)])
def test_a_default_model_of_a_table_holds_no_row(kind, n, n_classes, tmp_path):
    z, y = study(n, n_classes)
    arrays = stored_arrays(hdlss.AutoClassifier().fit(TABLES[kind](z), y), tmp_path / "m")
    assert not hdlss.load(tmp_path / "m").holds_training_rows
    assert all(min(array.shape) <= n / 3 for array in arrays if array.ndim > 1)
    assert all(n not in array.shape for array in arrays)

    # A class's mean is no secret, so what counts is how a row differs from it.
    own = z - np.array([z[y == k].mean(axis=0) for k in y])
    likeness = [
        np.abs(standardised(np.atleast_2d(array)) @ standardised(view).T).max()
        for view in (own, np.diff(own))
        for array in arrays
        if array.shape[-1:] == view.shape[1:]
    ]
    assert max(likeness) < 0.5  # a row's ranks would have 0.8 or more


def test_the_model_of_an_analysis_holds_no_row(tmp_path):
    X, y = study(18, 2)
    model = hdlss.analyze(X, y, repeats=1).model
    assert not model.holds_training_rows
    assert all(min(a.shape) <= 6 for a in stored_arrays(model, tmp_path / "m") if a.ndim > 1)


def objects(kind, signal):
    rng, y = np.random.default_rng(0), np.arange(20) % 2
    if kind == "sequences":
        letters = rng.choice(list("ACGT"), (20, 30))
        return ["".join(row) + "GGGGGGGG" * (k * signal) for row, k in zip(letters, y, strict=True)]
    return rng.standard_normal((20, 40)) + signal * y[:, None] * np.sin(np.arange(40))


@pytest.mark.parametrize(
    ("estimator", "kind"),
    [
        (hdlss.NearestNeighbor(), "table"),
        (hdlss.DissimilarityNN(), "table"),
        (hdlss.MADD(), "table"),
        (make_pipeline(hdlss.PseudoEuclideanEmbedding(), hdlss.DiagonalLDA()), "table"),
        (make_pipeline(hdlss.DissimilaritySpace(), hdlss.DiagonalLDA()), "table"),
        *[
            (make(metric=metric), kind)
            for make in [hdlss.AutoClassifier, *(r.make for r in RULES.values() if r.takes_metric)]
            for metric, kind in [("manhattan", "table"), ("edit", "sequences"), ("dtw", "series")]
        ],
        (hdlss.AutoClassifier(), "sequences"),
        (hdlss.AutoClassifier("euclidean"), "table"),
        (hdlss.AutoClassifier("series"), "series"),
    ],
    ids=str,
)
@pytest.mark.parametrize("signal", [0, 3])
def test_a_rule_that_is_its_samples_says_so(estimator, kind, signal, tmp_path):
    estimator.fit(objects(kind, signal), np.arange(20) % 2)
    with pytest.warns(UserWarning, match="holds training samples"):
        hdlss.save(estimator, tmp_path / "m")
    assert hdlss.load(tmp_path / "m").holds_training_rows


@pytest.mark.parametrize("name", RULES)
def test_a_single_rule_says_so_exactly_when_it_stores_a_line_for_each_sample(name):
    model = as_model(RULES[name].make().fit(*study(23, 2)))
    fields = [
        value for step in nested_steps(model.predictor.steps) for value in vars(step).values()
    ]
    tall = any(isinstance(value, np.ndarray) and value.shape == (23, WIDTH) for value in fields)
    assert model.holds_training_rows == tall
