"""The real classification tasks of the accuracy benchmarks.

A folder holds manifest.csv and NAME.npz (X, y, perhaps groups). Its manifest has one of:

- `prep`, a transform. Each entry is one task, and NAME.folds.csv gives each row's test fold in
  each repeat, or -1 if it is unused.
- `scale`, what the values are. Each entry is a study, and each `cohort` or `table` in its arrays
  is a task. Folds are read as above if the file exists, and else drawn from seeds 0 and 1.
"""

import csv
import warnings
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

FOLDS = 5
#: Samples that are also in another study, and one study that has no signal to find.
LEFT_OUT = {
    "alzheimer_csf": "bader_csf",
    "ibd_metabolome": "ibd_franzosa",
    "t2d_metagenome/Qin": "qin_t2d",
    "autism_batches": None,
}


class Task(NamedTuple):
    study: str
    name: str
    raw: np.ndarray
    prep: str
    labels: np.ndarray
    groups: np.ndarray
    fixed_folds: list[np.ndarray]
    #: The peers' errors on the fixed folds, where peers.csv has a row of the task's name.
    recorded: dict[str, str]

    def repeats(self, seeds=None):
        """Return each row's test fold in each repeat: the fixed ones, or one for each seed."""
        if not seeds and self.fixed_folds:
            return self.fixed_folds
        return [fresh_folds(self.labels, self.groups, seed) for seed in seeds or (0, 1)]

    def prepared(self):
        """Fill gaps with the feature's minimum and transform; neither step sees the labels."""
        X = self.raw.astype(float)
        X = X[:, ~np.isnan(X).all(axis=0)]
        X = np.where(np.isnan(X), np.nanmin(X, axis=0), X)
        if self.prep == "floor":
            return np.log2(np.clip(X, 20, 16000))
        if self.prep == "counts":
            totals = X.sum(axis=1, keepdims=True)
            X = X / totals * np.median(totals)
        if self.prep == "unitless log":
            X /= np.quantile(X[X > 0], 0.05)
        return X if self.prep == "none" else np.log2(X + 1)


def fresh_folds(labels, groups, seed):
    """Return each row's test fold among five that are stratified and keep groups whole."""
    fold_of = np.empty(len(labels), dtype=int)
    splitter = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
    with warnings.catch_warnings(action="ignore"):  # about classes smaller than the folds
        for fold, (_, test) in enumerate(splitter.split(labels, labels, groups)):
            fold_of[test] = fold
    return fold_of


def read_rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def read_tasks(folder):
    """Yield the tasks of a folder, so that no sample counts in two studies."""
    sheet = folder / "peers.csv"
    recorded = {row["name"]: row for row in read_rows(sheet)} if sheet.exists() else {}
    for entry in read_rows(folder / "manifest.csv"):
        study = entry["name"]
        if study in LEFT_OUT:
            continue
        arrays = dict(np.load(folder / f"{study}.npz"))
        n, path = len(arrays["y"]), folder / f"{study}.folds.csv"
        folds = np.zeros((0, n), dtype=int)
        if path.exists():
            folds = np.loadtxt(path, delimiter=",", skiprows=1, dtype=int)[:, -2:].T
        for name, rows, columns, prep in _parts(entry, arrays):
            if name not in LEFT_OUT:
                rows = rows & (folds >= 0).all(axis=0)
                labels = np.unique(arrays["y"][rows], return_inverse=True)[1]
                groups = arrays.get("groups", np.arange(n))[rows]
                raw = arrays["X"][rows][:, columns]
                fixed, peers = list(folds[:, rows]), recorded.get(name, {})
                yield Task(study, name, raw, prep, labels, groups, fixed, peers)


def _parts(entry, arrays):
    """Yield each task's name, rows, columns and transform."""
    study, every_row = entry["name"], np.ones(len(arrays["y"]), dtype=bool)
    if "prep" in entry:
        yield study, every_row, slice(None), entry["prep"]
    elif "table" in arrays:
        scales = dict(part.split() for part in entry["scale"].split("; ") if " " in part)
        for table in np.unique(arrays["table"]):
            prep = _prep(scales.get(table, entry["scale"]))
            yield f"{study}/{table}", every_row, arrays["table"] == table, prep
    elif "cohort" in arrays:
        for cohort in np.unique(arrays["cohort"]):
            yield (
                f"{study}/{cohort}",
                arrays["cohort"] == cohort,
                slice(None),
                _prep(entry["scale"]),
            )
    else:
        yield study, every_row, slice(None), _prep(entry["scale"])


def _prep(scale):
    return {"counts": "counts", "shares": "unitless log", "intensity": "unitless log"}.get(
        scale, "none"
    )
