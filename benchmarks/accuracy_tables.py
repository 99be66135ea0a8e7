"""Balanced error and log loss of AutoClassifier on folders of real tables, beside its peers.

    python benchmarks/accuracy_tables.py FOLDER ... [--seeds 1 2] [--peers ridge glmnet sda]

accuracy_tasks.py describes a FOLDER. A study's row is the mean of its tasks, and every study
counts once in the last row.
"""

import argparse
import re
from itertools import groupby
from pathlib import Path

import numpy as np
from accuracy_peers import PEERS
from accuracy_tasks import read_tasks

from hdlss import AutoClassifier
from hdlss.numerics.probability import balanced_weights


def auto(X, labels, groups, new):
    return AutoClassifier().fit(X, labels, groups=groups).predict_proba(new)


def balanced_error(predicted, labels):
    return 100 * (predicted != labels) @ balanced_weights(labels)


def score(chances, labels):
    """Return the balanced error in % and the class-balanced log loss."""
    right = np.maximum(chances[np.arange(len(labels)), labels], 1e-15)
    return balanced_error(chances.argmax(axis=1), labels), -np.log(right) @ balanced_weights(labels)


def evaluate(method, X, labels, groups, repeats):
    """Score the pooled predictions of each repeat, and average."""
    results = []
    for fold_of in repeats:
        chances = np.zeros((len(labels), labels.max() + 1))
        for fold in np.unique(fold_of):
            test = fold_of == fold
            chances[test] = method(X[~test], labels[~test], groups[~test], X[test])
        results.append(score(chances, labels))
    return np.mean(results, axis=0)


def compare(task, seeds, peers):
    """Return the error and log loss, and then each peer's error on the same folds."""
    X, labels, repeats = task.prepared(), task.labels, task.repeats(seeds)
    errors = [
        float(task.recorded[peer])
        if peer in task.recorded and not seeds
        else balanced_error(PEERS[peer](X, labels, repeats), labels).mean()
        for peer in peers
    ]
    return [*evaluate(auto, X, labels, task.groups, repeats), *errors]


def show(name, count, row):
    cells = [f"{value:.{3 if place == 1 else 2}f}" for place, value in enumerate(row)]
    print(f"| {name} | {count} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", help="draw fresh folds from these seeds")
    parser.add_argument("--peers", nargs="+", default=[], choices=PEERS, help="two of them need R")
    parser.add_argument("--only", default="", help="pattern that a task's name must match")
    args = parser.parse_args()

    titles = ["study", "tasks", "error", "log loss", *args.peers]
    print(f"| {' | '.join(titles)} |\n{'|---' * len(titles)}|")
    tasks = (task for folder in args.folders for task in read_tasks(folder))
    chosen, means, count = (task for task in tasks if re.search(args.only, task.name)), [], 0
    for study, own in groupby(chosen, lambda task: task.study):
        rows = [compare(task, args.seeds, args.peers) for task in own]
        means.append(np.mean(rows, axis=0))
        count += len(rows)
        show(study, len(rows), means[-1])
    show("**mean**", count, np.mean(means, axis=0))


if __name__ == "__main__":
    main()
