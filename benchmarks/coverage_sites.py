"""Do the errors that `--batch` and `--site` report hold on new samples?

    python benchmarks/coverage_sites.py           # simulated batches and sites
    python benchmarks/coverage_sites.py FOLDER    # real collections, as in accuracy_cohorts.py

For batches, the true error is that on samples whose batch says nothing of their class. For sites,
it is that at one further site, which played no part in the forecast.
"""

import argparse
from pathlib import Path

import numpy as np
from accuracy_tables import balanced_error

from hdlss.procedure.procedure import held_out_together
from hdlss.study.arguments import given_samples
from hdlss.study.new_site import forecast_new_site
from hdlss.study.sample_selection import select_samples
from hdlss.study.settings import Settings
from hdlss.study.setup import set_up

D, FRESH = 300, 1_000
SIGNAL = 0.7 * (np.arange(D) < 15)


def study(X, y, **options):
    """Return the model, and the error and interval that `analyze` gives for such new samples."""
    settings = Settings(repeats=1, **options)
    setup = set_up(select_samples(given_samples(X, y, settings), settings), settings)
    procedure, design = setup.method.procedure, setup.design
    (within,) = held_out_together([procedure], setup.workspace, design, setup.folds)
    model = procedure.fit(setup.workspace, design).model(within)
    if design.sites is None:
        return model, within.balanced_error(), within.interval()
    forecast, _ = forecast_new_site(setup, None, within)
    return model, forecast.balanced_error, forecast.interval


def judged(model, error, interval, X, y):
    true = balanced_error(model.classify(X, force=True).predicted, y) / 100
    return error, true, interval[0] <= true <= interval[1], true > interval[1]


def samples(rng, y, shifts):
    return rng.standard_normal((len(y), D)) + np.outer(y, SIGNAL) + shifts


def batches(rng, share):
    y, shifts = np.arange(60) % 2, 0.5 * rng.standard_normal((2, D))
    batch = y ^ (np.arange(60) >= 60 * share)
    fitted = study(samples(rng, y, shifts[batch]), y, batch=batch)
    y = np.arange(FRESH) % 2
    return judged(*fitted, samples(rng, y, shifts[np.arange(FRESH) // 2 % 2]), y)


def sites(rng, count):
    y, site = np.arange(24 * count) % 2, np.arange(24 * count) // 24
    shifts = 0.7 * rng.standard_normal((count + 1, D))
    fitted = study(samples(rng, y, shifts[site]), y, site=site)
    y = np.arange(FRESH) % 2
    return judged(*fitted, samples(rng, y, shifts[-1]), y)


def collection(path):
    data = np.load(path)
    X, y, cohort = data["X"], np.unique(data["y"], return_inverse=True)[1], data["cohort"]
    for new in cohort == np.unique(cohort)[:, None]:
        if set(y[new]) == set(y) and len(set(cohort)) > 2:
            groups = data["groups"][~new] if "groups" in data else None
            yield judged(*study(X[~new], y[~new], site=cohort[~new], groups=groups), X[new], y[new])


def show(name, rows):
    cells = " | ".join(f"{share:.1%}" for share in np.mean(rows, axis=0))
    print(f"| {name} | {len(rows)} | {cells} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--runs", type=int, default=200)
    args = parser.parse_args()
    print(f"| design | runs | reported | true | coverage | too low |\n{'|---' * 6}|")
    if args.folder is None:
        for draw, value in (batches, 0.5), (batches, 0.8), (sites, 2), (sites, 4):
            rows = [draw(np.random.default_rng(seed), value) for seed in range(args.runs)]
            show(f"{draw.__name__}, {value}", rows)
        return
    everything = []
    for path in sorted(args.folder.glob("*.npz")):
        if rows := list(collection(path)):
            show(path.stem, rows)
            everything += rows
    show("all", everything)


if __name__ == "__main__":
    main()
