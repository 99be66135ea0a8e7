"""The options that say how a data file is read, shared by the commands that take one."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hdlss.io.dataset import Dataset
    from hdlss.io.options import Expected


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the data file, as ``args.data``, and the options for reading it."""
    parser.add_argument("data", metavar="DATA", help="a table, distance matrix or FASTA file")
    group = parser.add_argument_group("reading the data")
    group.add_argument("--labels", metavar="SHEET", help="sample sheet, matched to the data by id")
    group.add_argument("--target", metavar="COL", help="the column that holds the classes")
    group.add_argument("--groups", metavar="COL", help="the column that names each subject")
    group.add_argument("--kind", choices=["table", "distances", "sequences", "series"])


def read_from_arguments(
    args: argparse.Namespace,
    metadata: Sequence[str | None] = (),
    expected: "Expected | None" = None,
) -> "Dataset":
    """Read the data file; `metadata` names further columns that are not features."""
    from hdlss.io.read import read

    named = [name for name in metadata if name]
    return read(
        args.data,
        args.labels,
        args.target,
        args.groups,
        kind=args.kind,
        metadata=named,
        expected=expected,
    )
