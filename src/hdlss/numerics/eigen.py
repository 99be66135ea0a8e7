"""The leading eigenvalues of a symmetric matrix."""

import numpy as np
from scipy.sparse.linalg import eigsh

from hdlss.numerics.arrays import Floats

_DENSE_EIGENPROBLEM = 200  # rows; above it Lanczos iteration is quicker


def top_eigenpairs(matrix: Floats, count: int, tolerance: float = 1e-10) -> tuple[Floats, Floats]:
    """Return the `count` largest eigenvalues, the largest last, and their vectors as columns."""
    if (n := len(matrix)) <= _DENSE_EIGENPROBLEM or not matrix.any():
        values, vectors = np.linalg.eigh(matrix)
        return values[-count:], vectors[:, -count:]
    return eigsh(matrix, k=count, which="LA", v0=np.cos(np.arange(n)), tol=tolerance)
