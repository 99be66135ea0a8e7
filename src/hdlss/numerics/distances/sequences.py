"""Distances between strings."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from hdlss.errors import InputError
from hdlss.numerics.arrays import Floats, Ints, column_blocks
from hdlss.numerics.distances.containers import Objects, object_array
from hdlss.numerics.distances.lanes import side_by_side
from hdlss.numerics.distances.terms import mismatch, summed
from hdlss.numerics.distances.tiles import Jobs, length_product, mirrored, tiled

GAPS = "-."
MAX_WORD_LENGTH = 100
MAX_GAP_COST = 10_000  # three of these fit a 16-bit score
LANES, LETTERS_IN_CACHE = 64, 1024
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, with well-spread bits: words hash to 64 bits


def edit(A: Objects, B: Objects | None, n_jobs: Jobs) -> Floats:
    return _by_rapidfuzz("Levenshtein", A, B, n_jobs, 1e-8 + length_product(A, B) * 3e-11)


def normalized_edit(A: Objects, B: Objects | None, n_jobs: Jobs) -> Floats:
    return edit(A, B, n_jobs) / _longer(A, B)


def hamming(A: Objects, B: Objects | None, n_jobs: Jobs) -> Floats:
    longer = _longer(A, B)
    return _by_rapidfuzz("Hamming", A, B, n_jobs, 1e-8 + longer.mean() * 3e-10) / longer


def kmer(A: Objects, B: Objects | None, n_jobs: Jobs, *, k: int = 3) -> Floats:
    counts = _word_counts([*A, *(() if B is None else B)], _word_length(k))
    squares = counts.multiply(counts).sum(axis=1)
    left, right = slice(0, len(A)), slice(0 if B is None else len(A), None)
    # Common words multiply quicker as dense blocks, and rare ones as a sparse table.
    common = np.diff(counts.indptr) > counts.shape[0] / 20
    rare, frequent = counts[:, ~common].tocsr(), counts[:, common]
    shared = (rare[left] @ rare[right].T).toarray()
    for columns in column_blocks(*frequent.shape):
        block = frequent[:, columns].toarray()
        shared += block[left] @ block[right].T
    return _cosine_distances(shared, squares[left], squares[right])


def positional_kmer(A: Objects, B: Objects | None, n_jobs: Jobs, *, k: int = 5) -> Floats:
    k, sequences = _word_length(k), [*A, *(() if B is None else B)]
    longer = _longer(A, B)
    differing = np.zeros(longer.shape)
    for places in column_blocks(len(sequences), int(longer.max())):
        width = places.stop - places.start
        pieces = (sequence[places.start : places.stop + k - 1] for sequence in sequences)
        letters = _code_points("".join(piece.ljust(width + k - 1, "\0") for piece in pieces))
        letters = letters.reshape(len(sequences), -1)
        for words in _hashed_words(letters, k):
            table = (words[:, :width] >> np.uint64(11)).astype(np.float64)  # 53 bits fit a float
            others = None if B is None else table[len(A) :]
            differing += summed(mismatch, table[: len(A)], others, n_jobs)
    return differing / (k * longer)


def alignment(
    A: Objects,
    B: Objects | None,
    n_jobs: Jobs,
    *,
    matrix: str = "BLOSUM62",
    gap_open: int = 11,
    gap_extend: int = 1,
) -> Floats:
    pair_seconds = 1e-7 + length_product(A, B) * 1.5e-10
    scoring = _scoring_matrix(matrix)
    for name, cost in {"gap_open": gap_open, "gap_extend": gap_extend}.items():
        if not isinstance(cost, int | np.integer) or not 0 <= cost <= MAX_GAP_COST:
            raise InputError(
                f"Cannot align with these settings: {name} must be a whole number from 0 to "
                f"{MAX_GAP_COST:,}, not {cost!r}."
            )
    A, B = _spelled_in(scoring.alphabet, A), None if B is None else _spelled_in(scoring.alphabet, B)
    tile = partial(_alignment_scores, matrix, int(gap_open + gap_extend), int(gap_extend))
    # A tile takes as long as if all its sequences were the longest, so they go by length.
    rows, columns = (np.argsort([*map(len, side)]) for side in (A, A if B is None else B))
    scores = tiled(tile, A[rows], None if B is None else B[columns], n_jobs, pair_seconds, LANES)
    scores = scores[np.ix_(np.argsort(rows), np.argsort(columns))]
    own = _own_scores(scoring, A)
    if B is None:
        np.fill_diagonal(scores, own)
    return _cosine_distances(scores, own, own if B is None else _own_scores(scoring, B))


def _longer(A: Objects, B: Objects | None) -> Ints:
    lengths = [[max(1, len(sequence)) for sequence in side] for side in (A, A if B is None else B)]
    return np.maximum.outer(*lengths)


def _by_rapidfuzz(
    name: str, A: Objects, B: Objects | None, n_jobs: Jobs, pair_seconds: float
) -> Floats:
    return tiled(partial(_rapidfuzz_tile, name), A, B, n_jobs, pair_seconds)


def _rapidfuzz_tile(name: str, A: Objects, B: Objects | None) -> Floats:
    from rapidfuzz import distance, process

    # Given the same list twice, rapidfuzz computes one triangle.
    queries = A.tolist()
    choices = queries if B is None else B.tolist()
    scorer = getattr(distance, name).distance
    return process.cdist(queries, choices, scorer=scorer, dtype=np.float64)


def _word_length(k: Any) -> int:
    if not isinstance(k, int | np.integer) or not 1 <= k <= MAX_WORD_LENGTH:
        raise InputError(f"The word length k must be from 1 to {MAX_WORD_LENGTH}, not {k!r}.")
    return int(k)


def _code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)


def _hashed_words(letters: Ints, k: int) -> Iterator[Ints]:
    """Yield a number for each word of 1 letter along the last axis, then of 2, up to `k`."""
    words: Any = letters * _MIXER
    yield words
    for offset in range(1, k):
        words = (words[..., :-1] + letters[..., offset:]) * _MIXER
        yield words


def _word_counts(sequences: list[str], k: int) -> Any:
    """Count the words of `k` letters: a sparse table with a column for each word that occurs."""
    from scipy.sparse import csr_array

    words, counts = [], []
    for sequence in sequences:
        (longest,) = deque(_hashed_words(_code_points(sequence), k), maxlen=1)
        distinct, times = np.unique(longest, return_counts=True)
        words.append(distinct)
        counts.append(times)
    vocabulary, columns = np.unique(np.concatenate(words), return_inverse=True)
    starts = np.cumsum([0, *map(len, words)])
    shape = (len(sequences), max(1, len(vocabulary)))
    values = np.concatenate(counts).astype(np.float64)
    return csr_array((values, columns, starts), shape=shape).tocsc()


def _cosine_distances(shared: Floats, left: Floats, right: Floats) -> Floats:
    """Turn similarities into one minus their share of the geometric mean of the objects' own."""
    out = np.multiply.outer(left, right, dtype=np.float64)  # reused: n x n temporaries are slow
    np.divide(shared, np.sqrt(out, out=out), out=out, where=out > 0)
    out[np.ix_(left == 0, right == 0)] = 1.0
    return np.maximum(np.subtract(1, out, out=out), 0, out=out)


def _scoring_matrix(name: str) -> Any:
    from scoring_matrices import ScoringMatrix

    try:
        scoring = ScoringMatrix.from_name(name)
    except (TypeError, ValueError) as error:
        raise InputError(f"Cannot align with these settings: {error}") from None
    if not scoring.is_integer():
        raise InputError(f"Cannot align with these settings: {name} is not of whole numbers.")
    return scoring


def _spelled_in(letters: str, sequences: Objects) -> Objects:
    """Drop gaps, and write letters that the scoring matrix lacks as its unknown letter."""
    unknown = "X" if "X" in letters else "N"
    uppercase = [sequence.upper() for sequence in sequences]
    table = {ord(letter): unknown for letter in set().union(*uppercase) - set(letters)}
    if unknown == "N":
        table[ord("U")] = "T"
    table.update(dict.fromkeys(map(ord, GAPS), ""))
    return object_array(sequence.translate(table) for sequence in uppercase)


def _alignment_scores(name: str, first: int, further: int, A: Objects, B: Objects | None) -> Floats:
    from hdlss.numerics.distances.table_filling import local_scores

    scoring = _scoring_matrix(name)
    padding = np.uint8(len(scoring.alphabet))
    codes = np.zeros(128, dtype=np.uint8)
    codes[_code_points(scoring.alphabet)] = np.arange(padding)
    queries = [codes[_code_points(one)] for one in A]
    targets = queries if B is None else [codes[_code_points(one)] for one in B]
    matrix = np.pad(np.array(scoring, dtype=np.int32), ((0, 0), (0, 1)))  # padding gains nothing
    ends = np.cumsum([0, *map(len, queries)])
    letters = np.concatenate(queries)
    cuts = [*np.unique(ends[:-1] // LETTERS_IN_CACHE, return_index=True)[1], len(A)]
    scores = np.zeros((len(A), len(targets)))
    for places, _, block in side_by_side(targets, LANES, 32, padding):
        highest = matrix.max() * min(len(block), np.diff(ends).max())
        narrowest = matrix.astype(np.int16) if highest < 2**15 else matrix
        for start, stop in pairwise(cuts):
            some, starts = letters[ends[start] : ends[stop]], ends[start : stop + 1] - ends[start]
            found = local_scores(some, starts, block, narrowest, first, further)
            scores[start:stop, places] = found[:, : len(places)]
    return mirrored(scores) if B is None else scores


def _own_scores(scoring: Any, sequences: Objects) -> Floats:
    """Align each sequence with itself: its best stretch, since unknown letters score below zero."""
    by_code = np.zeros(128)
    by_code[_code_points(scoring.alphabet)] = [
        scoring[letter, letter] for letter in scoring.alphabet
    ]
    running = (np.cumsum(by_code[_code_points("\0" + sequence)]) for sequence in sequences)
    return np.array([(sums - np.minimum.accumulate(sums)).max() for sums in running])
