"""Balanced error of scorecards of 5, 10 and 20 markers, from raw values, on real tables.

    python benchmarks/accuracy_panels.py FOLDER ... [--seeds 1 2] [--ranked] [--prepared]

accuracy_tasks.py describes a FOLDER. --ranked adds AutoClassifier on the features that differ most.
--prepared starts from the benchmark's own transform, which may use features outside the panel.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from accuracy_tasks import read_tasks

from hdlss import AutoClassifier
from hdlss.data.inputs import Inputs
from hdlss.engine.design import Design
from hdlss.engine.folds import from_assignment
from hdlss.preprocessing.preparation import Preparation, choose_preparation
from hdlss.procedure.procedure import Procedure, held_out_together
from hdlss.procedure.scorecard import Scorecard
from hdlss.procedure.workspace import Workspace

SIZES = (5, 10, 20)


def held_out(procedures, X, task, seeds):
    """Cross-validate procedures on a task's folds."""
    labels = task.labels
    classes, rows = np.arange(labels.max() + 1), np.arange(len(labels))
    ids, units = tuple(map(str, rows)), np.unique(task.groups, return_inverse=True)[1]
    design = Design(ids, labels, tuple(map(str, classes)), classes, None, units, rows)
    fold_of = np.array(task.repeats(seeds))
    folds = from_assignment(np.tile(labels, (len(fold_of), 1)), fold_of - fold_of.min(), classes)
    workspace = Workspace(Inputs(X, list(ids), []), len(classes), n_jobs=1)
    return held_out_together(procedures, workspace, design, folds, required=len(procedures))


def errors(task, args):
    """Return the error in % of each size of scorecard, and then of each ranked panel."""
    X = task.prepared() if args.prepared else task.raw
    preparation = Preparation() if args.prepared else choose_preparation(X, panel=True)
    procedures = [Procedure(Scorecard(size), preparation) for size in SIZES]
    if args.ranked:
        procedures += [Procedure(AutoClassifier(), preparation, size) for size in SIZES]
    return [100 * one.balanced_error() for one in held_out(procedures, X, task, args.seeds)]


def show(name, cells):
    print(f"| {name} | {' | '.join(f'{cell:.1f}' for cell in cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", help="draw fresh folds from these seeds")
    parser.add_argument("--ranked", action="store_true")
    parser.add_argument("--prepared", action="store_true")
    args = parser.parse_args()
    rules = ["scorecard", "ranked"][: 1 + args.ranked]
    titles = [f"{rule} {size}" for rule in rules for size in SIZES]
    print(f"| study | {' | '.join(titles)} |\n{'|---' * (len(titles) + 1)}|")
    studies = defaultdict(list)
    for folder in args.folders:
        for task in read_tasks(folder):
            studies[task.study].append(errors(task, args))
    means = {study: np.mean(rows, axis=0) for study, rows in studies.items()}
    for study, cells in means.items():
        show(study, cells)
    show("**mean**", np.mean(list(means.values()), axis=0))


if __name__ == "__main__":
    main()
