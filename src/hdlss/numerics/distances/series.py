"""Dynamic time warping."""

import math
import os
from functools import cache, partial
from typing import Any

import numpy as np

from hdlss.errors import InputError
from hdlss.numerics.arrays import Floats
from hdlss.numerics.distances.containers import Objects
from hdlss.numerics.distances.tiles import MAX_SIDE, Jobs, length_product, tiled
from hdlss.numerics.parallel import worker_count


def dtw(A: Objects, B: Objects | None, n_jobs: Jobs, *, window: int | None = None) -> Floats:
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
    # Its threads share out rows, which in one big triangle would be far from equal.
    side = max(32, len(A) // 6) if threads > 1 and B is None else MAX_SIDE
    return tiled(tile, A, B, 1, cells * 2e-9 / threads, side)


def _warped(band: int, threads: int, A: Objects, B: Objects | None) -> Floats:
    from dtaidistance import dtw

    n = len(A)
    series = [*A] if B is None else [*A, *B]
    block = None if B is None else ((0, n), (n, len(series)))
    # Asked for threads that it was built without, dtaidistance would start processes instead.
    parallel = threads > 1 and bool(dtw.dtw_cc_omp and dtw.dtw_cc_omp.is_openmp_supported())
    with _openmp().limit(limits=threads, user_api="openmp"):
        found = dtw.distance_matrix_fast(
            series, block=block, compact=True, parallel=parallel, window=band
        )
    if B is not None:
        return np.reshape(found, (n, len(B)))
    upper = np.zeros((n, n))
    upper[np.triu_indices(n, 1)] = found
    return upper + upper.T


@cache
def _openmp() -> Any:
    """Made after dtaidistance is imported, so that it finds that package's OpenMP library."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
