"""Fill a distance matrix tile by tile: one triangle only, in parallel, within limits."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hdlss.errors import InputError
from hdlss.numerics.arrays import Floats, slices
from hdlss.numerics.parallel import parallel_map, worker_count

#: Distances from some objects to others. Given None for the others, it compares the objects with
#: each other, and computes each pair once.
Tile = Callable[[Any, Any], Floats]
Jobs = int | None

MAX_PAIRS = 20_000**2  # 3.2 GB of distances
MAX_LENGTH = 250_000
MAX_CORE_HOURS = 100
MAX_SIDE = 2048
TILE_SECONDS = 0.25  # progress moves, and an interrupt is heard, about this often
THREAD_SECONDS = 0.002  # shorter work is done before threads would have started


def require_room(n_rows: int, n_columns: int) -> None:
    """Refuse a matrix past the limit."""
    if n_rows * n_columns > MAX_PAIRS:
        side = math.isqrt(MAX_PAIRS)
        raise InputError(
            f"Distances between {n_rows:,} and {n_columns:,} samples would take "
            f"{n_rows * n_columns * 8 / 1e9:,.1f} GB; the limit is {side:,} by {side:,}. "
            "Use fewer samples at a time."
        )


def tiled(
    tile: Tile, A: Any, B: Any, n_jobs: Jobs, pair_seconds: float, max_side: int = MAX_SIDE
) -> Floats:
    """Return all distances from `A` to `B`, or within `A` if `B` is None.

    `pair_seconds` is a rough cost of one distance. It and the number of workers decide the size of
    the tiles, so a distance must not depend on the tile in which it falls.
    """
    n, m = A.shape[0], (A if B is None else B).shape[0]
    seconds = pair_seconds * n * m / (2 if B is None else 1)
    if seconds > MAX_CORE_HOURS * 3600:
        raise InputError(
            f"These distances would take about {seconds / 3600:,.0f} hours on one core; the limit "
            f"is {MAX_CORE_HOURS}. Use fewer or shorter samples, or a cheaper metric."
        )
    workers = _workers(n_jobs, seconds)
    pairs = min(TILE_SECONDS / pair_seconds, max_side**2)
    if workers > 1:
        pairs = min(pairs, n * m / (8 * workers))
    side = 4 * math.ceil(math.sqrt(pairs) / 4)
    if n <= side and m <= side:
        return tile(A, B)

    places = [
        (rows, columns)
        for rows in slices(n, side)
        for columns in slices(m, side)
        if B is not None or columns.start >= rows.start
    ]
    # The half-size tiles on the diagonal go last, where they even out the workers' loads.
    places.sort(key=lambda place: place[0] == place[1])
    parts = spread_over(_compute, places, (tile, A, B), n_jobs, seconds)
    D = np.empty((n, m))
    for rows, columns in reversed(places):
        part = D[rows, columns] = parts.pop()
        if B is None:
            D[columns, rows] = part.T
    return D


def spread_over(
    function: Callable[..., Floats],
    pieces: Sequence[Any],
    shared: tuple[Any, ...],
    n_jobs: Jobs,
    seconds: float,
) -> list[Floats]:
    """Compute pieces that take `seconds` in all, with workers and progress only if they pay."""
    label = "Distances" if seconds > TILE_SECONDS else None
    return parallel_map(
        function, pieces, shared=shared, n_jobs=_workers(n_jobs, seconds), label=label
    )


def _workers(n_jobs: Jobs, seconds: float) -> int:
    return worker_count(n_jobs) if seconds > THREAD_SECONDS else 1


def _compute(tile: Tile, A: Any, B: Any, place: tuple[slice, slice]) -> Floats:
    rows, columns = place
    if B is None and rows == columns:
        return tile(A[rows], None)
    return tile(A[rows], (A if B is None else B)[columns])


def mirrored(square: Floats) -> Floats:
    """Return the symmetric matrix, zero on its diagonal, that has this upper triangle."""
    upper = np.triu(square, 1)
    return upper + upper.T


def length_product(A: Any, B: Any) -> float:
    """Return the mean size of the table that aligning two of the objects fills."""
    lengths = [list(map(len, side)) for side in ((A,) if B is None else (A, B))]
    longest = max(map(max, lengths))
    if longest > MAX_LENGTH:
        raise InputError(
            f"A sample is {longest:,} long; the limit for edit distance, alignment and time "
            f"warping is {MAX_LENGTH:,}. Use 'kmer' for long sequences, and thin long series."
        )
    return sum(lengths[0]) / len(lengths[0]) * sum(lengths[-1]) / len(lengths[-1])
