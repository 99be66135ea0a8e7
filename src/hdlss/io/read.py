"""Read a data file, with its sample sheet, into a `Dataset`."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

import numpy as np

from hdlss.audience import option
from hdlss.data.changes import DataChange, warn_of_changes
from hdlss.data.dataset import Dataset, Kind
from hdlss.data.labels import MISSING, blanked
from hdlss.data.names import find_column
from hdlss.data.tables import side_by_side
from hdlss.errors import InputError, check_choice, listed
from hdlss.io.cell_checks import check_cells
from hdlss.io.data_files import data_files, short_names
from hdlss.io.distances_and_objects import as_series, complete_distances, settle_kind
from hdlss.io.exclusions import (
    distinct_names,
    drop_empty_samples,
    drop_summaries,
    exclude_named,
    note_dates,
    refuse_long_table,
    tell_samples_apart,
)
from hdlss.io.formats.sources import load_data, load_sheet
from hdlss.io.missing_codes import check_undeclared_codes
from hdlss.io.options import Combination, Expected, Options, Orientation
from hdlss.io.recodings import set_aside_recodings
from hdlss.io.several_tables import after_first, are_tables, own_names, own_options
from hdlss.io.sheets.attach import attach_sheet
from hdlss.io.sheets.feature_names import name_features
from hdlss.io.sheets.matching import pair_ids
from hdlss.io.sheets.sheet import Sheet
from hdlss.io.stacking import stack
from hdlss.io.targets import settle_labels
from hdlss.io.unfinished_dataset import Draft


def read(
    source: Any,
    labels: Any = None,
    target: str | None = None,
    groups: str | None = None,
    *,
    kind: Kind | None = None,
    samples_in: Orientation | None = None,
    id_column: str | None = None,
    feature_column: str | None = None,
    combine: Combination | None = None,
    metadata: Sequence[str] = (),
    keep: Sequence[str] = (),
    exclude: Sequence[str] = (),
    annotations: Any = None,
    rank: str | None = None,
    quantity: str | None = None,
    worksheet: str | None = None,
    missing: Sequence[str] = (),
    decimal: str | None = None,
    encoding: str | None = None,
    expected: Expected | None = None,
) -> Dataset:
    """Read measurements and their labels, as an instrument or pipeline wrote them.

    The format is told from the content. Whatever is dropped or assumed is listed in the
    result's ``notes``, and a file that could be read in two ways is refused.

    Parameters
    ----------
    source : path, list of paths, data frame, AnnData, array, or list of sequences or of series
        The measurements. The samples of several files, or a folder's, are stacked by feature name,
        and the annotation ``file`` names each one's file. A dict of such sources, or of Datasets,
        is several tables on the same samples, by name.
    labels : path, data frame, pandas Series, dict or list, optional
        The sample sheet, matched by id. A list or a CLS file is matched by position.
    target : str, optional
        The column of the sheet, or of the data, that holds the classes; by default the only one
        that could. Samples without a class are left out.
    groups : str, optional
        The column that names each sample's subject.
    kind : {"table", "distances", "sequences", "series"}, optional
        What the values are. Only series cannot be recognised.
    samples_in : {"rows", "columns"}, optional
        Where the samples lie, if neither the sheet nor the table shows it.
    id_column : str, optional
        The column that holds the sample ids, in the sheet or the data.
    feature_column : str, optional
        In a table with a line for each value, the column that names the feature. `id_column` then
        names the sample's column and `quantity` the value's.
    combine : {"sum", "mean", "median", "max", "apart"}, optional
        What to do with such lines that give one sample and feature different values; ``"apart"``
        takes them for further samples.
    metadata : list of str, optional
        Numeric columns that describe the samples and are not features.
    keep : list of str, optional
        Features or samples that look like annotations, and classes or values that look like a
        code for a missing one, such as ``"null"`` or ``"-999"``.
    exclude : list of str, optional
        Samples or features to leave out; ``*`` stands for any text.
    annotations : path or data frame, optional
        A table of feature ids with gene or metabolite names.
    rank : str, optional
        The rank to take from a table that stacks all taxonomic ranks; species by default.
    quantity : str, optional
        The family of columns (``"iBAQ"``, ``"TPM"``), AnnData layer, or R, MAT or NPZ variable.
    worksheet : str, optional
        The sheet of a workbook that holds the measurements.
    missing : list of str, optional
        Further codes for a missing value, label or group, such as ``"n.d."``.
    decimal : {".", ","}, optional
        The decimal mark, if the numbers leave it open.
    encoding : str, optional
        The encoding of text files, if it is not UTF-8, UTF-16 or Windows-1252.
    expected : Expected, optional
        A model's features, which `Model.predict` gives in place of a sheet.

    Returns
    -------
    Dataset

    Raises
    ------
    InputError
        If a file cannot be read, or could be read in more than one way.

    Warns
    -----
    ReadingWarning
        Once, with the notes that change the data.
    """
    check_choice("samples_in", samples_in, (*get_args(Orientation), None))
    check_choice("combine", combine, (*get_args(Combination), None))
    check_choice("decimal", decimal, (".", ",", None))
    options = Options(
        target=target,
        groups=groups,
        kind=kind or (expected.kind if expected else None),
        samples_in=samples_in,
        id_column=id_column,
        feature_column=feature_column,
        combine=combine,
        metadata=_names(metadata),
        keep=_names(keep),
        rank=rank,
        quantity=quantity,
        worksheet=worksheet,
        missing=_names(missing),
        decimal=decimal,
        encoding=encoding,
        expected=expected,
    )
    data = read_quietly(source, options, labels, annotations, _names(exclude))
    warn_of_changes(data.notes)
    return data


def read_quietly(
    source: Any,
    options: Options,
    labels: Any = None,
    annotations: Any = None,
    exclude: Sequence[str] = (),
) -> Dataset:
    """Read as `read` does, leaving it to the caller to show the notes."""
    check_choice("kind", options.kind, (*get_args(Kind), None))
    if are_tables(source):
        return _read_tables(source, options, labels, annotations, exclude)
    return _read_one(source, options, labels, annotations, exclude, _refuse_unused)


def _read_tables(
    sources: Mapping[str, Any],
    options: Options,
    labels: Any,
    annotations: Any,
    exclude: Sequence[str],
) -> Dataset:
    with _naming(labels):
        by_id = labels is not None and not load_sheet(labels, options).ordered
    tables: dict[str, Dataset] = {}
    unused = set(exclude)
    for name, source in sources.items():
        if isinstance(source, Dataset):
            if exclude or (not tables and (labels is not None or annotations is not None)):
                raise InputError(
                    f"The table {name!r} is read already. Give its labels, annotations and "
                    "exclusions when reading it."
                )
            tables[name] = source
            continue
        own, sheet = own_options(options, name, not tables), labels
        if tables and not by_id:
            own, sheet = after_first(next(iter(tables.values())), own, labels)
        names, unmet = own_names(exclude, name), set[str]()
        try:
            tables[name] = _read_one(
                source, own, sheet, None if tables else annotations, names, unmet.update
            )
        except InputError as error:
            raise InputError(f"In the table {name!r}: {error}") from error.__cause__
        unused -= {given for given, one in zip(exclude, names, strict=True) if one not in unmet}
    _refuse_unused(unused)
    data = side_by_side(tables, pair_ids)
    if options.target:
        data.target = find_column(options.target, data.sheet)
        data.y = data.sheet[data.target]
    if options.groups:
        data.groups = data.column(options.groups)
    if data.y is not None and not options.expected and (data.y == "").any():
        unlabelled = listed(np.array(data.samples)[data.y == ""])
        data.notes.append(DataChange(f"Left out the samples with no class: {unlabelled}."))
        return data.subset(data.y != "")
    return data


def _read_one(
    source: Any,
    options: Options,
    labels: Any,
    annotations: Any,
    exclude: Sequence[str],
    on_unused: Callable[[set[str]], None],
) -> Dataset:
    """Read one table; `on_unused` is given the exclusions that met nothing."""
    with _naming(labels):
        sheet = None if labels is None else load_sheet(labels, options)
    with _naming(annotations):
        names = (
            None
            if annotations is None
            else load_sheet(annotations, Options(encoding=options.encoding))
        )
    paths, notes = data_files(source, [labels, annotations])
    if len(paths) > 1:
        draft, sheet = _stacked(paths, options, sheet, exclude, on_unused)
        data = _finished(draft, sheet, names, options)
    else:
        source = paths[0] if paths else source
        with _naming(source):
            draft, sheet = load_data(source, options, sheet)
            on_unused(_trim(draft, options, exclude))
            _check_some_left([draft])
            data = _finished(draft, sheet, names, options)
    data.notes[:0] = notes
    data.source, data.sources = next(iter(paths), None), paths
    return data


def read_as_it_is(frame: Any, y: Any, kind: Kind | None, metadata: Sequence[str]) -> Dataset:
    """Take a frame whose rows are the samples of `y`, guessing nothing from titles or values."""
    from hdlss.io.formats import frames

    options = Options(kind=kind, metadata=metadata)
    draft = frames.read_as_it_is(frame, options, load_sheet(y, options))
    kind = settle_kind(draft, options)
    if draft.kind == "distances":
        complete_distances(draft)
    elif draft.values.ndim == 2 and not len(draft.features):
        raise InputError("The frame has no numeric columns. Convert its measurements to numbers.")
    check_cells(draft)
    draft.samples.names = distinct_names(draft.samples.names, "sample", draft.notes)
    return _dataset(draft, kind, None, None)


def _names(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names]


@contextmanager
def _naming(source: Any) -> Iterator[None]:
    """Put a file's name before the refusals that concern it."""
    try:
        yield
    except InputError as error:
        if not isinstance(source, str | os.PathLike):
            raise
        raise InputError(f"{Path(source)}: {error}") from error.__cause__


def _stacked(
    paths: list[str],
    options: Options,
    sheet: Sheet | None,
    exclude: Sequence[str],
    on_unused: Callable[[set[str]], None],
) -> tuple[Draft, Sheet | None]:
    drafts, unused = {}, set(exclude)
    for path, name in zip(paths, short_names(paths), strict=True):
        with _naming(path):
            draft, own = load_data(path, options, sheet)
            unused &= _trim(draft, options, exclude)
            if own and own is not sheet:
                attach_sheet(draft, own, options)
            _check_features(draft)
            check_cells(draft, ragged=options.kind == "series")
        drafts[name] = draft
    on_unused(unused)
    _check_some_left(drafts.values())
    return stack(drafts, sheet, options)


def _trim(draft: Draft, options: Options, exclude: Sequence[str]) -> set[str]:
    """Strike off what is excluded or no measurement; return the exclusions that met nothing."""
    if not len(draft.samples):
        raise InputError(f"No samples were found. Check the table, or see {option('samples_in')}.")
    kind = settle_kind(draft, options)
    refuse_long_table(draft)
    unused = exclude_named(draft, exclude)
    if draft.kind != "distances" and kind == "table" and draft.features.named:
        drop_summaries(draft, options.measured)
        note_dates(draft)
    return unused


def _refuse_unused(unused: set[str]) -> None:
    if unused:
        raise InputError(f"There is no sample or feature {listed(sorted(unused))} to exclude.")


def _check_some_left(drafts: Iterable[Draft]) -> None:
    if not any(len(draft.samples) for draft in drafts):
        raise InputError("Every sample was excluded.")


def _check_features(draft: Draft) -> None:
    if draft.values.ndim == 2 and not len(draft.features):
        raise InputError(
            "No features were found: the table has no columns of numbers. Check its separator and "
            f"decimal mark ({option('decimal')}), and that this is not the sample sheet."
        )


def _finished(draft: Draft, sheet: Sheet | None, names: Sheet | None, options: Options) -> Dataset:
    kind = options.kind or draft.kind or "table"
    square = draft.kind == "distances"
    if square:
        check_cells(draft, ragged=True)
        complete_distances(draft)
    if sheet:
        attach_sheet(draft, sheet, options)
    target, groups = settle_labels(draft, options, sheet)
    if kind != "distances":
        set_aside_recodings(draft, target, options)
    _check_features(draft)
    if not square:
        drop_empty_samples(draft)
        check_cells(draft, ragged=kind == "series")
    tell_samples_apart(draft)
    if square and not options.expected:
        draft.features.places, draft.features.names = draft.samples.places, draft.samples.names
    if names:
        name_features(draft, names)
    data = _dataset(draft, kind, target, groups)
    if kind == "table":
        check_undeclared_codes(data.X, options.keep, data.notes)
    return data


def _dataset(draft: Draft, kind: Kind, target: str | None, groups: str | None) -> Dataset:
    X = draft.take_values()
    has_features = kind in ("table", "distances")
    sheet = {title: np.array(texts, str) for title, texts in draft.samples.annotations.items()}
    readable = next(iter(draft.features.annotations.values()), [])
    labels = blanked(readable, MISSING)
    is_labelled = kind == "table" and any(labels) and labels != draft.features.names
    return Dataset(
        X=as_series(X, draft) if kind == "series" else X,
        y=sheet[target] if target else None,
        samples=draft.samples.names,
        features=distinct_names(draft.features.names, "feature", draft.notes)
        if has_features
        else [],
        groups=sheet[groups] if groups else None,
        notes=draft.notes,
        kind=kind,
        assay=draft.assay,
        feature_labels=labels if is_labelled else None,
        sheet=sheet,
        target=target,
        format=draft.format,
    )
