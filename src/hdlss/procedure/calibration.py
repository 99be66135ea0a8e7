"""One temperature, fitted to held-out scores, that turns a rule's scores into probabilities."""

from dataclasses import replace

import numpy as np

from hdlss.evaluation.held_out import HeldOut
from hdlss.numerics.probability import fit_temperature


def temperature(held_out: HeldOut) -> float:
    """Return the factor for a model whose rule scored these samples so."""
    scores, tested = replace(held_out, temperatures=None).scores, held_out.predicted >= 0
    n_units = len(np.unique(held_out.units[tested.any(axis=0)]))
    return float(fit_temperature(scores[tested], held_out.folds.labels[tested], n_units))


def other_folds(held_out: HeldOut, b: int) -> HeldOut:
    """Return the scores of a fold's training rows, in that repeat."""
    run = held_out.folds.run
    return held_out[(run == run[b]) & (np.arange(len(run)) != b)]


def calibrated(held_out: HeldOut) -> HeldOut:
    """Give each fold its temperature from the others, so no label grades its own probability."""
    factors = [temperature(other_folds(held_out, b)) for b in range(len(held_out.folds))]
    return replace(held_out, temperatures=np.array(factors))
