"""Alignment and time warping, compiled.

Each cell of their tables waits for its neighbour, so one pair cannot use vector instructions.
These kernels fill the tables of many pairs at once, a pair to each lane of the last axis.
"""

import numpy as np

from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.jit import kernel


@kernel
def local_scores(
    letters: Ints, starts: Ints, targets: Ints, matrix: Ints, first: int, further: int
) -> Ints:
    """Return Smith-Waterman scores, queries by lanes, in the integer type of `matrix`.

    Query q is ``letters[starts[q]:starts[q + 1]]``. A gap's first letter costs `first`.
    """
    whole, lanes = matrix.dtype.type, targets.shape[1]
    opening, extending, zero = whole(first), whole(further), whole(0)
    best = np.zeros((len(starts) - 1, lanes), matrix.dtype)
    scores = np.zeros((len(letters), lanes), matrix.dtype)
    across = np.zeros((len(letters), lanes), matrix.dtype)
    gains = np.empty((len(matrix), lanes), matrix.dtype)
    diagonal, down = np.empty(lanes, matrix.dtype), np.empty(lanes, matrix.dtype)
    for column in range(len(targets)):
        for letter in range(len(matrix)):
            for lane in range(lanes):
                gains[letter, lane] = matrix[letter, targets[column, lane]]
        for query in range(len(best)):
            diagonal[:] = 0
            down[:] = 0
            for row in range(np.uint64(starts[query]), np.uint64(starts[query + 1])):
                gained = letters[row]
                for lane in range(lanes):
                    gap, other = across[row, lane], down[lane]
                    score = max(whole(diagonal[lane] + gains[gained, lane]), zero, gap, other)
                    diagonal[lane], scores[row, lane] = scores[row, lane], score
                    best[query, lane] = max(best[query, lane], score)
                    opened = whole(score - opening)
                    across[row, lane] = max(opened, whole(gap - extending))
                    down[lane] = max(opened, whole(other - extending))
    return best


@kernel
def warped_squares(query: Floats, targets: Floats, lengths: Ints, window: int) -> Floats:
    """Return the least sum of squares by which `query` can be warped onto each lane."""
    longest, lanes = targets.shape
    least = np.minimum(lengths - len(query), 0) - window
    most = np.maximum(lengths - len(query), 0) + window
    lowest, highest = least.min(), most.max()
    above, here = np.full((longest + 1, lanes), np.inf), np.full((longest + 1, lanes), np.inf)
    above[0] = 0
    for row, value in enumerate(query):
        start, stop = max(0, row + lowest), min(longest, row + highest + 1)
        here[start] = np.inf
        for column in range(start, stop):
            at, after, shift = np.uint64(column), np.uint64(column + 1), column - row
            for lane in range(lanes):
                before = min(above[at, lane], above[after, lane], here[at, lane])
                total = (value - targets[at, lane]) ** 2 + before
                inside = (least[lane] <= shift) & (shift <= most[lane])
                here[after, lane] = total if inside else np.inf
        above, here = here, above
    squares = np.empty(lanes)
    for lane in range(lanes):
        squares[lane] = above[lengths[lane], lane]
    return squares
