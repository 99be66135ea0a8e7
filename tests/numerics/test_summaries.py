import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import cdist
from scipy.special import log_softmax

from hdlss.model.scores import Linear, Quadratic
from hdlss.numerics.gram import squared_distances
from hdlss.numerics.moments import class_moments, downdated
from hdlss.numerics.probability import fit_temperature, softmax
from hdlss.numerics.ranking import Selection, strengths
from hdlss.numerics.screening import shortlist


@pytest.mark.parametrize("offset", [0, 1e3, 1e9])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_distances_survive_offsets_near_duplicates_and_wild_rows(offset, dtype):
    X = np.random.default_rng(0).normal(size=(12, 300))
    X[5], X[6], X[0] = X[4] + 1e-6 * X[3], X[4], X[0] * 1e8
    X = (X + offset).astype(dtype)
    expected = cdist(X, X, "sqeuclidean")
    assert_allclose(squared_distances(X), expected, rtol=1e-10)
    assert_allclose(squared_distances(X[:5], X[3:]), expected[:5, 3:], rtol=1e-10)
    assert_allclose(squared_distances(np.stack([X, X]), X[None])[1], expected, rtol=1e-10)


def test_downdating_recovers_from_a_wild_held_out_row():
    X, labels = np.random.default_rng(0).normal(size=(12, 40)) + 1e6, np.arange(12) % 2
    X[0] *= 1e9
    moments = downdated(X, labels, class_moments(X, labels, 2), (np.arange(12) > 0)[None])
    assert_allclose(moments.squares[0, 0], 5 * X[2::2].var(axis=0), rtol=1e-8)
    assert_allclose(moments.means[0, 0] + moments.origin[0], X[2::2].mean(axis=0), rtol=1e-14)


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("n", [8, 60, 1500])
def test_no_column_left_off_a_shortlist_exceeds_its_limit(n, power):
    rng = np.random.default_rng(n)
    X = rng.standard_t(2, size=(n, 1100)) * 10.0 ** rng.uniform(-3, 3, 1100) + 1e4
    labels, train = np.arange(n) % 3, np.arange(n) % 4 != np.arange(4)[:, None]
    run = np.zeros(4, dtype=np.intp)
    columns, limits = shortlist(X, labels[None], run, train, 3, Selection(30, power))
    for rows, listed, limit in zip(train, columns, limits, strict=True):
        exact = strengths(class_moments(X[rows], labels[rows], 3), power)[0]
        assert np.delete(exact, listed).max() <= limit


@pytest.mark.parametrize("offset", [0, 1e12])
def test_a_linear_score_is_the_same_alone_or_in_a_batch(offset):
    rng = np.random.default_rng(0)
    step = Linear(rng.normal(size=90) + offset, rng.normal(size=(3, 90)), rng.normal(size=3))
    X = rng.normal(size=(40, 90)) + offset
    assert_allclose(step.apply(X)[:1], step.apply(X[:1]), atol=1e-11)


@pytest.mark.parametrize("order", "CF")
def test_scores_add_up_over_tiles(order):
    rng = np.random.default_rng(0)
    X = np.asarray(rng.normal(size=(40, 9000)), order=order)
    centre, curvature, weights = rng.normal(size=9000), *rng.normal(size=(2, 3, 9000))
    expected = (X - centre) ** 2 @ curvature.T + (X - centre) @ weights.T + 1
    assert_allclose(Quadratic(centre, curvature, weights, np.ones(3)).apply(X), expected)


def test_temperature_minimises_log_loss_and_never_claims_certainty():
    rng = np.random.default_rng(0)
    labels = np.arange(4000) % 2
    scores = 50 * (np.eye(2)[labels] + rng.normal(size=(4000, 2)))
    best = minimize_scalar(
        lambda t: -log_softmax(t * scores, axis=1)[np.arange(4000), labels].mean(), (0.01, 0.05)
    )
    assert fit_temperature(scores, labels) == pytest.approx(best.x, rel=0.01)
    perfect = np.eye(2)[labels[:8]]
    assert softmax(perfect * fit_temperature(perfect, labels[:8])).max() == pytest.approx(0.9, 1e-3)
