"""``hdlss reproduce``: rerun a paper's experiments and mark its claims."""

import argparse
import textwrap
from importlib import import_module

from hdlss.cli.workers import add_worker_arguments, workers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of the command."""
    parser.add_argument("paper", choices=["horikawa", "tamatani"], help="the paper to reproduce")
    parser.add_argument("--quick", action="store_true", help="few runs: seconds, not minutes")
    parser.add_argument("--out", metavar="DIR", help="where to write (default: the paper's name)")
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results in DIR")
    add_worker_arguments(parser)


def run(args: argparse.Namespace) -> None:
    """Write the page, figures and tables, and print each claim with its verdict."""
    from hdlss.io.folder import ResultFolder
    from hdlss.papers.reproduction import reproduce
    from hdlss.papers.runs import Effort

    names = ["report.html", "claims.csv"]
    out = ResultFolder(args.out or args.paper, "reproduce", names, args.overwrite)
    paper = import_module(f"hdlss.papers.{args.paper}.paper").PAPER
    with workers(args) as n_jobs:
        result = reproduce(paper, Effort(args.quick, n_jobs))
    with out.writing() as folder:
        result.write(folder)
    for claim in result.claims:
        source = " (our claim)" if claim.source == "ours" else ""
        detail = "" if claim.held else f" {claim.measured}"
        line = f"{claim.verdict:<14}{claim.statement}{source}{detail}"
        print(textwrap.fill(line, 100, subsequent_indent=" " * 14))
    print(f"\n{result.tally} See {out.path / 'report.html'}")
