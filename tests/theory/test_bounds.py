import numpy as np
import pytest
from scipy.linalg import toeplitz
from scipy.stats import norm

from hdlss.errors import InputError
from hdlss.theory import GaussianClasses, bickel_levina_bound, fan_fan_error, worst_case_error


def with_signal(signal, d, **correlation):
    means = np.zeros((2, d))
    means[1, :20] = np.sqrt(signal / 20)
    return GaussianClasses(means, **correlation)


def simulated_error(classes, sizes, threshold, runs=150):
    """The mean exact error of the rule, written out from its definition."""
    X, y = classes.sample(sizes, runs)
    means = np.stack([X[:, y == k].mean(axis=1) for k in (0, 1)], axis=1)
    weights = (means[:, 1] - means[:, 0]) / ((X - means[:, y]) ** 2).sum(axis=1)
    centre = (means if threshold == "midpoint" else X).mean(axis=1)
    return classes.linear_error((weights, -np.vecdot(weights, centre))).mean(axis=0)


def test_reference_values():
    assert fan_fan_error(40, 1000, (10, 10)) == pytest.approx([0.098] * 2, abs=5e-4)
    refined = fan_fan_error(40, 1000, (10, 10), small_sample=True)
    assert refined == pytest.approx([0.114] * 2, abs=5e-4)


@pytest.mark.parametrize("threshold", ["midpoint", "grand_mean"])
@pytest.mark.parametrize("sizes", [(10, 10), (12, 20)])
def test_formula_is_the_error_for_independent_features(sizes, threshold):
    formula = fan_fan_error(40, 1000, sizes, threshold=threshold, small_sample=True)
    simulated = simulated_error(with_signal(40, 1000), sizes, threshold)
    assert simulated == pytest.approx(formula, abs=0.02)


@pytest.mark.parametrize("threshold", ["midpoint", "grand_mean"])
def test_copied_features_attain_the_worst_case_and_other_designs_stay_below(threshold):
    worst = worst_case_error(40, 1000, (15, 17), 4, threshold=threshold, small_sample=True)
    copies = with_signal(40, 1000, rho=1, block=4)
    assert simulated_error(copies, (15, 17), threshold) == pytest.approx(worst, abs=0.02)
    for milder in (with_signal(40, 1000, rho=0.6), with_signal(60, 1000, rho=1, block=4)):
        assert milder.eigenvalue_range()[1] <= 4
        assert (simulated_error(milder, (15, 17), threshold, runs=40) < worst).all()


def test_a_class_that_fares_worse_than_chance_is_worst_without_correlation():
    worst = worst_case_error(10, 1000, (5, 15), 4)
    assert worst[0] == fan_fan_error(10, 1000, (5, 15))[0] > 0.5
    assert worst[1] == fan_fan_error(10, 1000, (5, 15), 4)[1]


def test_worst_case_has_the_published_limit():
    signal, d, limit = 500, 10**6, 2
    published = norm.cdf(-signal * np.sqrt(20 * 20 / (d * 40 * limit)) / 2)
    assert worst_case_error(signal, d, (20, 20), limit) == pytest.approx([published] * 2, abs=1e-3)


def test_bickel_levina_bound_holds_and_is_attained():
    R = toeplitz(0.7 ** np.arange(8))
    values, vectors = np.linalg.eigh(R)
    hardest = vectors[:, 0] + vectors[:, -1]
    for gap in [*np.random.default_rng(0).normal(size=(20, 8)), hardest]:
        classes = GaussianClasses([-gap / 2, gap / 2], rho=0.7)
        distance = np.sqrt(gap @ np.linalg.solve(R, gap))
        bound = bickel_levina_bound(distance, values[-1] / values[0])
        error = classes.linear_error((gap, 0)).mean()
        assert bickel_levina_bound(distance, 1) <= error <= bound + 1e-12
    X, y = classes.sample((20_000, 20_000))
    assert np.mean((X @ hardest > 0) != y) == pytest.approx(bound, abs=0.01)


@pytest.mark.parametrize(
    "call",
    [
        lambda: fan_fan_error(-1, 10, (5, 5)),
        lambda: fan_fan_error(1, 10, (5, 0)),
        lambda: fan_fan_error(1, 10, (5, 5), 0.5),
        lambda: fan_fan_error(1, 10, (3, 3), small_sample=True),
        lambda: fan_fan_error(1, 10, (5, 5), threshold="median"),
        lambda: bickel_levina_bound(1, 0.5),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(InputError):
        call()
