"""Do cut-offs and plausible classes keep their promise on held-out samples of real tables?

    python benchmarks/calls.py FOLDER ... [--markers 10]

accuracy_tasks.py describes a FOLDER. The rule is AutoClassifier, or a scorecard with --markers.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from accuracy_panels import held_out
from accuracy_tasks import read_tasks

from hdlss import AutoClassifier
from hdlss.model.calls import called
from hdlss.preprocessing.preparation import choose_preparation
from hdlss.procedure.cut_off import CutOff
from hdlss.procedure.plausible_classes import ClearCalls, held_out_plausible
from hdlss.procedure.procedure import Procedure
from hdlss.procedure.scorecard import Scorecard

SHARES = (0.8, 0.9, 0.95)


def figures(scores):
    """Yield named shares; a cut-off is asked for each of two classes in turn."""
    clear = ClearCalls.of(held_out_plausible(scores), scores)
    yield "own class plausible", clear.coverage.mean()
    yield "own class plausible, worst class", clear.coverage.min()
    yield "one clear class", clear.share
    yield "one clear class, and wrong", np.nan_to_num(clear.share * clear.error)
    for share in SHARES if scores.folds.n_classes == 2 else ():
        for label in (0, 1):
            offsets = CutOff("sensitivity", share, label).fold_offsets(scores)
            calls = called(scores.scores, offsets[scores.fold_of])
            yield f"reached, asking for {share}", (calls[:, scores.labels == label] == label).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--markers", type=int)
    args = parser.parse_args()
    panel, found = args.markers is not None, defaultdict(list)
    rule = Scorecard(args.markers) if panel else AutoClassifier()
    for task in (task for folder in args.folders for task in read_tasks(folder)):
        procedure = Procedure(rule, choose_preparation(task.raw, panel=panel), calibrate=panel)
        for name, value in figures(*held_out([procedure], task.raw, task, None)):
            found[name].append(value)
    print("| share | mean | lowest |\n|---|---|---|")
    for name, values in found.items():
        print(f"| {name} | {np.mean(values):.1%} | {np.min(values):.1%} |")


if __name__ == "__main__":
    main()
