import numpy as np
import pytest

import hdlss


@pytest.fixture
def table():
    """Make Gaussian data in which each class shifts ten features of its own."""

    def make(n=30, d=200, shift=1.5, n_classes=2, seed=0):
        X = np.random.default_rng(seed).standard_normal((n, d))
        y = np.arange(n) % n_classes
        for label in range(1, n_classes):
            X[y == label, 10 * label - 10 : 10 * label] += shift
        return X, y

    return make


@pytest.fixture
def quick():
    """Analyse with a quick rule and one repeat."""

    def analyze(*data, **options):
        return hdlss.analyze(*data, **{"method": hdlss.DiagonalLDA(10), "repeats": 1, **options})

    return analyze


@pytest.fixture
def checks():
    """Map a result's checks by their codes."""
    return lambda result: {check.code: check for check in result.checks}
