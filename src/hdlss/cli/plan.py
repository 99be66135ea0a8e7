"""``hdlss plan``: expected accuracy against the number of samples."""

import argparse
from typing import TYPE_CHECKING

from hdlss.cli.analyze import add_setting, class_list
from hdlss.cli.reading import add_reading_arguments, input_files, read_from_arguments
from hdlss.cli.terminal import print_notes
from hdlss.errors import InputError, listed

if TYPE_CHECKING:
    from hdlss.theory.planning import Plan

ASSUMED = {"effect": 1.0, "informative": 10, "features": 10_000}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of the command."""
    parser.epilog = "Give a pilot study as DATA, or leave it out and assume an effect."
    assumed = parser.add_argument_group("assuming an effect")
    for name, kind, metavar, meaning in [
        ("effect", float, "SD", "difference between class means, in standard deviations"),
        ("informative", int, "N", "features that differ by that much"),
        ("features", int, "N", "features measured"),
    ]:
        help_text = f"{meaning} (default: {ASSUMED[name]:g})"
        assumed.add_argument(f"--{name}", type=kind, metavar=metavar, help=help_text)
    parser.add_argument(
        "--share", type=float, default=0.5, help="the smaller class's share (default: 0.5)"
    )
    parser.add_argument("--goal", type=float, help="the accuracy to reach, such as 0.85")
    parser.add_argument(
        "--samples", type=_counts, metavar="N,N,...", help="the sample counts to tabulate"
    )
    parser.add_argument("--out", metavar="DIR", help="also write plan.csv, plan.png and plan.txt")
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results in DIR")
    add_reading_arguments(parser, required=False)
    add_setting(parser, "transform")
    add_setting(parser, "classes")


def run(args: argparse.Namespace) -> None:
    """Print the forecast, and write it to a folder if asked."""
    from hdlss.io.folder import ResultFolder
    from hdlss.io.output import write_csv
    from hdlss.report.plan import GOALS, SIZES, describe_plan, forecast_table

    names = ["plan.csv", "plan.png", "plan.txt"]
    out = args.out and ResultFolder(args.out, "plan", names, args.overwrite, input_files(args))
    plan = _assumed(args) if args.data is None else _from_pilot(args)
    sizes = args.samples or SIZES
    table = forecast_table(plan, sizes)
    text = describe_plan(plan, table, GOALS if args.goal is None else [args.goal])
    if out:
        from hdlss.report.plots.forecast import plot_plan

        with out.writing() as folder:
            write_csv(folder / "plan.csv", table)
            (folder / "plan.txt").write_text(text + "\n", encoding="utf-8")
            figure = plot_plan(plan, min(*sizes, *SIZES), max(*sizes, *SIZES))
            figure.savefig(folder / "plan.png", dpi=160)
        print_notes([f"wrote plan.csv, plan.png and plan.txt to {args.out}"])
    print(text)


def _counts(text: str) -> list[int]:
    try:
        return sorted({int(word) for word in text.split(",")})
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list such as 20,50,100") from None


def _assumed(args: argparse.Namespace) -> "Plan":
    from hdlss.theory.planning import plan

    if args.labels or args.target or args.groups or args.classes:
        raise InputError(
            "--labels, --target, --groups and --classes describe a pilot; give its file as DATA"
        )
    given = {name: getattr(args, name) for name in ASSUMED if getattr(args, name) is not None}
    defaults = [f"--{name} {value:g}" for name, value in ASSUMED.items() if name not in given]
    if defaults:
        print_notes([f"assuming {' '.join(defaults)}; give your own values, or a pilot as DATA"])
    values = ASSUMED | given
    return plan(
        values["effect"], int(values["informative"]), int(values["features"]), share=args.share
    )


def _from_pilot(args: argparse.Namespace) -> "Plan":
    from hdlss.io.targets import candidate_targets
    from hdlss.preprocessing.several_tables import preparation_for
    from hdlss.study.class_choice import choose_rows
    from hdlss.theory.planning import plan_from_pilot
    from hdlss.wording import sentences

    if given := [f"--{name}" for name in ASSUMED if getattr(args, name) is not None]:
        raise InputError(f"a pilot gives the effects itself; leave out {', '.join(given)} or DATA")
    data = read_from_arguments(args)
    print_notes(data.notes)
    if data.kind != "table":
        raise InputError(f"{args.data} holds {data.kind}, but a pilot must be a table of features")
    if data.y is None:
        choices = candidate_targets(data)
        hint = f"choose --target from {listed(choices)}" if choices else "give --labels SHEET"
        raise InputError(f"the classes of {args.data} are unknown; {hint}")
    wanted = args.classes and class_list(args.classes, data.y)
    rows, findings = choose_rows(data.y, wanted)
    X = data.X if rows.all() else data.X[rows]
    preparation = preparation_for(data.subset(rows, X), args.transform)
    print_notes(sentences([*findings, *preparation.findings]))
    _, X = preparation.fit(X)
    subjects = None if data.groups is None else data.groups[rows]
    return plan_from_pilot(X, data.y[rows], subjects, share=args.share)
