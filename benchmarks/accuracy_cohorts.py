"""Balanced error at a site that the model has not seen, alone and adapted, beside its peers.

    python benchmarks/accuracy_cohorts.py FOLDER [--without-sites] [--leave-out NAME ...]

FOLDER holds a NAME.npz with X, y and cohort for each collection, and the peers' errors in
peers.csv. Each cohort that has every class is held out in turn, and none of its labels is used:

    alone      the model sees one sample at a time
    adapted    it is first adapted to the whole cohort
    lopsided   it is adapted to, and scored on, subsets that are about 80% one class
    one class  the same for each class on its own; compare with alone
    same sites five-fold cross-validation within the training cohorts
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from accuracy_tables import balanced_error
from sklearn.model_selection import StratifiedKFold

from hdlss import AutoClassifier
from hdlss.data.inputs import Inputs
from hdlss.engine.summaries import Summaries
from hdlss.model.adaptation.adapt import adapted
from hdlss.preprocessing.preparation import choose_preparation
from hdlss.procedure.across_sites import learn_across_sites
from hdlss.procedure.home_site import with_baseline
from hdlss.procedure.model_builder import build_model

SETTINGS = ("same sites", "alone", "adapted", "lopsided", "one class")
PEERS = ("glmnet", "ridge_combat", "ridge_combat_lopsided")


def train(X, labels, sites):
    """Return the model, and its error on more samples from the same sites."""
    preparation, classes = choose_preparation(X), np.unique(labels)

    def fit(rows):
        steps, ready = preparation.fit(X, rows)
        if sites is None:
            rule = AutoClassifier().fit(ready[rows], labels[rows])
        else:
            known = np.where(rows, labels, -1)
            rule = learn_across_sites(
                AutoClassifier(), Summaries(ready), classes, known, None, sites
            )
        return rule.predictor_, steps, ready

    scores, everything = np.zeros((len(X), len(classes))), np.arange(len(X))
    for rows, test in StratifiedKFold(shuffle=True, random_state=0).split(X, labels):
        predictor, _, ready = fit(np.isin(everything, rows))
        scores[test] = predictor.scores(ready[test])
    predictor, steps, _ = fit(everything >= 0)
    model = build_model(predictor, Inputs(X, [], []), labels, preparation, steps)
    same_sites = balanced_error(scores.argmax(axis=1), labels)
    return with_baseline(model, X, labels, scores[None], sites), same_sites


def subsets(labels, others):
    """Yield all rows of each class, with `others` as many again from the other classes."""
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    for own in members:
        size = int(np.ceil(len(own) * others / (len(members) - 1)))
        yield np.concatenate([rows if rows is own else rows[:size] for rows in members])


def errors(model, X, labels):
    def error(model, rows):
        return balanced_error(model.classify(X[rows], force=True).predicted, labels[rows])

    def once_adapted(all_rows):
        return np.mean([error(adapted(model, X[rows]).model, rows) for rows in all_rows])

    whole = slice(None)
    return error(model, whole), *map(
        once_adapted, ([whole], subsets(labels, 0.25), subsets(labels, 0))
    )


def evaluate(path, with_sites):
    data = np.load(path)
    X = data["X"]
    labels, sites = (np.unique(data[key], return_inverse=True)[1] for key in ("y", "cohort"))
    results = []
    for site in np.unique(sites):
        new = sites == site
        if set(labels[new]) == set(labels):
            model, same_sites = train(X[~new], labels[~new], sites[~new] if with_sites else None)
            results.append([same_sites, *errors(model, X[new], labels[new])])
    return np.mean(results, axis=0)


def show(name, row):
    print(f"| {name} | {' | '.join(f'{value:.1f}' for value in row)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--without-sites", action="store_true", help="pool the training cohorts")
    parser.add_argument("--leave-out", nargs="*", default=(), help="collections not in the mean")
    args = parser.parse_args()
    print(f"| collection | {' | '.join(SETTINGS + PEERS)} |\n{'|---' * 9}|")
    rows = []
    for peers in csv.DictReader((args.folder / "peers.csv").read_text().splitlines()):
        own = evaluate(args.folder / f"{peers['name']}.npz", not args.without_sites)
        row = [*own, *(float(peers[name]) for name in PEERS)]
        show(peers["name"], row)
        rows += [row] * (peers["name"] not in args.leave_out)
    show("mean", np.mean(rows, axis=0))


if __name__ == "__main__":
    main()
