"""``hdlss predict``: classify new samples with a saved model."""

import argparse
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hdlss.cli.reading import add_reading_arguments, read_from_arguments
from hdlss.cli.terminal import print_notes
from hdlss.errors import InputError

if TYPE_CHECKING:
    from hdlss.io.dataset import Dataset
    from hdlss.predictor.model import Model, Prediction


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.epilog = (
        "Prints CSV: sample, predicted, then one probability per class. With --labels or --target "
        "the predictions are also scored against the known classes."
    )
    parser.add_argument("model", metavar="MODEL", help="the model.hdlss of an analysis")
    add_reading_arguments(parser)
    parser.add_argument(
        "--force", action="store_true", help="classify even data that seems on another scale"
    )
    parser.add_argument(
        "--out", metavar="DIR", help="also write the predictions, and a report if they are scored"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results in DIR")
    scoring = parser.add_argument_group("scoring against known classes")
    scoring.add_argument("--positive", metavar="CLASS", help="by default, as in training")
    scoring.add_argument(
        "--prevalence", type=float, metavar="P", help="give predictive values at this prevalence"
    )


def run(args: argparse.Namespace) -> None:
    """Classify the data file, and score the predictions if its classes are given."""
    from hdlss.io.model_file import load
    from hdlss.io.options import Expected
    from hdlss.io.output import check_folder, new_folder, write_csv

    _refuse_mix_ups(args)
    if args.out:
        check_folder(args.out, args.overwrite)
    model = load(args.model)
    target = model.provenance.get("settings", {}).get("target")
    data = read_from_arguments(args, expected=Expected(model.features or (), model.kind, target))
    print_notes(data.notes)
    prediction = model.classify(data, force=args.force)
    print_notes(prediction.notes)

    if args.labels or args.target or args.positive or args.prevalence is not None:
        _score(model, data, args)
    elif args.out:
        with new_folder(args.out, args.overwrite) as folder:
            write_csv(folder / "predictions.csv", _columns(prediction))
    write_csv(sys.stdout, _columns(prediction))


def _refuse_mix_ups(args: argparse.Namespace) -> None:
    if Path(args.data).suffix == ".hdlss":
        raise InputError(f"The model comes first: hdlss predict {args.data} DATA")
    if args.out and Path(args.out).suffix.lower() in (".csv", ".tsv", ".txt", ".xlsx"):
        raise InputError(
            f"--out names a folder, and {args.out} looks like a file. For one CSV file, "
            "redirect the output: > predictions.csv"
        )


def _columns(prediction: "Prediction") -> list[tuple[str, Any]]:
    probabilities = zip(map(str, prediction.classes), prediction.probabilities.T, strict=True)
    predicted = [str(name) for name in prediction.predicted]
    return [("sample", prediction.samples), ("predicted", predicted), *probabilities]


def _score(model: "Model", data: "Dataset", args: argparse.Namespace) -> None:
    from hdlss.report.terminal import print_validation
    from hdlss.study.validation import validate

    validation = validate(
        model,
        data,
        positive=args.positive,
        prevalence=args.prevalence,
        force=args.force,
        command=args.command_line,
    )
    if args.out:
        validation.write(args.out, overwrite=args.overwrite)
    with redirect_stdout(sys.stderr):  # standard output holds the CSV alone
        print_validation(validation)
