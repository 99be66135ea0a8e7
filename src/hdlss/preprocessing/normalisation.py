"""Put samples on one scale, and skewed values on a log scale."""

from collections.abc import Sequence

import numpy as np

from hdlss.errors import InputError
from hdlss.model.preparation import (
    CentreRows,
    InPlace,
    Log,
    MedianNormalise,
    ScaleToTotal,
    known_totals,
    prepared_rows,
    row_medians,
)
from hdlss.numerics.arrays import Floats, Table
from hdlss.preprocessing.base import Preparer
from hdlss.preprocessing.columns import per_column, spaced

LOW_QUANTILE = 0.05
SAMPLED_ROWS, SAMPLED_COLUMNS = 21, 5_000


class LibrarySize(Preparer):
    """Scale each sample to the same total, undoing differences in sequencing depth.

    Parameters
    ----------
    total : float, optional
        By default the median total of the training samples. ``1e6`` gives counts per million.
    """

    def __init__(self, total: float | None = None) -> None:
        self.total = total

    def learn(self, X: Table) -> list[InPlace]:
        total = typical_total(X) if self.total is None else _positive(self.total, "total")
        return [ScaleToTotal(total)]


class LogTransform(Preparer):
    """Take ``log2(1 + x / offset)``, mirrored about zero for negative values.

    Parameters
    ----------
    offset : float or "auto"
        The size of value below which differences are noise: 1 for counts. With "auto" it is a
        low positive training value, or the size of a typical negative one if that is more, so the
        result does not depend on the unit of measurement.
    """

    def __init__(self, offset: float | str = "auto") -> None:
        self.offset = offset

    def learn(self, X: Table) -> list[InPlace]:
        return [Log(low_value(X) if self.offset == "auto" else _positive(self.offset, "offset"))]


class CLR(Preparer):
    """Centred log-ratio: the log of each share of a sample's total, less the mean of those logs.

    Parameters
    ----------
    pseudo_share : float or "auto"
        Added to every share, so that zeros have a log. With "auto" it is a low positive share
        in the training samples.
    """

    def __init__(self, pseudo_share: float | str = "auto") -> None:
        self.pseudo_share = pseudo_share

    def learn(self, X: Table) -> list[InPlace]:
        shares = ScaleToTotal(1.0)
        if self.pseudo_share == "auto":
            offset = low_value(X, [shares])
        else:
            offset = _positive(self.pseudo_share, "pseudo_share")
        return [shares, Log(offset), CentreRows(scale=False)]


class MedianNormalizer(Preparer):
    """Divide each sample by the median of its positive values.

    Parameters
    ----------
    log_scale : bool
        Whether the values are logs, from which the median is subtracted instead.
    """

    def __init__(self, log_scale: bool = False) -> None:
        self.log_scale = log_scale

    def learn(self, X: Table) -> list[InPlace]:
        return [MedianNormalise(None, bool(self.log_scale))]


class PQN(Preparer):
    """Probabilistic-quotient normalisation, which undoes dilution.

    Each sample is divided by the median of its quotients to the median training sample, over the
    features that are positive in both.

    Parameters
    ----------
    log_scale : bool
        Whether the values are logs, whose median difference is subtracted instead.
    """

    def __init__(self, log_scale: bool = False) -> None:
        self.log_scale = log_scale

    def learn(self, X: Table) -> list[InPlace]:
        reference = per_column(lambda block: row_medians(block.T), X)
        return [MedianNormalise(reference, bool(self.log_scale))]


def typical_total(X: Table, steps: Sequence[InPlace] = ()) -> float:
    """Return the median of the samples' positive totals after `steps`."""
    totals = np.concatenate([known_totals(block)[0] for _, block in prepared_rows(steps, X)])
    return float(np.median(totals[totals > 0])) if (totals > 0).any() else 1.0


def low_value(X: Table, steps: Sequence[InPlace] = ()) -> float:
    """Return the size of the noise after `steps`: of faint positive values, or negative ones."""
    stride, sample = 1 + X.shape[1] // SAMPLED_COLUMNS, X[spaced(X.shape[0], SAMPLED_ROWS)]
    values = np.vstack([block[:, ::stride].copy() for _, block in prepared_rows(steps, sample)])
    positive, negative = values[values > 0], values[values < 0]
    faint = _ranked(positive, int(LOW_QUANTILE * len(positive))) if len(positive) else 1.0
    return max(faint, -_ranked(negative, len(negative) // 2)) if len(negative) else faint


def _ranked(values: Floats, place: int) -> float:
    """Return the value that sorting would put in a place."""
    return float(np.partition(values, place)[place])


def _positive(value: float | str, name: str) -> float:
    if isinstance(value, str) or not 0 < value < np.inf:
        raise InputError(f"{name} must be a positive number, not {value!r}.")
    return float(value)
