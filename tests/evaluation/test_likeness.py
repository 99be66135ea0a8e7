"""The test of likeness, against the shuffles that it stands for."""

import numpy as np
import pytest

from hdlss.evaluation.likeness import Likeness

ROWS = np.arange(42)
STRATA = np.repeat([0, 1, 2], [20, 19, 3])


@pytest.mark.parametrize("groups", [ROWS // 2, ROWS % 14, ROWS // 10, np.minimum(ROWS, 30)])
def test_moments_and_tail_are_those_of_shuffling_within_strata(groups):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((42, 30)) / np.arange(1, 31) + STRATA[:, None]
    likeness = Likeness.of_ranks([X @ X.T], STRATA)
    shuffles = (STRATA + rng.random((3000, 42))).argsort(axis=1)
    p_values, scores, _ = np.transpose([likeness.test(groups[rows]) for rows in shuffles])
    assert scores.mean() == pytest.approx(0, abs=0.06)
    assert scores.std() == pytest.approx(1, abs=0.06)
    assert 0.002 < (p_values <= 0.01).mean() < 0.018
