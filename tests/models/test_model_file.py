import hashlib
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import hdlss
from hdlss import InputError
from hdlss import preprocessing as pre
from hdlss.data.inputs import Inputs
from hdlss.io import model_file
from hdlss.numerics.distances import METRICS
from hdlss.procedure.model_builder import build_model
from hdlss.rules.catalogue import RULES

pytestmark = pytest.mark.filterwarnings("ignore:.*holds training samples")
RNG = np.random.default_rng(0)
Y = np.array(["é", "HER2+"] * 9)
TABLE = RNG.lognormal(size=(24, 40)) + np.arange(24)[:, None] % 2 * (np.arange(40) < 5)
SEQUENCES = ["".join(RNG.choice(list("ACGT"), 20)) for _ in range(24)]
SERIES = [RNG.normal(size=length) for length in RNG.integers(20, 30, 24)]
DISTANCES = hdlss.pairwise_distances(TABLE, TABLE[:18], "manhattan")
CLASSIFIERS = [hdlss.AutoClassifier(), *(entry.make() for entry in RULES.values())]
BY_METRIC = [rule for rule in CLASSIFIERS if hasattr(rule, "metric")]


def assert_survives(estimator, X, tmp_path, y=Y):
    fitted = clone(estimator).fit(X[:18], y)
    hdlss.save(fitted, tmp_path / "m.hdlss")
    model = hdlss.load(tmp_path / "m.hdlss")
    assert_array_equal(model.classes_, fitted.classes_, strict=True)
    assert_array_equal(model.predict(X[18:]), fitted.predict(X[18:]))
    assert_array_equal(model.classify(X[18:]).probabilities, fitted.predict_proba(X[18:]))


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("rule", CLASSIFIERS, ids=repr)
def test_every_classifier_predicts_exactly_the_same_after_loading(rule, dtype, tmp_path):
    assert_survives(rule, TABLE.astype(dtype), tmp_path)


@pytest.mark.parametrize(
    ("metric", "X"),
    [
        ("manhattan", TABLE),
        ("precomputed", DISTANCES),
        ("edit", SEQUENCES),
        ("dtw", SERIES),
    ],
    ids=["manhattan", "precomputed", "edit", "dtw"],
)
@pytest.mark.parametrize("rule", BY_METRIC, ids=repr)
def test_so_does_every_rule_on_every_kind_of_sample(rule, metric, X, tmp_path):
    assert_survives(clone(rule).set_params(metric=metric), X, tmp_path)


@pytest.mark.parametrize(("kind", "metric"), [(k, m) for k in METRICS for m in METRICS[k]])
def test_so_does_every_named_metric(kind, metric, tmp_path):
    X = {"vectors": TABLE, "sequences": SEQUENCES, "series": SERIES}[kind]
    params = {"seuclidean": {"V": np.ones(40)}, "mahalanobis": {"VI": np.eye(40)}}.get(metric)
    assert_survives(hdlss.NearestNeighbor(metric, metric_params=params), X, tmp_path)


@pytest.mark.parametrize(("metric", "X"), [("auto", SEQUENCES), ("series", SERIES)], ids=["a", "s"])
def test_so_does_a_vote_on_raw_objects(metric, X, tmp_path):
    assert_survives(hdlss.AutoClassifier(metric), X, tmp_path)


@pytest.mark.filterwarnings("ignore:Missing values")
@pytest.mark.parametrize(
    "parts",
    [
        (pre.MissingFilter(), pre.LogTransform(), pre.Imputer(), hdlss.SelectCAT(9), hdlss.FAIR()),
        (make_pipeline(pre.PQN(), "passthrough", pre.Imputer()), pre.CLR(), hdlss.FisherLDA()),
        (pre.Imputer(), hdlss.DissimilaritySpace(prototypes=4), hdlss.ShrinkageLDA()),
        (hdlss.AutoClassifier(),),
    ],
)
def test_so_does_a_pipeline_on_data_with_gaps(parts, tmp_path):
    X = np.where(np.random.default_rng(1).random(TABLE.shape) < 0.05, np.nan, TABLE)
    assert_survives(make_pipeline(*parts), X, tmp_path)


@pytest.mark.parametrize(
    "classes", [[-1, 1], [False, True], [0.0, 1.0], np.array(["007", "7"], object), [3, 1, 2]]
)
def test_classes_keep_their_type(classes, tmp_path):
    assert_survives(hdlss.DiagonalLDA(), TABLE, tmp_path, np.resize(classes, 18))


def test_arrays_stored_by_columns_keep_their_order(tmp_path):
    rule = hdlss.NearestNeighbor().fit(np.asfortranarray(TABLE[:18]), Y)
    hdlss.save(rule, tmp_path / "m")
    assert_array_equal(hdlss.load(tmp_path / "m").predictor.steps[0].objects, TABLE[:18])


def test_a_classifier_fitted_on_a_frame_matches_features_by_name(tmp_path):
    frame = pd.DataFrame(TABLE[:18]).add_prefix("gene")
    rule = hdlss.DiagonalLDA().fit(frame, Y)
    hdlss.save(rule, tmp_path / "m")
    assert_array_equal(hdlss.load(tmp_path / "m").predict(frame.iloc[:, ::-1]), rule.predict(frame))


def city_blocks(a, b):
    return np.abs(a - b).sum()


class Custom(hdlss.DiagonalLDA):
    pass


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (hdlss.DissimilarityNN(city_blocks), "callable 'city_blocks'"),
        (LogisticRegression(), "LogisticRegression"),
        (make_pipeline(StandardScaler(), hdlss.DiagonalLDA()), "StandardScaler"),
        (GridSearchCV(hdlss.DiagonalLDA(), {"n_features": [5]}), "best_estimator_"),
        (Custom(), "Custom"),
        (pre.SNV(), "SNV: it is not a fitted classifier"),
    ],
)
def test_what_needs_code_is_refused_by_name(estimator, message, tmp_path):
    with pytest.raises(InputError, match=message):
        hdlss.save(estimator.fit(TABLE[:18], Y), tmp_path / "m")
    assert not list(tmp_path.iterdir())


def test_saving_says_when_training_rows_are_held(tmp_path, recwarn):
    hdlss.save(hdlss.DiagonalLDA().fit(TABLE[:18], Y), tmp_path / "a")
    assert not recwarn
    with pytest.warns(UserWarning, match="holds training samples"):
        hdlss.save(hdlss.AutoClassifier().fit(SEQUENCES[:18], Y), tmp_path / "b")


@pytest.fixture
def saved(tmp_path):
    source = tmp_path / "data.csv"
    source.write_text("the training file")
    model = build_model(
        hdlss.DiagonalLDA().fit(TABLE[:18], Y).predictor_,
        Inputs(TABLE[:18], [], [f"g{number}" for number in range(40)], sources=[str(source)]),
        record={"settings": {"folds": 5, "target": "class"}},
    )
    hdlss.save(model, tmp_path / "m.hdlss")
    return tmp_path / "m.hdlss"


def test_provenance_is_kept_and_a_model_always_gives_the_same_bytes(saved):
    model, before = hdlss.load(saved), saved.read_bytes()
    assert model.provenance["version"] == hdlss.__version__
    assert model.provenance["settings"] == {"folds": 5, "target": "class"}
    assert model.provenance["input_sha256"] == hashlib.sha256(b"the training file").hexdigest()
    with pytest.raises(InputError, match="exists"):
        hdlss.save(model, saved)
    hdlss.save(model, saved, overwrite=True)
    assert saved.read_bytes() == before


def rewrite(path, changes):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()} | changes
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            if content is not None:
                archive.writestr(name, content)


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"format_version": model_file.FORMAT_VERSION + 1}, "newer hdlss.*Upgrade"),
        ({"format": "other"}, "not an hdlss model"),
        ({"steps": [{"step": "os.system", "fields": {}}]}, "step 'os.system'"),
        ({"steps": [{"step": "linear", "fields": {}}]}, "damaged"),
        ({"steps": []}, "damaged"),
        ({"steps": [3]}, "damaged"),
        ({"classes": {"objects": ["a", "b", "c"]}}, "damaged"),
        ({"features": ["g1"] * 40}, "inconsistent features"),
        ({"n_features": 10**12, "features": None}, "inconsistent width"),
        ({"n_features": 39, "features": None}, "damaged"),
        ({"kind": "sequences", "n_features": None, "features": None}, "damaged"),
        ({"kind": "images"}, "inconsistent kind"),
        ({"provenance": None}, "damaged"),
    ],
)
def test_a_newer_or_inconsistent_document_is_refused(saved, edit, message):
    with zipfile.ZipFile(saved) as archive:
        document = json.loads(archive.read("model.json"))
    rewrite(saved, {"model.json": json.dumps(document | edit)})
    with pytest.raises(InputError, match=message):
        hdlss.load(saved)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model.json": None}, "not an hdlss model"),
        ({"model.json": "[" * 100_000}, "damaged"),
        ({"arrays/1.npy": None}, "damaged"),
        ({"arrays/1.npy": npy(np.array([print], object))}, "not the array"),
        (
            {
                "arrays/1.npy": npy(np.ones(4)).replace(
                    b"(4,), }" + b" " * 12, b"(4000000000000,), }"
                )
            },
            "not the array",
        ),
        ({"arrays/2.npy": npy(np.ones(3))}, "damaged"),
        ({"padding": bytes(40 << 20)}, "too large"),
    ],
    ids=range(7),
)
def test_bad_members_are_refused(saved, changes, message):
    rewrite(saved, changes)
    with pytest.raises(InputError, match=message):
        hdlss.load(saved)


def test_the_size_limit_holds_both_ways(saved, monkeypatch):
    model = hdlss.load(saved)
    monkeypatch.setattr(model_file, "MAX_BYTES", 1000)
    for action in (lambda: hdlss.load(saved), lambda: hdlss.save(model, saved, overwrite=True)):
        with pytest.raises(InputError, match="too large"):
            action()


def test_a_changed_or_cut_file_is_refused_or_predicts_the_same(saved):
    content, expected = saved.read_bytes(), hdlss.load(saved).classify(TABLE).probabilities
    refused = 0
    for at in range(0, len(content), 37):
        flipped = content[:at] + bytes([content[at] ^ 0x55]) + content[at + 1 :]
        for damaged in (flipped, content[:at]):
            saved.write_bytes(damaged)
            try:
                model = hdlss.load(saved)
            except InputError:
                refused += 1
            else:
                assert_array_equal(model.classify(TABLE).probabilities, expected)
    assert refused > 1.8 * len(content) / 37
