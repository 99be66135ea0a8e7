import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr

from hdlss import InputError, pairwise_distances
from hdlss.numerics.distances import METRICS, tiles


def clr(row):
    return np.log(row + 0.5) - np.log(row + 0.5).mean()


REFERENCES = {
    **{name: name for name in ["euclidean", "sqeuclidean", "chebyshev", "canberra", "hamming"]},
    **{name: name for name in ["cosine", "correlation", "braycurtis", "jensenshannon"]},
    "manhattan": "cityblock",
    "minkowski": lambda u, v: (np.abs(u - v) ** 3).sum() ** (1 / 3),
    "jaccard": lambda u, v: ((u != 0) ^ (v != 0)).sum() / ((u != 0) | (v != 0)).sum(),
    "dice": lambda u, v: ((u != 0) ^ (v != 0)).sum() / ((u != 0).sum() + (v != 0).sum()),
    "spearman": lambda u, v: 1 - spearmanr(u, v).statistic,
    "spectral_angle": lambda u, v: np.arccos(min(1, u @ v / np.sqrt((u @ u) * (v @ v)))),
    "aitchison": lambda u, v: np.linalg.norm(clr(u) - clr(v)),
    "hellinger": lambda u, v: np.linalg.norm((u / u.sum()) ** 0.5 - (v / v.sum()) ** 0.5) / 2**0.5,
    "madd_rms": lambda u, v: np.sqrt(np.mean((u - v) ** 2)),
    "madd_abs": lambda u, v: np.mean(np.abs(u - v)),
    "madd_exp": lambda u, v: np.mean(1 - np.exp(-np.abs(u - v))),
    "madd_log": lambda u, v: np.mean(np.log(1 + np.abs(u - v))),
    "madd_gauss": lambda u, v: np.mean(1 - np.exp(-((u - v) ** 2))),
}
PARAMS = {"minkowski": {"p": 3}, "aitchison": {"pseudocount": 0.5}}


def counts(n, d, seed=0):
    return np.random.default_rng(seed).poisson(1.0, (n, d)).astype(float)


def distances(A, B, metric, **options):
    return pairwise_distances(A, B, metric, **PARAMS.get(metric, {}), **options)


def test_every_metric_has_a_reference():
    assert set(METRICS["vectors"]) == {*REFERENCES, "seuclidean", "mahalanobis"}


@pytest.mark.parametrize("metric", REFERENCES)
def test_equals_the_formula(metric):
    A, B = counts(7, 2600), counts(5, 2600, seed=1)
    within, between = distances(A, None, metric), distances(A, B, metric)
    assert np.allclose(between, cdist(A, B, REFERENCES[metric]), rtol=1e-10, atol=0)
    assert np.allclose(within, cdist(A, A, REFERENCES[metric]), rtol=1e-10, atol=1e-7)
    assert (within == within.T).all()
    assert not within.diagonal().any()


@pytest.mark.parametrize("metric", REFERENCES)
def test_storage_does_not_matter(metric, tmp_path):
    A = counts(6, 2600)
    np.save(tmp_path / "a.npy", A.astype(np.float32))
    expected = distances(A, None, metric)
    mapped = np.load(tmp_path / "a.npy", mmap_mode="r")
    for X in [A.astype(np.uint8), np.asfortranarray(A), sparse.csr_matrix(A), mapped, A.tolist()]:
        assert np.allclose(distances(X, None, metric), expected, rtol=1e-10)
        assert np.allclose(distances(X[:2], A, metric), expected[:2], rtol=1e-10, atol=1e-7)


@pytest.mark.parametrize("metric", REFERENCES)
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_missing_value_is_named(metric, bad):
    A = counts(4, 30)
    A[2, 7] = bad
    for sides in [(A, None), (counts(2, 30), A)]:
        with pytest.raises(InputError, match="Row 3, column 8"):
            distances(*sides, metric)


@pytest.mark.parametrize("metric", ["manhattan", "canberra", "chebyshev", "madd_exp"])
def test_tiles_and_workers_change_no_bit(metric, monkeypatch):
    A = np.random.default_rng(0).standard_normal((45, 700))
    whole, part = distances(A, None, metric), distances(A[:21], A, metric)
    monkeypatch.setattr(tiles, "THREAD_SECONDS", 0)
    assert (distances(A, None, metric, n_jobs=3) == whole).all()
    assert (distances(A[:21], A, metric, n_jobs=2) == part).all()


@pytest.mark.parametrize("metric", ["manhattan", "madd_log"])
@pytest.mark.parametrize("d", [16_384, 20_001, 140_000])
def test_a_wide_table_is_shared_out_by_columns(metric, d, monkeypatch):
    monkeypatch.setattr(tiles, "THREAD_SECONDS", 0)
    A = counts(5, d) + 0.1
    whole = distances(A, None, metric)
    assert np.allclose(whole, cdist(A, A, REFERENCES[metric]), rtol=1e-12)
    assert (distances(A, None, metric, n_jobs=2) == whole).all()
    assert (distances(np.asfortranarray(A), None, metric) == whole).all()
    assert np.allclose(distances(sparse.csr_array(A[:2]), A, metric), whole[:2], rtol=1e-12)


def test_canberra_holds_at_any_magnitude():
    rng = np.random.default_rng(0)
    A = 10.0 ** rng.uniform(-250, 250, 60) * rng.standard_normal((9, 60)) * (counts(9, 60) > 0)
    assert np.allclose(distances(A, None, "canberra"), cdist(A, A, "canberra"), rtol=1e-13)


def test_bray_curtis_with_negative_values_follows_scipy():
    A = counts(5, 40) - 0.7
    assert np.allclose(distances(A, None, "braycurtis"), cdist(A, A, "braycurtis"))


@pytest.mark.parametrize("offset", [0, 1e8])
def test_euclidean_is_accurate_for_near_duplicates(offset):
    A = np.random.default_rng(0).standard_normal((6, 300)) + offset
    A[1], A[3] = A[0] + 1e-6, A[2]
    assert np.allclose(pairwise_distances(A), cdist(A, A), rtol=1e-9, atol=0)


def test_correlation_is_accurate_under_an_offset():
    A = np.random.default_rng(0).standard_normal((6, 300))
    expected = cdist(A, A, "correlation")
    assert np.allclose(distances(A + 1e7, None, "correlation"), expected, atol=1e-8)


def test_tiny_angles_keep_their_digits():
    assert distances([[1, 0], [1, 1e-9]], None, "spectral_angle")[0, 1] == pytest.approx(1e-9)


@pytest.mark.parametrize("metric", ["cosine", "correlation", "braycurtis", "jaccard"])
def test_empty_rows_are_alike_and_far_from_all_others(metric):
    A = np.array([[0, 0, 0], [0, 0, 0], [1, 2, 4]])
    expected = [[0, 0, 1], [0, 0, 1], [1, 1, 0]]
    assert np.allclose(distances(A, None, metric), expected)
    assert np.allclose(distances(A[1:], A, metric), expected[1:])


@pytest.mark.parametrize(("metric", "name"), [("seuclidean", "V"), ("mahalanobis", "VI")])
def test_metrics_that_would_learn_need_their_parameters(metric, name):
    A = np.random.default_rng(0).standard_normal((12, 4))
    with pytest.raises(InputError, match="from all rows"):
        pairwise_distances(A, metric=metric)
    given = {name: A.var(axis=0) if name == "V" else np.linalg.inv(np.cov(A.T))}
    assert np.allclose(
        pairwise_distances(A[:3], A, metric, **given), cdist(A[:3], A, metric, **given)
    )


@pytest.mark.parametrize(
    ("A", "B", "options", "message"),
    [
        (np.eye(3), None, {"metric": "manhatan"}, "Did you mean 'manhattan'"),
        (np.eye(3), None, {"metric": "manhattan", "p": 1}, "no parameter 'p'"),
        (np.eye(3), None, {"metric": "minkowski", "p": "3"}, "must be positive, not '3'"),
        (np.eye(3), np.eye(4), {}, "3 features but B has 4"),
        (np.eye(3), None, {"metric": "aitchison"}, "pseudocount"),
        (-np.eye(3), None, {"metric": "jensenshannon"}, "not negative"),
        (["ACGT", "AC"], None, {}, "'edit'"),
        ([[1, 2], [3]], None, {}, "'dtw'"),
        (np.ones(3), None, {}, "one sample in each row"),
        (np.ones((20_001, 1)), None, {}, "the limit is 20,000"),
    ],
)
def test_bad_input_is_refused(A, B, options, message):
    with pytest.raises(InputError, match=message):
        pairwise_distances(A, B, **options)


@pytest.mark.parametrize("metric", ["manhattan", "braycurtis", "correlation", "hellinger"])
def test_a_float32_table_is_never_copied_whole(metric):
    A = np.random.default_rng(0).random((16, 1_000_000), dtype=np.float32)
    distances(A[:, :50], None, metric)
    tracemalloc.start()
    distances(A, None, metric)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < A.nbytes / 2


def test_a_few_new_samples_need_neither_numba_nor_scipy():
    code = """
import sys, hdlss
A = [[1, 2, 0], [4, 0, 0]]
print([hdlss.pairwise_distances(A[:1], A, m)[0, 1].item() for m in ["manhattan", "canberra"]])
for metric in ["euclidean", "braycurtis", "correlation", "jaccard", "jensenshannon"]:
    hdlss.pairwise_distances(A[:1], A, metric)
assert not {"numba", "scipy", "sklearn"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "[5.0, 1.6]"
