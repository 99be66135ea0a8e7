"""The papers' simulations beside a loop over scikit-learn's estimators.

The loops run a slice of the runs, on data sampled plainly, and their time is scaled up.
"""

import numpy as np
from sklearn.metrics import euclidean_distances
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from timing import Race, main, simulated

from hdlss.papers.horikawa.dimension import DIMENSIONS, SETTINGS
from hdlss.papers.horikawa.sweep import sweep
from hdlss.papers.horikawa.trials import DimensionCase
from hdlss.papers.runs import Effort, simulate
from hdlss.papers.tamatani.grid import Point
from hdlss.papers.tamatani.trials import pair_trial
from hdlss.theory import SphericalClasses, plan, plan_from_pilot

ONE_CORE = Effort(n_jobs=1)


def figure3_loop():
    """One run of every setting and dimension, for the paper's two rules."""
    rng, nearest = np.random.default_rng(0), KNeighborsClassifier(1, algorithm="brute")
    for d in DIMENSIONS:
        for setting in SETTINGS:
            classes = SphericalClasses(d, *setting)
            train, y = classes.sample((5, 5), random_state=rng)
            test, _ = classes.sample((1000, 1000), random_state=rng)
            nearest.fit(train, y).predict(test)
            nearest.fit(euclidean_distances(train), y).predict(euclidean_distances(test, train))


def leave_one_out_loop(cell):
    """One run, of naive Bayes alone."""
    cross_val_predict(GaussianNB(), *cell.classes.sample(cell.sizes), cv=LeaveOneOut())


def races():
    for runs in (50, 1000):
        yield Race(
            "Horikawa's figure 3",
            f"{runs:,} runs",
            lambda runs=runs: sweep(
                DimensionCase(SETTINGS), DIMENSIONS, runs, ONE_CORE, "Figure 3"
            ),
            {"loop over KNeighborsClassifier": figure3_loop},
            target=20,
            peer_scale=runs,
        )
    cell = Point().cell()
    yield Race(
        "leave-one-out in simulated studies",
        "500 runs of 20 x 1,000",
        lambda: simulate(pair_trial, [cell], 500, chunk=25, effort=ONE_CORE, label="runs"),
        {"loop over GaussianNB": lambda: leave_one_out_loop(cell)},
        target=20,
        peer_scale=500,
    )
    yield Race("samples needed", "assumed effect", lambda: plan(1, 10, 20_000).samples_for(0.9))
    for n, d in [(40, 2_000), (100, 20_000), (100, 200_000)]:
        X, y = simulated(n, d)
        yield Race(
            "samples needed",
            f"pilot of {n} x {d:,}",
            lambda X=X, y=y: plan_from_pilot(X, y).samples_for(0.9),
        )


if __name__ == "__main__":
    main(races)
