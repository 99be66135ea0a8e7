"""The step that turns calibrated scores into a call, and into the classes that stay plausible."""

from dataclasses import dataclass

import numpy as np

from hdlss.model.calls import called, not_ruled_out
from hdlss.model.step import Step
from hdlss.numerics.arrays import Bools, Floats, Ints

#: Without held-out scores to go by, a class is plausible from this probability on.
LEAST_PROBABLE = 0.1


@dataclass(frozen=True, eq=False)
class Decision(Step, kind="decision"):
    """A cut-off, as `offsets` to the scores, and the log odds below which a class is ruled out."""

    offsets: Floats
    floors: Floats

    @classmethod
    def plain(cls, n_classes: int) -> "Decision":
        """Call the most probable class."""
        floor = np.log(LEAST_PROBABLE / (1 - LEAST_PROBABLE))
        return cls(np.zeros(n_classes), np.full(n_classes, floor))

    def apply(self, X: Floats) -> Floats:
        """Return scores whose highest is the call."""
        return X + self.offsets

    def decide(self, scores: Floats) -> tuple[Ints, Bools]:
        """Return each sample's class, and its plausible classes."""
        calls = called(scores, self.offsets)
        return calls, not_ruled_out(scores, self.floors, calls)
