"""What reading a file gives: values, names, labels and an account of how they were read."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hdlss.data.names import find_column
from hdlss.errors import InputError, counted

Kind = Literal["table", "distances", "sequences", "series"]
Assay = Literal["counts", "composition", "intensities", "spectra"]
Texts = NDArray[Any]

#: The classifiers take these kinds of data under the name of a metric.
KIND_OF_METRIC: dict[str, Kind] = {"precomputed": "distances", "series": "series"}
METRIC_OF_KIND = {kind: metric for metric, kind in KIND_OF_METRIC.items()}


class NamedTable(NamedTuple):
    """One of several tables whose columns stand side by side."""

    name: str
    width: int
    assay: Assay | None = None


@dataclass(eq=False, repr=False)
class Dataset:
    """Samples, with their measurements and annotations.

    Attributes
    ----------
    X : ndarray
        The values as the file has them, one row per sample and NaN where missing. Sequences, and
        series of unequal length, are a one-dimensional array of objects.
    y : ndarray of str, or None
        Each sample's class, as written.
    samples, features : list of str
        Distinct names. Where the file has none they are ``(row 1)`` and ``(column 1)`` onwards.
        The features of a distance matrix are the samples that the distances lead to; sequences
        and series have none.
    groups : ndarray of str, or None
        The subject or other unit that each sample belongs to.
    notes : list of str
        Everything that was dropped or assumed in reading.
    kind : {"table", "distances", "sequences", "series"}
    assay : {"counts", "composition", "intensities", "spectra"} or None
        What the values are, where the format says so.
    feature_labels : list of str, or None
        A gene, taxon or metabolite name beside each feature, empty where unknown.
    sheet : dict of str to ndarray of str
        Every annotation of the samples, in the order of the rows, empty where missing.
    target : str or None
        The annotation that `y` came from.
    source : str or None
        The path of the data file, or of the first of several.
    sources : list of str
        The paths of all the data files.
    format : str or None
        The name of the file's format.
    tables : tuple of (name, width, assay)
        If several tables were read, those whose columns `X` holds, in order. Their features are
        named as ``protein:IL6``.
    """

    X: NDArray[Any]
    y: Texts | None = None
    samples: list[str] = field(default_factory=list)
    features: list[str] = field(default_factory=list)
    groups: Texts | None = None
    notes: list[str] = field(default_factory=list)
    kind: Kind = "table"
    assay: Assay | None = None
    feature_labels: list[str] | None = None
    sheet: dict[str, Texts] = field(default_factory=dict)
    target: str | None = None
    source: str | None = None
    format: str | None = None
    sources: list[str] = field(default_factory=list)
    tables: tuple[NamedTable, ...] = ()

    def __post_init__(self) -> None:
        if self.source and not self.sources:
            self.sources = [self.source]
        shape = self.X.shape if hasattr(self.X, "shape") else (len(self.X),)
        if self.kind in ("table", "distances") and len(shape) != 2:
            raise InputError(
                f"X must be a two-dimensional array for a Dataset of kind {self.kind!r}."
            )
        if not len(self.samples):
            self.samples = numbered("row", shape[0])
        if not len(self.features) and self.kind == "table":
            self.features = numbered("column", shape[1])
        elif not len(self.features) and self.kind == "distances":
            square = shape[1] == shape[0]
            self.features = list(self.samples) if square else numbered("column", shape[1])
        columns = {f"sheet[{title!r}]": texts for title, texts in self.sheet.items()}
        _check_lengths(
            shape[0], "row", samples=self.samples, y=self.y, groups=self.groups, **columns
        )
        if len(self.features) and len(shape) == 2:
            _check_lengths(
                shape[1], "column", features=self.features, feature_labels=self.feature_labels
            )
        if self.tables and sum(table.width for table in self.tables) != shape[-1]:
            raise InputError("The widths of `tables` do not add up to the columns of X.")

    def __repr__(self) -> str:
        width = f" x {len(self.features):,} features" if self.kind == "table" else ""
        return f"<Dataset: {self.kind}, {len(self.samples):,} samples{width}, target {self.target}>"

    def column(self, name: str) -> Texts:
        """Return an annotation of the samples, forgiving letter case and stray spaces."""
        return self.sheet[find_column(name, list(self.sheet))]

    def subset(self, rows: ArrayLike, X: Any = None) -> "Dataset":
        """Return the samples that a mask or a list of positions picks.

        A square distance matrix loses the same columns as rows. `X` gives the values of those
        samples, if they have been taken already.
        """
        picked = np.arange(len(self.samples))[np.asarray(rows)]
        samples = [self.samples[row] for row in picked]
        square = self.kind == "distances" and self.features == self.samples
        if X is None:
            X = self.X[np.ix_(picked, picked)] if square else self.X[picked]
        return replace(
            self,
            X=X,
            y=None if self.y is None else self.y[picked],
            samples=samples,
            features=list(samples) if square else self.features,
            groups=None if self.groups is None else self.groups[picked],
            notes=list(self.notes),
            sheet={name: values[picked] for name, values in self.sheet.items()},
        )


def _check_lengths(count: int, noun: str, **given: Any) -> None:
    for name, values in given.items():
        if values is not None and len(values) != count:
            raise InputError(
                f"X has {counted(count, noun)}, but {name} has "
                f"{counted(len(values), 'entry', 'entries')}. A Dataset needs one for each {noun}."
            )


def is_numbered(names: Sequence[str]) -> bool:
    """Tell whether names only stand for positions, as those of a file without any do."""
    return all(name.startswith(("(column ", "(row ")) for name in names)


def numbered(noun: str, count: int) -> list[str]:
    """Return the names given to rows or columns that have none."""
    return [f"({noun} {number})" for number in range(1, count + 1)]
