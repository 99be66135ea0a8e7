"""Shortlist the strongest features of many training sets in one sweep over the table.

The sweep works in float32 on tiles that stay in cache, and computes an upper bound of each
feature's strength, never the strength itself. It only decides which columns are worth
summarising exactly, and reports a limit that no column left out can exceed.
"""

import numpy as np

from hdlss.numerics.arrays import (
    BLOCK_CELLS,
    Bools,
    Floats,
    Ints,
    Table,
    contiguous_blocks,
    read_only,
)
from hdlss.numerics.jit import kernel
from hdlss.numerics.ranking import Selection

_ROUNDING = 1e-5  # of a feature's total sum of squares; float32 sums over 1,000 rows err by less
_PILOTS = 16


def shortlist(
    X: Table, labels: Ints, run: Ints, train: Bools, n_classes: int, wanted: Selection
) -> tuple[Ints, Floats]:
    """Return B x size columns in table order, and B limits on the strength of all the others.

    Training set b is the rows `train[b]` under the labelling `labels[run[b]]`.
    """

    def sweep(sets: slice | Bools, guess: float) -> tuple[Ints, Floats]:
        return _best_above(
            guess, X, labels, run[sets].copy(), train[sets].copy(), n_classes, wanted
        )

    if len(train) < 16 * _PILOTS:
        return sweep(slice(None), -1.0)
    # Most of the work is early columns entering the list only to be pushed out. A guess of the
    # limit spares it, and sets whose list does not fill are swept again.
    guess = np.float32(0.9 * sweep(slice(None, None, len(train) // _PILOTS), -1.0)[1].min())
    columns, limits = sweep(slice(None), float(guess))
    if (unfilled := limits == guess).any():
        columns[unfilled], limits[unfilled] = sweep(unfilled, -1.0)
    return columns, limits


def _best_above(
    guess: float, X: Table, labels: Ints, run: Ints, train: Bools, n_classes: int, wanted: Selection
) -> tuple[Ints, Floats]:
    n = X.shape[0]
    bounds = np.full((len(train), wanted.size), guess, dtype=np.float32)
    columns = np.zeros(bounds.shape, dtype=np.intp)
    classes = _rows_by_class(labels, np.ones(labels.shape, dtype=bool), n_classes)
    left_out = _rows_by_class(labels[run], ~train, n_classes)
    width = min(1024, max(256, BLOCK_CELLS // n // 64 * 64))
    for block_columns, block in contiguous_blocks(X):
        plan = block_columns.start, width, wanted.power, _ROUNDING * max(1.0, n / 1000)
        _sweep(read_only(block), plan, run, train, classes, left_out, bounds, columns)
    columns.sort(axis=1)
    return columns, bounds[:, 0].astype(np.float64)


@kernel
def _rows_by_class(labels: Ints, member: Bools, n_classes: int) -> tuple[Ints, Ints]:
    """List each set's member rows class by class: the rows, and where each list starts."""
    rows = np.empty(labels.size + 1, dtype=np.int32)
    starts = np.empty((len(labels), n_classes + 1), dtype=np.intp)
    end = 0
    for b in range(len(labels)):
        for k in range(n_classes):
            starts[b, k] = end
            for i in range(labels.shape[1]):
                rows[end] = i
                end += member[b, i] & (labels[b, i] == k)
        starts[b, n_classes] = end
    return rows, starts


@kernel
def _standardise(X: Floats, start: int, power: int, tile: Floats, unit: Floats) -> None:
    """Fill a tile with columns of mean 0 and length 1, and `unit` with their strengths' unit."""
    n, width = len(X), min(tile.shape[1], X.shape[1] - start)
    here = slice(start, start + width)
    pivot, mean, scale = X[0, here], np.zeros(width), np.zeros(width)
    for i in range(1, n):
        row = X[i, here]
        for j in range(width):
            gap = np.float64(row[j]) - np.float64(pivot[j])
            mean[j] += gap
            scale[j] += gap * gap
    for j in range(width):
        square = scale[j] - mean[j] * mean[j] / n
        mean[j] /= n
        scale[j] = 1.0 / np.sqrt(square) if square > 0.0 else 0.0
        unit[j] = 0.0 if square <= 0.0 else 1.0 if power == 1 else max(1.0 / square, 1e-25)
    for i in range(n):
        row, out = X[i, here], tile[i]
        for j in range(width):
            out[j] = ((np.float64(row[j]) - np.float64(pivot[j])) - mean[j]) * scale[j]


@kernel(reorder=True)
def _sweep(
    X: Floats,
    plan: tuple[int, int, int, float],
    run: Ints,
    train: Bools,
    classes: tuple[Ints, Ints],
    left_out: tuple[Ints, Ints],
    bounds: Floats,
    columns: Ints,
) -> None:
    at, width, power, rounding = plan
    (class_rows, class_starts), (out_rows, out_starts) = classes, left_out
    (n, d), n_classes = X.shape, class_starts.shape[1] - 1
    f32, slack = np.float32, np.float32(rounding)
    tile = np.zeros((n + 1, width), dtype=f32)  # the last row stays zero and pads groups of four
    totals, sums = np.empty((n_classes, width), f32), np.empty((n_classes, width), f32)
    unit, squares = np.empty(width, f32), np.empty(width, f32)
    fitted, everyone, bound = np.empty(width, f32), np.empty(width, f32), np.empty(width, f32)
    hits = np.zeros(width, dtype=np.uint8)
    eight_hits = hits.view(np.uint64)

    for start in range(0, d, width):
        _standardise(X, start, power, tile, unit)
        used = min(width, d - start)
        for b in range(len(run)):
            r = run[b]
            if b == 0 or r != run[b - 1]:
                # Columns sum to zero, so the last class is minus the others.
                for k in range(n_classes):
                    for j in range(width):
                        totals[k, j] = 0.0
                for k in range(n_classes - 1):
                    for first in range(class_starts[r, k], class_starts[r, k + 1], 4):
                        i0, i1, i2, i3 = _four(class_rows, first, class_starts[r, k + 1], n)
                        for j in range(width):
                            totals[k, j] += (tile[i0, j] + tile[i1, j]) + (
                                tile[i2, j] + tile[i3, j]
                            )
                    for j in range(width):
                        totals[n_classes - 1, j] -= totals[k, j]

            for j in range(width):
                squares[j], fitted[j], everyone[j] = 1.0, 0.0, 0.0
            for k in range(n_classes):
                first, end = out_starts[b, k], out_starts[b, k + 1]
                source = totals if first == end else sums
                for j in range(width if first < end else 0):
                    sums[k, j] = totals[k, j]
                for four in range(first, end, 4):
                    i0, i1, i2, i3 = _four(out_rows, four, end, n)
                    for j in range(width):
                        x0, x1, x2, x3 = tile[i0, j], tile[i1, j], tile[i2, j], tile[i3, j]
                        sums[k, j] -= (x0 + x1) + (x2 + x3)
                        squares[j] -= (x0 * x0 + x1 * x1) + (x2 * x2 + x3 * x3)
                share = f32(1.0 / (class_starts[r, k + 1] - class_starts[r, k] - (end - first)))
                for j in range(width):
                    fitted[j] += source[k, j] * source[k, j] * share
                    everyone[j] += source[k, j]

            share = f32(1.0 / (n - (out_starts[b, n_classes] - out_starts[b, 0])))
            limit = bounds[b, 0]
            for j in range(used):
                between = fitted[j] - everyone[j] * everyone[j] * share + slack
                within = max(squares[j] - fitted[j] - slack, f32(1e-15))
                bound[j] = between * unit[j] / (within if power == 1 else within * within)
                hits[j] = bound[j] > limit
            for word in range((used + 7) // 8):
                if eight_hits[word]:
                    for j in range(8 * word, min(8 * word + 8, used)):
                        if bound[j] > bounds[b, 0]:
                            # Sparse counts often vary only in the rows left out.
                            flat = squares[j] - everyone[j] * everyone[j] * share < slack
                            if flat and bounds[b, 0] >= 0 and _is_constant(X, train, b, start + j):
                                continue
                            _replace_weakest(bounds, columns, b, bound[j], at + start + j)


@kernel
def _is_constant(X: Floats, train: Bools, b: int, column: int) -> bool:
    low, high = np.inf, -np.inf
    for i in range(len(X)):
        if train[b, i]:
            low, high = min(low, X[i, column]), max(high, X[i, column])
    return low == high


@kernel
def _four(rows: Ints, first: int, end: int, padding: int) -> tuple[np.uintp, ...]:
    return (
        np.uintp(rows[first]),
        np.uintp(rows[first + 1] if first + 1 < end else padding),
        np.uintp(rows[first + 2] if first + 2 < end else padding),
        np.uintp(rows[first + 3] if first + 3 < end else padding),
    )


@kernel
def _replace_weakest(bounds: Floats, columns: Ints, b: int, bound: float, column: int) -> None:
    """Put a column in place of the root of training set b's min-heap."""
    size, node = bounds.shape[1], 0
    while 2 * node + 1 < size:
        left = 2 * node + 1
        child = left + int(bounds[b, min(left + 1, size - 1)] < bounds[b, left])
        if bounds[b, child] >= bound:
            break
        bounds[b, node], columns[b, node] = bounds[b, child], columns[b, child]
        node = child
    bounds[b, node], columns[b, node] = bound, column
