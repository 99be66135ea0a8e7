"""Distances beside SciPy, scikit-learn and the libraries that they stand on."""

import numpy as np
from dtaidistance import dtw
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics.pairwise import euclidean_distances
from timing import Race, main

from hdlss import pairwise_distances

TARGETS = {"manhattan": 5, "braycurtis": 6, "canberra": 4, "correlation": 4}


def vector_races(n, d):
    rng = np.random.default_rng(0)
    A, B = rng.random((n, d)), rng.random((n, d))
    for job, others in [("all pairs", None), ("two tables", B)]:
        size = f"{n:,} x {d:,}"
        for metric, target in TARGETS.items():
            name = metric.replace("manhattan", "cityblock")
            if others is None:
                peer = {"pdist": lambda name=name: pdist(A, name)}
            else:
                peer = {"cdist": lambda name=name: cdist(A, B, name)}
            ours = lambda metric=metric, others=others: pairwise_distances(A, others, metric)  # noqa: E731
            yield Race(f"{metric}, {job}", size, ours, peer, target)
        yield Race(
            f"euclidean, {job}",
            size,
            lambda others=others: pairwise_distances(A, others),
            {"scikit-learn": lambda others=others: euclidean_distances(A, others)},
            target=1 / 1.15,
        )


def edit_race(n, length, n_jobs):
    letters = np.random.default_rng(0).choice(list("ACDEFGHIKLMNPQRSTVWY"), (n, length))
    words = ["".join(row) for row in letters]
    return Race(
        f"edit, n_jobs={n_jobs}",
        f"{n:,} of length {length:,}",
        lambda: pairwise_distances(words, metric="edit", n_jobs=n_jobs),
        {
            "rapidfuzz": lambda: process.cdist(
                words, words, scorer=Levenshtein.distance, workers=n_jobs
            )
        },
        target=1 / 1.1,
    )


def warping_race(n, length, n_jobs):
    series = np.random.default_rng(0).standard_normal((n, length)).cumsum(axis=1)
    window = length // 10

    def library():
        return dtw.distance_matrix_fast(series, window=window + 1, parallel=n_jobs != 1)

    return Race(
        f"dtw, n_jobs={n_jobs}",
        f"{n:,} of length {length:,}",
        lambda: pairwise_distances(series, metric="dtw", window=window, n_jobs=n_jobs),
        {"dtaidistance": library},
        target=1 / 1.1,
    )


def races():
    yield from vector_races(100, 20_000)
    yield from vector_races(1_000, 2_000)
    for n_jobs in (1, -1):
        yield edit_race(500, 300, n_jobs)
        yield edit_race(2_000, 60, n_jobs)
        yield warping_race(200, 150, n_jobs)


if __name__ == "__main__":
    main(races)
