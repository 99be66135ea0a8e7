"""Check a matrix of distances that the user supplies."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from hdlss.errors import InputError
from hdlss.numerics.arrays import Bools, Floats, dense

ROUNDING = 1e-6  # of the largest distance: what float32 or six printed digits can change
SIMILARITIES = "Are these similarities? Then convert them to distances, such as 1 - similarity."


def check_distance_matrix(D: Any, ids: Sequence[str] | None = None) -> Floats:
    """Return a symmetric float64 matrix with a zero diagonal, or refuse and name the fault.

    One triangle will do, the other being all NaN or all zero. Differences at the level of rounding
    are evened out. The input is never changed, and is returned as it is if it needs nothing.
    """
    try:
        D = np.asarray(dense(D), dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError("A distance matrix must be a square table of numbers.") from None
    if D.ndim != 2 or D.shape[0] != D.shape[1] or not D.size:
        raise InputError(
            "A distance matrix must be square, with a row and a column for each sample, "
            f"but this one has the shape {D.shape}."
            + " SciPy's squareform makes one from the result of pdist."
            * (D.ndim == 1)
        )
    if D.min() >= 0 and D.max() < np.inf and not D.diagonal().any() and (D == D.T).all():
        return D

    def refuse(faults: Bools, message: str) -> NoReturn:
        i, j = np.argwhere(faults)[0]
        a, b = (f"sample {k + 1}" if ids is None else repr(str(ids[k])) for k in (i, j))
        raise InputError(message.format(a=a, b=b, value=D[i, j], mirror=D[j, i]))

    D = _completed(D)
    if (missing := np.isnan(D)).any():
        refuse(
            missing,
            "The distance between {a} and {b} is a missing value (NaN). "
            "Fill it in, or remove one of the two samples.",
        )
    if (infinite := np.isinf(D)).any():
        refuse(infinite, "The distance between {a} and {b} is infinite. Give it a finite value.")
    tolerance = ROUNDING * np.abs(D).max()
    if (negative := -tolerance > D).any():
        refuse(
            negative,
            "Negative values in data: the distance between {a} and {b} is {value:g}. "
            + SIMILARITIES,
        )
    if (nonzero := np.abs(D.diagonal()) > tolerance).any():
        refuse(
            np.diag(nonzero), "The distance from {a} to itself is {value:g}, not 0. " + SIMILARITIES
        )
    if (uneven := np.abs(D - D.T) > tolerance).any():
        refuse(
            uneven,
            "The matrix is not symmetric: from {a} to {b} it has {value:.8g}, and back "
            "{mirror:.8g}. Check that rows and columns are in the same order, or average the "
            "matrix with its transpose.",
        )
    D = np.maximum((D + D.T) / 2, 0)
    np.fill_diagonal(D, 0)
    return D


def _completed(D: Floats) -> Floats:
    """Copy the matrix, filling an empty triangle from the other and an empty diagonal with 0."""
    upper = ~np.tri(len(D), dtype=bool)
    for half in (upper, upper.T):
        if np.isnan(D[half]).all() or not (D[half].any() or np.isnan(D[half.T]).all()):
            D = np.where(half, D.T, D)
            break
    else:
        D = D.copy()
    if np.isnan(D.diagonal()).all():
        np.fill_diagonal(D, 0)
    return D
