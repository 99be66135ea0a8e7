"""What the caller knows about a file, as the readers see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from hdlss.data.dataset import Kind
from hdlss.data.labels import missing_codes
from hdlss.data.names import folded

Orientation = Literal["rows", "columns"]
Combination = Literal["sum", "mean", "median", "max", "apart"]


@dataclass(frozen=True)
class Expected:
    """What a trained model looks for in new data, which stands in for a sample sheet."""

    #: For distances, the ids of the training samples.
    features: Sequence[str] = ()
    kind: Kind = "table"
    target: str | None = None


@dataclass(frozen=True)
class Options:
    """The arguments of `hdlss.read`, which documents them."""

    target: str | None = None
    groups: str | None = None
    kind: Kind | None = None
    samples_in: Orientation | None = None
    id_column: str | None = None
    feature_column: str | None = None
    combine: Combination | None = None
    metadata: Sequence[str] = ()
    keep: Sequence[str] = ()
    rank: str | None = None
    quantity: str | None = None
    worksheet: str | None = None
    missing: Sequence[str] = ()
    decimal: str | None = None
    encoding: str | None = None
    expected: Expected | None = None

    @cached_property
    def named(self) -> set[str]:
        """The folded names of the columns that the caller says describe the samples."""
        learned = self.expected.target if self.expected else None
        names = [self.target, self.groups, self.id_column, learned, *self.metadata]
        return {folded(name) for name in names if name}

    def names(self, title: str) -> bool:
        """Tell whether the caller says that a column describes the samples."""
        return folded(title) in self.named

    @cached_property
    def missing_labels(self) -> frozenset[str]:
        """The texts that stand for no value among the annotations."""
        return missing_codes(self.missing, self.keep)

    @cached_property
    def measured(self) -> set[str]:
        """The names that are features whatever they look like."""
        return {*self.keep, *(self.expected.features if self.expected else ())}
