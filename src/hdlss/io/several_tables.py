"""Read several tables on the same samples, each as it would be read alone."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from hdlss.data.dataset import Dataset, is_numbered
from hdlss.data.frames import is_frame
from hdlss.data.tables import SEPARATOR, own_features
from hdlss.io.data_files import data_files
from hdlss.io.options import Options


def are_tables(source: Any) -> bool:
    """Tell a dict of tables from one of sequences or series."""
    return isinstance(source, Mapping) and any(map(_is_table, source.values()))


def _is_table(item: Any) -> bool:
    if isinstance(item, Dataset) or is_frame(item) or len(getattr(item, "shape", ())) == 2:
        return True
    return bool(data_files(item if isinstance(item, list | tuple) else [item])[0])


def own_options(options: Options, name: str, is_first: bool) -> Options:
    """Return the options for one table. Those on a file's layout concern only the first."""
    if expected := options.expected:
        expected = replace(expected, features=own_features(expected.features, name)[1])
    options = replace(options, expected=expected, keep=own_names(options.keep, name))
    if is_first:
        return options
    layout = ["samples_in", "feature_column", "combine", "rank", "quantity", "worksheet"]
    unset: dict[str, Any] = dict.fromkeys(layout)
    return replace(options, **unset)


def own_names(names: Sequence[str], table: str) -> list[str]:
    """Return names as one table knows them: ``protein:IL6`` is its ``IL6``."""
    return [name.removeprefix(f"{table}{SEPARATOR}") for name in names]


def after_first(first: Dataset, options: Options, labels: Any) -> tuple[Options, Any]:
    """Return the options and labels for a further table, given no labels that go by id."""
    if labels is not None and is_numbered(first.samples):
        return options, labels  # all is matched by position
    columns = [*options.metadata, *filter(None, [options.target, options.groups])]
    options = replace(options, groups=None, id_column=None, metadata=columns)
    if first.y is None or is_numbered(first.samples):
        return replace(options, target=None), None
    by_id = dict(zip(first.samples, first.y.tolist(), strict=True))
    return replace(options, target=first.target), by_id
