"""``hdlss predict``: classify new samples with a saved model."""

import argparse
import io
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hdlss.cli.reading import add_reading_arguments, input_files, read_from_arguments
from hdlss.cli.terminal import print_notes
from hdlss.errors import InputError
from hdlss.report.text import visible

if TYPE_CHECKING:
    from hdlss.data.dataset import Dataset
    from hdlss.io.folder import ResultFolder
    from hdlss.model.model import Model, Prediction


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.epilog = (
        "Prints CSV: sample, predicted, one probability per class, any doubt about the call, and "
        "the classes that stay plausible. With --labels or --target the predictions are also "
        "scored against the known classes."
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
        "--prevalence", type=float, metavar="P", help="give probabilities at this prevalence"
    )


def run(args: argparse.Namespace) -> None:
    """Classify the data file, and score the predictions if its classes are given."""
    from hdlss.io.model_file import load
    from hdlss.io.options import Expected
    from hdlss.io.output import write_csv

    if Path(args.data).suffix == ".hdlss":
        raise InputError(f"The model comes first: hdlss predict {args.data} DATA")
    scored = bool(args.labels or args.target or args.positive)
    out = _folder(args, scored) if args.out else None
    model = load(args.model)
    target = model.provenance.get("settings", {}).get("target")
    data = read_from_arguments(args, expected=Expected(model.features or (), model.kind, target))
    print_notes(data.notes)
    prediction = model.classify(data, force=args.force)
    print_notes(prediction.notes)

    # A sheet may be there for its covariates alone.
    if scored and (data.y is not None or model.covariates is None or not args.labels):
        _score(model, data, args, out)
    elif out:
        with out.writing() as folder:
            write_csv(folder / "predictions.csv", _columns(prediction, str, args.prevalence))
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # a file, whatever the console's code page
    write_csv(sys.stdout, _columns(prediction, visible, args.prevalence))


def _folder(args: argparse.Namespace, scored: bool) -> "ResultFolder":
    from hdlss.io.folder import ResultFolder
    from hdlss.report.contents import validation_files

    names = validation_files() if scored else ["predictions.csv"]
    inputs = [args.model, *input_files(args)]
    return ResultFolder(args.out, "predict", names, args.overwrite, inputs)


def _columns(
    prediction: "Prediction", text: Callable[[object], str], prevalence: float | None
) -> list[tuple[str, Any]]:
    classes = list(map(text, prediction.classes))
    columns = [
        ("sample", list(map(text, prediction.samples))),
        ("predicted", list(map(text, prediction.predicted))),
        *zip(classes, prediction.probabilities.T, strict=True),
        ("doubt", list(map(text, prediction.doubts))),
        ("plausible", [" or ".join(compress(classes, row)) for row in prediction.plausible]),
    ]
    if prevalence is not None:
        titles = [f"{name} at prevalence {prevalence:g}" for name in classes]
        columns += zip(titles, prediction.at_prevalence(prevalence).T, strict=True)
    return columns


def _score(
    model: "Model", data: "Dataset", args: argparse.Namespace, out: "ResultFolder | None"
) -> None:
    from hdlss.api.validate import validate
    from hdlss.report.terminal import print_validation

    validation = validate(
        model,
        data,
        positive=args.positive,
        prevalence=args.prevalence,
        force=args.force,
        command=args.command_line,
    )
    if out:
        from hdlss.report.files import write_report

        with out.writing() as folder:
            write_report(validation, folder)
    with redirect_stdout(sys.stderr):  # standard output holds the CSV alone
        print_validation(validation)
