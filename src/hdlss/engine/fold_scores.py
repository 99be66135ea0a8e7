"""Held-out scores of several models on the same folds, each by its quickest exact route."""

from collections.abc import Callable, Sequence
from functools import partial
from math import isqrt
from typing import Any, NamedTuple

import numpy as np

from hdlss.engine.folds import Folds
from hdlss.engine.protocol import RuleProtocol, is_rule
from hdlss.engine.refit import refitted_scores
from hdlss.engine.summaries import Summaries
from hdlss.errors import InputError
from hdlss.numerics.arrays import Floats, slices
from hdlss.numerics.parallel import parallel_map, worker_count
from hdlss.numerics.probability import settle_ties

_CELLS_FOR_TWO_THREADS = 200_000  # measured; a pair of samples costs as much as ten cells

#: Gives B x m x K scores for the test rows of some folds.
Score = Callable[[Summaries, Folds], Floats]
#: Gives all samples as prepared, without labels, from the training rows of the b-th fold.
Prepare = Callable[[Summaries, int], Summaries]


class Scorer(NamedTuple):
    """A way to score folds, and what it costs."""

    score: Score
    #: Whether many folds cost little more than one.
    batched: bool = False
    #: Whether it is another library's estimator, of which nothing is known.
    foreign: bool = False


class _Job(NamedTuple):
    """Some of the tasks, by their places, on some of the folds."""

    tasks: list[int]
    part: slice


def held_out_scores(
    models: Sequence[Any], X: Any, folds: Folds, groups: Any = None, n_jobs: int | None = None
) -> list[Floats]:
    """Return each model's B x m x K scores; `X` is checked samples, or their `Summaries`."""
    data = X if isinstance(X, Summaries) else Summaries(X, n_jobs)
    groups = None if groups is None else np.asarray(groups)
    return fold_scores(
        [(model_scorer(model, groups), folds) for model in models], data, None, n_jobs
    )


def model_scorer(model: Any, groups: Any = None) -> Scorer:
    """Score a rule by its own route, and any other estimator by refitting it."""
    if is_rule(model):
        score = partial(rule_scores, model, groups)
        return Scorer(partial(over_known_classes, score), model.is_batched())
    return Scorer(partial(_refitted, model, groups), foreign=True)


def fold_scores(
    tasks: Sequence[tuple[Scorer, Folds]],
    data: Summaries,
    prepare: Prepare | None = None,
    n_jobs: int | None = None,
    label: str | None = None,
) -> list[Floats]:
    """Return each task's B x m x K scores. Their folds may differ only in the training rows.

    `prepare` runs once per fold, and all tasks share its output. `label` names the work in the
    progress display.
    """
    scorers = [scorer for scorer, _ in tasks]
    jobs = _jobs(scorers, tasks[0][1], prepare is not None, worker_count(n_jobs))
    results = parallel_map(
        _score_job,
        jobs,
        shared=(tasks, data, prepare),
        n_jobs=n_jobs,
        most_threads=useful_threads(scorers, data.X),
        label=label,
    )
    parts: list[list[Floats]] = [[] for _ in tasks]
    for job, scores in zip(jobs, results, strict=True):
        for task, part in zip(job.tasks, scores, strict=True):
            parts[task].append(part)
    return [np.concatenate(own) for own in parts]


def useful_threads(scorers: Sequence[Scorer], X: Any) -> int | None:
    """Limit the threads that fit rules fold by fold; there is no limit for other models.

    A small fit is mostly Python, for which threads queue, so that more of them are slower.
    """
    if any(one.foreign for one in scorers) or all(one.batched for one in scorers):
        return None
    n = X.shape[0]
    return 1 + isqrt(n * (X.shape[-1] + 10 * n) // _CELLS_FOR_TWO_THREADS)


def rule_scores(rule: RuleProtocol, groups: Any, data: Summaries, folds: Folds) -> Floats:
    """Return a rule's scores for folds that each train on every class."""
    rule.check_task(folds.counts, folds.classes)
    return settle_ties(rule.held_out(data, folds, groups))


def over_known_classes(score: Score, data: Summaries, folds: Folds) -> Floats:
    """Score a fold that lacks some classes as a smaller task, in which those score -inf."""
    complete = folds.counts.min(axis=1) > 0
    if complete.all():
        return score(data, folds)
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
        scores[b][:, known] = score(data, fold)[0]
    if complete.any():
        scores[complete] = score(data, folds[complete])
    return scores


def _refitted(model: Any, groups: Any, data: Summaries, folds: Folds) -> Floats:
    return refitted_scores(model, data.X, folds, groups)


def _jobs(scorers: Sequence[Scorer], folds: Folds, prepared: bool, workers: int) -> list[_Job]:
    """Cut the work up. The quick, batched tasks come last, to fill the workers' idle time."""
    batched = [place for place, one in enumerate(scorers) if one.batched and not prepared]
    others = [place for place in range(len(scorers)) if place not in batched]
    if not others:
        return [_Job(batched, part) for part in slices(len(folds), -(-len(folds) // workers))]
    jobs = [_Job(others, part) for part in slices(len(folds), 1)]
    runs = slices(len(folds), folds.per_run)
    return jobs + [_Job([place], run) for place in batched for run in runs]


def _score_job(
    tasks: Sequence[tuple[Scorer, Folds]], data: Summaries, prepare: Prepare | None, job: _Job
) -> list[Floats]:
    if prepare is not None:
        data = prepare(data, job.part.start)
    return [scorer.score(data, folds[job.part]) for scorer, folds in (tasks[t] for t in job.tasks)]
