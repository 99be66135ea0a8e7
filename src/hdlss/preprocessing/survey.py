"""Tell from a table's values what kind of measurement they are.

Each property is that of the median sample, so no single sample decides it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hdlss.errors import InputError
from hdlss.model.guards import LARGEST_LOG
from hdlss.model.preparation import prepared_rows
from hdlss.numerics.arrays import Floats, Ints, Table, dense
from hdlss.preprocessing.columns import known_means, spaced

SAMPLED_ROWS, SAMPLED_COLUMNS = 101, 10_000
RUN, RUNS = 50, 40  # neighbouring columns are compared within this many runs of this length
SMALLEST_LOG = 0.1  # logs that all stay below this would show no range at all
MOST_NEGATIVE = 0.4  # the share that subtracting a background can leave below zero
LARGEST_CODE = 10  # whole numbers up to here are genotypes, grades or scores
FEWEST_PARTS = 20  # a total of fewer features measures them, not the depth of sequencing


@dataclass(frozen=True)
class Survey:
    """What a table holds.

    `kind` is "counts", "composition", "intensities", "spectra" or "ready".
    """

    kind: str
    whole_numbers: bool
    #: Whether the values look like logs, or otherwise have no natural zero.
    log_scale: bool
    negative_share: float
    zero_share: float
    missing_share: float
    #: Whether faint features go missing more often than strong ones.
    missing_when_faint: bool


class _Typical(NamedTuple):
    """The median sample: shares of its values, then quantiles of the positive ones."""

    negative: float
    zero: float
    whole: float
    lowest: float
    median: float
    q90: float
    q99: float
    highest: float

    @property
    def may_be_logs(self) -> bool:
        return SMALLEST_LOG < self.highest <= LARGEST_LOG

    @property
    def skewed(self) -> bool:
        return self.q99 > 3 * self.median

    @property
    def long_tail(self) -> bool:
        """Logs may be skewed too, but they stop where raw values go on."""
        if self.may_be_logs:
            return self.q99 > 8 * self.median and self.highest > 4.5 * self.q90
        return self.skewed

    @property
    def whole_numbers(self) -> bool:
        """Counts that a pipeline estimates are whole only where genes share no reads."""
        estimated = self.whole > 0.3 and self.long_tail and self.lowest <= 10
        return self.negative == 0 and (self.whole > 0.99 or estimated)


def survey(X: Table, assay: str | None = None) -> Survey:
    """Examine a table; `assay` is what its file format says that it holds."""
    totals, missing_share = _scan(X)
    sample = _sampled(X, spaced(X.shape[1], SAMPLED_COLUMNS))
    known = [values for row in sample if len(values := row[~np.isnan(row)])]
    if not known:
        raise InputError("Every value of the table is missing.")
    typical = _Typical(*np.median([_describe(row) for row in known], axis=0).tolist())
    kind = _kind(X, assay, typical, sample, totals)
    return Survey(
        kind,
        typical.whole_numbers,
        kind == "ready" and (typical.may_be_logs or typical.negative >= MOST_NEGATIVE),
        typical.negative,
        typical.zero,
        missing_share,
        missing_share > 0 and _missing_when_faint(sample),
    )


def _kind(X: Table, assay: str | None, typical: _Typical, sample: Floats, totals: Floats) -> str:
    total = np.median(totals)
    fixed_total = np.median(np.abs(totals - total)) < 1e-3 * total
    if assay in ("counts", "composition") and typical.negative == 0:
        if typical.whole_numbers:
            return "counts"
        if fixed_total or typical.long_tail:
            return assay
    if typical.whole_numbers and typical.highest <= LARGEST_CODE:
        return "ready"
    if assay in (None, "spectra") and _neighbour_correlation(X) > (0.5 if assay else 0.75):
        # Curves that swing about zero have been centred or differentiated already.
        return "spectra" if typical.negative < MOST_NEGATIVE else "ready"
    if assay is None and typical.negative == 0 and X.shape[1] >= FEWEST_PARTS:
        # Whole numbers can also be large intensities, perhaps with gaps, or bounded scores.
        bounded = np.mean(sample == np.nanmax(sample)) > 0.002 + 1 / sample.size
        others = typical.lowest >= 100 or np.isnan(sample).mean() > 0.01 or bounded
        if typical.whole_numbers and not others:
            return "counts"
        # A total such as 1 or 100, not one that some normalisation merely made equal.
        round_total = fixed_total and abs(np.log10(total) - np.rint(np.log10(total))) < 0.02
        if round_total and (typical.skewed or typical.zero > 0.5):
            return "composition"
    if typical.long_tail and typical.negative < (0.05 if typical.may_be_logs else MOST_NEGATIVE):
        return "intensities"
    return "ready"


def _scan(X: Table) -> tuple[Floats, float]:
    """Return the samples' totals and the share of missing values, in one pass."""
    totals, missing = np.empty(X.shape[0]), 0
    for rows, block in prepared_rows((), X):
        totals[rows] = block.sum(axis=1)
        if np.isfinite(totals[rows]).all():
            continue
        if np.isinf(block).any():
            row, column = np.argwhere(np.isinf(block))[0]
            raise InputError(
                f"Sample {rows.start + row + 1} has an infinite value in feature {column + 1}, "
                "perhaps the log of zero. Give the values before the log, or mark it as missing."
            )
        missing += int(np.count_nonzero(np.isnan(block)))
        totals[rows] = np.nansum(block, axis=1)
    return totals, missing / (X.shape[0] * X.shape[1])


def _sampled(X: Table, columns: Ints) -> Floats:
    return dense(X[np.ix_(spaced(X.shape[0], SAMPLED_ROWS), columns)]).astype(np.float64)


def _describe(row: Floats) -> Floats:
    """Return the fields of `_Typical` for one sample."""
    positive = row[row > 0]
    quantiles = np.quantile(positive, [0, 0.5, 0.9, 0.99, 1]) if len(positive) else [0.0] * 5
    whole = np.mean(positive == np.rint(positive)) if len(positive) else 1.0
    return np.array([np.mean(row < 0), np.mean(row == 0), whole, *quantiles])


def _neighbour_correlation(X: Table) -> float:
    """Return how much better the next column tells a value than a distant one does."""
    n, d = X.shape
    if d < RUN or n < 4:
        return 0.0
    starts = spaced(d // RUN, RUNS) * RUN
    sample = _sampled(X, (starts[:, None] + np.arange(RUN)).ravel())
    gaps = np.nan_to_num(sample - known_means(sample))
    scores = gaps / np.maximum(np.sqrt(np.mean(gaps**2, axis=0)), 1e-300)
    near = np.mean((scores[:, 1:] - scores[:, :-1]) ** 2)
    far = np.mean((scores - np.roll(scores, scores.shape[1] // 2, axis=1)) ** 2)
    return float(1 - near / far) if far > 0 else 0.0


def _missing_when_faint(sample: Floats) -> bool:
    """Tell whether gaps fall mostly in the features of lower mean."""
    gaps = np.isnan(sample).sum(axis=0)
    seen = gaps < len(sample)
    means, gaps = known_means(sample)[seen], gaps[seen]
    fainter = gaps[means < np.median(means)].sum()
    return bool(fainter > 0.6 * gaps.sum() + np.sqrt(gaps.sum()))
