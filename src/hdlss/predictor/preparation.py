"""Steps that prepare a table. Each keeps its columns, its float type and its sparsity."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from hdlss.numerics.arrays import BLOCK_CELLS, Floats, Ints, Table, column_blocks, dense, slices
from hdlss.predictor.step import Step


class InPlace:
    """A step that can rewrite rows where they lie, so that a chain of steps costs one copy."""

    @property
    def keeps_zeros(self) -> bool:
        """Whether zeros stay zeros, and so a sparse table stays small."""
        return True

    def write(self, rows: Floats, out: Floats) -> None:
        """Put the result for a C-ordered block of rows in `out`, which may be `rows` itself."""
        raise NotImplementedError

    def apply(self, X: Table) -> Table:
        """Return a prepared copy."""
        return prepared([self], X)


def prepared(steps: Sequence[InPlace], X: Table, out: Floats | None = None) -> Table:
    """Return one copy of a table with all steps applied, or the table itself if there are none.

    The copy is made in `out`, if that is given: a C-ordered array, which may be `X` itself.
    """
    if not steps:
        return X
    if out is None and hasattr(X, "toarray"):
        from scipy import sparse

        blocks = [sparse.csr_array(block) for _, block in prepared_rows(steps, X)]
        return sparse.vstack(blocks, format="csr").tocsc()
    if out is None:
        out = np.empty(X.shape, float_type(X))
    if not (isinstance(X, np.ndarray) and X.flags.c_contiguous and X.dtype == out.dtype):
        for columns in column_blocks(*X.shape):
            out[:, columns] = dense(X[:, columns])
        X = out
    for rows in _row_blocks(X):
        _write_all(steps, X[rows], out[rows])
    return out


def prepared_rows(steps: Sequence[InPlace], X: Table) -> Iterator[tuple[slice, Floats]]:
    """Yield the prepared table a few rows at a time, as dense blocks."""
    if hasattr(X, "tocsr"):
        X = X.tocsr()
    for rows in _row_blocks(X):
        block: Floats = np.ascontiguousarray(dense(X[rows]), float_type(X))
        yield rows, _write_all(steps, block, np.empty_like(block)) if steps else block


def _write_all(steps: Sequence[InPlace], rows: Floats, out: Floats) -> Floats:
    for step in steps:
        step.write(rows, out)
        rows = out
    return out


def float_type(X: Table) -> type:
    """Return the type that a table is prepared in: float32 stays, all else becomes float64."""
    return np.float32 if X.dtype == np.float32 else np.float64


@dataclass(frozen=True, eq=False)
class ScaleToTotal(InPlace, Step, kind="scale_to_total"):
    """Scale each sample so that its values add up to `total`."""

    total: float

    def write(self, rows: Floats, out: Floats) -> None:
        _divide(rows, known_totals(rows)[0] / self.total, out)


@dataclass(frozen=True, eq=False)
class Log(InPlace, Step, kind="log"):
    """Take log2(1 + x / offset), mirrored about zero for negative values."""

    offset: float

    def write(self, rows: Floats, out: Floats) -> None:
        signs = None
        if np.fmin.reduce(rows, axis=None) < 0:
            signs, rows = rows.copy(), np.abs(rows, out=out)
        if self.offset != 1:
            rows = np.multiply(rows, 1 / self.offset, out=out)
        np.log2(np.add(rows, 1, out=out), out=out)
        if signs is not None:
            np.copysign(out, signs, out=out)


@dataclass(frozen=True, eq=False)
class CentreRows(InPlace, Step, kind="centre_rows"):
    """Subtract each sample's mean and, with `scale`, divide by its standard deviation."""

    scale: bool

    keeps_zeros = False

    def write(self, rows: Floats, out: Floats) -> None:
        totals, counts = known_totals(rows)
        np.subtract(rows, (totals / np.maximum(counts, 1)).astype(rows.dtype), out=out)
        if self.scale:
            squares = known_totals(np.square(out, dtype=np.float64))[0]
            _divide(out, np.sqrt(squares / np.maximum(counts - 1, 1)), out)


@dataclass(frozen=True, eq=False)
class MedianNormalise(InPlace, Step, kind="median_normalise"):
    """Divide each sample by its median, or by its median quotient to a `reference` sample.

    Only positive values count. On a `log_scale`, all do, and quotients are differences.
    """

    reference: Floats | None
    log_scale: bool

    @property
    def keeps_zeros(self) -> bool:
        return not self.log_scale

    def write(self, rows: Floats, out: Floats) -> None:
        if self.log_scale:
            gaps = rows if self.reference is None else rows - self.reference
            np.subtract(rows, np.nan_to_num(row_medians(gaps))[:, None], out=out)
            return
        quotients = rows if rows.min() > 0 else np.where(rows > 0, rows, np.nan)
        if self.reference is not None:
            quotients = quotients / np.where(self.reference > 0, self.reference, np.nan)
        _divide(rows, row_medians(quotients)[:, None], out)


@dataclass(frozen=True, eq=False)
class SlidingWindow(InPlace, Step, kind="sliding_window"):
    """Filter along each sample; row i of the square `weights` gives the window's i-th point.

    The middle row serves everywhere but at the two ends, where the window stops moving.
    """

    weights: Floats

    keeps_zeros = False

    def write(self, rows: Floats, out: Floats) -> None:
        width = len(self.weights)
        half = width // 2
        for row, result in zip(rows, out, strict=True):
            values = row.astype(np.float64)
            result[half : len(row) - half] = np.correlate(values, self.weights[half])
            result[:half] = self.weights[:half] @ values[:width]
            result[len(row) - half :] = self.weights[half + 1 :] @ values[-width:]


@dataclass(frozen=True, eq=False)
class Fill(InPlace, Step, kind="fill"):
    """Replace each missing value by its feature's entry in `values`."""

    values: Floats

    def write(self, rows: Floats, out: Floats) -> None:
        out[:] = rows
        np.copyto(out, self.values, where=np.isnan(out))


@dataclass(frozen=True, eq=False)
class Blank(InPlace, Step, kind="blank"):
    """Set some features to zero, which silences them and leaves the others in their places."""

    columns: Ints

    def write(self, rows: Floats, out: Floats) -> None:
        out[:] = rows
        out[:, self.columns] = 0


@cache
def savitzky_golay(window: int, degree: int, derivative: int) -> SlidingWindow:
    """Return the step that takes a derivative of a polynomial fitted in an odd window."""
    from numpy.polynomial import polynomial

    half = max(1, window // 2)
    points = (np.arange(window) - window // 2) / half
    fits = np.linalg.pinv(polynomial.polyvander(points, degree))
    return SlidingWindow(
        polynomial.polyval(points, polynomial.polyder(fits, derivative, 1 / half)).T
    )


def row_medians(rows: Floats) -> Floats:
    """Return each row's median without its missing values, or NaN if it has no others."""
    ordered = np.sort(rows, axis=1)  # NaN sorts last
    counts = np.full(len(rows), rows.shape[1])
    gappy = np.isnan(ordered[:, -1])
    counts[gappy] -= np.isnan(ordered[gappy]).sum(axis=1)
    middle = np.stack([(counts - 1) // 2, counts // 2], axis=1)
    return np.take_along_axis(ordered, middle, axis=1).mean(axis=1)


def _row_blocks(X: Table) -> list[slice]:
    return slices(X.shape[0], BLOCK_CELLS // max(1, X.shape[1]))


def known_totals(rows: Floats) -> tuple[Floats, Ints]:
    """Return the sum and the number of each row's known values, as columns."""
    totals = rows.sum(axis=1, dtype=np.float64, keepdims=True)
    counts = np.full(totals.shape, rows.shape[1])
    for row in np.flatnonzero(np.isnan(totals)):
        known = rows[row][~np.isnan(rows[row])]
        totals[row], counts[row] = known.sum(dtype=np.float64), len(known)
    return totals, counts


def _divide(rows: Floats, divisors: Floats, out: Floats) -> None:
    np.multiply(rows, (1 / np.where(divisors > 0, divisors, 1)).astype(rows.dtype), out=out)
