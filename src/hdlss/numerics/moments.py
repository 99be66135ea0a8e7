"""Class counts, means and centred sums of squares, for one training set or a batch of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hdlss.numerics.arrays import (
    BLOCK_CELLS,
    Bools,
    Floats,
    Ints,
    Table,
    contiguous_blocks,
    dense,
    read_only,
    slices,
)
from hdlss.numerics.jit import kernel

#: A feature's within-class sum of squares counts as at least this share of its total, so one
#: that is constant within classes but differs between them gets a large, finite weight.
VARIANCE_FLOOR = 1e-8
_CANCELLED = 1e-4  # subtracting down to this share of a sum of squares loses four digits
_TILE = 1024


class Contrasts(NamedTuple):
    """Class means against the grand mean m, in units of the pooled variances D."""

    centre: Floats  # B x d: m
    precision: Floats  # B x d: 1 / D, and 0 for a constant feature
    weights: Floats  # B x K x d: (m_k - m) / D
    lengths: Floats  # B x K: (m_k - m)' (m_k - m) / D


@dataclass(frozen=True, eq=False)
class ClassMoments:
    """The moments of B training sets with K classes and d features.

    Means are measured from `origin`, a point among the data, so a large offset costs no digits.
    """

    counts: Floats  # B x K
    origin: Floats  # B x d, or 1 x d for all
    means: Floats  # B x K x d
    squares: Floats  # B x K x d

    def __getitem__(self, b: int) -> "ClassMoments":
        """Return one training set as a batch of one."""
        one = slice(b, b + 1)
        origin = self.origin if len(self.origin) == 1 else self.origin[one]
        return ClassMoments(self.counts[one], origin, self.means[one], self.squares[one])

    @property
    def freedom(self) -> Floats:
        """The degrees of freedom n - K of each training set."""
        return self.counts.sum(axis=1) - self.counts.shape[1]

    def grand_mean(self) -> Floats:
        """Return the B x d mean of all rows, measured from `origin`."""
        return (self.counts[:, None] @ self.means)[:, 0] / self.counts.sum(axis=1, keepdims=True)

    def sums_of_squares(self) -> tuple[Floats, Floats]:
        """Return the B x d between-class and (floored) within-class sums of squares."""
        return _sums_of_squares(self.counts, self.means, self.squares)

    def contrasts(self) -> Contrasts:
        """Return what every rule with a pooled diagonal covariance starts from."""
        return Contrasts(*_contrasts(self.counts, self.origin, self.means, self.squares))

    def take(self, columns: Ints) -> "ClassMoments":
        """Keep each training set's own B x k columns."""
        parts = (
            take_columns(part, columns) for part in (self.origin[:, None], self.means, self.squares)
        )
        origin, means, squares = parts
        return ClassMoments(self.counts, origin[:, 0].copy(), means, squares)


def class_moments(X: Table, labels: Ints, n_classes: int) -> ClassMoments:
    """Summarise a table as a batch of one, or a B x n x d stack of tables, in one pass.

    Rows labelled -1 are left out.
    """
    tables = X if X.ndim == 3 else [X]
    moments = _empty(len(tables), n_classes, X.shape[-1])
    labellings = np.broadcast_to(labels, X.shape[:-1]).astype(np.intp).reshape(len(tables), -1)
    for b, (table, own) in enumerate(zip(tables, labellings, strict=True)):
        out = moments.counts[b], moments.origin[b], moments.means[b], moments.squares[b]
        for columns, block in contiguous_blocks(table):
            _summarise(read_only(block), own, columns.start, *out)
    return moments


def downdated(X: Table, labels: Ints, totals: ClassMoments, train: Bools) -> ClassMoments:
    """Return the moments of B training sets by subtracting the other rows from the totals."""
    new = _empty(len(train), *totals.means.shape[1:])
    for columns, block in contiguous_blocks(X):
        _downdate(
            read_only(block),
            labels.astype(np.intp),
            train,
            columns.start,
            (totals.origin[0], totals.means[0], totals.squares[0]),
            (new.counts, new.means, new.squares),
        )
    return ClassMoments(new.counts, totals.origin, new.means, new.squares)


def subset_moments(
    X: Table, columns: Ints, labels: Ints, n_classes: int, rows: Ints
) -> Iterator[tuple[slice, ClassMoments, Floats]]:
    """Summarise B x k columns under B x n labels, and gather their values in B x m rows.

    The results come in batches that stay in cache, each with its place among the B.
    """
    used = np.zeros(X.shape[1], dtype=bool)
    used[columns] = True
    distinct = np.flatnonzero(used)
    place = np.empty(X.shape[1], dtype=np.intp)
    place[distinct] = np.arange(len(distinct))
    by_column = np.ascontiguousarray(dense(X[:, distinct]).T, dtype=np.float64)
    width = columns.shape[1]
    for part in slices(len(columns), BLOCK_CELLS // (width * (rows.shape[1] + 2 * n_classes))):
        new = _empty(part.stop - part.start, n_classes, width)
        out = new.counts, new.origin, new.means, new.squares
        yield (
            part,
            new,
            _summarise_subsets(by_column, place[columns[part]], labels[part], rows[part], out),
        )


def _empty(batch: int, n_classes: int, d: int) -> ClassMoments:
    shapes = (batch, n_classes), (batch, d), (batch, n_classes, d), (batch, n_classes, d)
    return ClassMoments(*map(np.empty, shapes))


@kernel
def _summarise(
    X: Floats, labels: Ints, at: int, counts: Floats, origin: Floats, means: Floats, squares: Floats
) -> None:
    """Write the moments of X from column `at` on.

    Sums run about each class's first row: that bounds cancellation by the class size, and a
    feature constant in a class gets exactly zero.
    """
    n, d = X.shape
    first = np.zeros(len(counts), dtype=np.intp)
    counts[:] = 0
    for i in range(n - 1, -1, -1):
        if labels[i] >= 0:
            counts[labels[i]] += 1
            first[labels[i]] = i
    for start in range(0, d, _TILE):
        width = min(_TILE, d - start)
        here, there = slice(start, start + width), slice(at + start, at + start + width)
        zero = origin[there]
        a, b, c = X[first[0], here], X[first[-1], here], X[n // 2, here]
        for j in range(width):
            zero[j] = max(min(a[j], b[j]), min(max(a[j], b[j]), c[j]))
        for k in range(len(counts)):
            total, square, pivot = means[k, there], squares[k, there], X[first[k], here]
            for j in range(width):
                total[j] = 0.0
                square[j] = 0.0
            for i in range(first[k] + 1, n):
                if labels[i] == k:
                    row = X[i, here]
                    for j in range(width):
                        gap = np.float64(row[j]) - np.float64(pivot[j])
                        total[j] += gap
                        square[j] += gap * gap
            share = 1.0 / max(counts[k], 1.0)
            for j in range(width):
                shift = total[j] * share
                square[j] -= shift * total[j]
                total[j] = (np.float64(pivot[j]) - zero[j]) + shift


@kernel
def _summarise_subsets(
    by_column: Floats, places: Ints, labels: Ints, rows: Ints, out: tuple[Floats, ...]
) -> Floats:
    counts, origin, means, squares = out
    (batch, width), n = places.shape, by_column.shape[1]
    table, cells = np.empty((n, width)), np.empty((batch, rows.shape[1], width))
    for b in range(batch):
        for j in range(width):
            column = np.uintp(places[b, j])
            for i in range(n):
                table[i, j] = by_column[column, i]
        _summarise(table, labels[b], 0, counts[b], origin[b], means[b], squares[b])
        for i in range(rows.shape[1]):
            for j in range(width):
                cells[b, i, j] = table[rows[b, i], j]
    return cells


@kernel
def take_columns(values: Floats, columns: Ints) -> Floats:
    """Take B x k columns from B (or one) matrices."""
    out = np.empty((len(columns), values.shape[1], columns.shape[1]))
    for b in range(len(columns)):
        for k in range(values.shape[1]):
            for j in range(columns.shape[1]):
                out[b, k, j] = values[min(b, len(values) - 1), k, columns[b, j]]
    return out


@kernel
def _downdate(
    X: Floats,
    labels: Ints,
    train: Bools,
    at: int,
    totals: tuple[Floats, Floats, Floats],
    out: tuple[Floats, Floats, Floats],
) -> None:
    n, d = X.shape
    there = slice(at, at + d)
    origin = totals[0][there]
    for b in range(len(train)):
        for k in range(len(totals[1])):
            old_mean, old_square = totals[1][k, there], totals[2][k, there]
            mean, square = out[1][b, k, there], out[2][b, k, there]
            kept = left_out = 0
            for i in range(n):
                kept += labels[i] == k and train[b, i]
                left_out += labels[i] == k and not train[b, i]
            out[0][b, k] = kept
            if not left_out:
                for j in range(d):
                    mean[j], square[j] = old_mean[j], old_square[j]
                continue
            for j in range(d):
                mean[j] = 0.0
                square[j] = 0.0
            for i in range(n):
                if labels[i] == k and not train[b, i]:
                    row = X[i]
                    for j in range(d):
                        gap = (row[j] - origin[j]) - old_mean[j]
                        mean[j] += gap
                        square[j] += gap * gap
            share, cancelled = 1.0 / kept, 0
            for j in range(d):
                shift = mean[j] * share
                square[j] = old_square[j] - square[j] - shift * mean[j]
                mean[j] = old_mean[j] - shift
                cancelled += square[j] < _CANCELLED * old_square[j]
            for j in range(d if cancelled else 0):
                if square[j] < _CANCELLED * old_square[j]:
                    mean[j], square[j] = _recount(X[:, j], labels, k, train[b], origin[j])


@kernel
def _recount(column: Floats, labels: Ints, k: int, train: Bools, origin: float) -> tuple:
    """Return one class's mean and sum of squares in one column, by Welford's updates."""
    count, mean, square = 0, 0.0, 0.0
    for i in range(len(column)):
        if labels[i] == k and train[i]:
            count += 1
            gap = (column[i] - origin) - mean
            mean += gap / count
            square += gap * gap * (count - 1) / count
    return mean, square


@kernel
def _pool(
    counts: Floats, means: Floats, squares: Floats, grand: Floats, between: Floats, within: Floats
) -> None:
    """Write one training set's grand mean and sums of squares."""
    d, n, first = len(grand), 0.0, means[0]
    for k in range(len(counts)):
        n += counts[k]
    for j in range(d):
        grand[j] = first[j]
        between[j] = 0.0
        within[j] = 0.0
    # Averaging gaps from the first class keeps equal means exactly equal to their grand mean.
    for k in range(1, len(counts)):
        mean, share = means[k], counts[k] / n
        for j in range(d):
            grand[j] += share * (mean[j] - first[j])
    for k in range(len(counts)):
        mean, square, count = means[k], squares[k], counts[k]
        for j in range(d):
            between[j] += count * (mean[j] - grand[j]) * (mean[j] - grand[j])
            within[j] += square[j]
    for j in range(d):
        within[j] = max(within[j], VARIANCE_FLOOR * (within[j] + between[j]))


@kernel
def _sums_of_squares(counts: Floats, means: Floats, squares: Floats) -> tuple[Floats, Floats]:
    batch, _, d = means.shape
    grand, between, within = np.empty(d), np.empty((batch, d)), np.empty((batch, d))
    for b in range(batch):
        _pool(counts[b], means[b], squares[b], grand, between[b], within[b])
    return between, within


@kernel(reorder=True)
def _contrasts(counts: Floats, origin: Floats, means: Floats, squares: Floats) -> tuple:
    batch, n_classes, d = means.shape
    centres, precisions, between = np.empty((batch, d)), np.empty((batch, d)), np.empty(d)
    weights, lengths = np.empty(means.shape), np.empty(counts.shape)
    for b in range(batch):
        centre, precision, zero = centres[b], precisions[b], origin[min(b, len(origin) - 1)]
        _pool(counts[b], means[b], squares[b], centre, between, precision)
        freedom = 0.0
        for k in range(n_classes):
            freedom += counts[b, k] - 1.0
        for j in range(d):
            precision[j] = freedom / precision[j] if precision[j] > 0.0 else 0.0
        for k in range(n_classes):
            mean, weight, length = means[b, k], weights[b, k], 0.0
            for j in range(d):
                shift = mean[j] - centre[j]
                weight[j] = shift * precision[j]
                length += shift * weight[j]
            lengths[b, k] = length
        for j in range(d):
            centre[j] += zero[j]
    return centres, precisions, weights, lengths
