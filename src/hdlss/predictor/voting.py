"""The step that pools the members of a vote."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdlss.numerics.arrays import Floats
from hdlss.predictor.step import Step, apply_steps


@dataclass(frozen=True, eq=False)
class Vote(Step, kind="vote"):
    """Add up the members' class scores, each times its factor, and one offset per class."""

    members: tuple[tuple[Step, ...], ...]
    factors: Floats
    offsets: Floats

    @classmethod
    def of(cls, members: Sequence[tuple[Step, ...]], offsets: Floats) -> "Vote":
        """Return the plain sum of members whose factors are already part of their steps."""
        return cls(tuple(members), np.ones(len(members)), offsets)

    def apply(self, X: Any) -> Floats:
        scores = np.tile(self.offsets, (X.shape[0], 1))
        for factor, steps in zip(self.factors, self.members, strict=True):
            scores += factor * apply_steps(steps, X)
        return scores
