"""Tell from a table's values what kind of measurement they are.

Each property is that of the median sample, so no single sample decides it.
"""

from dataclasses import dataclass

import numpy as np

from hdlss.errors import InputError
from hdlss.numerics.arrays import Floats, Ints, Table, dense
from hdlss.predictor.guards import LARGEST_LOG
from hdlss.predictor.preparation import prepared_rows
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


def survey(X: Table, assay: str | None = None) -> Survey:
    """Examine a table; `assay` is what its file format says that it holds."""
    totals, missing_share = _scan(X)
    sample = _sampled(X, spaced(X.shape[1], SAMPLED_COLUMNS))
    known = [values for row in sample if len(values := row[~np.isnan(row)])]
    if not known:
        raise InputError("Every value of the table is missing.")
    negative, zero, whole, low, middle, high, top, highest = np.median(
        [_describe(row) for row in known], axis=0
    )
    whole_numbers = bool(whole > 0.99)
    # Logs reach a few times their median and stop; raw values go on.
    may_be_logs = SMALLEST_LOG < highest <= LARGEST_LOG
    long_tail = top > 8 * middle and highest > 4.5 * high if may_be_logs else top > 3 * middle
    many_parts = negative == 0 and X.shape[1] >= FEWEST_PARTS
    fixed_total = np.median(np.abs(totals - np.median(totals))) < 1e-3 * np.median(totals)

    codes = whole_numbers and highest <= LARGEST_CODE

    if assay == "spectra" or (assay is None and not codes and _neighbour_correlation(X) > 0.75):
        # Curves that swing about zero have been centred or differentiated already.
        kind = "spectra" if negative < MOST_NEGATIVE else "ready"
    elif negative == 0 and whole_numbers and assay in ("counts", "composition"):
        kind = "counts"
    elif negative == 0 and assay == "composition" and (fixed_total or long_tail):
        kind = "composition"
    elif many_parts and whole_numbers and assay is None and not codes and _are_counts(sample, low):
        kind = "counts"
    elif many_parts and fixed_total and top > 3 * middle and _is_round(np.median(totals)):
        kind = "composition"
    elif long_tail and negative < (0.05 if may_be_logs else MOST_NEGATIVE):
        kind = "intensities"
    else:
        kind = "ready"
    log_scale = kind == "ready" and bool(may_be_logs or negative >= MOST_NEGATIVE)
    faint = missing_share > 0 and _missing_when_faint(sample)
    return Survey(
        kind, whole_numbers, log_scale, float(negative), float(zero), missing_share, faint
    )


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
        missing += np.count_nonzero(np.isnan(block))
        totals[rows] = np.nansum(block, axis=1)
    return totals, missing / (X.shape[0] * X.shape[1])


def _sampled(X: Table, columns: Ints) -> Floats:
    return dense(X[np.ix_(spaced(X.shape[0], SAMPLED_ROWS), columns)]).astype(np.float64)


def _describe(row: Floats) -> list[float]:
    """Return shares of negative, zero and whole values, and quantiles of the positive ones."""
    positive = row[row > 0]
    quantiles = np.quantile(positive, [0.01, 0.5, 0.9, 0.99, 1]) if len(positive) else [0.0] * 5
    return [np.mean(row < 0), np.mean(row == 0), np.mean(row == np.rint(row)), *quantiles]


def _are_counts(sample: Floats, low: float) -> bool:
    """Tell counts from other whole numbers: bounded scores and large intensities."""
    bounded = np.mean(sample == np.nanmax(sample)) > 0.002 + 1 / sample.size
    return bool(low < 100 and not bounded)


def _is_round(total: float) -> bool:
    """Tell totals such as 1, 100 or a million from those that a normalisation merely equalised."""
    return bool(abs(np.log10(total) - np.rint(np.log10(total))) < 0.02)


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
