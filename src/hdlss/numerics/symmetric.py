"""Solves and eigenvalues of the n x n positive semi-definite matrices that rules work on."""

import numpy as np

from hdlss.numerics.arrays import Floats
from hdlss.numerics.jit import kernel

_DENSE_EIGENPROBLEM = 200  # rows; above it Lanczos iteration is quicker


def ridge_solve(
    matrices: Floats, ridges: Floats, sides: Floats, probes: Floats
) -> tuple[Floats, Floats]:
    """Return the P x n x K solutions for `sides`, and the summed quadratic forms of `probes`.

    Both are under the inverse of each of P matrices (or of one for all) plus its ridge. Raises
    `LinAlgError` if a matrix has an eigenvalue near minus its ridge, or below.
    """
    count, n, n_sides = sides.shape
    # NumPy has no triangular solver, but factoring a matrix with the right-hand sides as a border
    # leaves their forward substitution there. The corner need only keep the whole positive.
    bordered = np.zeros((count, *(n + n_sides + probes.shape[1],) * 2))
    bordered[:, :n, :n] = matrices
    bordered[:, n : n + n_sides, :n], bordered[:, n + n_sides :, :n] = sides.mT, probes.T
    diagonals = np.einsum("pii->pi", bordered)
    diagonals[:, :n] += ridges[:, None]
    diagonals[:, n:] = (1e3 * (1 + _sum_of_squares(bordered[:, n:])) / ridges)[:, None]
    factors = np.linalg.cholesky(bordered)
    return _substitute_back(factors, n, n_sides).mT, _sum_of_squares(factors[:, n + n_sides :, :n])


def top_eigenpairs(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """Return the `count` largest eigenvalues, the largest last, and their vectors as columns."""
    if (n := len(matrix)) <= _DENSE_EIGENPROBLEM or not matrix.any():
        values, vectors = np.linalg.eigh(matrix)
        return values[-count:], vectors[:, -count:]
    from scipy.sparse.linalg import eigsh

    return eigsh(matrix, k=count, which="LA", v0=np.cos(np.arange(n)), tol=1e-10)


def _sum_of_squares(stack: Floats) -> Floats:
    return np.einsum("pij,pij->p", stack, stack)


@kernel
def _substitute_back(factors: Floats, n: int, n_sides: int) -> Floats:
    solutions = np.empty((len(factors), n_sides, n))
    for p in range(len(factors)):
        for k in range(n_sides):
            for j in range(n):
                solutions[p, k, j] = factors[p, n + k, j]
        for i in range(n - 1, -1, -1):
            row = factors[p, i]
            for k in range(n_sides):
                solution = solutions[p, k]
                solution[i] = value = solution[i] / row[i]
                for j in range(i):
                    solution[j] -= value * row[j]
    return solutions
