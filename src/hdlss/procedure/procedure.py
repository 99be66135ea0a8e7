"""The procedure: preparation, panel, rule and calibration, fitted or cross-validated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from hdlss.data.inputs import Inputs
from hdlss.engine.design import Design
from hdlss.engine.fold_scores import Score, Scorer, fold_scores, over_known_classes, rule_scores
from hdlss.engine.folds import Folds
from hdlss.engine.summaries import Summaries
from hdlss.errors import InputError
from hdlss.evaluation.held_out import HeldOut
from hdlss.model.model import Model
from hdlss.model.preparation import InPlace
from hdlss.model.scores import Temperature
from hdlss.numerics.arrays import Floats, Ints
from hdlss.preprocessing.preparation import Preparation
from hdlss.procedure.calibration import calibrated, temperature
from hdlss.procedure.model_builder import build_model
from hdlss.procedure.panel import on_panel
from hdlss.procedure.workspace import Workspace
from hdlss.rules.base import Rule


@dataclass(frozen=True, eq=False)
class Procedure:
    """All that learns from samples. `held_out` gives what `fit` on each fold's rows would."""

    rule: Rule
    preparation: Preparation = Preparation()
    #: The number of features to choose, if the rule is to see only those.
    panel: int | None = None
    #: Whether scores get a temperature. A procedure that only gives classes needs none.
    calibrate: bool = False

    def fit(self, workspace: Workspace, design: Design) -> "Fit":
        """Learn from all rows."""
        steps, data = workspace.prepared(self.preparation)
        columns = None
        if self.panel is not None:
            columns, data = on_panel(data, design.labels, self.panel)
        rule = clone(self.rule).fit_codes(data, design.class_values, design.labels, design.groups)
        return Fit(self, workspace.inputs, design.labels, steps, columns, rule)

    def held_out(
        self, workspace: Workspace, design: Design, folds: Folds, label: str | None = None
    ) -> HeldOut:
        """Score each fold's test rows, with everything learned from its training rows."""
        (result,) = held_out_together([self], workspace, design, folds, label)
        assert result is not None
        return result

    def scorer(self, design: Design) -> Scorer:
        """Return the way to score folds of prepared samples."""
        score: Score = partial(rule_scores, self.rule, design.groups)
        if self.panel is not None:
            score = partial(_panel_scores, score, self.panel)
        batched = self.panel is None and self.rule.is_batched()
        return Scorer(partial(over_known_classes, score), batched)


@dataclass(frozen=True, eq=False)
class Fit:
    """A procedure that has learned from some samples, all but its calibration."""

    procedure: Procedure
    inputs: Inputs
    labels: Ints
    steps: Sequence[InPlace]
    #: The only columns that the rule takes, if there is a panel.
    columns: Ints | None
    rule: Rule

    @property
    def importance(self) -> Floats | None:
        """Each feature's weight in the rule, if the rule tells."""
        importance = getattr(self.rule, "feature_importances_", None)
        if importance is None or self.columns is None:
            return importance
        weights = np.zeros(self.inputs.X.shape[1])
        weights[self.columns] = importance
        return weights

    def model(self, held_out: HeldOut, record: Mapping[str, Any] | None = None) -> Model:
        """Return the model that takes raw values, given the held-out scores of the same samples.

        `record` is kept in its provenance.
        """
        predictor = self.rule.predictor_
        if self.procedure.calibrate:
            steps = (*predictor.steps, Temperature(temperature(held_out)))
            predictor = replace(predictor, steps=steps)
        preparation = self.procedure.preparation
        return build_model(
            predictor, self.inputs, self.labels, preparation, self.steps, self.columns, record
        )


def held_out_together(
    procedures: Sequence[Procedure],
    workspace: Workspace,
    design: Design,
    folds: Folds,
    label: str | None = None,
    *,
    required: int = 1,
    thinned: Sequence[Folds] | None = None,
    reused: int = 0,
) -> list[HeldOut | None]:
    """Cross-validate procedures that share one preparation, which is made once for each fold.

    Any after the first `required` gives None if it refuses a fold. With `thinned`, each rule learns
    from its own part of the training rows. `reused` is as in `Workspace.for_folds`.
    """
    preparation = procedures[0].preparation
    assert all(one.preparation is preparation for one in procedures)
    scorers = [one.scorer(design) for one in procedures]
    scorers[required:] = [
        one._replace(score=partial(_unless_refused, one.score)) for one in scorers[required:]
    ]
    tasks = list(zip(scorers, thinned or [folds] * len(scorers), strict=True))
    data, prepare = workspace.for_folds(preparation, folds, reused)
    all_scores = fold_scores(tasks, data, prepare, workspace.fold_jobs(preparation), label)
    results: list[HeldOut | None] = []
    for procedure, (_, own), scores in zip(procedures, tasks, all_scores, strict=True):
        result = HeldOut(own, scores, design.units)
        if np.isnan(scores).any() and len(results) >= required:
            results.append(None)
        else:
            results.append(calibrated(result) if procedure.calibrate else result)
    return results


def _panel_scores(score: Score, size: int, data: Summaries, folds: Folds) -> Floats:
    scores = folds.blank_scores()
    for b, labels in enumerate(folds.training_labels):
        scores[b] = score(on_panel(data, labels, size)[1], folds[b : b + 1])[0]
    return scores


def _unless_refused(score: Score, data: Summaries, folds: Folds) -> Floats:
    try:
        return score(data, folds)
    except InputError:
        return folds.blank_scores() + np.nan
