"""How often does the 95% interval hold the true error of the model fitted to all samples?

    python benchmarks/coverage.py            # the whole grid with two quick rules
    python benchmarks/coverage.py --auto     # six cells with AutoClassifier
    python benchmarks/coverage.py --rates    # AUC, sensitivity, specificity and predictive values

A cell is a sample size, a design and a signal. The true error is measured on fresh samples.
"""

import argparse
from collections import defaultdict
from itertools import product

import numpy as np
from scipy.optimize import brentq
from scipy.special import stdtrit
from sklearn.base import clone

from hdlss import AutoClassifier, DiagonalLDA
from hdlss.engine.fold_scores import held_out_scores
from hdlss.engine.folds import make_folds
from hdlss.evaluation.discrimination import fold_roc
from hdlss.evaluation.held_out import HeldOut
from hdlss.evaluation.interval import effective_size, error_interval, wilson
from hdlss.evaluation.rate_intervals import (
    auc_interval,
    predictive_value_intervals,
    sensitivities,
    specificities,
)
from hdlss.model.calls import class_odds
from hdlss.model.step import apply_steps
from hdlss.numerics.parallel import parallel_map
from hdlss.numerics.probability import balanced_weights
from hdlss.study.setup import default_repeats

D, SHIFTED, BLOCK, FRESH = 300, 15, 30, 2_000
PREVALENCE = 0.1
DESIGNS = ("plain", "correlated", "imbalanced", "groups", "paired", "four classes")
#: How far apart, in standard deviations, a good rule's scores should put two classes.
SIGNALS = {"none": 0.0, "weak": 1.0, "strong": 2.7}
AUTO_CELLS = [
    (20, "plain", "none"),
    (20, "correlated", "strong"),
    (40, "plain", "weak"),
    (50, "imbalanced", "strong"),
    (50, "groups", "weak"),
    (100, "correlated", "weak"),
]


def layout(n, design, rng):
    """Return the labels and the subjects of about n samples."""
    rows = np.arange(n)
    if design == "groups":
        subjects = np.arange(max(8, n // 3)).repeat(rng.integers(2, 5, max(8, n // 3)))
        return subjects % 2, subjects
    if design == "imbalanced":
        return (rows < n / 5).astype(int), rows
    return rows % (4 if design == "four classes" else 2), rows // 2 if design == "paired" else rows


def noise(subjects, design, rng):
    """Return unit-variance noise; blocks of features, or a subject's samples, may share part."""
    X = rng.standard_normal((len(subjects), D))
    if design == "correlated":
        return 0.4**0.5 * X + 0.6**0.5 * rng.standard_normal((len(X), D // BLOCK)).repeat(BLOCK, 1)
    if design in ("groups", "paired"):
        return 0.3**0.5 * X + 0.7**0.5 * rng.standard_normal((subjects.max() + 1, D))[subjects]
    return X


def class_means(labels, subjects, signal):
    """Shift a few features, by more where samples are fewer, so that errors span a like range."""
    n_classes = labels.max() + 1
    means = np.zeros((n_classes, D))
    if SIGNALS[signal]:
        cost = 2 * D / 3 * n_classes / effective_size(labels, subjects)
        squared = brentq(lambda a: a / np.sqrt(a + cost) - SIGNALS[signal], 0, 1e4)
        for label in range(1, n_classes):
            means[label, label :: D // SHIFTED] = np.sqrt(squared / SHIFTED)
    return means


def corrected_t(wrong, labels, folds):
    shares = wrong * balanced_weights(labels)
    by_fold = [5 * shares[run, test].sum() for run, (_, test) in zip(folds.run, folds, strict=True)]
    half = (
        stdtrit(len(folds) - 1, 0.975) * np.std(by_fold, ddof=1) * (1 / len(folds) + 1 / 4) ** 0.5
    )
    return np.clip(np.mean(by_fold) + np.array([-half, half]), 0, 1)


def intervals(wrong, labels, subjects, folds):
    error = wrong.mean(axis=0) @ balanced_weights(labels)
    size = effective_size(labels, subjects)
    return {
        "Wilson": wilson(error, size),
        "corrected resampled t": corrected_t(wrong, labels, folds),
        "Wilson, variance x 2": wilson(error, size / 2),
        "Wilson, variance x 4": wilson(error, size / 4),
        "hdlss": error_interval(wrong, labels, subjects),
    }


def trials(rules, runs, cell, seed):
    """Yield a rule's name, its held-out scores, and the final model's on new samples.

    Those come twice: for very many of each class, and for a cohort laid out like the study.
    """
    n, design, signal = cell
    key = [n, DESIGNS.index(design), list(SIGNALS).index(signal)]
    rng, cohort_rng = np.random.default_rng([*key, seed]), np.random.default_rng([*key, seed, 1])
    labels, subjects = layout(n, design, rng)
    groups = subjects if subjects.max() + 1 < len(labels) else None
    means = class_means(labels, subjects, signal)
    fresh = noise(np.arange(FRESH), design, rng)
    # The same noise in every class makes the true error exactly chance when there is no signal.
    fresh_by_class = [fresh + mean for mean in means]
    for _ in range(runs):
        X = noise(subjects, design, rng) + means[labels]
        new = noise(subjects, design, cohort_rng) + means[labels]
        folds = make_folds(labels, 5, default_repeats(X.shape), groups, rng)
        held_out = held_out_scores(list(rules.values()), X, folds, groups)
        for (name, rule), scores in zip(rules.items(), held_out, strict=True):
            model = clone(rule)._fit(X, labels, groups).predictor_
            truth = np.array([apply_steps(model.steps, many) for many in fresh_by_class])
            cohort = HeldOut.of_cohort(model.scores(new), labels, folds.classes, subjects)
            yield name, HeldOut(folds, scores, subjects), truth, cohort


def simulate(rules, runs, seed, cell):
    """Return for each rule and method an array of runs x (low, high, true error)."""
    results = defaultdict(list)
    for name, held_out, truth, _ in trials(rules, runs, cell, seed):
        true = np.mean(truth.argmax(axis=2) != np.arange(len(truth))[:, None])
        found = intervals(held_out.wrong, held_out.labels, held_out.units, held_out.folds)
        for method, interval in found.items():
            results[name, method].append((*interval, true))
    return {key: np.array(rows) for key, rows in results.items()}


def true_rates(truth):
    """Return each rate's values, from the K x samples x K scores of very many new samples."""
    n_classes, calls = len(truth), truth.argmax(axis=2)
    shares = np.array([np.bincount(row, minlength=n_classes) for row in calls]) / FRESH
    right = shares.diagonal()
    rates = {
        "sensitivity": right,
        "specificity": 1 - (shares.sum(axis=0) - right) / (n_classes - 1),
    }
    odds, areas = class_odds(truth), []
    for k in range(1 if n_classes == 2 else n_classes):
        others = np.sort(np.delete(odds[..., k], k, axis=0), axis=None)
        areas.append(others.searchsorted(np.sort(odds[k, :, k])).mean() / len(others))
    rates["AUC"] = [np.mean(areas)]
    if n_classes == 2:
        joint = shares * [[1 - PREVALENCE], [PREVALENCE]] + 1e-12
        rates["predictive values"] = (joint.diagonal() / joint.sum(axis=0))[::-1]
    return rates


def rate_limits(held_out):
    n_classes, odds = held_out.folds.n_classes, class_odds(held_out.scores)
    areas = [
        fold_roc(odds[..., k], held_out.labels == k, held_out.fold_of)[1]
        for k in range(1 if n_classes == 2 else n_classes)
    ]
    limits = {
        "sensitivity": sensitivities(held_out)[:, 1:],
        "specificity": specificities(held_out)[:, 1:],
        "AUC": [auc_interval(held_out, np.mean(areas))],
    }
    if n_classes == 2:
        limits["predictive values"] = predictive_value_intervals(held_out, 1, PREVALENCE)
    return limits


def simulate_rates(rules, runs, seed, cell):
    """Return runs x (low, high, truth) for each rule and class, and each rate and source."""
    results = defaultdict(list)
    for name, held_out, truth, cohort in trials(rules, runs, cell, seed):
        true = true_rates(truth)
        for source, scores in (("cross-validated", held_out), ("cohort", cohort)):
            for rate, limits in rate_limits(scores).items():
                for k, interval in enumerate(limits):
                    results[(name, k), f"{rate}, {source}"].append((*interval, true[rate][k]))
    return {key: np.array(rows) for key, rows in results.items()}


def measures(result):
    """Return the coverage, the share of intervals that lie below the truth, and their width."""
    low, high, true = result.T
    covered = (low <= true + 1e-9) & (true <= high + 1e-9)
    return covered.mean(), (true > high + 1e-9).mean(), (high - low).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--auto", action="store_true")
    parser.add_argument("--rates", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args()
    if args.auto:
        rules, cells = {"auto": AutoClassifier()}, AUTO_CELLS
    else:
        rules = {"best 10": DiagonalLDA(10), "all": DiagonalLDA()}
        cells = list(product((20, 50, 100, 200), DESIGNS, SIGNALS))
    job, shared = simulate_rates if args.rates else simulate, (rules, args.runs, args.seed)
    results = parallel_map(job, cells, shared=shared, n_jobs=args.jobs)

    if not args.rates:
        print("| n | design | signal | rule | true error | coverage | too low | width |")
        print("|---" * 8 + "|")
    by_method = defaultdict(list)
    for cell, found in zip(cells, results, strict=True):
        for (rule, method), result in found.items():
            by_method[method].append(measures(result))
            if args.rates and measures(result)[0] < 0.93:
                print(f"{method} covers {measures(result)[0]:.1%} at {cell}, {rule}")
            if method == "hdlss":
                figures = [f"{value:.3f}" for value in (result[:, 2].mean(), *measures(result))]
                print("|", " | ".join([*map(str, cell), rule, *figures]), "|")
    print("\n| interval | mean coverage | worst cell | cells under 93% | too low, worst | width |")
    print("|---" * 6 + "|")
    for method, rows in by_method.items():
        coverage, too_low, width = np.transpose(rows)
        print(
            f"| {method} | {coverage.mean():.1%} | {coverage.min():.1%} "
            f"| {(coverage < 0.93).sum()} of {len(rows)} | {too_low.max():.1%} "
            f"| {width.mean():.3f} |"
        )


if __name__ == "__main__":
    main()
