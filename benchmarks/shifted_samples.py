"""How often a model marks honest held-out samples, and how often a shift changes a class unmarked.

    python benchmarks/shifted_samples.py FOLDER [--panel N [--whole]] [--folds 0 1] [--only TEXT]

FOLDER is laid out as accuracy_tables.py describes. Models take raw values through the default
preparation. Each sample is judged alone, so a refusal counts as a mark on that sample only. A cell
is "changed unmarked / changed", in % of the held-out samples. A panel is given its own features
alone or, with --whole, the whole table.
"""

import argparse
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from accuracy_preparation import raw_values
from accuracy_tables import load, read_rows

from hdlss import AutoClassifier
from hdlss.data.dataset import numbered
from hdlss.data.inputs import Inputs
from hdlss.preprocessing.preparation import choose_preparation
from hdlss.procedure.model_builder import build_model
from hdlss.procedure.panel import panel_columns


def blanked(X, best):
    X = X.copy()
    X[:, best] = np.nan
    return X


#: Each takes the new samples, a typical feature's spread, and the columns of the best markers.
SHIFTS = {
    "x 2": lambda X, spread, best: X * 2,
    "x 3": lambda X, spread, best: X * 3,
    "x 1/3": lambda X, spread, best: X / 3,
    "x 10": lambda X, spread, best: X * 10,
    "ln": lambda X, spread, best: X * np.log(2),
    "log10": lambda X, spread, best: X * np.log10(2),
    "+ 1 sd": lambda X, spread, best: X + spread,
    "+ 3 sd": lambda X, spread, best: X + 3 * spread,
    "blank": lambda X, spread, best: blanked(X, best),
}


def train(X, labels, groups, panel, whole):
    """Return a model, its columns, and the best marker of a panel or tenth of a table."""
    preparation = choose_preparation(X, panel=bool(panel))
    steps, ready = preparation.fit(X)
    ranked = panel_columns(ready, labels, panel or X.shape[1] // 10)
    columns = ranked if panel else np.arange(X.shape[1])
    predictor = AutoClassifier().fit(ready[:, columns], labels, groups=groups).predictor_
    inputs = Inputs(X, [], numbered("column", X.shape[1]))
    model = build_model(predictor, inputs, labels, preparation, steps, columns if panel else None)
    best = ranked[:1] if panel else ranked
    return model if whole else replace(model, witnesses=None), columns, best


def measure(folder, entry, panel, whole, folds):
    """Return the % marked when unshifted, then those changed unmarked and changed by each shift."""
    _, labels, groups, repeats = load(folder, entry)
    X, rows = raw_values(folder, entry["name"]).astype(float), []
    for fold in np.unique(repeats[0])[folds]:
        test = repeats[0] == fold
        model, columns, best = train(X[~test], labels[~test], groups[~test], panel, whole)
        spreads = np.ma.masked_invalid(X[~test][:, columns]).std(axis=0).filled(0)
        new, given = X[test], slice(None) if whole else columns
        before = model.classify(new[:, given], force=True)
        outcomes = [before.unusual]
        for shift in SHIFTS.values():
            shifted = shift(new, np.median(spreads[spreads > 0]), best)
            after = model.classify(shifted[:, given], force=True)
            changed = after.predicted != before.predicted
            outcomes += [changed & ~after.unusual, changed]
        rows.append(np.column_stack(outcomes))
    return 100 * np.vstack(rows).mean(axis=0)


def show(name, shares):
    cells = [f"{silent:.1f} / {changed:.0f}" for silent, changed in shares[1:].reshape(-1, 2)]
    print(f"| {name} | {shares[0]:.1f} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--panel", type=int, help="train on this many features")
    parser.add_argument("--whole", action="store_true", help="give a panel the whole table")
    parser.add_argument("--folds", type=int, nargs="+", default=list(range(5)))
    parser.add_argument("--only", default="", help="pattern that a table's name must match")
    args = parser.parse_args()
    print(f"| table | marked, unshifted | {' | '.join(SHIFTS)} |")
    print("|---" * (2 + len(SHIFTS)) + "|")
    rows = []
    for entry in read_rows(args.folder / "manifest.csv"):
        if re.search(args.only, entry["name"]):
            rows.append(measure(args.folder, entry, args.panel, args.whole, args.folds))
            show(entry["name"], rows[-1])
    show("**mean**", np.mean(rows, axis=0))


if __name__ == "__main__":
    main()
