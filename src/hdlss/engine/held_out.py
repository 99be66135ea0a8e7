"""Held-out scores of several models on the same folds, each by its quickest exact route."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hdlss.engine.folds import Folds
from hdlss.engine.refit import is_rule, refitted_scores
from hdlss.engine.summaries import Summaries
from hdlss.numerics.arrays import Bools, Floats, Table, slices
from hdlss.numerics.parallel import parallel_map, worker_count
from hdlss.numerics.probability import settle_ties

#: Learns from the marked rows of a table, without labels, and returns all its rows prepared.
Prepare = Callable[[Table, Bools], Table]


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
    if prepare is None and all(map(is_batched, models)):
        parts = slices(len(folds), -(-len(folds) // worker_count(n_jobs)))
    else:
        parts = slices(len(folds), 1)
    chunks = [folds] if len(parts) == 1 else [folds[part] for part in parts]
    shared = models, data, groups, prepare
    results = parallel_map(_score_all, chunks, shared=shared, n_jobs=n_jobs, label=label)
    return [np.concatenate(scores) for scores in zip(*results, strict=True)]


def is_batched(model: Any) -> bool:
    """Whether many folds cost a model little more than one."""
    return is_rule(model) and model._is_batched()


def _score_all(
    models: Sequence[Any], data: Summaries, groups: Any, prepare: Prepare | None, folds: Folds
) -> list[Floats]:
    if prepare is not None:
        (train,) = folds.train
        data = Summaries(prepare(data.X, train))
    return [model_scores(model, data, folds, groups) for model in models]


def model_scores(model: Any, data: Summaries, folds: Folds, groups: Any = None) -> Floats:
    """Return one model's B x m x K scores."""
    if not is_rule(model):
        return refitted_scores(model, data.X, folds, groups)
    complete = folds.counts.min(axis=1) > 0
    if complete.all():
        model._check_task(folds.counts, folds.classes)
        return settle_ties(model._held_out(data, folds, groups))
    scores = folds.blank_scores()
    scores[~complete] = refitted_scores(model, data.X, folds[~complete], groups)
    if complete.any():
        scores[complete] = model_scores(model, data, folds[complete], groups)
    return scores
