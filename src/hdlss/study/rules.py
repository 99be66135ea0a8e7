"""The method that a study evaluates, and the rules that it is compared with."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from hdlss.engine.folds import Folds
from hdlss.engine.held_out import is_batched, model_scores
from hdlss.engine.refit import is_rule
from hdlss.engine.summaries import Summaries
from hdlss.errors import InputError
from hdlss.evaluation.comparison import difference_p_value, holm
from hdlss.evaluation.interval import error_interval
from hdlss.io.dataset import METRIC_OF_KIND
from hdlss.io.vocabulary import squeezed
from hdlss.numerics.arrays import Bools, Floats, Ints
from hdlss.numerics.probability import balanced_weights, fit_temperature
from hdlss.rules.auto.classifier import AutoClassifier
from hdlss.rules.base import Rule
from hdlss.rules.catalogue import RULES
from hdlss.study.design import Design
from hdlss.study.material import Material
from hdlss.study.parts import RuleResult
from hdlss.study.settings import Settings
from hdlss.study.significance import LEVEL

AUTO = "auto"


@dataclass(frozen=True, eq=False)
class Candidate:
    """A rule, with its names."""

    name: str
    title: str
    rule: Rule


class Attempt(Rule):
    """Scores folds as `rule` does, or with NaN where it refuses them."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule

    def _is_batched(self) -> bool:
        return is_batched(self.rule)

    def _held_out(self, data: Summaries, folds: Folds, groups: Any) -> Floats:
        try:
            return model_scores(self.rule, data, folds, groups)
        except InputError:
            return folds.blank_scores() + np.nan


def chosen_method(settings: Settings, material: Material) -> Candidate:
    """Return the method that the user asked for, set up for this kind of data."""
    method, kind = settings.method, material.data.kind
    if isinstance(method, Rule):
        if not is_rule(method):
            raise InputError(
                f"{type(method).__name__} replaces methods of a classifier of hdlss, so a model "
                "file could not repeat what it does. Evaluate it with cross_validate."
            )
        return Candidate(type(method).__name__, type(method).__name__, clone(method))
    name = _method_names().get(_spelling(str(method)), "")
    if name == AUTO:
        metric = settings.metric or METRIC_OF_KIND.get(kind)
        rule = AutoClassifier() if metric is None else AutoClassifier(metric=metric)
        return Candidate(AUTO, "Automatic vote", rule)
    if name not in RULES:
        raise InputError(
            f"--method must be one of {', '.join([AUTO, *RULES])}, or in Python a classifier of "
            f"hdlss, not {method!r}."
        )
    if kind != "table" and not RULES[name].takes_metric:
        usable = ", ".join([AUTO, *(name for name, entry in RULES.items() if entry.takes_metric)])
        raise InputError(f"--method {name} needs a table of features. For {kind}: {usable}.")
    return _from_catalogue(name, material)


def other_rules(
    skip: str | None, material: Material, folds: Folds, notes: list[str]
) -> list[Candidate]:
    """Return the catalogue's rules that can run on these folds, and note the rest."""
    usable = []
    for name, entry in RULES.items():
        if name != skip and (entry.takes_metric or material.data.kind == "table"):
            candidate = _from_catalogue(name, material)
            try:
                candidate.rule._check_task(folds.counts, folds.classes)
            except InputError as refusal:
                reason = str(refusal).replace(type(candidate.rule).__name__, "it")
                notes.append(f"Skipped {entry.title}: {reason[0].lower()}{reason[1:]}.")
            else:
                usable.append(candidate)
    return usable


def compare_rules(
    results: list[tuple[Candidate, Bools]], design: Design, n_folds: int
) -> tuple[RuleResult, ...]:
    """Set each rule's mistakes (repeats x n) against those of the first, the chosen one."""
    labels, units = design.labels, design.units
    errors = [float(wrong.mean(axis=0) @ balanced_weights(labels)) for _, wrong in results]
    chosen = results[0][1]
    p_values = [difference_p_value(w, chosen, labels, units, n_folds) for _, w in results[1:]]
    compared = []
    for (candidate, wrong), error, p_value in zip(
        results, errors, [None, *holm(np.array(p_values)).tolist()], strict=True
    ):
        standing: Any = "better" if error < errors[0] else "worse"
        if p_value is None or p_value > LEVEL:
            standing = "chosen" if p_value is None else "same"
        interval = error_interval(wrong, labels, units)
        compared.append(
            RuleResult(candidate.name, candidate.title, error, interval, standing, p_value)
        )
    return (compared[0], *sorted(compared[1:], key=lambda rule: rule.balanced_error))


def calibrate(scores: Floats, design: Design, fold_of: Ints) -> tuple[Floats, float]:
    """Return held-out scores as log probabilities, and the factor for the final model.

    Each fold's factor comes from the other folds, so that no label grades its own probability.
    """
    labels, n_units = design.labels, int(design.units.max()) + 1
    scaled = np.empty_like(scores)
    for repeat, folds in enumerate(fold_of):
        for rows in (folds == fold for fold in np.unique(folds)):
            factor = fit_temperature(scores[repeat, ~rows], labels[~rows], n_units)
            scaled[repeat, rows] = factor * scores[repeat, rows]
    stacked = scores.reshape(-1, scores.shape[-1])
    return scaled, float(fit_temperature(stacked, np.tile(labels, len(scores)), n_units))


def _spelling(name: str) -> str:
    return squeezed(name).replace("neighbour", "neighbor")


def _method_names() -> dict[str, str]:
    """Map each method's own name, title and class name to the first of these."""
    names = {AUTO: AUTO, "autoclassifier": AUTO}
    for name, entry in RULES.items():
        for alias in (name, entry.title, type(entry.make()).__name__):
            names[_spelling(alias)] = name
    return names


def _from_catalogue(name: str, material: Material) -> Candidate:
    entry = RULES[name]
    options = {"metric": material.metric, "metric_params": material.metric_params}
    return Candidate(
        name, entry.title, entry.make(**options) if entry.takes_metric else entry.make()
    )
