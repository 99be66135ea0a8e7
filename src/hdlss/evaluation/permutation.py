"""Could labels that mean nothing have been classified as well?"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hdlss.engine.fold_scores import Scorer, model_scorer, useful_threads
from hdlss.engine.folds import Folds, random_generator
from hdlss.engine.null_folds import NullFolds
from hdlss.engine.summaries import Summaries
from hdlss.errors import check_count
from hdlss.evaluation.error_rates import error_rates
from hdlss.evaluation.resampling import data_and_folds
from hdlss.numerics.arrays import Floats, slices
from hdlss.numerics.parallel import parallel_map, worker_count
from hdlss.numerics.probability import TIE_TOLERANCE

_ENOUGH_AS_GOOD = 10
_LONGEST_ROUND = 200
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
    scorer = model_scorer(model, groups)
    observed = float(_balanced_errors(scorer, data, folds).mean())
    null = NullFolds(folds, cv, groups, n_permutations, rng)
    most = _CHUNK_CELLS // folds.train.size if scorer.batched and not null.one_at_a_time else 1

    def null_errors(some: slice) -> Floats:
        count = some.stop - some.start
        parts = slices(count, min(most, -(-count // worker_count(n_jobs))))
        found = parallel_map(
            _null_errors,
            [slice(some.start + part.start, some.start + part.stop) for part in parts],
            shared=(scorer, data, null),
            n_jobs=n_jobs,
            most_threads=useful_threads([scorer], data.X),
            label="Permutations",
        )
        return np.concatenate(found)

    return sequential_test(observed, n_permutations, null_errors, early_stop)


def sequential_test(
    observed: float, count: int, null_errors: Callable[[slice], Floats], early_stop: bool
) -> PermutationTest:
    """Hold an error against those of `count` permutations, which are asked for a few at a time."""
    errors, as_good = np.empty(0), np.empty(0, dtype=np.intp)
    for some in _rounds(count, early_stop):
        errors = np.concatenate([errors, null_errors(some)])
        as_good = np.flatnonzero(errors <= observed + TIE_TOLERANCE)
        if early_stop and len(as_good) >= _ENOUGH_AS_GOOD:
            used = int(as_good[_ENOUGH_AS_GOOD - 1]) + 1
            return PermutationTest(_ENOUGH_AS_GOOD / used, observed, used, errors[:used])
    return PermutationTest((len(as_good) + 1) / (len(errors) + 1), observed, len(errors), errors)


def _rounds(count: int, early_stop: bool) -> Iterator[slice]:
    """Cut the permutations at the points, ever further apart, where the test may stop."""
    start = 0
    while start < count:
        stop = min(count, start + min(start // 2, _LONGEST_ROUND) + 16) if early_stop else count
        yield slice(start, stop)
        start = stop


def _null_errors(scorer: Scorer, data: Summaries, null: NullFolds, part: slice) -> Floats:
    errors = _balanced_errors(scorer, data, null[part])
    return errors.reshape(part.stop - part.start, -1).mean(axis=1)


def _balanced_errors(scorer: Scorer, data: Summaries, folds: Folds) -> Floats:
    predicted = folds.pool(scorer.score(data, folds).argmax(axis=-1))
    return error_rates(predicted, folds.labels, folds.n_classes)[1]
