import numpy as np
import pytest
from scipy.stats import ks_2samp, norm

from hdlss.errors import InputError
from hdlss.theory import SphericalClasses, sample_uniform
from hdlss.theory.spherical import SpanNoise


def test_bayes_error_matches_a_reference_value():
    assert SphericalClasses(5, 0.5, 0.6).bayes_error() == pytest.approx([0.1953, 0.1052], abs=5e-5)


def test_bayes_score_is_the_log_odds():
    X = np.random.default_rng(0).normal(size=(3, 4, 5))
    odds = (norm.logpdf(X, 0.5, 0.6) - norm.logpdf(X)).sum(axis=-1) + np.log(0.2 / 0.8)
    assert SphericalClasses(5, 0.5, 0.6).bayes_score(X, prior=0.2) == pytest.approx(odds)


@pytest.mark.parametrize("prior", [0.5, 0.2, 0.9])
@pytest.mark.parametrize(
    "design", [(5, 0.5, 0.6), (1, 0, 0.2), (20, 0, 0.8), (4, -0.5, 1.5), (6, 0.5, 1), (2, 0, 0.99)]
)
def test_bayes_error_is_the_simulated_error(design, prior):
    classes = SphericalClasses(*design)
    X, y = classes.sample((20_000, 20_000))
    measured = ((classes.bayes_score(X, prior) > 0) != y).reshape(2, -1).mean(axis=1)
    assert classes.bayes_error(prior) == pytest.approx(measured, abs=0.012)


@pytest.mark.parametrize("offset", [0, 1e-12, -1e-8, 1e-5, 2e-4, -2e-4, 3e-4, -1e-3])
def test_bayes_error_is_continuous_at_equal_spreads(offset):
    errors = SphericalClasses(9, 0.5, 1 + offset).bayes_error()
    assert errors == pytest.approx([norm.cdf(-0.75)] * 2, abs=1e-9 + 3 * abs(offset))


def test_identical_classes_leave_a_coin_toss_or_the_larger_class():
    assert SphericalClasses(3).bayes_error().tolist() == [0.5, 0.5]
    assert SphericalClasses(3).bayes_error(prior=0.7).tolist() == [1, 0]


def test_uniform_classes_fill_their_cubes():
    X, y = sample_uniform(50, (0.5, 0.2), (20, 30), runs=10)
    assert X.shape == (10, 50, 50)
    for k, half in enumerate((0.5, 0.2)):
        assert 0.99 * half < np.abs(X[:, y == k]).max() <= half
        assert X[:, y == k].std() == pytest.approx(half / np.sqrt(3), rel=0.02)


@pytest.mark.parametrize("d", [1, 6, 7, 8, 60])
def test_span_coordinates_give_distances_the_law_of_plain_sampling(d):
    runs, shift, spread = 4_000, 0.4, 0.6
    X, _ = SphericalClasses(d, shift, spread).sample((3, 3), runs)
    plain = X[:, [0, 1, 3, 4]], X[:, [2, 5]]
    noise = SpanNoise.draw(d, 4, 2, runs, np.random.default_rng(1))
    short = [
        noise.placed(points, np.where(second, shift, 0), np.where(second, spread, 1))
        for points, second in [(noise.train, [0, 0, 1, 1]), (noise.test, [0, 1])]
    ]
    assert short[0].shape[-1] == min(d, 6)

    def distances(train, test):
        points = np.concatenate([train, test], axis=1)
        squared = ((points[:, :, None] - train[:, None]) ** 2).sum(axis=-1)
        return squared[:, np.tri(6, 4, -1, dtype=bool)]

    expected, found = distances(*plain), distances(*short)
    assert ks_2samp(expected, found).pvalue.min() > 1e-3
    assert np.corrcoef(found.T) == pytest.approx(np.corrcoef(expected.T), abs=0.1)


@pytest.mark.parametrize(
    "call",
    [
        lambda: SphericalClasses(0),
        lambda: sample_uniform(3, 0.5, (2, 2)),
        lambda: sample_uniform(2.5, (1, 1), (2, 2)),
        lambda: SphericalClasses(2, np.nan),
        lambda: SphericalClasses(2, 0, 0),
        lambda: SphericalClasses(2).bayes_error(prior=1),
        lambda: SphericalClasses(2).bayes_score(np.zeros((4, 3))),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(InputError):
        call()
