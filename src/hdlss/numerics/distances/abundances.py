"""Distances between rows of abundances: by amount, by presence, or by share of the total."""

from functools import partial

import numpy as np

from hdlss.audience import option
from hdlss.errors import InputError
from hdlss.numerics.arrays import Floats, Table
from hdlss.numerics.distances import terms
from hdlss.numerics.distances.blocks import (
    Blocks,
    each,
    float_blocks,
    mapped_squares,
    mapped_sum,
    row_totals,
)
from hdlss.numerics.distances.containers import require_finite
from hdlss.numerics.distances.terms import TINY, summed
from hdlss.numerics.distances.tiles import Jobs


def braycurtis(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    D = summed(terms.absolute_difference, A, B, n_jobs)
    if min(each(lambda X: X.min(), A, B)) < 0:
        totals = summed(terms.absolute_sum, A, B, n_jobs)
    else:
        totals = np.add.outer(*each(row_totals, A, B))
    return np.divide(D, totals, out=D, where=D != 0)


def jaccard(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    differing, present = _presence(A, B)
    return 2 * differing / np.maximum(present + differing, 1)


def dice(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    differing, present = _presence(A, B)
    return differing / np.maximum(present, 1)


def aitchison(A: Table, B: Table | None, n_jobs: Jobs, *, pseudocount: float = 0.0) -> Floats:
    if min(each(lambda X: X.min(), A, B)) + pseudocount <= 0:
        raise InputError(
            "The Aitchison distance takes logarithms, and the table has zeros or negative values. "
            "Give a pseudocount, such as 0.5 for counts, or use 'braycurtis'. In an analysis, "
            f"use {option('transform', 'clr')} in place of this metric."
        )

    def centred_logs(X: Table, blocks: list[slice]) -> Blocks:
        total = sum(np.log(block + pseudocount).sum(axis=1) for block in float_blocks(X, blocks))
        means = np.reshape(total, (-1, 1)) / X.shape[1]
        return (np.log(block + pseudocount) - means for block in float_blocks(X, blocks))

    return np.sqrt(mapped_squares(centred_logs, A, B))


def hellinger(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    def root_shares(X: Table, blocks: list[slice]) -> Blocks:
        totals = _composition_totals(X)[:, None]
        return (np.sqrt(block / totals) for block in float_blocks(X, blocks))

    return np.sqrt(mapped_squares(root_shares, A, B) / 2)


def jensenshannon(A: Table, B: Table | None, n_jobs: Jobs) -> Floats:
    def shares(X: Table, blocks: list[slice]) -> Blocks:
        totals = _composition_totals(X)[:, None]
        return (block / totals for block in float_blocks(X, blocks))

    divergence = mapped_sum(shares, partial(summed, _divergence, n_jobs=n_jobs), A, B)
    return np.sqrt(np.maximum(divergence, 0) / 2)


def _presence(A: Table, B: Table | None) -> tuple[Floats, Floats]:
    """Count for each pair the features present in just one row, and the presences in both."""

    def present(X: Table, blocks: list[slice] | None = None) -> Blocks:
        return ((block != 0).astype(np.float64) for block in float_blocks(X, blocks))

    each(require_finite, A, B)
    counts = each(lambda X: sum(block.sum(axis=1) for block in present(X)), A, B)
    return np.rint(mapped_squares(present, A, B)), np.add.outer(*counts)


def _composition_totals(X: Table) -> Floats:
    totals = row_totals(X)
    if X.min() < 0 or (totals == 0).any():
        raise InputError(
            "This metric compares each row's shares of its total, so it needs values that are not "
            "negative and no row of zeros."
        )
    return totals


def _divergence(p: Floats, q: Floats) -> Floats:
    middle = (p + q) / 2 + TINY
    return p * np.log(p / middle + TINY) + q * np.log(q / middle + TINY)
