"""From what the caller passed to the samples that are analysed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdlss.engine.inputs import check_table, in_row_order, row_index
from hdlss.errors import InputError, counted, listed
from hdlss.io.dataset import Dataset, Kind, Texts, folded, numbered
from hdlss.io.read import read, read_as_it_is
from hdlss.io.targets import NO_LABEL, no_label_note
from hdlss.numerics.arrays import Bools, Table
from hdlss.numerics.distances import check_distance_matrix
from hdlss.preprocessing.copies import take_rows
from hdlss.study import classes as class_names
from hdlss.study.design import Design, codes, given_design, ids_to_groups
from hdlss.study.hidden_groups import names_subjects
from hdlss.study.parts import Check, Cohort
from hdlss.study.settings import Settings, check_prevalence

_MISSING_LABELS = {"", "NA", "N/A", "<NA>", "NaN", "nan", "NaT"}
#: The ids of a pandas frame's rows, which a series of labels or groups may go by.
Index = list[str] | None


@dataclass(frozen=True, eq=False)
class Selection:
    """The samples to learn from, and those kept aside."""

    data: Dataset
    #: Its units are those that the user gave.
    cohort: Cohort
    design: Design
    #: The classes as the caller's own values, which the model gives back.
    class_values: NDArray[Any]
    quality_controls: Table | None
    test: Dataset | None
    checks: list[Check]
    notes: list[str]


def as_dataset(
    data: Any, y: Any, kind: Kind | None, settings: Settings
) -> tuple[Dataset, dict[str, Any], Index]:
    """Return a labelled `Dataset` that shares the caller's values, and each class's own value.

    Last comes the index of the caller's frame, if its rows are the samples.
    """
    if isinstance(data, Dataset):
        dataset = replace(data, kind=kind) if kind not in (None, data.kind) else data
    elif kind in (None, "table") and _is_bare_table(data):
        X = check_table(data, allow_nan=True)
        dataset = Dataset(X, samples=numbered("row", X.shape[0]))
    else:
        dataset = _read(data, y, kind, settings)
    index = row_index(data) if hasattr(data, "iloc") and len(data) == len(dataset.samples) else None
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
    given = _per_sample(y, dataset, index, "y")
    written = _texts(given)
    # Reading has already settled which words are classes.
    words = set() if is_read else _MISSING_LABELS - set(_classes(settings))
    texts, notes = _blanked(written, words), dataset.notes
    if blanked := [text for text in written[written != texts].tolist() if text.strip()]:
        notes = [*notes, no_label_note(blanked, target or "y", "classes=[...], naming every class")]
    values = dict(zip(texts.tolist(), given.tolist(), strict=True))
    return replace(dataset, y=texts, target=target, notes=notes), values, index


def select_samples(
    data: Dataset, values: dict[str, Any], index: Index, settings: Settings
) -> Selection:
    """Leave out what cannot be analysed, set the test cohort aside, and account for both."""
    assert data.y is not None
    y, notes = data.y, list(data.notes)
    groups, replicates, batches = _annotations(data, index, settings)
    if len(set(y.tolist()) - {""}) < 2 and (lost := [note for note in notes if NO_LABEL in note]):
        raise InputError(f"At least two classes are needed. {lost[0]}")
    rows = class_names.choose_rows(y, settings.classes, notes)
    rows &= _measured(data, rows, notes)
    checks = class_names.check_spelling(y[rows])
    tested = _test_rows(data, in_row_order(settings.test, "test", index, data.samples))
    kept = rows & ~tested
    if not kept.any():
        raise InputError("--test leaves no samples to learn from.")

    def some(texts: Texts | None, rows: Bools) -> Texts | None:
        return None if texts is None else texts[rows]

    units = np.full(len(y), -1)
    units[rows] = given_design(
        codes(y[rows]), some(groups, rows), some(replicates, rows), None
    ).units
    kept = class_names.testable_rows(y, units, kept, notes)
    class_values = _in_order([values[name] for name in dict.fromkeys(y[kept].tolist())])
    names = {values[name]: name for name in set(y[kept].tolist())}
    classes = tuple(names[value] for value in class_values.tolist())
    check_prevalence(settings.prevalence, len(classes))

    labels = np.array([classes.index(name) for name in y[kept]])
    annotations = [some(texts, kept) for texts in (groups, replicates, batches)]
    design = given_design(labels, *annotations)
    checks += _check_group_sizes(*annotations[:2])
    training = _subset(data, kept)
    cohort = Cohort(
        tuple(training.samples),
        labels,
        classes,
        class_names.choose_positive(classes, settings.positive, notes),
        design.units,
        *(None if texts is None else tuple(texts.tolist()) for texts in annotations),
    )

    test = None
    if settings.test is not None:
        tested = _unseen(tested & np.isin(y, classes), units, kept, data.samples, notes)
        if groups is None and not settings.independent:
            for name in filter(names_subjects, data.sheet):
                tested = _unseen(tested, codes(data.sheet[name]), kept, data.samples, notes)
        test = _test_cohort(replace(data, groups=units.astype(str)), tested, kept)
    pooled = np.isin(y, list(filter(class_names.is_pooled, set(y.tolist()) - set(classes))))
    controls = data.X[pooled & ~tested] if data.kind == "table" and pooled.any() else None
    return Selection(training, cohort, design, class_values, controls, test, checks, notes)


def _read(data: Any, y: Any, kind: Kind | None, settings: Settings) -> Dataset:
    test = settings.test.partition("=")[0] if isinstance(settings.test, str) else None
    options = settings.groups, settings.replicates, settings.batch, test
    columns = [option for option in options if isinstance(option, str)]
    if y is None or isinstance(y, str):
        return read(data, target=y, kind=kind, metadata=columns, keep=_classes(settings))
    if hasattr(data, "columns"):
        # With more or fewer labels than rows, the samples may be the columns.
        y = in_row_order(y, "y", row_index(data)) if len(y) != data.shape[1] else y
        if len(y) == len(data):
            return read_as_it_is(data, np.ravel(y), kind, columns + _own_column(data, y))
    one_each = hasattr(data, "__len__") and not isinstance(data, str) and len(data) == len(y)
    dataset = read(data, kind=kind, metadata=columns)
    if one_each and len(dataset.samples) < len(y):
        raise InputError(
            f"Only {len(dataset.samples):,} of the {len(y):,} samples could be read, so y no "
            f"longer matches them; remove the others from both. {' '.join(dataset.notes)}"
        )
    return dataset


def _classes(settings: Settings) -> list[str]:
    return [] if settings.classes is None else list(map(str, settings.classes))


def _own_column(frame: Any, y: Any) -> list[str]:
    """Return the title of the frame's column that `y` was taken from, if it is still there."""
    name = getattr(y, "name", None)
    if not isinstance(name, str) or list(frame.columns).count(name) != 1:
        return []
    labels = np.asarray(in_row_order(y, "y", row_index(frame)))
    return [name] if np.array_equal(_texts(np.asarray(frame[name])), _texts(labels)) else []


def _is_bare_table(data: Any) -> bool:
    """Whether the data are numbers without names, which need no reading and must not be copied."""
    if isinstance(data, np.ndarray):
        return data.dtype.kind in "fiub"
    return hasattr(data, "tocsc")


def _per_sample(values: Any, data: Dataset, index: Index, option: str) -> NDArray[Any]:
    """Return one value for each sample; a pandas series is matched to them by its index."""
    values = in_row_order(values, option, index, data.samples)
    # A list goes through objects, or NumPy would turn the numbers among words into words.
    array = np.array(values, dtype=object) if isinstance(values, list) else np.asarray(values)
    array = array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array
    if array.shape != (len(data.samples),):
        raise InputError(
            f"{option} needs one value for each of the {len(data.samples):,} samples, "
            f"but has the shape {array.shape}."
        )
    return array


def _texts(values: NDArray[Any]) -> Texts:
    """Return values as text, empty for None, NaN and pandas' NA but not for the words."""

    def text(one: Any) -> str:
        is_missing = one is None or (not isinstance(one, str) and str(one) in _MISSING_LABELS)
        return "" if is_missing else str(one)

    return np.array(list(map(text, values.tolist())))


def _blanked(texts: Texts, codes: set[str]) -> Texts:
    return np.array(["" if text.strip() in codes else text for text in texts.tolist()])


def _in_order(values: list[Any]) -> NDArray[Any]:
    try:
        return np.array(sorted(values))
    except TypeError:
        raise InputError(f"y mixes kinds of label, such as {listed(map(repr, values))}.") from None


def _no_target_message(data: Dataset) -> str:
    from hdlss.io.targets import candidate_targets

    if candidates := candidate_targets(data):
        return f"Name the column that holds the classes with --target: {listed(candidates, 20)}?"
    return (
        "The samples have no classes. Give a sample sheet with --labels and name its column with "
        "--target; in Python, pass y."
    )


def _annotations(data: Dataset, index: Index, settings: Settings) -> list[Texts | None]:
    groups = data.groups if settings.groups is None else settings.groups
    if settings.group_pattern is not None:
        if groups is not None:
            raise InputError("--groups and --group-pattern both name the subjects; give one.")
        assert data.y is not None
        wanted = [bool(name) and not class_names.is_technical(name) for name in data.y]
        ids = np.array(data.samples, dtype=object)
        ids[wanted] = ids_to_groups(ids[wanted].tolist(), settings.group_pattern)
        groups = ids
    given = {"groups": groups, "replicates": settings.replicates, "batch": settings.batch}

    def texts(option: str, value: Any) -> Texts:
        if isinstance(value, str):
            return data.column(value)
        return _blanked(_texts(_per_sample(value, data, index, option)), _MISSING_LABELS)

    return [None if value is None else texts(option, value) for option, value in given.items()]


def _measured(data: Dataset, rows: Bools, notes: list[str]) -> Bools:
    """Return which samples have any value, and note those of `rows` that have none."""
    empty = np.zeros_like(rows)
    if data.kind == "table" and isinstance(data.X, np.ndarray) and data.X.dtype.kind == "f":
        for row in np.flatnonzero(rows & np.isnan(data.X[:, :100]).all(axis=1)):
            empty[row] = np.isnan(data.X[row]).all()
    if not (rows & ~empty).any():
        raise InputError("Every value of the table is missing.")
    if empty.any():
        names = listed(np.array(data.samples)[empty])
        notes.append(f"Left out {counted(int(empty.sum()), 'sample')} without any value: {names}.")
    return ~empty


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
        raise InputError(f"--test takes COLUMN=VALUE, such as cohort=validation, not {test!r}.")
    column = data.column(name)
    rows = np.array([folded(text) == folded(value) for text in column])
    if not rows.any():
        known = listed(sorted(set(column.tolist()) - {""}), 10)
        raise InputError(f"--test finds no sample whose {name!r} is {value!r}. There are: {known}.")
    return rows


def _unseen(tested: Bools, units: Texts, kept: Bools, ids: list[str], notes: list[str]) -> Bools:
    seen = tested & np.isin(units, units[kept])
    if seen.any():
        notes.append(
            f"Left {counted(int(seen.sum()), 'sample')} out of the test cohort, since the model "
            f"learns from the same subjects: {listed(np.array(ids)[seen])}."
        )
    if not (tested & ~seen).any():
        raise InputError(
            "The test cohort is empty: each of its samples is unlabelled, of a class that is not "
            "analysed, or from a subject that is also in training. If a column only seems to "
            "name subjects, give --independent."
        )
    return tested & ~seen


def _subset(data: Dataset, rows: Bools) -> Dataset:
    if data.kind == "distances":
        data = replace(data, X=check_distance_matrix(data.X, data.samples))
    if data.kind != "table":
        return data.subset(rows)
    X = check_table(data.X, allow_nan=True)
    if rows.all():
        return replace(data, X=X)
    return data.subset(rows, take_rows(X, rows))


def _test_cohort(data: Dataset, tested: Bools, kept: Bools) -> Dataset:
    test = replace(_subset(data, tested), notes=[])
    if data.kind != "distances":
        return test
    to_training = check_distance_matrix(data.X, data.samples)[np.ix_(tested, kept)]
    return replace(test, X=to_training, features=np.array(data.samples)[kept].tolist())


def _check_group_sizes(groups: Texts | None, replicates: Texts | None) -> list[Check]:
    return [
        Check(
            f"single-{option}",
            "warning",
            f"Every {noun} has one sample",
            f"No two samples share a value of --{option}, so it keeps nothing together.",
            f"If some samples share a {noun}, name the column that says so; --group-pattern can "
            "take a subject out of the sample ids.",
        )
        for option, noun, values in [
            ("groups", "subject", groups),
            ("replicates", "specimen", replicates),
        ]
        if values is not None and codes(values).max() + 1 == len(values)
    ]
