"""What every later stage works on: the method, the final design and its folds."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hdlss.audience import option
from hdlss.data.dataset import Dataset
from hdlss.data.finding import Finding
from hdlss.data.inputs import Inputs
from hdlss.engine.design import Design
from hdlss.engine.folds import Folds
from hdlss.engine.summaries import Summaries
from hdlss.errors import InputError, listed
from hdlss.numerics.arrays import Ints
from hdlss.numerics.distances import check_objects
from hdlss.procedure.workspace import Workspace
from hdlss.study.candidates import Candidate, chosen_method, study_metric
from hdlss.study.lacking_tables import with_scatter
from hdlss.study.related_samples import final_design
from hdlss.study.sample_cloud import SampleCloud, measure_cloud
from hdlss.study.sample_selection import SampleSelection, without_relatives
from hdlss.study.settings import PERMUTATIONS, Settings

#: Repeats are added until about this many held-out predictions have been made.
PREDICTIONS_WANTED = 500
MOST_DEFAULT_REPEATS = 10
#: A table of this many values or more is slow to fit, and gets at most two repeats.
LARGE_CELLS = 10_000_000


@dataclass(frozen=True, eq=False)
class Setup:
    """Nothing here changes once the folds are dealt."""

    settings: Settings
    #: The samples to learn from, and those set aside.
    data: Dataset
    test: Dataset | None
    workspace: Workspace
    method: Candidate
    cloud: SampleCloud
    design: Design
    #: Whether the design joins samples that the user did not.
    inferred_units: bool
    folds: Folds
    findings: list[Finding]
    #: What was found about the samples set aside.
    test_findings: list[Finding]

    @property
    def n_features(self) -> int | None:
        """None unless the data are a table."""
        return len(self.data.features) if self.data.kind == "table" else None

    def rng(self, purpose: int) -> np.random.Generator:
        """Return a generator of its own for each purpose, so that no stage shifts another's."""
        return np.random.default_rng([self.settings.random_state, purpose])

    @cached_property
    def labellings(self) -> Ints:
        """The true labels above their permutations; the fixed test of a refit has a full set."""
        count = self.settings.permutations
        runs = self.design.permutations(max(count, PERMUTATIONS), self.rng(1))
        return runs if self.settings.refit else runs[: count + 1]


def set_up(selection: SampleSelection, settings: Settings) -> Setup:
    """Choose the method, find the related samples without the labels' help, and deal the folds."""
    data = selection.data
    if (unplaced := selection.design.stated.get("site", np.array(["-"])) == "").any():
        raise InputError(
            f"{option('site')} is empty for {listed(selection.design.ids(unplaced))}. Give every "
            "sample a site, or leave these out."
        )
    metric = study_metric(data, settings)
    inputs = Inputs.of(data, settings.covariates or ())
    if data.kind in ("sequences", "series"):
        inputs = replace(inputs, X=check_objects(data.X, metric.metric))
    workspace = Workspace(inputs, len(selection.design.classes), settings.n_jobs)
    method = chosen_method(selection, workspace, metric, settings)
    prepared = workspace.prepared(method.procedure.preparation)
    if (scattered := with_scatter(prepared.data.X, data)) is not prepared.data.X:
        prepared = prepared._replace(data=Summaries(scattered, settings.n_jobs))
    cloud = measure_cloud(prepared.data, data.kind, metric)
    design, related = final_design(selection, cloud, settings)
    folds, fewer = _dealt_folds(design, data, settings)
    method.procedure.rule.check_task(folds.counts, folds.classes)

    test, left_out = selection.test, list[Finding]()
    if test is not None and not settings.independent:
        test, left_out = without_relatives(test, data, prepared, cloud, design, settings)
    return Setup(
        settings,
        data,
        test,
        workspace,
        method,
        cloud,
        design,
        design.n_units < selection.design.n_units,
        folds,
        [*selection.findings, *related, *fewer],
        left_out,
    )


def default_repeats(shape: tuple[int, ...]) -> int:
    """Return the repeats for data of a shape: more where few samples make one split a lottery."""
    most = 2 if np.prod(shape, dtype=float) >= LARGE_CELLS else MOST_DEFAULT_REPEATS
    return int(np.clip(round(PREDICTIONS_WANTED / shape[0]), 1, most))


def _dealt_folds(design: Design, data: Dataset, settings: Settings) -> tuple[Folds, list[Finding]]:
    # With a fold for each unit, there is only one way to split.
    one_way = design.n_units <= min(settings.cv, design.units_per_class.max())
    repeats = settings.repeats or (1 if one_way else default_repeats(data.X.shape))
    folds = design.folds(settings.cv, repeats, settings.random_state)
    grouped = design.groups is not None
    fewer = Finding("fewer-folds", asked=settings.cv, used=folds.per_run, grouped=grouped)
    return folds, [fewer] * (folds.per_run < settings.cv)
