import numpy as np
import pytest
from scipy.stats import skew
from sklearn.metrics import roc_auc_score

from hdlss import pairwise_distances
from hdlss.evaluation.geometry import (
    describe_geometry,
    hubness,
    nearest_rows,
    negative_eigenfraction,
)


def gaussian_distances(n, d):
    return pairwise_distances(np.random.default_rng(0).standard_normal((n, d)))


def test_negative_eigenfraction():
    assert negative_eigenfraction(gaussian_distances(20, 3)) == 0
    # The paths around a square have the eigenvalues 2, 2, 0 and -1.
    square = [[0, 1, 2, 1], [1, 0, 1, 2], [2, 1, 0, 1], [1, 2, 1, 0]]
    assert negative_eigenfraction(square) == pytest.approx(0.2)


def test_hubs_appear_in_high_dimensions():
    D, y = gaussian_distances(200, 1000), np.arange(200) % 2
    nearest = np.argsort(D, axis=1)[:, 1:6]
    found = hubness(D, y)
    assert found.skewness == pytest.approx(skew(np.bincount(nearest.ravel(), minlength=200)))
    assert found.mismatch == np.mean(y[nearest] != y[:, None])
    assert hubness(gaussian_distances(200, 3)).skewness < 0.5 < 2 < found.skewness
    assert hubness(gaussian_distances(4, 3)).skewness == 0


def test_prototypes_cover_the_classes_and_neighbours_avoid_their_own_group():
    labels, groups = np.repeat([0, 1, 2], [20, 20, 2]), np.arange(42) // 2
    X = np.random.default_rng(0).standard_normal((42, 5)) + 2 * (labels == 1)[:, None]
    D = pairwise_distances(X)
    geometry = describe_geometry(D, labels, n_prototypes=4, groups=groups)
    assert set(labels[geometry.prototypes]) == {0, 1, 2}
    assert (np.diff(geometry.prototype_auc) <= 0).all()
    best = geometry.prototypes[0]
    outside = groups != groups[best]
    expected = roc_auc_score(labels[outside] == labels[best], -D[best, outside])
    assert geometry.prototype_auc[0] == pytest.approx(expected)
    apart = np.where(groups[:, None] == groups, np.inf, D)
    assert (geometry.neighbours == np.argsort(apart, axis=1)[:, :3]).all()
    assert (geometry.neighbour_distances == np.sort(apart, axis=1)[:, :3]).all()


def test_prototypes_no_better_than_guessing_are_listed_only_for_their_class():
    labels = np.arange(40) % 2
    geometry = describe_geometry(gaussian_distances(40, 50), labels)
    assert set(labels[geometry.prototypes]) == {0, 1}
    assert len(geometry.prototypes) < 10
    useless = labels[geometry.prototypes[geometry.prototype_auc <= 0.5]]
    assert (np.bincount(labels[geometry.prototypes])[useless] == 1).all()


@pytest.mark.parametrize("count", [1, 4, 99])
def test_nearest_rows_are_those_of_a_stable_sort(count):
    D, units = np.random.default_rng(0).integers(0, 9, (30, 30)), np.arange(30) // 3
    order = np.argsort(np.where(units[:, None] == units, np.inf, D), axis=1, kind="stable")
    np.testing.assert_array_equal(nearest_rows(D, units, count), order[:, : min(count, 27)])
