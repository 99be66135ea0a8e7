"""Error on simulated unrelated proteins, whose classes differ in length and composition.

    python benchmarks/accuracy_sequences.py [--runs 20]

The peer is ridge regression on the standardised vectors of edit distances.
"""

import argparse

import numpy as np
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import hdlss

LETTERS = list("ACDEFGHIKLMNPQRSTVWY")
TYPICAL = np.array([8, 1, 5, 7, 4, 7, 2, 6, 6, 10, 2, 4, 5, 4, 6, 7, 5, 7, 1, 3])
#: The classes, the range of their mean log lengths, and the deviation of their log compositions.
DESIGNS = [(2, 1.0, 0.0), (2, 0.8, 0.04), (2, 0.6, 0.08), (3, 1.2, 0.1), (2, 0.0, 0.1)]
NEW = 200


def proteins(rng, n, n_classes, lengths, compositions):
    labels, chains = np.arange(n) % n_classes, []
    shifts = rng.normal(0, compositions, (n_classes, len(LETTERS)))
    for label in labels:
        shares = TYPICAL * rng.lognormal(shifts[label], 0.25)
        length = 20 + int(200 * rng.lognormal(lengths * (label / (n_classes - 1) - 0.5), 0.5))
        chains.append("".join(rng.choice(LETTERS, length, p=shares / shares.sum())))
    return chains, labels


def errors(seed, design):
    n = 120 if seed % 2 else 60
    X, y = proteins(np.random.default_rng(seed), n + NEW, *design)
    D = hdlss.pairwise_distances(X, X[:n], metric="edit")
    ridge = make_pipeline(StandardScaler(), RidgeClassifierCV(np.logspace(-2, 5, 15)))
    return [
        100 * (1 - model.fit(data[:n], y[:n]).score(data[n:], y[n:]))
        for model, data in [(ridge, D), (hdlss.AutoClassifier(), X)]
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=20)
    runs = parser.parse_args().runs
    print(f"| classes | length | composition | ridge | AutoClassifier |\n{'|---' * 5}|")
    for design in DESIGNS:
        means = np.mean([errors(seed, design) for seed in range(runs)], axis=0)
        cells = [*map(str, design), *(f"{mean:.1f}" for mean in means)]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
