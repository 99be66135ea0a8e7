"""Dynamic time warping."""

import math
import os
from functools import cache, partial
from typing import Any

import numpy as np

from hdlss.errors import InputError
from hdlss.numerics.arrays import Floats
from hdlss.numerics.distances.containers import Objects
from hdlss.numerics.distances.tiles import length_product, tiled
from hdlss.numerics.parallel import worker_count


def dtw(A: Objects, B: Objects | None, n_jobs: int | None, *, window: int | None = None) -> Floats:
    if window is not None and (not isinstance(window, int | np.integer) or window < 0):
        raise InputError(
            f"The window is the largest shift in points, a whole number from 0, not {window!r}."
        )
    cells = length_product(A, B)
    if window is not None:
        cells = min(cells, math.sqrt(cells) * (2 * window + 1))
    # dtaidistance holds the GIL, so tiles take turns and its own threads share each tile.
    threads = min(worker_count(n_jobs), os.cpu_count() or 1)
    tile = partial(_warped, 0 if window is None else int(window) + 1, threads)
    return tiled(tile, A, B, 1, cells * 2e-9 / threads)


def _warped(band: int, threads: int, A: Objects, B: Objects | None) -> Floats:
    from dtaidistance import dtw

    n = len(A)
    series = [*A] if B is None else [*A, *B]
    block = None if B is None else ((0, n), (n, len(series)))
    with _openmp().limit(limits=threads, user_api="openmp"):
        found = dtw.distance_matrix_fast(
            series, block=block, compact=True, parallel=threads > 1, window=band
        )
    if B is not None:
        return np.reshape(found, (n, len(B)))
    upper = np.zeros((n, n))
    upper[np.triu_indices(n, 1)] = found
    return upper


@cache
def _openmp() -> Any:
    """Made after dtaidistance is imported, so that it finds that package's OpenMP library."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
