"""Could labels that mean nothing have been classified as well?"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hdlss.engine.folds import Folds, random_generator
from hdlss.engine.held_out import is_batched, model_scores, useful_threads
from hdlss.engine.inputs import check_count
from hdlss.engine.null_folds import NullFolds
from hdlss.engine.summaries import Summaries
from hdlss.evaluation.errors import error_rates
from hdlss.evaluation.resampling import data_and_folds
from hdlss.numerics.arrays import Floats, slices
from hdlss.numerics.parallel import parallel_map, worker_count
from hdlss.numerics.probability import TIE_TOLERANCE

_ENOUGH_AS_GOOD = 10
_CHUNK_CELLS = 1 << 20  # folds x samples of the permutations scored together


@dataclass(frozen=True, eq=False)
class PermutationTest:
    """The observed balanced error among those of permuted labels.

    Attributes
    ----------
    p_value : float
        (b + 1) / (B + 1), where b of B permutations did at least as well; b / B if the test
        stopped early.
    balanced_error : float
        The cross-validated balanced error on the real labels.
    n_permutations : int
        How many permutations were used.
    null_errors : ndarray
        Their balanced errors.
    """

    p_value: float
    balanced_error: float
    n_permutations: int
    null_errors: Floats = field(repr=False)


def permutation_test(
    model: Any,
    X: Any,
    y: Any,
    cv: Any = 5,
    n_permutations: int = 999,
    early_stop: bool = False,
    groups: Any = None,
    random_state: Any = 0,
    *,
    n_jobs: int | None = None,
) -> PermutationTest:
    """Test whether a model's cross-validated balanced error is lower than chance allows.

    Folds, selection and tuning are redone for every permutation.

    Parameters
    ----------
    model, X, y, cv, random_state, n_jobs
        As in `cross_validate`.
    n_permutations : int
        The least possible p-value is 1 / (n_permutations + 1).
    early_stop : bool
        Stop once ten permutations have done as well (Besag and Clifford, 1991). The p-value stays
        valid, and noise takes about 55 permutations.
    groups : array-like, optional
        Labels are shuffled within a group that holds several, and groups with one label exchange
        it among themselves. Give the groups whenever samples are not independent.
    """
    check_count("n_permutations", n_permutations)
    rng = random_generator(random_state)
    data, folds, groups = data_and_folds(model, X, y, cv, 1, groups, rng, n_jobs)
    observed = float(_balanced_errors(model, data, groups, folds).mean())
    null = NullFolds(folds, cv, groups, n_permutations, rng)

    workers, threads = worker_count(n_jobs), useful_threads([model], data.X)
    most = _CHUNK_CELLS // folds.train.size if is_batched(model) and not null.one_at_a_time else 1
    errors = np.empty(0)
    for start, stop in _rounds(n_permutations, early_stop):
        step = min(most, -(-(stop - start) // workers))
        parts = [
            slice(start + part.start, start + part.stop) for part in slices(stop - start, step)
        ]
        shared = model, data, groups, null
        found = parallel_map(
            _null_errors,
            parts,
            shared=shared,
            n_jobs=n_jobs,
            most_threads=threads,
            label="Permutations",
        )
        errors = np.concatenate([errors, *found])
        as_good = np.flatnonzero(errors <= observed + TIE_TOLERANCE)
        if early_stop and len(as_good) >= _ENOUGH_AS_GOOD:
            used = int(as_good[_ENOUGH_AS_GOOD - 1]) + 1
            return PermutationTest(_ENOUGH_AS_GOOD / used, observed, used, errors[:used])
    return PermutationTest((len(as_good) + 1) / (len(errors) + 1), observed, len(errors), errors)


def _rounds(count: int, early_stop: bool) -> Iterator[tuple[int, int]]:
    """Cut the permutations at the points, ever further apart, where the test may stop."""
    start = 0
    while start < count:
        stop = min(count, start + start // 2 + 16) if early_stop else count
        yield start, stop
        start = stop


def _null_errors(model: Any, data: Summaries, groups: Any, null: NullFolds, part: slice) -> Floats:
    errors = _balanced_errors(model, data, groups, null[part])
    return errors.reshape(part.stop - part.start, -1).mean(axis=1)


def _balanced_errors(model: Any, data: Summaries, groups: Any, folds: Folds) -> Floats:
    predicted = folds.pool(model_scores(model, data, folds, groups).argmax(axis=-1))
    return error_rates(predicted, folds.labels, folds.n_classes)[1]
