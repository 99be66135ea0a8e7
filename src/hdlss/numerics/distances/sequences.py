"""Distances between strings. Each takes `A`, `B` (None for `A` itself) and `n_jobs`."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from hdlss.errors import InputError
from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.distances.containers import Objects, object_array
from hdlss.numerics.distances.tiles import length_product, tiled

NUCLEOTIDES = frozenset("ACGTUN")
GAPS = "-."


def edit(A: Objects, B: Objects | None, n_jobs: int | None) -> Floats:
    return _by_rapidfuzz("Levenshtein", A, B, n_jobs, 1e-8 + length_product(A, B) * 3e-11)


def normalized_edit(A: Objects, B: Objects | None, n_jobs: int | None) -> Floats:
    return edit(A, B, n_jobs) / _longer(A, B)


def hamming(A: Objects, B: Objects | None, n_jobs: int | None) -> Floats:
    longer = _longer(A, B)
    return _by_rapidfuzz("Hamming", A, B, n_jobs, 1e-8 + longer.mean() * 3e-10) / longer


def kmer(A: Objects, B: Objects | None, n_jobs: int | None, *, k: int = 3) -> Floats:
    if not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f"The word length k must be a positive whole number, not {k!r}.")
    counts = _word_counts([*A, *(() if B is None else B)], int(k))
    squares = counts.multiply(counts).sum(axis=1)
    left, right = slice(0, len(A)), slice(0 if B is None else len(A), None)
    if counts.nnz > 0.05 * counts.shape[0] * counts.shape[1]:
        table = counts.toarray()
        shared = table[left] @ table[right].T
    else:
        shared = (counts[left] @ counts[right].T).toarray()
    return _cosine_distances(shared, squares[left], squares[right])


def alignment(
    A: Objects,
    B: Objects | None,
    n_jobs: int | None,
    *,
    matrix: str = "BLOSUM62",
    gap_open: int = 11,
    gap_extend: int = 1,
) -> Floats:
    pair_seconds = 1e-6 + length_product(A, B) * 3e-10
    settings = (matrix, gap_open, gap_extend)
    letters = _aligner(*settings).alphabet.letters
    A, B = _spelled_in(letters, A), None if B is None else _spelled_in(letters, B)
    scores = tiled(partial(_alignment_scores, settings), A, B, n_jobs, pair_seconds)
    own = _own_scores(settings, A)
    if B is None:
        np.fill_diagonal(scores, own)
    return _cosine_distances(scores, own, own if B is None else _own_scores(settings, B))


def are_nucleotides(sequences: Iterable[str]) -> bool:
    """Say whether nine letters in ten are bases, in either case."""
    text = "".join(sequences).upper()
    gaps = sum(map(text.count, GAPS))
    return sum(map(text.count, NUCLEOTIDES)) >= 0.9 * (len(text) - gaps)


def _longer(A: Objects, B: Objects | None) -> Ints:
    lengths = [[max(1, len(sequence)) for sequence in side] for side in (A, A if B is None else B)]
    return np.maximum.outer(*lengths)


def _by_rapidfuzz(
    name: str, A: Objects, B: Objects | None, n_jobs: int | None, pair_seconds: float
) -> Floats:
    return tiled(partial(_rapidfuzz_tile, name), A, B, n_jobs, pair_seconds)


def _rapidfuzz_tile(name: str, A: Objects, B: Objects | None) -> Floats:
    from rapidfuzz import distance, process

    # Given the same list twice, rapidfuzz computes one triangle.
    queries = A.tolist()
    choices = queries if B is None else B.tolist()
    scorer = getattr(distance, name).distance
    return process.cdist(queries, choices, scorer=scorer, dtype=np.float64)


def _word_counts(sequences: list[str], k: int) -> Any:
    """Count the words of `k` letters: a sparse table with a column for each word that occurs."""
    from scipy.sparse import csr_array

    alphabet = np.array(sorted(map(ord, set().union(*sequences))), dtype=np.uint32)
    # An odd base: words too long for 64 bits wrap around as a hash, and keep their first letters.
    base = np.uint64(len(alphabet) | 1)
    words, counts = [], []
    for sequence in sequences:
        letters = np.frombuffer(sequence.encode("utf-32-le"), dtype=np.uint32)
        codes = np.searchsorted(alphabet, letters).astype(np.uint64)
        numbers = np.zeros(max(0, len(codes) - k + 1), dtype=np.uint64)
        for offset in range(k if len(numbers) else 0):
            numbers = numbers * base + codes[offset : offset + len(numbers)]
        distinct, times = np.unique(numbers, return_counts=True)
        words.append(distinct)
        counts.append(times)
    vocabulary, columns = np.unique(np.concatenate(words), return_inverse=True)
    starts = np.cumsum([0, *map(len, words)])
    shape = (len(sequences), max(1, len(vocabulary)))
    return csr_array((np.concatenate(counts).astype(np.float64), columns, starts), shape=shape)


def _cosine_distances(shared: Floats, left: Floats, right: Floats) -> Floats:
    """Turn similarities into one minus their share of the geometric mean of the objects' own."""
    scale = np.sqrt(np.multiply.outer(left, right))
    both_empty = np.add.outer(left, right) == 0
    cosines = np.divide(shared, scale, out=both_empty.astype(np.float64), where=scale > 0)
    return np.maximum(1 - cosines, 0)


def _aligner(matrix: str, gap_open: int, gap_extend: int) -> Any:
    try:
        import pyopal
    except ImportError:
        raise InputError("Alignment needs the package pyopal: pip install pyopal.") from None
    try:
        # pyopal charges `gap_open` for a gap's first letter; BLAST charges both penalties for it.
        return pyopal.Aligner(matrix, gap_open=gap_open + gap_extend, gap_extend=gap_extend)
    except (TypeError, ValueError) as error:
        raise InputError(f"Cannot align with these settings: {error}") from None


def _spelled_in(letters: str, sequences: Objects) -> Objects:
    """Drop gaps, and write letters that the scoring matrix lacks as its unknown letter."""
    unknown = "X" if "X" in letters else "N"
    uppercase = [sequence.upper() for sequence in sequences]
    table = {ord(letter): unknown for letter in set().union(*uppercase) - set(letters)}
    if unknown == "N":
        table[ord("U")] = "T"
    table.update(dict.fromkeys(map(ord, GAPS), ""))
    return object_array(sequence.translate(table) for sequence in uppercase)


def _alignment_scores(settings: tuple[str, int, int], A: Objects, B: Objects | None) -> Floats:
    import pyopal

    aligner = _aligner(*settings)
    database = pyopal.Database(A if B is None else B, aligner.alphabet)
    scores = np.zeros((len(A), len(database)))
    for row, query in enumerate(A):
        start = row + 1 if B is None else 0
        if query and start < len(database):
            hits = aligner.align(query, database, algorithm="sw", start=start)
            scores[row, start:] = [hit.score for hit in hits]
    return scores


def _own_scores(settings: tuple[str, int, int], sequences: Objects) -> Floats:
    singles = sequences[:, None]
    return np.array([_alignment_scores(settings, one, one)[0, 0] for one in singles])
