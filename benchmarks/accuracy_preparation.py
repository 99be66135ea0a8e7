"""Balanced error of AutoClassifier on raw values with the default preparation, and with the
transform that each table's manifest prescribes.

    python benchmarks/accuracy_preparation.py FOLDER [--seeds 1 2] [--only PATTERN] [--cache FILE]

FOLDER is laid out as accuracy_tasks.py describes. The plan is chosen, and fitted, on the training
rows of each fold alone.
"""

import argparse
import json
import re
from pathlib import Path

import numpy as np
from accuracy_tables import auto, evaluate
from accuracy_tasks import read_tasks

from hdlss.model.preparation import prepared
from hdlss.preprocessing.preparation import choose_preparation


def auto_with_defaults(X, labels, groups, new):
    steps, ready = choose_preparation(X).fit(X)
    return auto(ready, labels, groups, prepared(steps, new))


def compare(task, seeds):
    """Return the plan's name, then error and log loss with the manifest and with the defaults."""
    design, plan = (task.labels, task.groups, task.repeats(seeds)), choose_preparation(task.raw)
    manifest = evaluate(auto, task.prepared(), *design)
    if task.prep == plan.name == "none" and not plan.learns:
        return [plan.name, *manifest, *manifest]
    return [plan.name, *manifest, *evaluate(auto_with_defaults, task.raw, *design)]


def show(name, prescribed, chosen, scores):
    error, loss, our_error, our_loss = scores
    cells = f"{error:.2f} | {our_error:.2f} | {loss:.3f} | {our_loss:.3f}"
    print(f"| {name} | {prescribed} | {chosen} | {cells} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", help="draw fresh folds from these seeds")
    parser.add_argument("--only", default="", help="pattern that a table's name must match")
    parser.add_argument("--cache", type=Path, help="JSON file from which to resume a run")
    args = parser.parse_args()
    cache = json.loads(args.cache.read_text()) if args.cache and args.cache.exists() else {}

    print("| table | manifest | default | error, manifest | default | loss, manifest | default |")
    print("|---" * 7 + "|")
    rows = []
    for task in read_tasks(args.folder):
        if not re.search(args.only, task.name):
            continue
        key = f"{task.name} {args.seeds}"
        if key not in cache:
            cache[key] = compare(task, args.seeds)
            if args.cache:
                args.cache.write_text(json.dumps(cache))
        chosen, *scores = cache[key]
        show(task.name, task.prep, chosen, scores)
        rows.append(scores)
    show("**mean**", "", "", np.mean(rows, axis=0))


if __name__ == "__main__":
    main()
