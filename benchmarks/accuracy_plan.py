"""How close a pilot's forecast comes to the accuracy then reached, in percentage points.

The accuracy reached is that of DiagonalLDA at its best number of features: exact for simulated
classes, and measured on held-out rows for real tables.
"""

import argparse
import csv
from pathlib import Path

import numpy as np

from hdlss import DiagonalLDA
from hdlss.preprocessing.preparation import choose_preparation
from hdlss.theory import GaussianClasses, plan_from_pilot

N_FEATURES, PILOTS, STUDY_SIZES, PILOT_SIZES = 2_000, 30, (60, 100, 200), (20, 40, 60)
KEPT = (1, 2, 5, 10, 20, 50, 100, 300, 1000, None)
BLOCKS = {"rho": 0.6, "structure": "equicorrelated", "block": 20}
DESIGNS = {
    "5 features differ by 1.5": (np.full(5, 1.5), {}),
    "20 by 1": (np.full(20, 1.0), {}),
    "50 by 0.7": (np.full(50, 0.7), {}),
    "100 by uneven amounts, mean 0.3": (-0.3 * np.log((np.arange(100) + 0.5) / 100), {}),
    "60 by 1, in blocks of 20 correlated at 0.6": (np.full(60, 1.0), BLOCKS),
    "40 by 1, autoregressive at 0.5": (np.full(40, 1.0), {"rho": 0.5}),
    "10 by 1": (np.full(10, 1.0), {}),
    "50 by 0.5": (np.full(50, 0.5), {}),
    "none": (np.zeros(0), {}),
}


def reached(classes, n):
    studies, y = classes.sample((n // 2, n // 2), runs=30, random_state=n)
    errors = [[classes.linear_error(DiagonalLDA(k).fit(X, y)) for k in KEPT] for X in studies]
    return 1 - np.mean(errors, axis=(0, 2)).min()


def simulated_pilots():
    print("| informative features | reached at n = 100 |", end="")
    print("".join(f" pilot of {n} |" for n in PILOT_SIZES), "|---" * 5 + "|", sep="\n")
    misses, covered, doubted = [], [], []
    for seed, (name, (effects, correlation)) in enumerate(DESIGNS.items()):
        means = np.zeros((2, N_FEATURES))
        means[1, : len(effects)] = effects
        classes = GaussianClasses(means, **correlation)
        truth = np.array([reached(classes, n) for n in STUDY_SIZES])
        for n in PILOT_SIZES:
            pilots, y = classes.sample((n // 2, n // 2), PILOTS, random_state=(seed, n))
            plans = [plan_from_pilot(X, y) for X in pilots]
            misses.append([100 * (plan.accuracy(STUDY_SIZES) - truth) for plan in plans])
            low, high = np.stack([plan.interval(STUDY_SIZES) for plan in plans], axis=1)
            covered.append((low - 0.005 <= truth) & (truth <= high + 0.005))
            doubted.append([plan.inconclusive for plan in plans])
        print(f"| {name} | {truth[1]:.0%} |", *map(cell, misses[-len(PILOT_SIZES) :]), flush=True)
    misses, covered, doubted = (
        np.reshape(a, (len(DESIGNS), len(PILOT_SIZES), PILOTS, -1)).swapaxes(0, 1)
        for a in (misses, covered, doubted)
    )
    doubted = doubted[..., 0]
    print("| **all** | |", *map(cell, misses))
    print("| pilots called inconclusive | |", *(f"{d.mean():.0%} |" for d in doubted))
    print("| all the others | |", *(cell(m[~d]) for m, d in zip(misses, doubted, strict=True)))
    print("| within half a point of the 80% range | |", *(f"{c.mean():.0%} |" for c in covered))


def cell(misses):
    return f"{np.abs(misses).mean():.1f} ({np.mean(misses):+z.1f}) |"


def real_pilots(folder):
    """Forecast from 15 + 15 rows of each table's two largest classes, for up to 50 + 50."""
    rng, misses = np.random.default_rng(0), []
    print("\n| table | n | reached | pilot of 30 |", "|---" * 4 + "|", sep="\n")
    for entry in csv.DictReader((folder / "manifest.csv").read_text().splitlines()):
        name = entry["name"]
        used = np.loadtxt(folder / f"{name}.folds.csv", delimiter=",", skiprows=1)[:, -1] >= 0
        with np.load(folder / f"{name}.npz") as table:
            X, y = table["X"][used], table["y"][used]
        names, counts = np.unique(y, return_counts=True)
        members = [np.flatnonzero(y == names[k]) for k in np.argsort(-counts, kind="stable")[:2]]
        half = min(50, len(members[1]) - 5)
        if half < 20 or entry["groups"] == "yes":
            continue
        preparation = choose_preparation(X)
        X = preparation.fit(X)[1]
        accuracies, forecasts = [], []
        for _ in range(PILOTS):
            shuffled = [rng.permutation(rows) for rows in members]
            train, pilot = (np.concatenate([rows[:n] for rows in shuffled]) for n in (half, 15))
            rules = [DiagonalLDA(k).fit(X[train], y[train]) for k in KEPT]
            tests = [(X[rows[half:]], y[rows[half:]]) for rows in shuffled]
            accuracies.append([[rule.score(*test) for test in tests] for rule in rules])
            forecasts.append(plan_from_pilot(X[pilot], y[pilot]).accuracy(2 * half))
        truth = np.mean(accuracies, axis=(0, 2)).max()
        misses.append(100 * (np.array(forecasts) - truth))
        print(f"| {name} | {2 * half} | {truth:.0%} |", cell(misses[-1]), flush=True)
    print("| **all** | | |", cell(misses))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="?", type=Path, help="use real tables from this folder")
    tables = parser.parse_args().tables
    print("Each cell is the mean absolute miss, with the mean signed miss in brackets.\n")
    if tables:
        real_pilots(tables)
    else:
        simulated_pilots()
