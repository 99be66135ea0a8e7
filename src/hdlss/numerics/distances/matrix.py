"""Check a matrix of distances that the user supplies."""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Any, NoReturn

import numpy as np

from hdlss.errors import InputError
from hdlss.numerics.arrays import Bools, Floats, dense, slices

ROUNDING = 1e-6  # of the largest distance: what float32 or six printed digits can change
TILE_SIDE = 192  # a tile and its mirror image stay in the cache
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
    if (sound := _evened(D)) is not None:
        return sound
    D = _completed(D)
    if (sound := _evened(D)) is None:
        _name_fault(D, ids)
    return sound


def _evened(D: Floats) -> Floats | None:
    """Return the matrix without its rounding, or None if more than that is wrong with it."""
    lowest, highest, diagonal = D.min(), D.max(), D.diagonal().max()
    tolerance = ROUNDING * highest
    if not (highest < np.inf and -lowest <= tolerance and diagonal <= tolerance):
        return None
    tiles = list(combinations_with_replacement(slices(len(D), TILE_SIDE), 2))
    if lowest == diagonal == 0 and all((D[a, b] == D[b, a].T).all() for a, b in tiles):
        return D
    even = np.empty(D.shape)
    for a, b in tiles:
        tile, mirror = D[a, b], np.ascontiguousarray(D[b, a].T)
        if np.abs(tile - mirror).max() > tolerance:
            return None
        mean = even[a, b] = np.maximum((tile + mirror) / 2, 0)
        even[b, a] = mean.T
    np.fill_diagonal(even, 0)
    return even


def _name_fault(D: Floats, ids: Sequence[str] | None) -> NoReturn:
    def refuse(faults: Bools, message: str) -> NoReturn:
        i, j = np.argwhere(faults)[0]
        a, b = (f"sample {k + 1}" if ids is None else repr(str(ids[k])) for k in (i, j))
        raise InputError(message.format(a=a, b=b, value=D[i, j], mirror=D[j, i]))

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
    refuse(
        np.abs(D - D.T) > tolerance,
        "The matrix is not symmetric: from {a} to {b} it has {value:.8g}, and back "
        "{mirror:.8g}. Check that rows and columns are in the same order, or average the "
        "matrix with its transpose.",
    )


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
