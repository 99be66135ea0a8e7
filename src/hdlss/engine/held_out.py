"""Held-out scores of several models on the same folds, each by its quickest exact route."""

from collections.abc import Callable, Sequence
from math import isqrt
from typing import Any, NamedTuple

import numpy as np

from hdlss.engine.folds import Folds
from hdlss.engine.refit import is_rule, refitted_scores
from hdlss.engine.summaries import Summaries
from hdlss.errors import InputError
from hdlss.numerics.arrays import Bools, Floats, Table, slices
from hdlss.numerics.parallel import parallel_map, worker_count
from hdlss.numerics.probability import settle_ties

_CELLS_FOR_TWO_THREADS = 200_000  # measured; a pair of samples costs as much as ten cells

#: Learns from the marked rows of a table, without labels, and returns all its rows prepared.
Prepare = Callable[[Table, Bools], Table]


class _Job(NamedTuple):
    """Some of the models, by their places, on some of the folds."""

    models: list[int]
    folds: Folds


def held_out_scores(
    models: Sequence[Any],
    X: Any,
    folds: Folds,
    groups: Any = None,
    prepare: Prepare | None = None,
    n_jobs: int | None = None,
    label: str | None = None,
) -> list[Floats]:
    """Return each model's B x m x K scores for the test rows of the folds.

    `X` is samples that the models' ``_check_samples`` accepted, or their `Summaries`. `prepare`
    runs once per fold, and all models share its output. `label` names the work in the progress
    display.
    """
    data = X if isinstance(X, Summaries) else Summaries(X, n_jobs)
    groups = None if groups is None else np.asarray(groups)
    jobs = _jobs(models, folds, prepare is not None, worker_count(n_jobs))
    shared = models, data, groups, prepare
    threads = useful_threads(models, data.X)
    results = parallel_map(
        _score_job, jobs, shared=shared, n_jobs=n_jobs, most_threads=threads, label=label
    )
    parts: list[list[Floats]] = [[] for _ in models]
    for job, scores in zip(jobs, results, strict=True):
        for m, part in zip(job.models, scores, strict=True):
            parts[m].append(part)
    return [np.concatenate(own) for own in parts]


def is_batched(model: Any) -> bool:
    """Whether many folds cost a model little more than one."""
    return is_rule(model) and model._is_batched()


def useful_threads(models: Sequence[Any], X: Any) -> int | None:
    """Limit the threads that fit rules fold by fold; there is no limit for other models.

    A small fit is mostly Python, for which threads queue, so that more of them are slower.
    """
    if not all(map(is_rule, models)) or all(map(is_batched, models)):
        return None
    n = X.shape[0]
    return 1 + isqrt(n * (X.shape[-1] + 10 * n) // _CELLS_FOR_TWO_THREADS)


def _jobs(models: Sequence[Any], folds: Folds, prepared: bool, workers: int) -> list[_Job]:
    """Cut the work up. The quick, batched models come last, to fill the workers' idle time."""
    batched = [m for m, model in enumerate(models) if not prepared and is_batched(model)]
    others = [m for m in range(len(models)) if m not in batched]
    if not others:
        parts = slices(len(folds), -(-len(folds) // workers))
        return [_Job(batched, folds[part] if len(parts) > 1 else folds) for part in parts]
    jobs = [_Job(others, folds[part]) for part in slices(len(folds), 1)]
    runs = slices(len(folds), int(np.count_nonzero(folds.run == folds.run[0])))
    return jobs + [_Job([m], folds[run]) for m in batched for run in runs]


def _score_job(
    models: Sequence[Any], data: Summaries, groups: Any, prepare: Prepare | None, job: _Job
) -> list[Floats]:
    if prepare is not None:
        (train,) = job.folds.train
        data = Summaries(prepare(data.X, train))
    return [model_scores(models[m], data, job.folds, groups) for m in job.models]


def model_scores(model: Any, data: Summaries, folds: Folds, groups: Any = None) -> Floats:
    """Return one model's B x m x K scores; a class that a fold never saw scores -inf."""
    if not is_rule(model):
        return refitted_scores(model, data.X, folds, groups)
    complete = folds.counts.min(axis=1) > 0
    if complete.all():
        model._check_task(folds.counts, folds.classes)
        return settle_ties(model._held_out(data, folds, groups))
    scores = folds.blank_scores()
    for b in np.flatnonzero(~complete):
        known = np.flatnonzero(folds.counts[b])
        if len(known) == 1:
            raise InputError(
                f"a training fold has only one class, {str(folds.classes[known[0]])!r}; "
                "use more folds, or stratified ones"
            )
        # The rows of the other classes are never trained on, so any label will do for them.
        labels = np.minimum(known.searchsorted(folds.labels[folds.run[b]]), len(known) - 1)
        run = np.zeros(1, dtype=np.intp)
        fold = Folds(labels[None], run, folds.train[[b]], folds.test[[b]], folds.classes[known])
        scores[b] = -np.inf
        scores[b][:, known] = model_scores(model, data, fold, groups)[0]
    if complete.any():
        scores[complete] = model_scores(model, data, folds[complete], groups)
    return scores
