"""Balanced error of AutoClassifier on labelled matrices, sequences and series.

    python benchmarks/accuracy_objects.py FOLDER [NAME ...] [--seed N]

The folder's ``manifest.csv`` lists the sets with their kind and the baselines' errors, and
``NAME.folds.csv`` gives each object's test fold in each repeat.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from accuracy_tasks import read_rows

import hdlss

METRIC = {"matrix": "precomputed", "sequences": "auto", "series": "series"}


def load(folder, name, kind):
    """Return a set's objects, labels, groups and ids."""
    if kind == "series":
        rows = read_rows(folder / f"{name}.csv")
        X = np.array([[v for key, v in row.items() if key[1:].isdigit()] for row in rows], float)
        return X, [row["label"] for row in rows], None, [row["id"] for row in rows]
    sheet = folder / f"{name}.labels.csv"
    source = next(folder.glob(f"{name}.fasta" if kind == "sequences" else f"{name}.dist.tsv*"))
    groups = "group" if "group" in read_rows(sheet)[0] else None
    data = hdlss.read(source, labels=sheet, target="label", groups=groups)
    return data.X, data.y, data.groups, data.samples


def fixed_splits(folder, name, ids):
    by_id = {row.pop("id"): list(row.values()) for row in read_rows(folder / f"{name}.folds.csv")}
    repeats = np.array([by_id[sample] for sample in ids], dtype=int).T
    return [
        (np.flatnonzero(fold != k), np.flatnonzero(fold == k))
        for fold in repeats
        for k in np.unique(fold)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="only these sets")
    parser.add_argument("--seed", type=int, help="draw two fresh repeats of five folds")
    args = parser.parse_args()

    print("| set | kind | objects | nearest neighbour | ridge | AutoClassifier | seconds |")
    print("|---" * 7 + "|")
    errors = {"matrices": [], "sequences and series": []}
    for entry in read_rows(args.folder / "manifest.csv"):
        name, kind = entry["name"], entry["kind"]
        if args.names and name not in args.names:
            continue
        X, y, groups, ids = load(args.folder, name, kind)
        if args.seed is None:
            folds = {"cv": fixed_splits(args.folder, name, ids)}
        else:
            folds = {"cv": 5, "repeats": 2, "random_state": args.seed}
        start = time.perf_counter()
        model = hdlss.AutoClassifier(metric=METRIC[kind])
        error = hdlss.cross_validate(model, X, y, groups=groups, **folds).balanced_error
        seconds = time.perf_counter() - start
        row = [float(entry["err_1nn"]), float(entry["err_ridge"]), 100 * error]
        errors["matrices" if kind == "matrix" else "sequences and series"].append(row)
        cells = " | ".join(f"{value:.1f}" for value in [*row, seconds])
        print(f"| {name} | {kind} | {len(ids)} | {cells} |", flush=True)
    for family, rows in errors.items():
        if rows:
            cells = " | ".join(f"{value:.2f}" for value in np.mean(rows, axis=0))
            print(f"| **mean, {family}** | | | {cells} | |")


if __name__ == "__main__":
    main()
