"""Read a data file, with its sample sheet, into a `Dataset`."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hdlss.io.dataset import Dataset, Kind
from hdlss.io.options import Expected


def read(
    source: Any,
    labels: Any = None,
    target: str | None = None,
    groups: str | None = None,
    *,
    kind: Kind | None = None,
    metadata: Sequence[str] = (),
    exclude: Sequence[str] = (),
    expected: Expected | None = None,
) -> Dataset:
    """Read a comma-separated table whose first column holds ids."""
    head, *rows = csv.reader(Path(source).read_text().splitlines())
    table = {row[0]: dict(zip(head[1:], row[1:], strict=True)) for row in rows}
    sheet = {}
    if labels is not None:
        names, *records = csv.reader(Path(labels).read_text().splitlines())
        sheet = {row[0]: dict(zip(names[1:], row[1:], strict=True)) for row in records}
    if sheet.keys() & set(head[1:]) or (expected and table.keys() & set(expected.features)):
        table = {sample: {key: row[sample] for key, row in table.items()} for sample in head[1:]}
    named = {target, groups, expected and expected.target, *metadata}
    first = next(iter(table))
    features = [name for name in table[first] if name not in named and name not in exclude]
    annotations = [{**row, **sheet.get(sample, {})} for sample, row in table.items()]
    columns = {
        name: np.array([row[name] for row in annotations])
        for name in annotations[0].keys() - set(features)
    }
    return Dataset(
        X=np.array([[float(row[name] or "nan") for name in features] for row in table.values()]),
        y=columns[target] if target else None,
        samples=list(table),
        features=features,
        groups=columns[groups] if groups else None,
        kind=kind or "table",
        sheet=columns,
        target=target,
        source=str(source),
    )
