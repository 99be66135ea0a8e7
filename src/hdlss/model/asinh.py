"""The step that keeps one extreme marker from deciding a scorecard."""

from dataclasses import dataclass

import numpy as np

from hdlss.model.step import Step
from hdlss.numerics.arrays import Floats, Table, dense


@dataclass(frozen=True, eq=False)
class Asinh(Step, kind="asinh"):
    """Take ``asinh((x - centre) / scale)``: straight near the centre, a logarithm far from it."""

    centre: Floats
    scale: Floats

    def apply(self, X: Table) -> Floats:
        gaps = np.subtract(dense(X), self.centre, dtype=np.float64)
        gaps /= self.scale
        return np.arcsinh(gaps, out=gaps)
