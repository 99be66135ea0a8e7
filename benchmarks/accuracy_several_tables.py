"""Balanced error and log loss on studies that have several tables on the same samples.

    python benchmarks/accuracy_several_tables.py FOLDER [--seeds 1 2 3]

The folder holds manifest.csv, NAME.npz (X, y, each column's `table`, perhaps groups) and
NAME.folds.csv. "pasted" takes all columns as one table, "noise" adds a table of 5,000 random
features, and "lacking" takes one table from each test sample, in turn.
"""

import argparse
from pathlib import Path

import numpy as np
from accuracy_tables import auto, evaluate
from accuracy_tasks import fresh_folds, read_rows

from hdlss.data.dataset import Dataset
from hdlss.data.tables import side_by_side, spans
from hdlss.engine.summaries import Summaries
from hdlss.model.preparation import prepared
from hdlss.preprocessing.imputation import Imputer
from hdlss.preprocessing.several_tables import preparation_for
from hdlss.procedure.table_votes import TableVotes

NOISE_FEATURES = 5_000


def by_table(data, lacking=False):
    """Return the default method of `analyze` for these tables."""
    preparation, columns = preparation_for(data), spans(data.tables)
    rule = TableVotes({table.name: span for table, span in zip(data.tables, columns, strict=True)})

    def method(X, labels, groups, new):
        steps, ready = preparation.fit(X)
        rule.fit_codes(Summaries(ready), np.unique(labels), labels, groups)
        for row in range(len(new) * lacking):
            new[row, columns[row % len(columns)]] = np.nan
        return rule.predict_proba(prepared([*steps, *Imputer("mean").learn(ready)], new))

    return method


def compare(folder, name, seeds):
    arrays = dict(np.load(folder / f"{name}.npz"))
    labels, owners = np.unique(arrays["y"], return_inverse=True)[1], arrays["table"]
    groups = arrays.get("groups", np.arange(len(labels)))
    repeats = np.loadtxt(folder / f"{name}.folds.csv", delimiter=",", skiprows=1, dtype=int).T
    repeats = [fresh_folds(labels, groups, seed) for seed in seeds] or repeats
    tables = {str(one): Dataset(arrays["X"][:, owners == one]) for one in dict.fromkeys(owners)}
    noise = Dataset(np.random.default_rng(0).standard_normal((len(labels), NOISE_FEATURES), "f"))
    data, noisy = side_by_side(tables), side_by_side(tables | {"noise": noise})
    runs = [
        (auto, data),
        (by_table(data), data),
        (by_table(noisy), noisy),
        (by_table(data, lacking=True), data),
    ]
    return [evaluate(method, own.X, labels, groups, repeats) for method, own in runs]


def show(name, row):
    print(f"| {name} | {' | '.join(f'{error:.1f} ({loss:.3f})' for error, loss in row)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[], help="draw fresh folds")
    args = parser.parse_args()

    print(f"| study | pasted | by table | noise | lacking |\n{'|---' * 5}|")
    rows = []
    for entry in read_rows(args.folder / "manifest.csv"):
        rows.append(compare(args.folder, entry["name"], args.seeds))
        show(entry["name"], rows[-1])
    show("**mean**", np.mean(rows, axis=0))


if __name__ == "__main__":
    main()
