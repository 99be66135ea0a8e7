"""Balanced error and log loss of AutoClassifier on a folder of real tables.

    python benchmarks/accuracy_tables.py FOLDER [--seeds 1 2] [--logistic] [--only PATTERN]

FOLDER holds manifest.csv (name, prep), NAME.npz (X, y, perhaps groups), NAME.folds.csv (each
row's test fold in each repeat, -1 if unused) and perhaps peers.csv (other tools' errors).
"""

import argparse
import csv
import re
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.preprocessing import StandardScaler

from hdlss import AutoClassifier
from hdlss.numerics.probability import balanced_weights

PENALTIES = np.logspace(-4, 4, 9)


def prepare(X, prep):
    """Fill gaps with the feature's minimum and transform; neither step sees the labels."""
    X = X.astype(float)
    X = np.where(np.isnan(X), np.nanmin(X, axis=0), X)
    if prep == "floor":
        return np.log2(np.clip(X, 20, 16000))
    if prep == "counts":
        totals = X.sum(axis=1, keepdims=True)
        X = X / totals * np.median(totals)
    return X if prep == "none" else np.log2(X + 1)


def load(folder, entry):
    """Return the table, labels, groups and the repeats x n fixed folds."""
    arrays = np.load(folder / f"{entry['name']}.npz")
    path = folder / f"{entry['name']}.folds.csv"
    folds = np.loadtxt(path, delimiter=",", skiprows=1, dtype=int)[:, -2:].T
    used = folds[0] >= 0
    groups = arrays["groups"] if "groups" in arrays else np.arange(len(used))
    labels = np.unique(arrays["y"][used], return_inverse=True)[1]
    return prepare(arrays["X"], entry["prep"])[used], labels, groups[used], folds[:, used]


def fresh_folds(labels, groups, seed):
    """Return each row's test fold among five that are stratified and keep groups whole."""
    fold_of = np.empty(len(labels), dtype=int)
    splitter = StratifiedGroupKFold(5, shuffle=True, random_state=seed)
    for fold, (_, test) in enumerate(splitter.split(labels, labels, groups)):
        fold_of[test] = fold
    return fold_of


def auto(X, labels, groups, new):
    return AutoClassifier().fit(X, labels, groups=groups).predict_proba(new)


def logistic(X, labels, groups, new):
    """Class-balanced ridge logistic regression on z-scores, tuned for balanced log loss."""
    scaler = StandardScaler().fit(X)
    X, new = scaler.transform(X), scaler.transform(new)
    # The solution lies in the span of the rows, so rotating into it changes only the time.
    basis = np.linalg.qr(X.T)[0]
    X, new = X @ basis, new @ basis

    def fitted(C, rows):
        return LogisticRegression(C=C, class_weight="balanced", max_iter=300).fit(
            X[rows], labels[rows]
        )

    fold_of, losses = fresh_folds(labels, groups, 0), []
    for C in PENALTIES:
        chances = np.zeros((len(labels), labels.max() + 1))
        for fold in np.unique(fold_of):
            model, test = fitted(C, fold_of != fold), np.flatnonzero(fold_of == fold)
            chances[np.ix_(test, model.classes_)] = model.predict_proba(X[test])
        losses.append(score(chances, labels)[1])
    return fitted(PENALTIES[np.argmin(losses)], slice(None)).predict_proba(new)


def score(chances, labels):
    """Return the balanced error in % and the class-balanced log loss."""
    weights = balanced_weights(labels)
    right = np.maximum(chances[np.arange(len(labels)), labels], 1e-15)
    return 100 * weights @ (chances.argmax(axis=1) != labels), -weights @ np.log(right)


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


def read_rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def show(name, row):
    cells = [f"{value:.{3 if 'loss' in title else 2}f}" for title, value in row.items()]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", help="draw fresh folds from these seeds")
    parser.add_argument("--logistic", action="store_true", help="also run logistic regression")
    parser.add_argument("--only", default="", help="pattern that a table's name must match")
    args = parser.parse_args()
    peers = {}
    if (args.folder / "peers.csv").exists() and not args.seeds:
        peers = {row.pop("name"): row for row in read_rows(args.folder / "peers.csv")}

    rows = []
    for entry in read_rows(args.folder / "manifest.csv"):
        if not re.search(args.only, entry["name"]):
            continue
        X, labels, groups, repeats = load(args.folder, entry)
        if args.seeds:
            repeats = [fresh_folds(labels, groups, seed) for seed in args.seeds]
        row = {}
        row["error"], row["log loss"] = evaluate(auto, X, labels, groups, repeats)
        if args.logistic:
            row["logistic error"], row["its loss"] = evaluate(logistic, X, labels, groups, repeats)
        if peers:
            errors = {peer: float(error) for peer, error in peers[entry["name"]].items()}
            errors.pop("sketch", None)  # a prototype of this classifier, not a peer
            row |= {"sda": errors["sda"], "glmnet": errors["glmnet"]}
            row["best peer"] = min(errors.values())
        if not rows:
            print(f"| table | {' | '.join(row)} |\n{'|---' * (len(row) + 1)}|")
        show(entry["name"], row)
        rows.append(row)
    show("**mean**", {title: np.mean([row[title] for row in rows]) for title in rows[0]})


if __name__ == "__main__":
    main()
