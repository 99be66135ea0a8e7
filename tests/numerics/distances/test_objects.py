from collections import Counter
from contextlib import contextmanager
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scoring_matrices import ScoringMatrix

from hdlss import InputError, pairwise_distances, progress
from hdlss.numerics.distances import check_objects, takes_vectors, tiles

BLOSUM = ScoringMatrix.from_name("BLOSUM62")


def words(count, seed=0, letters="ACDEKW", longest=14):
    rng = np.random.default_rng(seed)
    return ["".join(rng.choice(list(letters), rng.integers(3, longest))) for _ in range(count)]


def edit(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a):
        previous, row = row, [i + 1]
        for j, y in enumerate(b):
            row.append(min(previous[j] + (x != y), previous[j + 1] + 1, row[j] + 1))
    return row[-1]


def kmer(a, b, k=3):
    u, v = (Counter(s[i : i + k] for i in range(len(s) - k + 1)) for s in (a, b))
    uv, uu, vv = (sum(p[w] * q[w] for w in p) for p, q in [(u, v), (u, u), (v, v)])
    return 1 - uv / np.sqrt(uu * vv)


def positional(a, b, k=5):
    places = range(max(len(a), len(b)))
    return np.mean([a[i : i + size] != b[i : i + size] for i in places for size in range(1, k + 1)])


def local_score(a, b):
    """Smith and Waterman's score; as in BLAST, a gap of n letters costs 11 + n."""
    best = np.zeros((len(a) + 1, len(b) + 1))
    for i, x in enumerate(a, 1):
        for j, y in enumerate(b, 1):
            gaps = [best[i - n, j] - 11 - n for n in range(1, i)]
            gaps += [best[i, j - n] - 11 - n for n in range(1, j)]
            best[i, j] = max(0, best[i - 1, j - 1] + BLOSUM[x, y], *gaps)
    return best.max()


def alignment(a, b):
    return 1 - local_score(a, b) / np.sqrt(local_score(a, a) * local_score(b, b))


def warped(a, b, window=None):
    cost = np.full((len(a) + 1, len(b) + 1), np.inf)
    cost[0, 0], surplus = 0, len(b) - len(a)
    for i, j in np.ndindex(len(a), len(b)):
        if window is None or min(0, surplus) - window <= j - i <= max(0, surplus) + window:
            cost[i + 1, j + 1] = (a[i] - b[j]) ** 2 + min(
                cost[i, j], cost[i + 1, j], cost[i, j + 1]
            )
    return np.sqrt(cost[-1, -1])


FORMULAS = {
    "edit": edit,
    "normalized_edit": lambda a, b: edit(a, b) / max(len(a), len(b)),
    "hamming": lambda a, b: positional(a, b, k=1),
    "kmer": kmer,
    "positional_kmer": positional,
    "alignment": alignment,
}


@pytest.mark.parametrize("metric", FORMULAS)
def test_sequence_distances_equal_their_formulas(metric):
    A = [*words(5), "WWKWDEACWKWCW", "WWKWDWKWCW"]
    expected = np.array([[FORMULAS[metric](a, b) for b in A] for a in A])
    assert np.allclose(pairwise_distances(A, metric=metric), expected)
    assert np.allclose(pairwise_distances(A[4:], A, metric), expected[4:])


@pytest.mark.parametrize("metric", FORMULAS)
def test_a_distance_depends_on_its_pair_alone(metric, monkeypatch):
    A = [*words(41), "", "A", "ÄÖ☃"]
    whole = pairwise_distances(A, metric=metric)
    assert (whole == whole.T).all()
    assert not whole.diagonal().any()
    assert np.allclose(pairwise_distances(A[-4:], A[:3], metric), whole[-4:, :3], rtol=1e-14)
    monkeypatch.setattr(tiles, "THREAD_SECONDS", 0)
    assert (pairwise_distances(A, metric=metric, n_jobs=2) == whole).all()


def test_long_words_and_long_sequences():
    a = "".join(np.random.default_rng(0).choice(list("ACGT"), 70_000))
    b = a[:30_000] + a[:29_999:-1]
    assert pairwise_distances([a, b], metric="kmer", k=40)[0, 1] == pytest.approx(kmer(a, b, 40))
    found = pairwise_distances([a, b], metric="positional_kmer", k=2)[0, 1]
    assert found == pytest.approx(positional(a, b, 2))


def test_alignment_ignores_case_and_gaps_and_outgrows_small_integers():
    assert pairwise_distances(["Xmk-?vW."], ["XMKXVW"], "alignment")[0, 0] == 0
    assert pairwise_distances(["W" * 400], ["W" * 100], "alignment")[0, 0] == pytest.approx(0.5)
    assert pairwise_distances(["W" * 12_000], ["W" * 3_000], "alignment")[0, 0] == 0.5
    assert pairwise_distances(["ACGUU"], ["ACGTT"], "alignment", matrix="NUC.4.4")[0, 0] == 0


@pytest.mark.parametrize("window", [None, 0, 2])
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_time_warping_equals_its_formula(window, n_jobs):
    rng = np.random.default_rng(0)
    A = [rng.standard_normal(length) for length in (9, 9, 14, 1, 6)]
    expected = np.array([[warped(a, b, window) for b in A] for a in A])
    assert np.allclose(pairwise_distances(A, None, "dtw", n_jobs, window=window), expected)
    assert np.allclose(pairwise_distances(A[3:], A, "dtw", n_jobs, window=window), expected[3:])


@pytest.mark.parametrize("metric", ["alignment", "dtw"])
def test_a_pair_does_not_depend_on_the_pairs_computed_beside_it(metric):
    rng = np.random.default_rng(0)
    A, formula, options = words(90, longest=40), alignment, {}
    if metric == "dtw":
        A, options = [rng.standard_normal(len(word)) for word in A], {"window": 2}
        formula = partial(warped, **options)
    D = pairwise_distances(A, None, metric, 2, **options)
    assert np.array_equal(pairwise_distances(A[:7], A, metric, **options), D[:7])
    for i, j in rng.integers(len(A), size=(25, 2)):
        assert D[i, j] == pytest.approx(formula(A[i], A[j]))


def test_warping_in_tiles_with_no_window_to_speak_of_is_euclidean():
    A = np.random.default_rng(0).standard_normal((70, 12))
    assert np.allclose(pairwise_distances(A, None, "dtw", 2, window=0), pairwise_distances(A))


def test_trailing_nan_pads_a_series_and_an_inner_one_is_refused():
    padded = np.array([[1, 2, np.nan], [3, 5, 4]])
    assert pairwise_distances(padded, metric="dtw")[0, 1] == pytest.approx(
        warped([1, 2], [3, 5, 4])
    )
    with pytest.raises(InputError, match=r"Series 2 is missing .* at point 2"):
        pairwise_distances([[1, 2], [3, np.nan, 4]], metric="dtw")


def test_a_callable_sees_each_pair_once_and_shows_progress():
    calls, shown = [], []

    def differing(a, b, weight):
        calls.append(1)
        return weight * len(a ^ b)

    @contextmanager
    def display(label, total):
        yield lambda: shown.append(total)

    with progress.shown_by(display):
        D = pairwise_distances([set(range(i)) for i in range(120)], metric=differing, weight=2)
    assert (2 * np.abs(np.subtract.outer(range(120), range(120))) == D).all()
    assert len(calls) == 120 * 119 / 2
    assert len(shown) == shown[0] > 1


@pytest.mark.parametrize(
    "X", [pd.Series(["AC", "AG"]), pd.DataFrame({"s": ["AC", "AG"]}), (b"AC", b"AG")]
)
def test_strings_come_in_any_container(X):
    assert not takes_vectors("hamming", X)
    assert check_objects(X, "hamming").tolist() == ["AC", "AG"]


@pytest.mark.parametrize(
    ("A", "options", "message"),
    [
        ("ACGT", {"metric": "edit"}, "one item for each sample"),
        (["AC", None], {"metric": "edit"}, "item 2 is a NoneType"),
        (["A" * 250_001, "A"], {"metric": "edit"}, "250,001 long"),
        (["A" * 250_000] * 300, {"metric": "alignment"}, "hours on one core"),
        (["AC", "AG"], {"metric": "kmer", "k": 0}, "word length"),
        (["AC", "AG"], {"metric": "alignment", "matrix": "BLOSUM1"}, "Cannot align"),
        (["AC", "AG"], {"metric": "alignment", "gap_open": -1}, "gap_open must be"),
        ([[1], [2]], {"metric": "dtw", "window": 0.1}, "whole number"),
        (np.eye(3), {"metric": "edit"}, "rows of numbers"),
        (np.eye(3), {"metric": "series"}, "use 'dtw'"),
        (np.eye(3), {"metric": "bray"}, "Did you mean 'braycurtis'"),
        (np.eye(3), {"metric": "matching"}, "Choose from"),
        ([1, 2], {"metric": lambda a, b: a - b}, "returned -1"),
    ],
)
def test_bad_input_is_refused(A, options, message):
    with pytest.raises(InputError, match=message):
        pairwise_distances(A, **options)
