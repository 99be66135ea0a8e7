import tracemalloc

import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import hdlss
from hdlss.errors import InputError
from hdlss.theory import GaussianClasses

DESIGNS = [
    (0.0, "autoregressive", None),
    (0.7, "autoregressive", None),
    (0.5, "autoregressive", 2),
    (0.4, "equicorrelated", None),
    (1.0, "equicorrelated", 3),
    (1.0, "autoregressive", 3),
    (0.9, "equicorrelated", 1),
]
MEANS = np.array([[0, 1, 0, 0, 0, 5], [1, 0, 0.5, 0, 0, 5]])
SPREADS = np.array([[1, 2, 1, 1, 0.5, 1], [1, 1, 3, 1, 0.5, 2]])


def correlation(rho, structure, block):
    size = block or 6
    apart = np.abs(np.subtract.outer(range(size), range(size)))
    one = rho**apart if structure == "autoregressive" else np.where(apart, rho, 1)
    return block_diag(*[one] * (6 // size))


@pytest.mark.parametrize("design", DESIGNS)
def test_samples_have_the_stated_moments(design):
    X, y = GaussianClasses(MEANS, SPREADS, *design).sample((20_000, 30_000))
    for k in (0, 1):
        assert X[y == k].mean(axis=0) == pytest.approx(MEANS[k], abs=0.06)
        assert X[y == k].std(axis=0) == pytest.approx(SPREADS[k], rel=0.02)
        assert np.corrcoef(X[y == k].T) == pytest.approx(correlation(*design), abs=0.03)


@pytest.mark.parametrize("design", DESIGNS)
def test_linear_error_equals_the_matrix_formula_and_the_simulated_error(design):
    classes = GaussianClasses(MEANS, SPREADS, *design)
    w, c = np.array([1, -0.5, 0.3, 0.2, -1, 0.1]), -0.6
    widths = [np.sqrt((w * s) @ correlation(*design) @ (w * s)) for s in SPREADS]
    expected = norm.cdf((MEANS @ w + c) / widths * [1, -1])
    assert classes.linear_error((w, c)) == pytest.approx(expected, rel=1e-12)
    X, y = classes.sample((20_000, 20_000))
    assert ((X @ w + c > 0) != y).reshape(2, -1).mean(axis=1) == pytest.approx(expected, abs=0.012)


@pytest.mark.parametrize("design", DESIGNS)
def test_eigenvalue_range(design):
    values = np.linalg.eigvalsh(correlation(*design))
    found = GaussianClasses(MEANS, 1, *design).eigenvalue_range()
    assert found == pytest.approx((values[0], values[-1]), abs=1e-12)


@pytest.mark.parametrize("name", ["DiagonalLDA", "CanonicalLDA", "FisherLDA", "FAIR", "foreign"])
def test_linear_error_of_a_fitted_estimator_is_its_test_error(name):
    means = np.zeros((2, 40))
    means[1, :6] = 1
    classes = GaussianClasses(means + 3, rho=0.5)
    rule = LogisticRegression() if name == "foreign" else getattr(hdlss, name)()
    rule.fit(*classes.sample((8, 14)))
    X, y = classes.sample((10_000, 10_000), random_state=1)
    measured = (rule.predict(X) != y).reshape(2, -1).mean(axis=1)
    assert classes.linear_error(rule) == pytest.approx(measured, abs=0.015)


def test_many_rules_at_once_and_a_constant_rule():
    classes = GaussianClasses(MEANS, SPREADS, 0.3)
    weights = np.array([np.ones(6), np.zeros(6), np.zeros(6)])
    errors = classes.linear_error((weights, [-6, 0, 1]))
    assert errors[0] == pytest.approx(classes.linear_error((np.ones(6), -6)))
    assert errors[1:].tolist() == [[0, 1], [1, 0]]


def test_runs_are_seeded_and_differ_from_each_other():
    classes = GaussianClasses(MEANS, rho=0.5)
    X, y = classes.sample((2, 3), runs=4, random_state=7)
    assert X.shape == (4, 5, 6)
    assert y.tolist() == [0, 0, 1, 1, 1]
    assert np.array_equal(X, classes.sample((2, 3), runs=4, random_state=7)[0])
    assert len(np.unique(X)) == X.size


@pytest.mark.parametrize("structure", ["autoregressive", "equicorrelated"])
def test_memory_is_linear_in_the_features(structure):
    classes = GaussianClasses(np.zeros((2, 50_000)), 1, 0.5, structure)
    classes.sample((1, 1))
    tracemalloc.start()
    X, _ = classes.sample((5, 5))
    classes.linear_error((X[0], 0))
    classes.eigenvalue_range()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * X.nbytes


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: GaussianClasses(np.zeros(4)), "one row for each"),
        (lambda: GaussianClasses(MEANS, 0), "above zero"),
        (lambda: GaussianClasses(MEANS, [1, 2]), "spreads of shape"),
        (lambda: GaussianClasses(MEANS, rho=1.5), "rho must be between 0 and 1"),
        (lambda: GaussianClasses(MEANS, structure="ar"), "structure is"),
        (lambda: GaussianClasses(MEANS, block=4), "must divide"),
        (lambda: GaussianClasses(MEANS).sample((3,)), "each of two classes"),
        (lambda: GaussianClasses(MEANS).sample(20), "each of two classes"),
        (lambda: GaussianClasses(MEANS).sample((2.5, 3)), "whole number of at least 0, not 2.5"),
        (lambda: GaussianClasses(MEANS, rho="high"), "not high"),
        (lambda: GaussianClasses(MEANS).linear_error((np.ones(2), 0)), "6 features"),
        (
            lambda: GaussianClasses(MEANS).linear_error(KNeighborsClassifier()),
            "not a fitted linear",
        ),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
