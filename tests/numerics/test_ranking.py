"""Choosing the strongest columns."""

import numpy as np
import pytest

from hdlss.numerics.ranking import best_columns


@pytest.mark.parametrize("width", [30, 70_000])
def test_ties_go_to_the_earlier_column(width):
    strength = np.random.default_rng(0).integers(0, 9, (5, width)).astype(float)
    expected = np.sort(np.argsort(-strength, axis=1, kind="stable")[:, :7])
    np.testing.assert_array_equal(best_columns(strength, 7), expected)
