"""The options that say how a data file is read, shared by the commands that take one."""

import argparse
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hdlss.errors import InputError, ReadingWarning, listed

if TYPE_CHECKING:
    from hdlss.data.dataset import Dataset
    from hdlss.io.options import Expected
    from hdlss.model.model import Model

_DECIMAL_MARKS = {"point": ".", "comma": ","}


class _DataFiles(argparse.Action):
    """Keep the first path as ``args.data``, and all of them as ``args.data_files``."""

    def __call__(self, parser: Any, args: Any, paths: Any, option: Any = None) -> None:
        args.data_files = list(paths or ())
        args.data = next(iter(args.data_files), None)


def add_reading_arguments(parser: argparse.ArgumentParser, required: bool = True) -> None:
    """Add the data files and the options for reading it."""
    parser.add_argument(
        "data",
        metavar="DATA",
        nargs="+" if required else "*",
        action=_DataFiles,
        help="a table, distances or FASTA; several files, or a folder, are stacked by feature",
    )
    parser.add_argument(
        "--table",
        metavar="NAME=FILE",
        action="append",
        help="a further table on the same samples, matched by id; DATA may be NAME=FILE too",
    )
    add = parser.add_argument_group("the samples and their classes").add_argument
    add("--labels", metavar="SHEET", help="sample sheet, matched to the data by id")
    add("--target", metavar="COL", help="column that holds the classes")
    add("--groups", metavar="COL", help="column that names each sample's subject")
    add(
        "--exclude",
        metavar="NAMES",
        action="append",
        help="samples or features to leave out: A,B or 'ERCC-*' or @FILE with a name on each line",
    )
    add("--annotations", metavar="TABLE", help="feature ids with their gene or metabolite names")

    add = parser.add_argument_group("how to read the file, where it does not say").add_argument
    add("--kind", choices=["table", "distances", "sequences", "series"], help="what it holds")
    add("--samples-in", choices=["rows", "columns"], help="where the samples lie")
    add("--id-column", metavar="COL", help="column that holds the sample ids")
    add("--feature-column", metavar="COL", help="with a line for each value, the feature's column")
    add(
        "--combine",
        choices=["sum", "mean", "median", "max", "apart"],
        help="rule for lines that repeat a sample and feature",
    )
    add("--metadata", metavar="COLS", action="append", help="numeric columns that are not features")
    add(
        "--keep",
        metavar="NAMES",
        action="append",
        help="features mistaken for annotations, or classes and values mistaken for missing",
    )
    add("--rank", help="taxonomic rank to take from MetaPhlAn or Kraken (default: species)")
    add("--quantity", metavar="NAME", help="column or family of columns, layer or variable to read")
    add("--worksheet", metavar="NAME", help="sheet of a workbook that holds the values")
    add("--missing", metavar="CODE", action="append", help="a code for missing, such as n.d.")
    add("--decimal", choices=list(_DECIMAL_MARKS), help="the decimal mark")
    add("--encoding", metavar="NAME", help="encoding of the text, such as shift_jis")


def read_from_arguments(
    args: argparse.Namespace,
    metadata: Sequence[str | None] = (),
    expected: "Expected | None" = None,
    tables: Sequence[str] = (),
) -> "Dataset":
    """Read the data files.

    `metadata` names further columns that are not features, and `tables` are those of a model.
    """
    from hdlss.io.read import read

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ReadingWarning)  # each command prints the notes
        return read(
            _sources(args, tables),
            args.labels,
            args.target,
            args.groups,
            kind=args.kind,
            samples_in=args.samples_in,
            id_column=args.id_column,
            feature_column=args.feature_column,
            combine=args.combine,
            metadata=[*filter(None, metadata), *_names(args.metadata)],
            keep=_names(args.keep),
            exclude=_names(args.exclude),
            annotations=args.annotations,
            rank=args.rank,
            quantity=args.quantity,
            worksheet=args.worksheet,
            missing=args.missing or (),
            decimal=_DECIMAL_MARKS.get(args.decimal),
            encoding=args.encoding,
            expected=expected,
        )


def read_for_model(args: argparse.Namespace, model: "Model") -> "Dataset":
    """Read new samples, looking for what a model was trained on."""
    from hdlss.io.options import Expected

    target = model.provenance.get("settings", {}).get("target")
    expected = Expected(model.features or (), model.kind, target)
    return read_from_arguments(args, expected=expected, tables=[one.name for one in model.tables])


def _sources(args: argparse.Namespace, known: Sequence[str]) -> list[Path] | dict[str, list[Path]]:
    """Return the data's files or, if there are several tables, those of each."""
    named = [_named(text) for text in args.data_files]
    if not (args.table or known or any(name for name, _ in named)):
        return list(map(Path, args.data_files))
    further = [_named(text, surely=True) for text in args.table or ()]
    first = next((name for name, _ in named if name), None)
    if first is None:
        stem = Path(args.data).absolute().name.split(".")[0].replace(":", "-") or "data"
        first = stem if not known or stem in known else known[0]
    tables: dict[str, list[Path]] = {}
    for name, file in [*named, *further]:
        tables.setdefault(name or first, []).append(Path(file))
    if not any(name for name, _ in named) and first in dict(further):
        raise InputError(f"DATA is taken for the table {first!r} too. Give it as NAME=FILE.")
    if known and (unknown := [name for name in tables if name not in known]):
        raise InputError(f"The model has no table {listed(unknown)}, only {listed(known)}.")
    return tables


def _named(text: str, surely: bool = False) -> tuple[str | None, str]:
    """Split ``NAME=FILE``, unless it may be a path."""
    name, _, file = text.partition("=")
    if surely and not (name and file):
        raise InputError(f"--table takes NAME=FILE, such as protein=matrix.tsv, not {text!r}.")
    is_named = surely or (name and file and not Path(text).exists() and Path(file).exists())
    return (name, file) if is_named else (None, text)


def input_files(args: argparse.Namespace) -> list[str | None]:
    """The files that these options name, which no result may replace."""
    lists = [*(args.metadata or ()), *(args.keep or ()), *(args.exclude or ())]
    named = (argument[1:] for argument in lists if argument.startswith("@"))
    paths = [_named(text)[1] for text in args.data_files]
    paths += [_named(text, surely=True)[1] for text in args.table or ()]
    inside = (str(file) for path in paths for file in Path(path).glob("*") if file.is_file())
    return [*paths, *inside, args.labels, args.annotations, *named]


def _names(arguments: list[str] | None) -> list[str]:
    """Expand lists such as ``a,"1,6-anhydroglucose"``, and ``@FILE``."""
    from hdlss.io.cells.records import split_line
    from hdlss.io.cells.text import TextFile

    names = []
    for argument in arguments or []:
        if argument.startswith("@"):
            names += [line.strip() for _, line in TextFile(Path(argument[1:])).lines()]
        else:
            names += split_line(argument, ",")
    return list(filter(None, names))
