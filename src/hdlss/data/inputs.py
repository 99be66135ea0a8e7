"""All that is known of some samples before their labels. Fitting and predicting both take it."""

from dataclasses import dataclass
from typing import Any

from hdlss.data.dataset import Dataset, Kind, numbered


@dataclass(frozen=True, eq=False)
class Inputs:
    """Values in rows, with the names of the rows and, if they have any, of the columns."""

    X: Any
    ids: list[str]
    features: list[str]
    kind: Kind = "table"
    #: The file that they came from.
    source: str | None = None

    @classmethod
    def of(cls, data: Dataset) -> "Inputs":
        """Leave a data set's labels behind."""
        return cls(data.X, data.samples, data.features, data.kind, data.source)

    @property
    def column_names(self) -> list[str]:
        """The columns' names, or else those that stand for their positions."""
        return self.features or numbered("column", self.X.shape[1])
