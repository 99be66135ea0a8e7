"""The method, the other rules and the panels, cross-validated on the same folds."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

import numpy as np

from hdlss import wording
from hdlss.data.finding import Finding
from hdlss.errors import InputError
from hdlss.evaluation.comparison import holm
from hdlss.evaluation.held_out import HeldOut
from hdlss.procedure.procedure import held_out_together
from hdlss.study import candidates
from hdlss.study.candidates import Candidate
from hdlss.study.setup import Setup
from hdlss.study.several_tables import TableResult, compare_tables, on_fewer_tables
from hdlss.study.significance import LEVEL

#: The learning curve goes over no more repeats than this.
LEARNING_REPEATS = 3

Scored = list[tuple[Candidate, HeldOut]]
Standing = Literal["chosen", "better", "same", "worse"]


@dataclass(frozen=True, eq=False)
class RuleResult:
    """One rule on the folds of the headline figure."""

    #: The name that selects it as the method, and a name for readers.
    name: str
    title: str
    balanced_error: float
    interval: tuple[float, float]
    #: Against the study's own method, which is "chosen". "same" means within noise.
    standing: Standing
    #: Of the difference from the chosen method, corrected for the number of rules.
    p_value: float | None


@dataclass(frozen=True, eq=False)
class Comparison:
    """The held-out scores of every candidate that could be fitted."""

    method: HeldOut
    rivals: Scored
    panels: Scored
    #: The method first, then the rivals by error.
    rules: tuple[RuleResult, ...]
    findings: list[Finding]
    tables: tuple[TableResult, ...] | None


def compare_candidates(setup: Setup) -> Comparison:
    """Cross-validate all candidates in one pass over the folds for each preparation."""
    method, folds = setup.method, setup.folds
    rivals, findings = _runnable_rivals(setup)
    panels = (
        [] if setup.n_features is None else candidates.panels(method, setup.data, setup.settings)
    )
    fewer = {kept: replace(method, procedure=one) for kept, one in on_fewer_tables(setup).items()}
    # Those that share the method's preparation follow it.
    others = sorted(
        [*rivals, *panels, *fewer.values()],
        key=lambda one: one.procedure.preparation is not method.procedure.preparation,
    )
    everyone, results = [method, *others], dict[Candidate, HeldOut | None]()
    for _, alike in groupby(everyone, lambda one: one.procedure.preparation):
        some = list(alike)
        scores = held_out_together(
            [one.procedure for one in some],
            setup.workspace,
            setup.design,
            folds,
            "Cross-validation" if method in some else "Panels",
            required=int(method in some),
            reused=LEARNING_REPEATS * folds.per_run,
        )
        results |= zip(some, scores, strict=True)
    own = results[method]
    assert own is not None
    if failed := sorted(wording.sentence(one.title) for one in rivals if results[one] is None):
        findings.append(Finding("rules-failed", titles=failed))
    compared, sized = (
        [(one, found) for one in kind if (found := results[one]) is not None]
        for kind in (rivals, panels)
    )
    tables = compare_tables(setup, own, {kept: results[one] for kept, one in fewer.items()})
    return Comparison(own, compared, sized, _standings(method, own, compared), findings, tables)


def _runnable_rivals(setup: Setup) -> tuple[list[Candidate], list[Finding]]:
    usable, findings = [], []
    for rival in candidates.rivals(setup.method, setup.data.kind, setup.cloud.metric):
        try:
            rival.procedure.rule.check_task(setup.folds.counts, setup.folds.classes)
        except InputError as refusal:
            findings.append(Finding("rule-refused", title=rival.title, refusal=str(refusal)))
        else:
            usable.append(rival)
    return usable, findings


def _standings(method: Candidate, own: HeldOut, rivals: Scored) -> tuple[RuleResult, ...]:
    def result(one: Candidate, scores: HeldOut, p_value: float | None) -> RuleResult:
        error = scores.balanced_error()
        standing: Standing = "better" if error < own.balanced_error() else "worse"
        if p_value is None or p_value > LEVEL:
            standing = "chosen" if p_value is None else "same"
        title = wording.sentence(one.title)
        return RuleResult(one.name, title, error, scores.interval(), standing, p_value)

    p_values = holm(np.array([scores.against(own) for _, scores in rivals])).tolist()
    others = [result(*rival, p_value) for rival, p_value in zip(rivals, p_values, strict=True)]
    others.sort(key=lambda rule: round(rule.balanced_error, 9))
    return (result(method, own, None), *others)
