"""The cut-off at which a model of two classes reaches a sensitivity or a specificity."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hdlss.audience import option
from hdlss.data.finding import Finding
from hdlss.engine.design import Design
from hdlss.errors import InputError
from hdlss.evaluation.held_out import UNSEEN_GAP, HeldOut
from hdlss.numerics.arrays import Floats
from hdlss.procedure.score_floors import HeldOutOdds, units_needed

_BELOW_TIES = 1e-7


@dataclass(frozen=True)
class CutOff:
    """A wish to call at least `share` of the samples of one class rightly.

    It is met by offsets that `hdlss.model.calls.called` adds to the calibrated scores. They move
    the call and leave the probabilities alone.
    """

    rate: Literal["sensitivity", "specificity"]
    share: float
    label: int

    @classmethod
    def asked(
        cls, design: Design, sensitivity: float | None, specificity: float | None
    ) -> "CutOff | None":
        """Return what the options ask for, if anything."""
        if sensitivity is not None and specificity is not None:
            raise InputError(
                f"One cut-off sets both rates: give {option('sensitivity')} or "
                f"{option('specificity')}, and the report shows the other."
            )
        share = specificity if sensitivity is None else sensitivity
        if share is None:
            return None
        rate: Literal["sensitivity", "specificity"]
        rate = "specificity" if sensitivity is None else "sensitivity"
        if not 0 < share < 1:
            raise InputError(
                f"{option(rate)} is a share above 0 and below 1, as in {option(rate, 0.95)}; "
                f"{share:g} is not."
            )
        if design.positive is None:
            raise InputError(
                f"{option(rate)} needs two classes, and there are {len(design.classes)}. "
                f"Choose two with {option('classes')}."
            )
        return cls(rate, share, design.positive if rate == "sensitivity" else 1 - design.positive)

    def offsets(self, held_out: HeldOut) -> Floats:
        """Return the K offsets of the model that learns from all samples."""
        return self._offsets(HeldOutOdds.for_model(held_out))

    def findings(self, design: Design) -> list[Finding]:
        """Tell how many samples are needed, if there are too few to promise the share."""
        have, needed = int(design.units_per_class[self.label]), units_needed(self.share)
        if have >= needed:
            return []
        return [
            Finding(
                "too-few-for-cut-off",
                "warning",
                rate=self.rate,
                share=self.share,
                name=design.classes[self.label],
                have=have,
                needed=needed,
                grouped=design.groups is not None,
            )
        ]

    def _offsets(self, seen: HeldOutOdds) -> Floats:
        floor = seen.floor(self.label, self.share) - _BELOW_TIES
        others = seen.odds[seen.labels != self.label, self.label]
        # Down to the next sample of the other class, a lower cut-off costs nothing: go halfway.
        if (others < floor).any():
            floor = (floor + others[others < floor].max()) / 2
        offsets = np.zeros(2)
        offsets[self.label] = -floor if np.isfinite(floor) else UNSEEN_GAP
        return offsets
