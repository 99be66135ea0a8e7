"""``hdlss adapt``: make a model for a new site from its samples."""

import argparse
from pathlib import Path

from hdlss.cli.reading import add_reading_arguments, input_files, read_for_model
from hdlss.cli.terminal import print_notes, tell
from hdlss.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.epilog = (
        "The samples need no classes. With --labels or --target, those that have one set the "
        "threshold, and are left out of every later score."
    )
    parser.add_argument("model", metavar="MODEL", help="the model.hdlss of an analysis")
    add_reading_arguments(parser)
    parser.add_argument("--out", metavar="NEW.hdlss", required=True, help="the new model's file")
    parser.add_argument("--overwrite", action="store_true", help="replace that file if it exists")


def run(args: argparse.Namespace) -> None:
    """Adapt the model to the data file, and save the result."""
    from hdlss import wording
    from hdlss.io.model_file import load, write_model
    from hdlss.io.output import new_file
    from hdlss.model.adaptation.adapt import adapted

    if Path(args.data).suffix == ".hdlss":
        raise InputError(f"The model comes first: hdlss adapt {args.data} DATA --out NEW.hdlss")
    _check_destination(args)
    model = load(args.model)
    data = read_for_model(args, model)
    print_notes(data.notes)
    local, findings = adapted(model, data, data.y if args.labels or args.target else None)
    print_notes(wording.sentences(findings))
    with new_file(args.out, args.overwrite) as scratch:
        write_model(local, scratch)
    if local.holds_training_rows:
        print_notes([f"{args.out} holds training samples: share it only as you would the data."])
    tell(f"Wrote {args.out}")


def _check_destination(args: argparse.Namespace) -> None:
    out = Path(args.out)
    if not out.is_file():
        return
    inputs = [Path(file) for file in (args.model, *input_files(args)) if file]
    if any(file.exists() and out.samefile(file) for file in inputs):
        raise InputError(
            f"{out} is an input, and the new model would replace it; choose another --out"
        )
    if out.suffix != ".hdlss":
        raise InputError(f"{out} exists and is not a model; choose another --out")
    if not args.overwrite:
        raise InputError(f"{out} exists; choose another --out, or pass --overwrite")
