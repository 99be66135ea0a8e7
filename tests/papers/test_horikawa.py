from dataclasses import replace

import numpy as np
import pytest

from hdlss import DissimilarityNN, NearestNeighbor
from hdlss.papers.horikawa import boundaries, dimension
from hdlss.papers.horikawa.sweep import sweep
from hdlss.papers.horikawa.trials import (
    DISSIMILARITY,
    PLAIN,
    SKIP_SELF,
    DimensionCase,
    added_features_trial,
    gaussian_trial,
    predictions,
)
from hdlss.papers.runs import Effort
from hdlss.theory import GaussianClasses, SphericalClasses

#: Accuracy on C1 at 10, 100 and 1,000 dimensions, from an independent simulation.
REFERENCE = {
    (0, 0.2): ([0.93, 1, 1], [0.22, 0, 0]),
    (0, 0.6): ([0.56, 0.70, 0.84], [0.24, 0, 0]),
    (0, 0.8): ([0.46, 0.32, 0.02], [0.35, 0.07, 0]),
    (0.5, 0.8): ([0.62, 0.78, 0.96], [0.52, 0.38, 0.10]),
    (0.5, 1.0): ([0.63, 0.86, 1], [0.63, 0.83, 1]),
}


@pytest.fixture(scope="module")
def figure3():
    return sweep(
        DimensionCase(dimension.SETTINGS, n_test=50), (1, 10, 100, 1000), 500, Effort(), "test"
    )


@pytest.mark.parametrize("d", [1, 3, 200])
def test_a_batch_of_runs_equals_the_estimators_run_by_run(d):
    classes = SphericalClasses(d, 0.2, 0.7)
    train, y = classes.sample((5, 5), runs=4)
    test, _ = classes.sample((40, 40), runs=4, random_state=1)
    rules = NearestNeighbor(), DissimilarityNN(), DissimilarityNN(skip_self=True)
    expected = [
        [rule.fit(a, y).predict(b) for rule in rules] for a, b in zip(train, test, strict=True)
    ]
    assert np.array_equal(predictions(train, y, test)[:, :, 0], expected)


def plainly(classes, runs=400):
    train, y = classes.sample((5, 5), runs)
    test, truth = classes.sample((30, 30), runs, random_state=1)
    return (predictions(train, y, test)[:, :, 0] == truth).reshape(runs, 3, 2, -1).mean(axis=(0, 3))


def test_sampling_in_the_span_equals_plain_sampling():
    cell = DimensionCase([(0.3, 0.8)], n_test=30, n_features=40)
    short = gaussian_trial(cell, 400, np.random.default_rng(0)).mean(axis=0)[0]
    assert short == pytest.approx(plainly(SphericalClasses(40, 0.3, 0.8)), abs=0.035)


def test_added_features_equal_plain_sampling():
    base, cell = (
        DimensionCase([(1, 1)], n_features=4),
        DimensionCase([(0, 0.8)], n_test=30, n_features=36),
    )
    short = added_features_trial(base, cell, 400, np.random.default_rng(0)).mean(axis=0)[0]
    means = np.repeat([[0, 0], [1, 0]], [4, 36], axis=1)
    spreads = np.repeat([[1, 1], [1, 0.8]], [4, 36], axis=1)
    assert short == pytest.approx(plainly(GaussianClasses(means, spreads)), abs=0.035)


@pytest.mark.parametrize("setting", REFERENCE)
def test_figure_3_matches_the_reference(figure3, setting):
    for rule, expected in zip((DISSIMILARITY, PLAIN), REFERENCE[setting], strict=True):
        assert figure3.curves(rule)[setting][1:] == pytest.approx(expected, abs=0.035)


def test_the_table_labels_its_numbers(figure3):
    rows = {row[:5]: row[5] for row in zip(*figure3.table().values(), strict=True)}
    assert rows[0, 0.8, "dissimilarity NN", "C1", 1000] < 0.05
    assert rows[0, 0.8, "with skip_self", "C1", 1000] > 0.99
    assert rows[0, 0.2, "plain NN", "C1", 100] < 0.01 < 0.99 < rows[0, 0.2, "plain NN", "C2", 100]


def test_verdicts_follow_the_numbers(figure3):
    assert figure3.curves(SKIP_SELF)[0, 0.8][-1] > 0.99
    held = [claim(figure3).held for claim in dimension.CLAIMS]
    assert all(held[:2] + held[3:])
    noise = np.random.default_rng(0).random(figure3.accuracy.shape)
    assert not any(claim(replace(figure3, accuracy=noise)).held for claim in dimension.CLAIMS)


def test_the_closed_region_of_figure_1():
    finding = boundaries.four_points(Effort())
    found = [finding.table[side][DISSIMILARITY] for side in ("left", "right", "bottom", "top")]
    assert found == pytest.approx([-1.3, 6.9, -2.8, 5.6], abs=0.06)
    assert finding.table["area_in_window"][DISSIMILARITY] == pytest.approx(48.5, abs=0.2)
    assert finding.claims[0].held
