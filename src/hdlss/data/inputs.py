"""All that is known of some samples before their labels. Fitting and predicting both take it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import Any

from hdlss.data.dataset import Dataset, Kind, Texts, numbered
from hdlss.data.variables import Variable, as_variable


@dataclass(frozen=True, eq=False)
class Inputs:
    """Values in rows, with the names of the rows and, if they have any, of the columns."""

    X: Any
    ids: list[str]
    features: list[str]
    kind: Kind = "table"
    #: The files that they came from.
    sources: Sequence[str] = ()
    #: Variables such as age and sex, as written; empty where missing.
    covariates: Mapping[str, Texts] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Dataset, covariates: Iterable[str] = ()) -> "Inputs":
        """Leave a data set's labels behind."""
        known = {name: data.sheet[name] for name in covariates}
        return cls(data.X, data.samples, data.features, data.kind, data.sources, known)

    @cached_property
    def variables(self) -> list[Variable]:
        """The covariates, read as numbers, dates or categories."""
        return [as_variable(name, texts) for name, texts in self.covariates.items()]

    @property
    def column_names(self) -> list[str]:
        """The columns' names, or else those that stand for their positions."""
        return self.features or numbered("column", self.X.shape[1])


def file_names(paths: Sequence[str]) -> str:
    """Name some files without their folders, which may be private."""
    names = ", ".join(PurePath(path).name for path in paths[:3])
    return f"{names} and {len(paths) - 3:,} more" if len(paths) > 3 else names
