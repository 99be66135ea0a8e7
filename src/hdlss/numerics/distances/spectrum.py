"""How far a distance matrix is from Euclidean, by the eigenvalues of classical scaling."""

import numpy as np

from hdlss.numerics.arrays import Floats


def inner_products(squares: Floats) -> Floats:
    """Return the inner products about the centroid that these squared distances imply."""
    means = squares.mean(axis=0)
    return (means + means[:, None] - means.mean() - squares) / 2


def without_rounding(eigenvalues: Floats) -> Floats:
    """Set to zero the eigenvalues that only rounding tells from it."""
    sizes = np.abs(eigenvalues)
    return np.where(sizes > 1e-10 * sizes.max(initial=0), eigenvalues, 0.0)


def negative_share(eigenvalues: Floats) -> float:
    """Return the negative eigenvalues' share of the absolute total."""
    sizes = np.abs(eigenvalues)
    return float(sizes[eigenvalues < 0].sum() / (sizes.sum() or 1))
