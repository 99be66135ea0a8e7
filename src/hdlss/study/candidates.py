"""The method that a study evaluates, and the procedures that it is compared with."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from hdlss import wording
from hdlss.audience import option
from hdlss.data.dataset import METRIC_OF_KIND, Dataset, Kind
from hdlss.data.finding import Finding
from hdlss.data.names import find_name, squeezed
from hdlss.data.tables import SEPARATOR, spans
from hdlss.engine.design import Design
from hdlss.engine.protocol import is_rule
from hdlss.errors import InputError, listed
from hdlss.numerics.arrays import Ints
from hdlss.numerics.distances import metric_name
from hdlss.preprocessing.preparation import Preparation
from hdlss.preprocessing.several_tables import preparation_for
from hdlss.procedure.cut_off import CutOff
from hdlss.procedure.panel import RANKED
from hdlss.procedure.procedure import Fit, Procedure
from hdlss.procedure.scorecard import Scorecard
from hdlss.procedure.table_votes import TableVotes
from hdlss.procedure.workspace import Workspace
from hdlss.rules.auto.classifier import AutoClassifier
from hdlss.rules.auto.objects import standard_metric
from hdlss.rules.base import Rule
from hdlss.rules.catalogue import RULES
from hdlss.study.sample_cloud import Metric
from hdlss.study.sample_selection import SampleSelection
from hdlss.study.settings import Settings, column_names

AUTO, SCORECARD = "auto", "scorecard"
PANEL_SIZES = (1, 2, 5, 10, 20, 50, 100, 200, RANKED)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A procedure, with the name that selects it and one for readers."""

    name: str
    title: Finding
    procedure: Procedure

    def description(self, n_classes: int) -> Finding:
        """Say how it classifies, for the methods."""
        return Finding(
            "classified-by",
            name=self.name,
            panel=self.procedure.size,
            given=self.procedure.markers is not None,
            n_classes=n_classes,
        )

    def across_sites(self, design: Design) -> list[Finding]:
        """Say how it deals with sites and batches, if it does."""
        travels = self.procedure.travels(design)
        return [Finding("learned-across-sites", travels=travels)] * self.procedure.across_sites

    def explanation(self, fit: Fit) -> str:
        """Say how the fitted method decides."""
        across = self.across_sites(fit.design)
        shared = wording.methods_paragraph(across)[0] if across else ""
        if isinstance(fit.rule, TableVotes):
            shares = wording.sentence(Finding("table-shares", shares=fit.rule.shares_))
            return f"{shares} {shared}".strip()
        if isinstance(fit.rule, AutoClassifier):
            return f"{fit.rule.explain()} {shared}".strip()
        rule = self.description(len(fit.design.classes))
        return f"{wording.methods_paragraph([rule])[0]} {shared}".strip()


def study_metric(data: Dataset, settings: Settings) -> Metric:
    """Return the distance by which single rules and the checks compare samples."""
    if data.kind == "distances":
        if settings.metric is not None:
            raise InputError(f"{option('metric')} does not apply: the data are distances already.")
        return Metric("precomputed")
    if settings.metric or data.kind == "table":
        return Metric(settings.metric or "euclidean")
    return Metric(*standard_metric(data.kind, data.X))


def chosen_method(
    selection: SampleSelection, workspace: Workspace, metric: Metric, settings: Settings
) -> Candidate:
    """Return the method that the user asked for, set up for this kind of data."""
    workspace.fold_jobs(Preparation())  # refuse what cannot fit before the table is even read
    name, title, rule = _rule(settings, selection.data.kind, metric)
    markers = _marker_columns(selection.data, settings)
    size = settings.panel if markers is None else len(markers)
    preparation = _preparation(selection, getattr(rule, "metric", settings.metric), size, settings)
    workspace.fold_jobs(preparation)
    if size is not None and name == AUTO and settings.metric is None:
        name, title, rule = SCORECARD, "Scorecard", Scorecard(settings.panel)
    elif (tables := selection.data.tables) and name == AUTO and settings.metric is None:
        rule = TableVotes(dict(zip((one.name for one in tables), spans(tables), strict=True)))
    procedure = Procedure(
        rule,
        preparation,
        settings.panel,
        # A panel's inner folds see features chosen with their own test rows, and so are too sure.
        calibrate=size is not None or not isinstance(rule, AutoClassifier | TableVotes),
        covariates=bool(settings.covariates),
        cut_off=CutOff.asked(selection.design, settings.sensitivity, settings.specificity),
        markers=markers,
        # A rule that the user names stays exactly that rule.
        across_sites=name in (AUTO, SCORECARD)
        and settings.metric is None
        and selection.data.kind == "table"
        and selection.design.batches is not None,
    )
    return Candidate(name, Finding("rule-title", title=title, panel=size), procedure)


def rivals(method: Candidate, kind: str, metric: Metric) -> list[Candidate]:
    """Return the catalogue's other rules for this kind of data, after the same preparation."""
    own = method.name if method.procedure.size is None else None
    return [
        Candidate(
            name,
            Finding("rule-title", title=entry.title),
            Procedure(_from_catalogue(name, metric), method.procedure.preparation),
        )
        for name, entry in RULES.items()
        if name != own and (entry.takes_metric or kind == "table")
    ]


def panels(method: Candidate, data: Dataset, settings: Settings) -> list[Candidate]:
    """Return what asking for a panel of each size would give."""
    own, d = method.procedure, len(data.features)
    preparation = own.preparation
    # Scaling a whole sample would need the features outside the panel.
    scaled = preparation.kind in ("counts", "composition", "spectra") or bool(data.tables)
    if scaled and own.size is None and settings.transform == "auto" and settings.metric is None:
        preparation = preparation_for(data, panel=True)
    on_cards = isinstance(own.rule, AutoClassifier | Scorecard | TableVotes)
    title = "a scorecard" if on_cards else method.title.facts["title"]
    return [
        Candidate(
            str(size),
            Finding("panel-rule", title=title, size=size, d=d),
            Procedure(
                Scorecard(size) if on_cards else own.rule,
                preparation,
                size,
                across_sites=own.across_sites,
            ),
        )
        for size in sorted({min(size, d) for size in (*PANEL_SIZES, own.panel or 1)})
    ]


def _marker_columns(data: Dataset, settings: Settings) -> Ints | None:
    """Return the columns of the markers that the user lists, by their ids or their names."""
    if settings.markers is None:
        return None
    if settings.panel is not None:
        raise InputError(f"{option('markers')} fixes the panel, so leave out {option('panel')}.")
    if not (names := column_names(settings.markers)) or data.kind != "table":
        raise InputError(f"{option('markers')} takes the names of some features of a table.")
    labels, columns = data.feature_labels or [], []
    for name in names:
        known = data.features if find_name(name, data.features) else labels
        if data.tables and not find_name(name, known):
            known = [feature.partition(SEPARATOR)[2] for feature in data.features]
        if (found := find_name(name, known)) is None or known.count(found) > 1:
            fault = "no feature" if found is None else "several features; give its id"
            raise InputError(
                f"The marker {name!r} names {fault}. The ids are {listed(data.features, 3)}."
            )
        columns.append(known.index(found))
    return np.array(list(dict.fromkeys(columns)))


def _preparation(
    selection: SampleSelection, metric: Any, panel: int | None, settings: Settings
) -> Preparation:
    data = selection.data
    if data.kind != "table":
        if panel is not None:
            raise InputError(
                f"{option('panel')} chooses among features, and {data.kind} have none."
            )
        if settings.transform not in ("auto", "none"):
            raise InputError(
                f"{option('transform')} applies to tables, and this is read as {data.kind}."
            )
        return Preparation()
    if panel is not None and panel > data.X.shape[1]:
        raise InputError(
            f"{option('panel')} asks for {panel:,} of only {data.X.shape[1]:,} features."
        )
    return preparation_for(
        data,
        settings.transform,
        qc=selection.quality_controls,
        panel=panel is not None,
        metric=metric_name(metric),
    )


def _rule(settings: Settings, kind: Kind, metric: Metric) -> tuple[str, str, Rule]:
    """Return the rule's name, its title and the rule."""
    method = settings.method
    if isinstance(method, Rule):
        name = type(method).__name__
        if not is_rule(method):
            raise InputError(
                f"{name} replaces methods of a classifier of hdlss, so a model file could not "
                "repeat what it does. Evaluate it with cross_validate."
            )
        return name, name, clone(method)
    name = _method_names().get(_spelling(str(method)), "")
    if _spelling(str(method)) == SCORECARD and (settings.panel or settings.markers):
        name = AUTO
    if name == AUTO:
        return (
            AUTO,
            "Automatic vote",
            AutoClassifier(settings.metric or METRIC_OF_KIND.get(kind, AUTO)),
        )
    if name not in RULES:
        raise InputError(
            f"{option('method')} must be one of {', '.join([AUTO, *RULES])}, or in Python a "
            f"classifier of hdlss, not {method!r}."
        )
    if kind != "table" and not RULES[name].takes_metric:
        usable = ", ".join([AUTO, *(name for name, entry in RULES.items() if entry.takes_metric)])
        raise InputError(
            f"{option('method', name)} needs a table of features. For {kind}: {usable}."
        )
    return name, RULES[name].title, _from_catalogue(name, metric)


def _spelling(name: str) -> str:
    return squeezed(name).replace("neighbour", "neighbor")


def _method_names() -> dict[str, str]:
    """Map each method's own name, title and class name to the first of these."""
    names = {AUTO: AUTO, "autoclassifier": AUTO}
    for name, entry in RULES.items():
        for alias in (name, entry.title, type(entry.make()).__name__):
            names[_spelling(alias)] = name
    return names


def _from_catalogue(name: str, metric: Metric) -> Rule:
    entry = RULES[name]
    options = {"metric": metric.metric, "metric_params": metric.params}
    return entry.make(**options) if entry.takes_metric else entry.make()
