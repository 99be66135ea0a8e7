"""What is fitted to a rule's held-out scores: temperature, blend with covariates, and cut-off."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hdlss.data.variables import Variable
from hdlss.engine.design import Design
from hdlss.errors import InputError
from hdlss.evaluation.held_out import HeldOut, without_infinities
from hdlss.model.covariates import Covariates
from hdlss.model.decision import Decision
from hdlss.numerics.arrays import Bools, Floats, Ints
from hdlss.procedure.calibration import temperature
from hdlss.procedure.covariates import fit_blend, terms_of
from hdlss.procedure.cut_off import CutOff
from hdlss.procedure.plausible_classes import class_floors


@dataclass(frozen=True, eq=False)
class Ending:
    """All that follows the rule's scores in a model."""

    temperature: float
    #: For the features alone; the covariates have their own.
    decision: Decision
    covariates: Covariates | None

    def apply(self, raw: Floats, variables: Sequence[Variable], rows: Ints) -> tuple[Floats, Ints]:
        """Return the scores and the calls that a model gives these rows."""
        scores = self.temperature * without_infinities(raw)
        if self.covariates is None:
            return scores, self.decision.decide(scores)[0]
        terms = terms_of(self.covariates, variables, rows)
        return self.covariates.decide(scores, terms, self.decision)[:2]


def fit_ending(
    held_out: HeldOut | None,
    design: Design,
    train: Bools,
    variables: Sequence[Variable],
    calibrate: bool,
    cut_off: CutOff | None,
) -> Ending:
    """Fit to the rule's held-out scores of the training rows, if those are enough to give any."""
    factor = 1.0
    if held_out is not None:
        factor = temperature(held_out) if calibrate else 1.0
        scaled = factor * without_infinities(held_out.raw_scores)
        held_out = replace(held_out, raw_scores=scaled, temperatures=None)
    elif cut_off is not None:
        raise InputError(
            "A cut-off is chosen by cross-validation inside each fold, which needs at least three "
            "folds, and three independent samples in each class."
        )

    def decision(scores: HeldOut | None) -> Decision:
        if scores is None:
            return Decision.plain(len(design.classes))
        offsets = np.zeros(len(design.classes)) if cut_off is None else cut_off.offsets(scores)
        return Decision(offsets, class_floors(scores))

    covariates = None
    if variables:
        covariates, blended = fit_blend(variables, design, train, held_out)
        covariates = replace(covariates, decision=decision(blended))
    return Ending(factor, decision(held_out), covariates)
