"""Which of several tables on the same samples are worth measuring."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class TableResult:
    """One table, by balanced errors on the folds of the headline figure."""

    name: str
    n_features: int
    #: The samples that have it.
    n_samples: int
    alone: float
    alone_interval: tuple[float, float]
    without: float
    without_interval: tuple[float, float]
    #: All tables together against this one alone, and against all others; "same" is within noise.
    together_is: Literal["better", "same", "worse"]
    adding_it_is: Literal["better", "same", "worse"]
