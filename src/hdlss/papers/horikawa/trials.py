"""Accuracy of the neighbour rules on simulated classes, with the runs as a batch axis.

Class C1 has the label 0 and C2 the label 1. A trial returns runs x ... x rules x classes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hdlss.model.neighbours import profile_gaps, without
from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.gram import squared_distances
from hdlss.rules.fisher import FisherLDA
from hdlss.theory.spherical import SpanNoise, sample_uniform

PLAIN, DISSIMILARITY, SKIP_SELF = range(3)
RULES = ("plain NN", "dissimilarity NN", "with skip_self")

#: The mean and the deviation of each feature in C2; C1 is standard normal.
Setting = tuple[float, float]


class DimensionCase(NamedTuple):
    """The sizes of a simulation, and the settings that share its random numbers."""

    settings: Sequence[Setting]
    n_train: int = 5  # in each class
    n_test: int = 1000  # in each class
    n_features: int = 1


def predictions(train: Floats, labels: Ints, *tests: Floats) -> Ints:
    """Return the labels that the three rules give, as runs x rules x test sets x points."""
    profiles = np.sqrt(squared_distances(train))
    nearest = np.empty((len(train), len(RULES), len(tests), tests[0].shape[1]), dtype=np.intp)
    for position, test in enumerate(tests):
        squares = squared_distances(test, train)
        gaps = profile_gaps(np.sqrt(squares), profiles, 2)
        for rule, scores in enumerate([squares, gaps, without(gaps, squares)]):
            scores.argmin(axis=-1, out=nearest[:, rule, position])
    return labels.take(nearest)


def gaussian_trial(cell: DimensionCase, runs: int, rng: np.random.Generator) -> Floats:
    """Measure N(0, I) against each setting."""
    noise = _noise(cell.n_features, cell, runs, rng)
    return np.stack([_accuracy(*_classes(noise, setting)) for setting in cell.settings], axis=1)


def added_features_trial(
    base: DimensionCase, cell: DimensionCase, runs: int, rng: np.random.Generator
) -> Floats:
    """Measure the one setting of `base`, joined by further features in each setting of `cell`."""
    first = _classes(_noise(base.n_features, cell, runs, rng), base.settings[0])
    noise = _noise(cell.n_features, cell, runs, rng)
    accuracies = []
    for setting in cell.settings:
        halves = zip(first, _classes(noise, setting), strict=True)
        accuracies.append(_accuracy(*(np.concatenate(both, axis=-1) for both in halves)))
    return np.stack(accuracies, axis=1)


def uniform_trial(cell: DimensionCase, runs: int, rng: np.random.Generator) -> Floats:
    """Measure two cubes about the origin; the one setting gives C2's width as a share of C1's."""
    half_widths = 0.5, 0.5 * cell.settings[0][1]
    train, _ = sample_uniform(cell.n_features, half_widths, (cell.n_train,) * 2, runs, rng)
    test, _ = sample_uniform(cell.n_features, half_widths, (cell.n_test,) * 2, runs, rng)
    return _accuracy(train, *np.split(test, 2, axis=1))[:, None]


def separability_trial(cell: DimensionCase, runs: int, rng: np.random.Generator) -> Floats:
    """Return runs x settings accuracies of a plane in the space of distances to the training set.

    Any n points in n dimensions can be separated, so the plane is fitted to a tenth of the
    test points and judged on the rest.
    """
    noise = _noise(cell.n_features, cell, runs, rng)
    labels = np.repeat([0, 1], cell.n_test)
    seen = np.arange(len(labels)) % 10 == 0
    accuracies = np.empty((runs, len(cell.settings)))
    for position, setting in enumerate(cell.settings):
        train, *tests = _classes(noise, setting)
        spaces = np.sqrt(squared_distances(np.concatenate(tests, axis=1), train))
        for run, points in enumerate(spaces):
            plane = FisherLDA().fit(points[seen], labels[seen])
            accuracies[run, position] = np.mean(plane.predict(points[~seen]) == labels[~seen])
    return accuracies


def _noise(n_features: int, cell: DimensionCase, runs: int, rng: np.random.Generator) -> SpanNoise:
    return SpanNoise.draw(n_features, 2 * cell.n_train, cell.n_test, runs, rng)


def _classes(noise: SpanNoise, setting: Setting) -> tuple[Floats, Floats, Floats]:
    """Return the training points, C1 first, and the test points of C1 and of C2."""
    shift, spread = setting
    half = noise.train.shape[1] // 2
    train = noise.placed(noise.train, np.repeat([0, shift], half), np.repeat([1, spread], half))
    return train, noise.test, noise.placed(noise.test, shift, spread)


def _accuracy(train: Floats, first: Floats, second: Floats) -> Floats:
    labels = np.repeat([0, 1], train.shape[1] // 2)
    share_called_second = predictions(train, labels, first, second).mean(axis=-1)
    return np.abs(share_called_second - [1, 0])
