"""Dynamic time warping."""

import math
from functools import partial

import numpy as np

from hdlss.errors import InputError
from hdlss.numerics.arrays import Floats
from hdlss.numerics.distances.containers import Objects
from hdlss.numerics.distances.lanes import side_by_side
from hdlss.numerics.distances.tiles import MAX_LENGTH, Jobs, length_product, mirrored, tiled

LANES = 32


def dtw(A: Objects, B: Objects | None, n_jobs: Jobs, *, window: int | None = None) -> Floats:
    if window is not None and (not isinstance(window, int | np.integer) or window < 0):
        raise InputError(
            f"The window is the largest shift in points, a whole number from 0, not {window!r}."
        )
    cells = length_product(A, B)
    if window is not None:
        cells = min(cells, math.sqrt(cells) * (2 * window + 1))
    tile = partial(_warped, MAX_LENGTH if window is None else min(int(window), MAX_LENGTH))
    return tiled(tile, A, B, n_jobs, 1e-7 + cells * 5e-10)


def _warped(window: int, A: Objects, B: Objects | None) -> Floats:
    from hdlss.numerics.distances.table_filling import warped_squares

    others = A if B is None else B
    squares = np.zeros((len(A), len(others)))
    for places, lengths, block in side_by_side(list(others), LANES, 8, 0.0):
        for row in range(places.max() if B is None else len(A)):
            found = warped_squares(np.array(A[row], dtype=np.float64), block, lengths, window)
            squares[row, places] = found[: len(places)]
    return np.sqrt(mirrored(squares) if B is None else squares)
