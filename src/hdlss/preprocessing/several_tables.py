"""Prepare several tables apart, and bring their features to about the same spread."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from hdlss.data.dataset import Dataset
from hdlss.data.finding import Finding
from hdlss.data.tables import spans, without_values
from hdlss.errors import InputError
from hdlss.model.by_table import ByTable, as_slice
from hdlss.model.preparation import InPlace
from hdlss.numerics.arrays import Bools, Ints, Table
from hdlss.preprocessing.base import Preparer
from hdlss.preprocessing.columns import SomeRows, known_deviations, per_column, spaced
from hdlss.preprocessing.imputation import Imputer
from hdlss.preprocessing.preparation import Preparation, choose_preparation

FEWEST_SAMPLES = 4
_ROWS_FOR_A_SPREAD = 30


class PreparedTable(NamedTuple):
    """One table's name, its width before any panel was taken, its preparation and its gain."""

    name: str
    width: int
    preparation: Preparation
    gain: float


class _EachTable(Preparer):
    """Learn each table's steps from the training rows that have it."""

    def __init__(self, tables: Sequence[PreparedTable], owners: Ints, whole: bool) -> None:
        self.tables, self.owners, self.whole = tables, owners, whole

    def learn(self, X: Table) -> list[InPlace]:
        X, train = (X.X, X.rows) if isinstance(X, SomeRows) else (X, np.ones(len(X), dtype=bool))
        return [self.step([self._steps(number, X, train) for number in range(len(self.tables))])]

    def step(self, steps: Sequence[Sequence[InPlace | Preparer]]) -> ByTable:
        own = tuple(tuple(step for step in one if isinstance(step, InPlace)) for one in steps)
        return ByTable(self.owners, own, tuple(one.gain for one in self.tables), self.whole)

    def _steps(self, number: int, X: Table, train: Bools) -> Sequence[InPlace | Preparer]:
        preparation, columns = (
            self.tables[number].preparation,
            np.flatnonzero(self.owners == number),
        )
        if not preparation.learns or not len(columns):
            return preparation.parts
        values = X[:, as_slice(columns)]
        rows = train & ~(without_values(values) & self.whole)
        return preparation.fit(values, rows if rows.any() else train)[0]


@dataclass(frozen=True, eq=False)
class JointPreparation(Preparation):
    """The preparations of tables that stand side by side. Its first step is a `ByTable`."""

    tables: tuple[PreparedTable, ...] = ()
    #: As in `ByTable`.
    owners: Ints = field(default_factory=lambda: np.zeros(0, np.int16))
    whole: bool = True
    #: Whether some sample lacks a table, and so gets its training means.
    fills: bool = False

    def __post_init__(self) -> None:
        each = _EachTable(self.tables, self.owners, self.whole)
        own = [table.preparation for table in self.tables]
        first = each if any(one.learns for one in own) else each.step([one.parts for one in own])
        object.__setattr__(self, "parts", (first, *[Imputer("mean")] * self.fills))

    def without(self, columns: Ints) -> "JointPreparation":
        tables = [
            table._replace(preparation=table.preparation.without(own)) if len(own) else table
            for table, own in zip(self.tables, self._within_tables(columns), strict=True)
        ]
        return replace(self, tables=tuple(tables))

    def narrowed(self, columns: Ints) -> "JointPreparation":
        tables = [
            table._replace(preparation=table.preparation.narrowed(own))
            for table, own in zip(self.tables, self._within_tables(columns), strict=True)
        ]
        return replace(self, tables=tuple(tables), owners=self.owners[columns])

    def _within_tables(self, columns: Ints) -> list[Ints]:
        """Return, for each table, the places in it of those columns that are its own."""
        return [
            np.flatnonzero(self.owners == number).searchsorted(
                columns[self.owners[columns] == number]
            )
            for number in range(len(self.tables))
        ]


def preparation_for(
    data: Dataset,
    transform: str = "auto",
    *,
    qc: Table | None = None,
    panel: bool = False,
    metric: str | None = None,
) -> Preparation:
    """Do as `choose_preparation` for a data set of one table or several."""

    def choose(X: Table, assay: str | None, span: slice, transform: str) -> Preparation:
        controls = None if qc is None else qc[:, span]
        if controls is not None and data.tables:
            controls = controls[~without_values(controls)]
        features = data.features[span]
        return choose_preparation(
            X, transform, assay=assay, features=features, qc=controls, panel=panel, metric=metric
        )

    if not data.tables:
        return choose(data.X, data.assay, slice(None), transform)
    tables, findings, fills = [], [], False
    for (name, width, assay), span in zip(data.tables, spans(data.tables), strict=True):
        lacking = without_values(data.X[:, span])
        X = data.X[~lacking, span] if lacking.any() else data.X[:, span]
        if len(X) < min(FEWEST_SAMPLES, len(lacking)):
            raise InputError(f"Only {len(X)} of the samples have the table {name!r}. Leave it out.")
        try:
            own = choose(X, assay, span, transform)
            if panel and lacking.any() and any(isinstance(part, Imputer) for part in own.parts):
                # A few markers cannot tell a sample that lacks the table from a faint one.
                own = choose(X, assay, span, f"{transform},impute-mean")
        except InputError as error:
            raise InputError(f"In the table {name!r}: {error}") from None
        tables.append(PreparedTable(name, width, own, _gain(X, own)))
        findings.append(Finding("table-prepared", table=name, width=width, steps=own.findings))
        fills |= bool(lacking.any())
    joint = JointPreparation(
        "; ".join(f"{table.name}: {table.preparation.name}" for table in tables),
        findings=(*findings, Finding("tables-joined", fills=fills)),
        tables=tuple(tables),
        owners=np.repeat(np.arange(len(tables), dtype=np.int16), [one.width for one in tables]),
        whole=not panel,
        fills=fills,
    )
    tested = [
        table._replace(preparation=table.preparation.for_tests or table.preparation)
        for table in tables
    ]
    return replace(
        joint, for_tests=None if tested == tables else replace(joint, tables=tuple(tested))
    )


def _gain(X: Table, preparation: Preparation) -> float:
    """Return the power of two that gives a typical feature a spread of about one.

    Like the constants of the other steps, it is rounded so as to follow the unit, not the samples.
    """
    ready = preparation.fit(X[spaced(len(X), _ROWS_FOR_A_SPREAD)])[1]
    spreads = per_column(known_deviations, ready)
    varying = spreads[spreads > 1e-6 * spreads.max()]
    return float(2.0 ** -np.rint(np.log2(np.median(varying)))) if len(varying) else 1.0
