"""How often are features said to add to covariates, when they only echo them and when they add?

    python benchmarks/added_signal.py [PATTERN]

Each study has 40 + 40 samples of 200 features, and a covariate that differs between the classes.
"""

import argparse
import re
from dataclasses import replace

import numpy as np

from hdlss.numerics.parallel import parallel_map
from hdlss.study.arguments import given_samples
from hdlss.study.covariates import covariates_p_value
from hdlss.study.features import values_to_test
from hdlss.study.sample_selection import select_samples
from hdlss.study.settings import Settings
from hdlss.study.setup import set_up

N, D, ECHOING = 80, 200, 60
#: How the features follow the covariate, and how many of them differ by how much on their own.
DESIGNS = {
    "echo along a line": (lambda z: 0.7 * z, 0, 0),
    "echo along a parabola": (lambda z: 0.7 * z**2, 0, 0),
    "echo along a wave": (lambda z: 1.5 * np.sin(2 * z), 0, 0),
    "echo of a step": (lambda z: 1.5 * (z > 0.6), 0, 0),
    "echo along an exponential": (lambda z: 0.5 * np.exp(z), 0, 0),
    "(an echo, and a signal in 20 features)": (lambda z: 0.7 * z, 20, 0.62),
    "(an echo, and a signal in 3 features)": (lambda z: 0.7 * z, 3, 1.15),
}


def p_value(name, seed):
    rng, (echo, count, shift) = np.random.default_rng(seed), DESIGNS[name]
    y = np.arange(N) % 2
    X, z = rng.standard_normal((N, D)), rng.standard_normal(N) + 1.2 * y
    X[:, :ECHOING] += echo(z)[:, None]
    X[:, D - count :] += shift * y[:, None]
    settings = Settings(repeats=1, independent=True, covariates={"z": z}, transform="none")
    given = given_samples(X, y, settings)
    settings = replace(settings, covariates=given.covariates)
    setup = set_up(select_samples(given, settings), settings)
    return covariates_p_value(setup, values_to_test(setup)[0]) or 1


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("only", nargs="?", default="", help="pattern that a design must match")
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args()
    print("| design | p <= 0.05 |\n|---|---|")
    for name in filter(re.compile(args.only).search, DESIGNS):
        found = parallel_map(p_value, range(args.runs), shared=(name,), n_jobs=args.jobs)
        print(f"| {name} | {np.mean(np.array(found) <= 0.05):.1%} |", flush=True)


if __name__ == "__main__":
    main()
