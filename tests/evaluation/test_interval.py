import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import binomtest

import hdlss
from hdlss.evaluation.interval import error_interval, external_interval, wilson


@pytest.mark.parametrize(("wrong", "n"), [(0, 10), (3, 20), (20, 20)])
def test_wilson_equals_scipy(wrong, n):
    assert wilson(wrong / n, n) == pytest.approx(binomtest(wrong, n).proportion_ci(method="wilson"))


@pytest.mark.parametrize(("n", "shift"), [(20, 0), (40, 0), (40, 0.7), (40, 1.2)])
def test_the_interval_covers_the_final_models_true_error(n, shift):
    rng = np.random.default_rng(0)
    y, mean = np.arange(n) % 2, shift * (np.arange(200) < 10)
    covered, widths = [], []
    for seed in range(150):
        X = rng.standard_normal((n, 200)) + y[:, None] * mean
        rule = hdlss.DiagonalLDA(10)
        low, high = hdlss.cross_validate(rule, X, y, repeats=3, random_state=seed).interval
        w, c = rule.fit(X, y).coef_[0], rule.intercept_[0]
        true = ndtr(np.array([c, -c - w @ mean]) / np.linalg.norm(w)).mean()
        covered.append(low - 1e-9 <= true <= high)
        widths.append(high - low)
    assert np.mean(covered) >= 0.92
    assert np.mean(widths) < 2.8 / np.sqrt(n)


@pytest.mark.parametrize("interval", [error_interval, external_interval])
def test_copies_of_a_sample_do_not_narrow_the_interval(interval):
    labels, wrong = np.arange(20) % 2, np.arange(20) < 4
    copied = interval(wrong.repeat(5), labels.repeat(5), np.arange(100) // 5)
    assert copied == pytest.approx(interval(wrong, labels))


def test_a_rare_class_limits_the_precision():
    none_wrong = np.zeros((1, 100), dtype=bool)
    even, uneven = (error_interval(none_wrong, (np.arange(100) < k) * 1)[1] for k in (50, 3))
    assert even < 0.06 < 0.25 < uneven


def test_an_error_above_chance_is_no_evidence_against_chance():
    low, high = error_interval(np.ones((1, 40), dtype=bool), np.arange(40) % 2)
    assert low < 0.5
    assert high == 1
