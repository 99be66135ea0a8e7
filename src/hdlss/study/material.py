"""The values that the rules see."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from hdlss.engine.folds import Folds
from hdlss.engine.held_out import held_out_scores
from hdlss.engine.summaries import Summaries
from hdlss.errors import InputError
from hdlss.io.dataset import Dataset
from hdlss.numerics.arrays import Bools, Floats, Ints, Table
from hdlss.numerics.distances import MetricLike, check_objects, metric_name
from hdlss.numerics.parallel import worker_count
from hdlss.predictor.preparation import InPlace
from hdlss.preprocessing.plan import Plan, choose_plan
from hdlss.rules.base import Rule
from hdlss.study.inputs import Selection
from hdlss.study.memory import memory_need, return_freed_memory
from hdlss.study.settings import Settings


@dataclass(frozen=True, eq=False)
class Material:
    """The samples, and how they are prepared."""

    data: Dataset
    plan: Plan
    #: The samples after `steps`: all of the plan's, or none if it is fitted anew in each fold.
    ready: Summaries
    steps: Sequence[InPlace]
    #: The distance by which single rules and the checks compare samples.
    metric: MetricLike
    metric_params: dict[str, Any] | None
    #: How many folds may be worked on at once.
    fold_jobs: int

    @property
    def has_library_size(self) -> bool:
        """Whether the values are counts or intensities, whose total per sample is technical."""
        return self.plan.kind in ("counts", "intensities")

    @property
    def has_axis(self) -> bool:
        """Whether the columns lie along an axis, as in spectra and series of one length."""
        return self.plan.kind == "spectra" or (self.data.kind == "series" and self.data.X.ndim == 2)

    @property
    def metric_name(self) -> str:
        """The metric's name, or its function's."""
        return str(getattr(self.metric, "__name__", self.metric))

    @property
    def distance_words(self) -> str:
        """The distances, for a caption."""
        if self.metric == "precomputed":
            return "the given distances"
        name = (
            self.metric_name.replace("_", " ")
            .replace("euclidean", "Euclidean")
            .replace("dtw", "DTW")
        )
        return f"{name} distances" + " between the prepared samples" * (self.data.kind == "table")

    def for_all_rows(self) -> tuple[Sequence[InPlace], Summaries]:
        """Return the steps of the plan as fitted to all rows, and the prepared samples."""
        if not self.plan.learns:
            return self.steps, self.ready
        steps, table = self.plan.fit(self.ready.X)
        return steps, Summaries(table, self.ready.n_jobs)

    def without(self, columns: Ints) -> "Material":
        """Return the material with some features silenced."""
        plan = self.plan.without(columns)
        steps, ready = ((), self.data.X) if plan.learns else plan.fit(self.data.X)
        return replace(self, plan=plan, steps=steps, ready=Summaries(ready, self.ready.n_jobs))

    def held_out(
        self, models: Sequence[Rule], folds: Folds, groups: Ints | None, label: str
    ) -> list[Floats]:
        """Return each model's scores, with the learned preparation refitted in every fold."""
        return_freed_memory()
        prepare = partial(_prepared_fold, self.plan) if self.plan.learns else None
        return held_out_scores(models, self.ready, folds, groups, prepare, self.fold_jobs, label)


def _prepared_fold(plan: Plan, X: Table, train: Bools) -> Table:
    # Row-wise steps are redone too: keeping their result would hold the table a third time.
    return plan.fit(X, train)[1]


def prepare_material(selection: Selection, settings: Settings, n_jobs: int | None) -> Material:
    """Choose the preparation, and run it now if it learns nothing and the job fits in memory."""
    data, n_classes = selection.data, len(selection.cohort.classes)
    if data.kind != "table":
        _refuse_table_options(data, settings)
        metric, params = _object_metric(data, settings.metric)
        X = check_objects(data.X, metric)
        fold_jobs = memory_need(X.shape[0], 0, n_classes).workers(worker_count(n_jobs))
        return Material(data, Plan(), Summaries(X, n_jobs), (), metric, params, fold_jobs)

    X = data.X
    if settings.panel is not None and settings.panel > X.shape[1]:
        raise InputError(f"--panel asks for {settings.panel:,} of only {X.shape[1]:,} features.")
    need = memory_need(X.shape[0], X.shape[1], n_classes)
    need.workers()  # refuse before the table is even read
    plan = choose_plan(
        X,
        settings.transform,
        assay=data.assay,
        features=data.features,
        qc=selection.quality_controls,
        panel=settings.panel is not None,
        metric=metric_name(getattr(settings.method, "metric", settings.metric)),
    )
    fold_jobs = need.with_copies(X, plan).workers(worker_count(n_jobs))
    steps, ready = ((), X) if plan.learns else plan.fit(X)
    metric = settings.metric or "euclidean"
    return Material(data, plan, Summaries(ready, n_jobs), steps, metric, None, fold_jobs)


def _refuse_table_options(data: Dataset, settings: Settings) -> None:
    if settings.panel is not None:
        raise InputError(f"--panel chooses among features, and {data.kind} have none.")
    if settings.transform not in ("auto", "none"):
        raise InputError(f"--transform applies to tables, and this is read as {data.kind}.")
    if data.kind == "distances" and settings.metric is not None:
        raise InputError("--metric does not apply: the data are distances already.")


def _object_metric(
    data: Dataset, metric: MetricLike | None
) -> tuple[MetricLike, dict[str, Any] | None]:
    from hdlss.rules.auto.objects import standard_metric

    if data.kind == "distances":
        return "precomputed", None
    return (metric, None) if metric else standard_metric(data.kind, data.X)
