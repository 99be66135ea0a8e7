import numpy as np
import pytest
from scipy import sparse
from scipy.stats import norm, t

from hdlss import DiagonalLDA
from hdlss.errors import InputError
from hdlss.theory import GaussianClasses, plan, plan_from_pilot


def design(n_informative, effect, d=1000, **correlation):
    means = np.zeros((2, d))
    means[1, :n_informative] = effect
    return GaussianClasses(means, **correlation)


def reached(classes, sizes, runs=40):
    """The mean exact accuracy of the library's rule, at its best number of features."""
    studies, y = classes.sample(sizes, runs, random_state=99)
    return 1 - min(
        np.mean([classes.linear_error(DiagonalLDA(n_features=k).fit(X, y)) for X in studies])
        for k in (1, 5, 10, 20, 60, None)
    )


def test_forecast_agrees_with_dobbin_and_simon():
    n, half_effect, r, d = 40, 0.5, 10, 2000
    levels = np.geomspace(1e-8, 1, 200)
    power = t.cdf(half_effect * np.sqrt(n) + t.ppf(levels / 2, n - 2), n - 2)
    theirs = norm.cdf(half_effect * r * power / np.sqrt(r * power + levels * (d - r))).max()
    assert theirs == pytest.approx(0.776, abs=5e-4)
    assert plan(1, r, d).accuracy(n) == pytest.approx(theirs, abs=0.005)


@pytest.mark.parametrize(
    ("n_informative", "effect", "sizes"),
    [(10, 1, (20, 20)), (1, 2, (30, 30)), (200, 0.3, (15, 15)), (10, 1, (20, 60))],
)
def test_forecast_is_the_accuracy_reached(n_informative, effect, sizes):
    forecast = plan(effect, n_informative, 1000, share=sizes[0] / sum(sizes)).accuracy(sum(sizes))
    assert forecast == pytest.approx(reached(design(n_informative, effect), sizes), abs=0.03)


def test_accuracy_rises_to_that_of_the_bayes_rule():
    forecast = plan(0.8, 9, 20_000)
    assert (np.diff(forecast.accuracy([8, 10, 20, 50, 100, 1000])) > 0).all()
    assert forecast.limit == pytest.approx(norm.cdf(0.8 * 3 / 2), abs=1e-4)
    assert plan(0, 1, 100).accuracy(50) == pytest.approx(0.5)
    assert plan(100, 5, 5).accuracy(8) == pytest.approx(1)


def test_samples_for_is_the_least_even_count_that_suffices():
    forecast = plan(1, 10, 2000)
    n = forecast.samples_for(0.85)
    assert forecast.accuracy(n - 2) < 0.85 <= forecast.accuracy(n)
    assert forecast.samples_for(0.96) is None
    assert plan(1, 10, 2000, share=0.2).samples_for(0.85) > n


@pytest.mark.parametrize(
    "classes",
    [
        design(20, 1),
        design(5, 1.2),
        design(60, 0.6),
        design(60, 1.2, rho=0.6, structure="equicorrelated", block=20),
    ],
)
def test_pilot_forecast_is_within_five_points_on_average(classes):
    pilots, y = classes.sample((25, 25), runs=8)
    forecasts = np.array([plan_from_pilot(X, y).accuracy(100) for X in pilots])
    assert np.abs(forecasts - reached(classes, (50, 50), runs=4)).mean() < 0.05


@pytest.mark.parametrize("rho", [0, 0.5])
def test_the_top_features_of_noise_promise_nothing(rho):
    pilots, y = design(0, 0, rho=rho, structure="equicorrelated", block=200).sample((15, 15), 10)
    plans = [plan_from_pilot(X, y) for X in pilots]
    assert np.median([p.accuracy(100) for p in plans]) < 0.58
    assert sum(p.inconclusive for p in plans) >= 9
    assert sum(p.interval(100)[0] == pytest.approx(0.5) for p in plans) >= 8


def test_one_common_factor_in_noise_is_not_taken_for_signal():
    pilots, y = design(0, 0, d=100, rho=0.6, structure="equicorrelated").sample((20, 20), 10)
    assert sum(plan_from_pilot(X, y).inconclusive for X in pilots) >= 9


@pytest.mark.parametrize("damage", [np.exp, lambda X: X > 1.6])
def test_skewed_noise_in_unequal_classes_is_not_taken_for_signal(damage):
    pilots, y = design(0, 0).sample((6, 40), 5)
    assert all(plan_from_pilot(damage(X), y).inconclusive for X in pilots)


def test_a_feature_that_is_the_label_is_found():
    X, y = design(0, 0).sample((15, 15))
    assert plan_from_pilot(np.c_[X, y], y).accuracy(40) > 0.99


def test_with_correlation_more_samples_never_hurt_and_the_range_stays_open():
    means = np.outer([0, 1], np.linspace(0, 1.5, 300))
    forecast = plan_from_pilot(*GaussianClasses(means, 1, 0.5, "equicorrelated").sample((20, 20)))
    assert np.diff(forecast.accuracy([20, 50, 100, 300, 1000, 100_000])).min() > -0.003
    low, high = forecast.interval(100)
    assert high - low > 0.08


@pytest.fixture(scope="module")
def pilot():
    return design(8, 1.3, d=300).sample((15, 15))


def test_units_constant_features_and_storage_do_not_matter(pilot):
    X, y = pilot
    expected = plan_from_pilot(X, y)
    assert not expected.inconclusive
    low, high = expected.interval(60)
    assert low < expected.accuracy(60) < high
    padded = np.c_[X * np.geomspace(1e-3, 1e3, 300) + 50, np.zeros(30), np.full(30, 0.1)]
    for same in (padded, X.astype(np.float32), sparse.csr_array(X), X.tolist()):
        found = plan_from_pilot(same, np.where(y, "a", "b")).accuracy(60)
        assert found == pytest.approx(expected.accuracy(60), abs=1e-3)


def test_replicates_count_once(pilot):
    X, y = pilot
    rows = np.repeat(np.arange(30), 3)
    found = plan_from_pilot(X[rows], y[rows], groups=rows)
    assert found.accuracy(60) == pytest.approx(plan_from_pilot(X, y).accuracy(60))
    assert "Replicates were averaged" in " ".join(found.assumptions)


def test_the_hardest_pair_of_several_classes_is_planned_for(pilot):
    X, y = pilot
    far = np.random.default_rng(0).normal(3, size=(10, 300))
    found = plan_from_pilot(np.r_[far, X], ["far"] * 10 + ["near"] * 15 + ["nearer"] * 15)
    assert found.accuracy(60) == pytest.approx(plan_from_pilot(X, y).accuracy(60))
    assert "15 'near' and 15 'nearer'" in found.assumptions[0]


def test_a_class_too_small_to_learn_from_is_left_out(pilot):
    X, y = pilot
    found = plan_from_pilot(np.r_[X, X[:2] + 0.1], np.r_[y, 2, 2])
    assert found.accuracy(60) == pytest.approx(plan_from_pilot(X, y).accuracy(60))
    assert "are left out: '2'" in " ".join(found.assumptions)


def test_one_feature_is_enough():
    X, y = design(1, 2, d=1).sample((40, 40))
    assert plan_from_pilot(X, y).accuracy(200) == pytest.approx(norm.cdf(1), abs=0.06)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: plan(-1, 10, 100), "the effect"),
        (lambda X, y: plan(1, 200, 100), "informative features must be between 1 and 100"),
        (lambda X, y: plan(1, 10, 100, share=0), "share"),
        (lambda X, y: plan(1, 10, 100).accuracy(3), "at least 8"),
        (lambda X, y: plan(1, 10, 100).samples_for(90), "between 0.5 and 1"),
        (lambda X, y: plan_from_pilot(X, y[1:]), "X has 30 and y has 29"),
        (lambda X, y: plan_from_pilot(X, 0 * y), "only one class"),
        (lambda X, y: plan_from_pilot(np.r_[X, X + 1, X + 2], np.arange(90) // 2), "2 to 30"),
        (lambda X, y: plan_from_pilot(X, ["a", "b", np.nan] * 10), "missing labels"),
        (lambda X, y: plan_from_pilot(X, y, np.r_[:20, [np.nan] * 10]), "groups has missing"),
        (lambda X, y: plan_from_pilot(X[:18], y[:18]), "fewer in '1'"),
        (lambda X, y: plan_from_pilot(X * np.nan, y), "NaN in row 0"),
        (lambda X, y: plan_from_pilot(X * 0, y), "no feature"),
        (lambda X, y: plan_from_pilot(X, y, groups=y), "4 independent samples"),
        (lambda X, y: plan_from_pilot([["a"]] * 30, y), "string"),
    ],
)
def test_bad_input_is_named(pilot, call, message):
    with pytest.raises(InputError, match=message):
        call(*pilot)


def test_one_wild_sample_barely_moves_a_pilots_forecast():
    y = np.arange(40) % 2
    X = np.random.default_rng(0).normal(size=(40, 500))
    X[:, :20] += 1.2 * y[:, None]
    clean = plan_from_pilot(X, y).accuracy([60])
    X[0] *= 1000
    assert plan_from_pilot(X, y).accuracy([60]) == pytest.approx(clean, abs=0.03)
