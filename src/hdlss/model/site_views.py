"""Steps that hide from a rule what differs between sites, without knowing a sample's site."""

from dataclasses import dataclass

import numpy as np

from hdlss.model.preparation import InPlace
from hdlss.model.step import Step
from hdlss.numerics.arrays import Floats


@dataclass(frozen=True, eq=False)
class RowRanks(InPlace, Step, kind="row_ranks"):
    """Replace each value by its rank within its sample, from 0 to 1; ties share their middle."""

    keeps_zeros = False

    def rewrite(self, rows: Floats) -> None:
        for row in rows:
            _, places, counts = np.unique(row, return_inverse=True, return_counts=True)
            row[:] = ((counts.cumsum() - counts / 2) / len(row))[places]


@dataclass(frozen=True, eq=False)
class Flatten(InPlace, Step, kind="flatten"):
    """Remove a few `directions`, which are orthonormal in units of `scale`, about a `centre`."""

    centre: Floats
    scale: Floats
    directions: Floats

    keeps_zeros = False

    def rewrite(self, rows: Floats) -> None:
        along = ((rows - self.centre) / self.scale) @ self.directions.T
        rows -= (along @ self.directions) * self.scale
