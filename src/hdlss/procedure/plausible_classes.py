"""Which classes stay plausible for a sample: conformal sets, for each class on its own."""

from dataclasses import dataclass

import numpy as np

from hdlss.evaluation.held_out import HeldOut
from hdlss.model.calls import not_ruled_out
from hdlss.numerics.arrays import Bools, Floats
from hdlss.numerics.probability import balanced_weights
from hdlss.procedure.score_floors import HeldOutOdds

#: The share of each class's samples for which their own class stays plausible.
COVERAGE = 0.9


@dataclass(frozen=True, eq=False)
class ClearCalls:
    """How the plausible classes did on held-out samples. Classes weigh equally."""

    #: The share of samples with just one plausible class.
    share: float
    #: How often that class was wrong; NaN if there was no such sample.
    error: float
    #: For each class, how often it was plausible for its own samples; NaN if it has none.
    coverage: Floats

    @classmethod
    def of(cls, plausible: Bools, held_out: HeldOut) -> "ClearCalls":
        """Summarise the R x n x K plausible classes of held-out samples."""
        runs, rows = np.nonzero(held_out.predicted >= 0)
        labels, n_classes = held_out.labels[rows], plausible.shape[-1]
        clear, covered = plausible[runs, rows].sum(axis=1) == 1, plausible[runs, rows, labels]
        weights = balanced_weights(labels)
        share = weights @ clear
        with np.errstate(invalid="ignore"):
            error = weights @ (clear & ~covered) / share
            sizes = np.bincount(labels, minlength=n_classes)
            return cls(float(share), float(error), np.bincount(labels, covered, n_classes) / sizes)


def class_floors(held_out: HeldOut) -> Floats:
    """Return the K log odds below which the model of all samples rules a class out."""
    return _floors(HeldOutOdds.for_model(held_out))


def held_out_plausible(held_out: HeldOut) -> Bools:
    """Return the R x n x K plausible classes, with each fold's floors from the other folds."""
    floors = np.array([_floors(odds) for odds in HeldOutOdds.for_folds(held_out)])
    with np.errstate(invalid="ignore"):  # a row that was not tested has no scores
        return not_ruled_out(held_out.scores, floors[held_out.fold_of], held_out.predicted)


def _floors(seen: HeldOutOdds) -> Floats:
    floors = [seen.floor(label, COVERAGE) for label in range(seen.odds.shape[1])]
    return np.maximum(floors, np.finfo(float).min)  # finite, as a model file wants
