"""``hdlss analyze``: fit a classifier, estimate its error and write a report."""

import argparse
import sys
from collections.abc import Container
from typing import TYPE_CHECKING

from hdlss import progress
from hdlss.cli.reading import add_reading_arguments, input_files, read_from_arguments
from hdlss.cli.terminal import print_notes, tell
from hdlss.cli.workers import add_worker_arguments, workers
from hdlss.preprocessing.names import TRANSFORMS

if TYPE_CHECKING:
    from hdlss.io.folder import ResultFolder
    from hdlss.study.result import Study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add_output_arguments(parser, "hdlss-results")
    add_reading_arguments(parser)

    add = parser.add_argument_group("classes").add_argument
    add("--classes", metavar="A,B", help="keep only these (default: all but QC, pool and blank)")
    add("--positive", metavar="CLASS", help="default: the class not named like a control")
    add("--prevalence", type=float, metavar="P", help="give predictive values at this prevalence")

    add = parser.add_argument_group("study design").add_argument
    add("--group-pattern", metavar="REGEX", help="take each subject out of the sample id")
    add(
        "--replicates",
        metavar="COL",
        help="the column that names each repeatedly measured specimen",
    )
    add("--batch", metavar="COL", help="the column that names each batch")
    add("--independent", action="store_true", help="do not join near duplicates or likely subjects")
    add("--prespecified", action="store_true", help="the features were fixed in advance")
    add("--test", metavar="COL=VALUE", help="set these samples aside as a test cohort")

    add = parser.add_argument_group("model").add_argument
    add("--method", default="auto", metavar="NAME", help="auto (default), or a rule such as fair")
    add("--metric", metavar="NAME", help="the distance between samples, such as braycurtis")
    add("--transform", default="auto", metavar="A,B", help=f"any of: {', '.join(TRANSFORMS)}")
    add("--panel", type=int, metavar="N", help="evaluate and save a model of only N features")

    add = parser.add_argument_group("evaluation").add_argument
    add("--folds", type=int, default=5, metavar="K", help="folds of cross-validation (default: 5)")
    add("--repeats", type=int, metavar="R", help="repeats of it (default: 1 to 10, by sample size)")
    add("--permutations", type=int, metavar="B", help="default: 999, or 199 with --refit")
    add("--refit", action="store_true", help="redo the whole procedure for each permutation (slow)")
    add("--seed", type=int, default=0, metavar="N", help="seed of folds and permutations")
    add_worker_arguments(parser)


def add_output_arguments(parser: argparse.ArgumentParser, default: str) -> None:
    """Add ``--out`` and ``--overwrite``."""
    parser.add_argument(
        "--out", default=default, metavar="DIR", help=f"folder for the results (default: {default})"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results in DIR")


def run(args: argparse.Namespace) -> None:
    """Read the data, analyse it and write the results."""
    from hdlss.io.dataset import KIND_OF_METRIC
    from hdlss.io.folder import ResultFolder
    from hdlss.report.contents import study_files

    names = study_files(validated=bool(args.test))
    out = ResultFolder(args.out, "analyze", names, args.overwrite, input_files(args))
    args.kind = args.kind or KIND_OF_METRIC.get(args.metric)
    test_column = args.test and args.test.partition("=")[0]
    data = read_from_arguments(args, metadata=[args.batch, args.replicates, test_column])
    print_notes(data.notes)
    if data.kind != "table":
        out.check(study_files(neighbours=True))

    from hdlss.study.analysis import analyze

    with workers(args) as n_jobs:
        study = analyze(
            data,
            group_pattern=args.group_pattern,
            replicates=args.replicates,
            batch=args.batch,
            independent=args.independent,
            prespecified=args.prespecified,
            classes=args.classes and class_list(args.classes, () if data.y is None else data.y),
            positive=args.positive,
            prevalence=args.prevalence,
            test=args.test,
            method=args.method,
            metric=args.metric,
            transform=args.transform,
            panel=args.panel,
            cv=args.folds,
            repeats=args.repeats,
            n_permutations=args.permutations,
            refit=args.refit,
            random_state=args.seed,
            n_jobs=n_jobs,
            command=args.command_line,
        )
    print_notes([*study.notes[len(data.notes) :], *study.preparation])
    if study.validation is not None:
        print_notes(note for note in study.validation.notes if note not in study.notes)
    deliver(study, out)


def deliver(study: "Study", out: "ResultFolder") -> None:
    """Write a study to ``--out`` and print its summary."""
    with progress.task("Report"):
        from hdlss.report.files import fill_with_study
        from hdlss.report.terminal import print_study

        fill_with_study(out, study)
    print_study(study)
    sys.stdout.flush()
    tell(f"\nThe report is {out.path / 'report.html'}")


def class_list(text: str, known: Container[str]) -> list[str]:
    """Split at commas, but for those inside the name of a class."""
    pieces, names = text.split(","), []
    while pieces:
        ends = range(len(pieces), 0, -1)
        end = next((end for end in ends if ",".join(pieces[:end]).strip() in known), 1)
        names.append(",".join(pieces[:end]).strip())
        pieces = pieces[end:]
    return names
