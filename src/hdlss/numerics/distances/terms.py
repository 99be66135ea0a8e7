"""Distances that add up one term per feature.

Each term is written once and serves both NumPy, on arrays, and the compiled kernel, on numbers.
"""

import math
import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from hdlss.numerics.arrays import BLOCK_CELLS, Floats, Table, dense, read_only, slices
from hdlss.numerics.distances.tiles import Jobs, mirrored, spread_over, tiled

Term = Callable[[Any, Any], Any]

TINY = float(np.finfo(np.float64).tiny)
PANEL_WIDTH = 512  # eight rows of this width stay in the first-level cache
BLOCK_WIDTH = 4 * PANEL_WIDTH
FEWEST_SLABS, MOST_SLABS = 8, 64
TILE_SIDE = 256
WORTH_LOADING_NUMBA = 1e8  # terms; NumPy adds up fewer in less time than the import takes


def absolute_difference(a: Any, b: Any) -> Any:
    return np.abs(a - b)


def absolute_sum(a: Any, b: Any) -> Any:
    return np.abs(a + b)


def relative_difference(a: Any, b: Any) -> Any:
    return np.abs(a - b) / (np.abs(a) + np.abs(b) + TINY)


def _relative_difference_undivided(a: float, b: float) -> float:
    """The same to rounding: guess the reciprocal from its bits, and refine by Newton's method."""
    total = abs(a) + abs(b) + TINY
    guess = np.int64(0x7FDE6238502484BA - np.float64(total).view(np.int64)).view(np.float64)
    error = 1 - total * guess
    for _ in range(4):
        guess, error = guess + guess * error, error * error
    return abs(a - b) * guess


def mismatch(a: Any, b: Any) -> Any:
    return 1.0 * (a != b)


# Terms with exp, log or powers are left to NumPy, which has vector code for them.
COMPILED = (absolute_difference, absolute_sum, relative_difference, mismatch)


def summed(term: Term, A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    """Add up ``term(a, b)`` over the features, for every pair of rows."""
    (n, d), m = A.shape, (A if B is None else B).shape[0]
    few = B is not None and n * m * d < WORTH_LOADING_NUMBA
    compiled = term in COMPILED and ("numba" in sys.modules or not few)
    tile = partial(_compiled_tile if compiled else _numpy_tile, term)
    pair_seconds = d * (5e-11 if compiled else 3e-9)
    if d < FEWEST_SLABS * BLOCK_WIDTH or max(n, m) > TILE_SIDE:
        return tiled(partial(tile, columns=slice(0, d)), A, B, n_jobs, pair_seconds, TILE_SIDE)
    # Smaller tiles would each read a wide table again, so the workers share out its columns.
    slabs = slices(d, BLOCK_WIDTH * math.ceil(d / (BLOCK_WIDTH * MOST_SLABS)))
    seconds = pair_seconds * n * m / (2 if B is None else 1)
    total, *others = spread_over(tile, slabs, (A, B), n_jobs, seconds)
    for part in others:
        total += part
    return total


def _blocks_of(columns: slice) -> list[slice]:
    """Cut a slab, which holds whole blocks unless it ends the table."""
    starts = range(columns.start, columns.stop, BLOCK_WIDTH)
    return [slice(start, start + BLOCK_WIDTH) for start in starts]


def _block(X: Table, columns: slice) -> Floats:
    return np.ascontiguousarray(dense(X[:, columns]), dtype=np.float64)


def _numpy_tile(term: Term, A: Table, B: Table | None, columns: slice) -> Floats:
    sums = np.zeros((A.shape[0], (A if B is None else B).shape[0]))
    for block in _blocks_of(columns):
        left = _block(A, block)
        right = left if B is None else _block(B, block)
        step = BLOCK_CELLS // 8 // left.shape[1]
        for i, row in enumerate(left):
            for j in range(i + 1 if B is None else 0, len(right), step):
                sums[i, j : j + step] += term(row, right[j : j + step]).sum(axis=1)
    return mirrored(sums) if B is None else sums


def _compiled_tile(term: Term, A: Table, B: Table | None, columns: slice) -> Floats:
    others = A if B is None else B
    n, m = A.shape[0], others.shape[0]
    sums = np.zeros((n + -n % 4, m + -m % 4))

    def add(left: Floats, right: Floats | None, start: int, stop: int) -> None:
        left = read_only(left)
        _kernel(term)(
            left, left if right is None else read_only(right), start, stop, B is None, sums
        )

    if _is_plain(A) and _is_plain(others):
        add(A, B, columns.start, columns.stop)
    else:
        for block in _blocks_of(columns):
            left = _block(A, block)
            add(left, None if B is None else _block(B, block), 0, left.shape[1])
    return np.ascontiguousarray(sums[:n, :m])


def _is_plain(X: Table) -> bool:
    return isinstance(X, np.ndarray) and X.dtype == np.float64 and X.flags.c_contiguous


def _add_four(sums: Any, terms: Any) -> Any:
    return sums[0] + terms[0], sums[1] + terms[1], sums[2] + terms[2], sums[3] + terms[3]


def _four_rows(X: Floats, first: int, start: int) -> Any:
    """Past the last row, repeat it: every pair is then added up by the same instructions."""
    last, stop = len(X) - 1, start + PANEL_WIDTH
    return (
        X[first, start:stop],
        X[min(first + 1, last), start:stop],
        X[min(first + 2, last), start:stop],
        X[min(first + 3, last), start:stop],
    )


@cache
def _kernel(term: Term) -> Any:
    from numba.extending import register_jitable

    from hdlss.numerics.jit import kernel

    # Division is the bottleneck of its term, so one row in four keeps the multipliers busy instead.
    last = _relative_difference_undivided if term is relative_difference else term
    for helper in {term, last, _add_four, _four_rows}:
        liberties = {"contract", "reassoc"} if helper is _add_four else {"contract"}
        register_jitable(error_model="numpy", fastmath=liberties, forceinline=True)(helper)

    def accumulate(A: Floats, B: Floats, first: int, stop: int, within: bool, sums: Floats) -> None:
        # Four rows meet four rows, so sixteen sums stay in registers and each load serves four.
        for start in range(first, stop, PANEL_WIDTH):
            for i in range(0, len(A), 4):
                a0, a1, a2, a3 = _four_rows(A, i, start)
                for j in range(i if within else 0, len(B), 4):
                    b0, b1, b2, b3 = _four_rows(B, j, start)
                    s0 = s1 = s2 = s3 = (0.0, 0.0, 0.0, 0.0)
                    for k in range(len(a0)):
                        w, x, y, z = b0[k], b1[k], b2[k], b3[k]
                        a = a0[k]
                        s0 = _add_four(s0, (term(a, w), term(a, x), term(a, y), term(a, z)))
                        a = a1[k]
                        s1 = _add_four(s1, (term(a, w), term(a, x), term(a, y), term(a, z)))
                        a = a2[k]
                        s2 = _add_four(s2, (term(a, w), term(a, x), term(a, y), term(a, z)))
                        a = a3[k]
                        s3 = _add_four(s3, (last(a, w), last(a, x), last(a, y), last(a, z)))
                    for column in range(4):
                        sums[i, j + column] += s0[column]
                        sums[i + 1, j + column] += s1[column]
                        sums[i + 2, j + column] += s2[column]
                        sums[i + 3, j + column] += s3[column]
        if within:  # `mirrored` would take longer than all the sums of a small table
            for i in range(len(A)):
                sums[i, i] = 0
                for j in range(i):
                    sums[i, j] = sums[j, i]

    return kernel(accumulate, reorder=True)
