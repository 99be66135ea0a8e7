"""Balanced error of AutoClassifier on raw values with the default preparation, and with the
transform that each table's manifest prescribes.

    python benchmarks/accuracy_preparation.py FOLDER [--seeds 1 2] [--only PATTERN] [--cache FILE]

FOLDER is laid out as accuracy_tables.py describes. The plan is chosen, and fitted, on the training
rows of each fold alone.
"""

import argparse
import json
import re
from pathlib import Path

import numpy as np
from accuracy_tables import auto, evaluate, fresh_folds, load, read_rows

from hdlss.model.preparation import prepared
from hdlss.preprocessing.preparation import choose_preparation


def raw_values(folder, name):
    """Return the rows that the fixed folds use, as the source has them."""
    folds = np.loadtxt(folder / f"{name}.folds.csv", delimiter=",", skiprows=1)
    return np.load(folder / f"{name}.npz")["X"][folds[:, -1] >= 0]


def auto_with_defaults(X, labels, groups, new):
    steps, ready = choose_preparation(X).fit(X)
    return auto(ready, labels, groups, prepared(steps, new))


def compare(folder, entry, seeds):
    """Return the plan's name, then error and log loss with the manifest and with the defaults."""
    X, labels, groups, repeats = load(folder, entry)
    if seeds:
        repeats = [fresh_folds(labels, groups, seed) for seed in seeds]
    raw = raw_values(folder, entry["name"])
    plan = choose_preparation(raw)
    manifest = evaluate(auto, X, labels, groups, repeats)
    if entry["prep"] == plan.name == "none" and not plan.learns:
        return [plan.name, *manifest, *manifest]
    return [plan.name, *manifest, *evaluate(auto_with_defaults, raw, labels, groups, repeats)]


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
    for entry in read_rows(args.folder / "manifest.csv"):
        if not re.search(args.only, entry["name"]):
            continue
        key = f"{entry['name']} {args.seeds}"
        if key not in cache:
            cache[key] = compare(args.folder, entry, args.seeds)
            if args.cache:
                args.cache.write_text(json.dumps(cache))
        chosen, *scores = cache[key]
        show(entry["name"], entry["prep"], chosen, scores)
        rows.append(scores)
    show("**mean**", "", "", np.mean(rows, axis=0))


if __name__ == "__main__":
    main()
