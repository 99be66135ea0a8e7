"""Short cuts on positive matrices against NumPy's general routines."""

import numpy as np
import pytest

from hdlss.numerics.symmetric import ridge_solve, top_eigenpairs


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_ridge_solve_equals_the_inverse(scale):
    rng = np.random.default_rng(0)
    rows, sides, probes = rng.random((3, 20, 7)), rng.random((3, 20, 2)), rng.random((20, 5))
    matrices, ridges = scale * rows @ rows.mT, scale * np.array([1e-4, 1, 50])
    inverses = np.linalg.inv(matrices + ridges[:, None, None] * np.eye(20))
    solved, forms = ridge_solve(matrices, ridges, sides, probes)
    np.testing.assert_allclose(solved, inverses @ sides, rtol=1e-6)
    np.testing.assert_allclose(forms, np.trace(probes.T @ inverses @ probes, axis1=1, axis2=2))


@pytest.mark.parametrize(("n", "rank"), [(30, 50), (250, 300), (250, 2), (250, 0)])
def test_top_eigenpairs_are_the_last_of_all(n, rank):
    rows = np.random.default_rng(0).standard_normal((n, rank))
    matrix = rows @ rows.T
    values, vectors = top_eigenpairs(matrix, 6)
    np.testing.assert_allclose(values, np.linalg.eigvalsh(matrix)[-6:], atol=1e-8)
    np.testing.assert_allclose(matrix @ vectors, vectors * values, atol=1e-6)
