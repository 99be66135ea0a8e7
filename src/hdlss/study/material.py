"""The values that the rules see."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdlss.engine.folds import Folds
from hdlss.engine.held_out import held_out_scores
from hdlss.engine.summaries import Summaries
from hdlss.errors import InputError
from hdlss.io.dataset import Dataset
from hdlss.numerics.arrays import Floats, Ints, Table
from hdlss.numerics.distances import check_objects
from hdlss.predictor.preparation import InPlace
from hdlss.preprocessing.plan import Plan, choose_plan
from hdlss.preprocessing.survey import survey
from hdlss.rules.base import Rule
from hdlss.study.inputs import Selection
from hdlss.study.memory import LARGE_BYTES, is_mapped, prepared_table, require_memory, table_bytes
from hdlss.study.settings import Settings


@dataclass(frozen=True, eq=False)
class Material:
    """Samples after the steps that treat each row alone."""

    data: Dataset
    plan: Plan
    ready: Summaries
    #: The distance by which single rules and the checks compare samples.
    metric: str
    metric_params: dict[str, Any] | None
    #: How many folds may be worked on at once.
    fold_jobs: int | None
    #: What the values of a table seem to be.
    assay: str | None = None

    @property
    def has_library_size(self) -> bool:
        """Whether the values are counts or intensities, whose total per sample is technical."""
        return self.assay in ("counts", "intensities")

    @property
    def has_axis(self) -> bool:
        """Whether the columns lie along an axis, as in spectra and series of one length."""
        return self.assay == "spectra" or (self.data.kind == "series" and self.data.X.ndim == 2)

    @property
    def distance_words(self) -> str:
        """The distances, for a caption."""
        if self.metric == "precomputed":
            return "the given distances"
        name = self.metric.replace("_", " ").replace("euclidean", "Euclidean").replace("dtw", "DTW")
        return f"{name} distances" + " between the prepared samples" * (self.data.kind == "table")

    def for_all_rows(self) -> tuple[Sequence[InPlace], Summaries]:
        """Fit the learned preparation on all rows; return its steps and the prepared samples."""
        if self.plan.learned is None:
            return (), self.ready
        steps = self.plan.learned.learn(self.ready.X)
        return steps, Summaries(prepared_table(steps, self.ready.X), self.ready.n_jobs)

    def held_out(
        self, models: Sequence[Rule], folds: Folds, groups: Ints | None, label: str
    ) -> list[Floats]:
        """Return each model's scores, with the learned preparation refitted in every fold."""
        prepare = self.plan.learned
        return held_out_scores(models, self.ready, folds, groups, prepare, self.fold_jobs, label)


def prepare_material(selection: Selection, settings: Settings, n_jobs: int | None) -> Material:
    """Choose the preparation, and run its row-wise steps if the job fits in memory."""
    data, n_classes = selection.data, len(selection.cohort.classes)
    if data.kind != "table":
        _refuse_table_options(data, settings)
        metric, params = _object_metric(data, settings.metric)
        X = check_objects(data.X, metric)
        require_memory(X.shape[:1], n_classes, 0)
        return Material(data, Plan(), Summaries(X, n_jobs), metric, params, n_jobs)

    X = data.X
    if settings.panel is not None and settings.panel > X.shape[1]:
        raise InputError(f"--panel asks for {settings.panel:,} of only {X.shape[1]:,} features.")
    require_memory(X.shape, n_classes, 0)
    plan = choose_plan(
        X,
        settings.transform,
        assay=data.assay,
        features=data.features,
        qc=selection.quality_controls,
        panel=settings.panel is not None,
    )
    large = table_bytes(X) >= LARGE_BYTES
    require_memory(X.shape, n_classes, _copied_bytes(X, plan))
    ready = Summaries(prepared_table(plan.row_steps, X), n_jobs)
    # Each fold in progress holds its own prepared copy.
    fold_jobs = 1 if large and plan.fold_parts else n_jobs
    metric = settings.metric or "euclidean"
    return Material(data, plan, ready, metric, None, fold_jobs, survey(X, data.assay).kind)


def _copied_bytes(X: Table, plan: Plan) -> int:
    size = table_bytes(X) if isinstance(X, np.ndarray) else 2 * X.data.nbytes
    return size * (1 + (bool(plan.row_steps) and not is_mapped(X)) + bool(plan.fold_parts))


def _refuse_table_options(data: Dataset, settings: Settings) -> None:
    if settings.panel is not None:
        raise InputError(f"--panel chooses among features, and {data.kind} have none.")
    if settings.transform not in ("auto", "none"):
        raise InputError(f"--transform applies to tables, and this is read as {data.kind}.")
    if data.kind == "distances" and settings.metric not in (None, "precomputed"):
        raise InputError("--metric does not apply: the data are distances already.")


def _object_metric(data: Dataset, metric: str | None) -> tuple[str, dict[str, Any] | None]:
    from hdlss.rules.auto.objects import standard_metric

    if data.kind == "distances":
        return "precomputed", None
    return (metric, None) if metric else standard_metric(data.kind, data.X)
