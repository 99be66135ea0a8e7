"""How often does `analyze` find something in data whose labels mean nothing?

    python benchmarks/false_positives.py [PATTERN]

A quick rule stands in for the default classifier, which plays no part in the tests.
"""

import argparse
import re

import numpy as np

from hdlss import DiagonalLDA, analyze
from hdlss.numerics.parallel import parallel_map

D = 300


def noise(rng, n):
    return rng.standard_normal((n, D))


def repeated(rng, codes, share):
    """Return noise of which rows with the same code have `share` of the variance in common."""
    common = noise(rng, codes.max() + 1)[codes]
    return share**0.5 * common + (1 - share) ** 0.5 * noise(rng, len(codes))


def plain(n, n_classes=2):
    return lambda rng: (noise(rng, n), np.arange(n) % n_classes, {})


def skewed_counts(rng):
    rates = np.exp(rng.normal(0, 2, D) + 1.5 * noise(rng, 30))
    return rng.poisson(rates), np.arange(30) < 5, {}


def correlated(rng):
    X = noise(rng, 30) + rng.standard_normal((30, 3)) @ noise(rng, 3)
    return X, np.arange(30) % 2, {}


def missing(rng):
    X = noise(rng, 30)
    return np.where(rng.random(X.shape) < 0.3, np.nan, X), np.arange(30) % 2, {}


def subjects(share, named):
    def draw(rng):
        subject = np.arange(12).repeat(rng.integers(2, 5, 12))
        return repeated(rng, subject, share), subject % 2, {"groups": subject} if named else {}

    return draw


def nested(named):
    def draw(rng):
        donor, specimen = np.arange(40) // 4, np.arange(40) // 2
        X = noise(rng, 10)[donor] + repeated(rng, specimen, 0.8)
        return X, specimen % 2, {"groups": donor, "replicates": specimen if named else None}

    return draw


def batches(rng):
    y = np.arange(40) % 2
    batch = y ^ (np.arange(40) < 8)
    return repeated(rng, batch, 0.3), y, {"batch": batch}


def spread_only(rng):
    y = np.arange(30) < 10
    return noise(rng, 30) * np.where(y, 1.2, 1)[:, None], y, {}


def mean_only(rng):
    y = np.arange(30) < 10
    return noise(rng, 30) + 0.5 * y[:, None], y, {}


DESIGNS = {
    "4 + 4": plain(8),
    "20 + 20": plain(40),
    "five classes of 6": plain(30, 5),
    "skewed counts, 25 + 5": skewed_counts,
    "correlated features": correlated,
    "30% missing": missing,
    "12 subjects, named": subjects(0.5, named=True),
    "12 subjects, not named": subjects(0.5, named=False),
    "donor, tissue, injection": nested(named=True),
    "the same, injections not named": nested(named=False),
    "batches with an 80/20 mix": batches,
    "20 + 20, refitted": lambda rng: (noise(rng, 40), np.arange(40) % 2, {"refit": True}),
    "(a true difference in spread only)": spread_only,
    "(a true difference in mean only)": mean_only,
}


def findings(name, seed):
    X, y, options = DESIGNS[name](np.random.default_rng(seed))
    study = analyze(X, y, method=DiagonalLDA(10), repeats=1, random_state=seed, **options)
    return (
        study.p_value <= 0.05,
        study.verdict.outcome == "separable",
        study.features.reliable.any(),
        study.difference.kind in ("mean", "both"),
        study.difference.kind in ("spread", "both"),
        study.balanced_error - study.performance.chance,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("only", nargs="?", default="", help="pattern that a design must match")
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args()
    print("| design | p <= 0.05 | separable | reliable feature | mean | spread | error - chance |")
    print("|---" * 7 + "|")
    for name in filter(re.compile(args.only).search, DESIGNS):
        found = parallel_map(findings, range(args.runs), shared=(name,), n_jobs=args.jobs)
        *shares, excess = np.mean(found, axis=0)
        cells = " | ".join(f"{share:.1%}" for share in shares)
        print(f"| {name} | {cells} | {excess:+.3f} |", flush=True)


if __name__ == "__main__":
    main()
