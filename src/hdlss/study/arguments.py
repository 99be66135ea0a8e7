"""From what the caller passed to a labelled data set, with one text per sample for each option."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hdlss.audience import by_audience, option
from hdlss.data.changes import warn_of_changes
from hdlss.data.dataset import Dataset, Kind, Texts, is_numbered, numbered
from hdlss.data.frames import in_row_order, is_frame, is_pandas, row_index
from hdlss.data.labels import (
    NO_VALUE,
    BlankedLabels,
    as_texts,
    blanked,
    blanking_notes,
    without_unknown,
)
from hdlss.data.names import find_column, folded
from hdlss.data.per_sample import Index, covariate_columns, per_sample, texts_per_sample
from hdlss.data.tables import side_by_side
from hdlss.data.variables import as_variable
from hdlss.engine.input_checks import check_table
from hdlss.errors import InputError, listed
from hdlss.io.options import Options
from hdlss.io.read import read_as_it_is, read_quietly
from hdlss.io.several_tables import are_tables
from hdlss.io.sheets.matching import pair_ids
from hdlss.io.targets import candidate_targets
from hdlss.numerics.arrays import Bools
from hdlss.study.class_choice import is_technical
from hdlss.study.settings import Settings, column_names
from hdlss.study.stated_design import ids_to_groups

MOST_COVARIATES, MOST_CATEGORIES = 100, 10


@dataclass(frozen=True, eq=False)
class GivenSamples:
    """All samples that the caller gave; the values are shared, not copied."""

    data: Dataset
    #: The caller's own value for each class name.
    class_values: dict[str, Any]
    #: As in `Design.stated`.
    stated: dict[str, Texts]
    #: Which samples are set aside as a test cohort.
    tested: Bools
    #: Annotations of `data`, by their exact names.
    covariates: list[str] | None
    consequences: list[str] | None


def given_samples(data: Any, y: Any, settings: Settings) -> GivenSamples:
    """Read the data if need be, and match the labels and the options to its samples."""
    dataset, values, index = _labelled_dataset(data, y, settings)
    lost = [note for note in dataset.notes if isinstance(note, BlankedLabels)]
    if len(set(values) - {""}) < 2 and lost:
        raise InputError(f"At least two classes are needed. {lost[0]}")
    warn_of_changes(dataset.notes[len(data.notes) if isinstance(data, Dataset) else 0 :])
    tested = _test_rows(dataset, in_row_order(settings.test, "test", index, dataset.samples))
    dataset, covariates = _with_covariates(dataset, index, settings.covariates)
    consequences = [
        find_column(name, dataset.sheet) for name in column_names(settings.consequences)
    ]
    stated = _stated(dataset, index, settings)
    return GivenSamples(dataset, values, stated, tested, covariates or None, consequences or None)


def _with_covariates(data: Dataset, index: Index, given: Any) -> tuple[Dataset, list[str]]:
    """Return the data with the covariates among its annotations, and their names."""
    names = list(dict.fromkeys(find_column(name, data.sheet) for name in column_names(given)))
    if given is not None and not names and len(given):
        columns = covariate_columns(given, data.samples, index)
        data, names = replace(data, sheet=data.sheet | columns), list(columns)
    for name in names:
        variable = as_variable(name, data.sheet[name])
        distinct = len(np.unique(variable.texts[variable.known]))
        if name == data.target or np.array_equal(data.sheet[name], np.asarray(data.y)):
            raise InputError(f"The covariate {name!r} is the class itself. Leave it out.")
        if distinct < 2:
            raise InputError(f"The covariate {name!r} has no two different values. Leave it out.")
        if variable.numbers is None and distinct > max(MOST_CATEGORIES, len(data.samples) / 2):
            raise InputError(
                f"The covariate {name!r} is neither numbers nor a few categories: it has "
                f"{distinct:,} different texts, such as {listed(variable.texts[:3])}."
            )
    if len(names) > MOST_COVARIATES:
        raise InputError(
            f"There are {len(names):,} covariates, and at most {MOST_COVARIATES} are taken. "
            "Give so many as features."
        )
    return data, names


def _labelled_dataset(
    data: Any, y: Any, settings: Settings
) -> tuple[Dataset, dict[str, Any], Index]:
    kind = settings.kind
    if isinstance(data, Dataset):
        dataset = replace(data, kind=kind) if kind not in (None, data.kind) else data
    elif are_tables(data) and not (y is None or isinstance(y, str)):
        dataset = _tables_as_given(data, y, settings)
    elif kind in (None, "table") and _is_bare_table(data):
        X = check_table(data, allow_nan=True)
        dataset = Dataset(X, samples=numbered("row", X.shape[0]))
    else:
        dataset = _read(data, y, kind, settings)
    index = row_index(data) if is_pandas(data) and len(data) == len(dataset.samples) else None
    target, is_read = (
        dataset.target,
        dataset.format is not None and (y is None or isinstance(y, str)),
    )
    if isinstance(y, str):
        y, target = (dataset.y if y == target else dataset.column(y)), y
    elif y is None:
        y = dataset.y
    else:
        target = name if isinstance(name := getattr(y, "name", None), str) and name else None
    if y is None:
        raise InputError(_no_target_message(dataset))
    given = per_sample(y, dataset.samples, index, "y")
    labels = written = as_texts(given).tolist()
    if not is_read:  # reading has already settled which words are classes
        keep = _classes(settings)
        labels = without_unknown(blanked(written, NO_VALUE - set(keep)), keep)
    remedy = "classes=[...], naming every class"
    notes = dataset.notes + blanking_notes(written, labels, target or "y", lambda _: remedy)
    texts = np.array(labels)
    values = dict(zip(texts.tolist(), given.tolist(), strict=True))
    return replace(dataset, y=texts, target=target, notes=notes), values, index


def _read(data: Any, y: Any, kind: Kind | None, settings: Settings) -> Dataset:
    columns = settings.columns
    if y is None or isinstance(y, str):
        return read_quietly(
            data, Options(target=y, kind=kind, metadata=columns, keep=_classes(settings))
        )
    if is_frame(data):
        # With more or fewer labels than rows, the samples may be the columns.
        y = in_row_order(y, "y", row_index(data)) if len(y) != data.shape[1] else y
        if len(y) == len(data):
            return read_as_it_is(data, np.ravel(y), kind, columns + _own_column(data, y))
    one_each = hasattr(data, "__len__") and not isinstance(data, str) and len(data) == len(y)
    dataset = read_quietly(data, Options(kind=kind, metadata=columns))
    if one_each and len(dataset.samples) < len(y):
        raise InputError(
            f"Only {len(dataset.samples):,} of the {len(y):,} samples could be read, so y no "
            f"longer matches them; remove the others from both. {' '.join(dataset.notes)}"
        )
    return dataset


def _tables_as_given(sources: Mapping[str, Any], y: Any, settings: Settings) -> Dataset:
    """Join tables that come with their labels, guessing nothing about frames and arrays."""

    def table(source: Any) -> Dataset:
        if isinstance(source, Dataset):
            return source
        if _is_bare_table(source):
            return Dataset(check_table(source, allow_nan=True))
        if not is_frame(source):
            return read_quietly(source, Options(kind=settings.kind, metadata=settings.columns))
        # A column titled as the labels are would give them away.
        own = [name] if isinstance(name := getattr(y, "name", None), str) else []
        data = read_as_it_is(source, np.zeros(len(source)), settings.kind, settings.columns + own)
        index = row_index(source)
        return replace(data, samples=index) if index and is_numbered(data.samples) else data

    tables = {name: table(source) for name, source in sources.items()}
    data = side_by_side(tables, pair_ids)
    name, first = next(iter(tables.items()))
    by_id = set(row_index(y) or ()) >= set(data.samples)
    if len(first.samples) < len(data.samples) and not by_id:
        raise InputError(
            f"The first table, {name!r}, lacks some samples, so their order is open. Give y as a "
            "pandas Series with every sample's id, or put a table that has them all first."
        )
    return data


def _classes(settings: Settings) -> list[str]:
    return [] if settings.classes is None else list(map(str, settings.classes))


def _own_column(frame: Any, y: Any) -> list[str]:
    """Return the title of the frame's column that `y` was taken from, if it is still there."""
    name = getattr(y, "name", None)
    if not isinstance(name, str) or list(frame.columns).count(name) != 1:
        return []
    labels = np.asarray(in_row_order(y, "y", row_index(frame)))
    return [name] if np.array_equal(as_texts(np.asarray(frame[name])), as_texts(labels)) else []


def _is_bare_table(data: Any) -> bool:
    """Whether the data are numbers without names, which need no reading and must not be copied."""
    if isinstance(data, np.ndarray):
        return data.dtype.kind in "fiub"
    return hasattr(data, "tocsc")


def _no_target_message(data: Dataset) -> str:
    if candidates := candidate_targets(data):
        how = by_audience(command=option("target"), python=option("y"))
        return f"Name the column that holds the classes with {how}: {listed(candidates, 20)}?"
    return "The samples have no classes. " + by_audience(
        command="Give a sample sheet with --labels and name its column with --target.",
        python="Pass y, or read the data with a sample sheet.",
    )


def _stated(data: Dataset, index: Index, settings: Settings) -> dict[str, Texts]:
    groups = data.groups if settings.groups is None else settings.groups
    if settings.group_pattern is not None:
        if groups is not None:
            raise InputError(
                f"{option('groups')} and {option('group_pattern')} both name the subjects; "
                "give one."
            )
        assert data.y is not None
        wanted = [bool(name) and not is_technical(name) for name in data.y]
        ids = np.array(data.samples, dtype=object)
        ids[wanted] = ids_to_groups(ids[wanted].tolist(), settings.group_pattern)
        groups = ids

    def texts(keyword: str, value: Any) -> Texts:
        if isinstance(value, str):
            return data.column(value)
        return texts_per_sample(value, data.samples, index, keyword)

    given = [
        ("group", "groups", groups),
        ("replicate", "replicates", settings.replicates),
        ("batch", "batch", settings.batch),
        ("site", "site", settings.site),
    ]
    return {name: texts(keyword, value) for name, keyword, value in given if value is not None}


def _test_rows(data: Dataset, test: Any) -> Bools:
    if test is None:
        return np.zeros(len(data.samples), dtype=bool)
    if not isinstance(test, str):
        mask = np.asarray(test)
        if mask.dtype != bool or mask.shape != (len(data.samples),):
            raise InputError("test must be 'COLUMN=VALUE', or one True or False for each sample.")
        return mask
    name, _, value = test.partition("=")
    if not value:
        raise InputError(
            f"{option('test')} takes COLUMN=VALUE, such as cohort=validation, not {test!r}."
        )
    column = data.column(name)
    rows = np.array([folded(text) == folded(value) for text in column])
    if not rows.any():
        known = listed(sorted(set(column.tolist()) - {""}), 10)
        raise InputError(
            f"{option('test')} finds no sample whose {name!r} is {value!r}. There are: {known}."
        )
    return rows
