"""The step that pools the members of a vote."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hdlss.model.step import Step, apply_steps
from hdlss.numerics.arrays import Floats


@dataclass(frozen=True, eq=False)
class Vote(Step, kind="vote"):
    """Add up the members' class scores and one offset per class."""

    members: tuple[tuple[Step, ...], ...]
    offsets: Floats

    def apply(self, X: Any) -> Floats:
        scores = np.tile(self.offsets, (X.shape[0], 1))
        for steps in self.members:
            scores += apply_steps(steps, X)
        return scores
