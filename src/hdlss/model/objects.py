"""Steps for sequences, series and the distances between them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hdlss.model.step import Step, apply_steps
from hdlss.numerics.arrays import Floats, Ints
from hdlss.numerics.distances.containers import Objects, as_sequences, as_series, object_array

RIVALS = 8  # filters that compete with each other
WAVES = 4  # cosines that say where along a series something happens
LOCAL_NEIGHBOURS = 10


@dataclass(frozen=True, eq=False)
class Respell(Step, kind="respell"):
    """Write sequences in capitals, with each key of `replacements` replaced by its value."""

    replacements: dict[str, str]

    def apply(self, X: Any) -> Objects:
        table = str.maketrans(self.replacements)
        return object_array(sequence.upper().translate(table) for sequence in as_sequences(X))


@dataclass(frozen=True, eq=False)
class LogLength(Step, kind="log_length"):
    """Describe each sequence by one number: `weight` times the log of one plus its length."""

    weight: float

    def apply(self, X: Any) -> Floats:
        return self.weight * np.log1p([[len(sequence)] for sequence in as_sequences(X)])


@dataclass(frozen=True, eq=False)
class Resample(Step, kind="resample"):
    """Bring series to one length: stretch by interpolating, shrink by averaging."""

    length: int

    def apply(self, X: Any) -> Floats:
        return np.array([resampled(series, self.length) for series in as_series(X)])


@dataclass(frozen=True, eq=False)
class Amplitudes(Step, kind="amplitudes"):
    """Replace each row by the roots of its Fourier amplitudes, whatever its level and scale."""

    def apply(self, X: Floats) -> Floats:
        deviations = X - X[:, :1]  # first, so that a constant row becomes exactly zero
        deviations -= deviations.mean(axis=1, keepdims=True)
        lengths = np.linalg.norm(deviations, axis=1, keepdims=True)
        deviations /= np.where(lengths > 0, lengths, 1.0)
        return np.sqrt(np.abs(np.fft.rfft(deviations, 2 * X.shape[1])))


@dataclass(frozen=True, eq=False)
class Shapes(Step, kind="shapes"):
    """Describe each series by how short filters respond along it, as words describe a sequence.

    `filters` is 2 x dilations x filters x taps: for the series, then for its differences. The
    `summary` of the responses is one of

    - ``"wins"``: how often each filter responds most, and least, among its rivals;
    - ``"places"``: how often, and where, it exceeds its `levels` entry times its own spread;
    - ``"sizes"``: the logarithms of its typical and extreme responses.
    """

    summary: str
    filters: Floats
    dilations: Ints
    levels: Floats
    longest: int

    def apply(self, X: Any) -> Floats:
        return np.array([self._profile(series) for series in as_series(X)], dtype=np.float32)

    def _profile(self, series: Floats) -> Floats:
        series = resampled(series, min(len(series), self.longest))
        unit = series.std() if np.ptp(series) else 1.0
        half, parts = self.filters.shape[-1] // 2, []
        turns = np.outer(np.linspace(0, np.pi, len(series)), np.arange(WAVES))
        waves = (np.cos(turns) / len(series)).astype(np.float32)
        signals = series / unit, np.diff(series, prepend=series[0]) / unit
        for signal, banks in zip(signals, self.filters, strict=True):
            for dilation, bank in zip(self.dilations, banks, strict=True):
                padded = np.pad(signal, half * dilation, mode="edge")
                taps = sliding_window_view(padded, len(signal))[::dilation]
                # Measured from the middle tap, a flat stretch gives exactly no response.
                responses = bank @ (taps - signal).astype(np.float32)
                if self.summary == "wins":
                    parts.append(_wins(responses))
                elif self.summary == "places":
                    bars = self.levels * _root_mean_square(responses)
                    parts.append(((responses > bars[:, None]).astype(np.float32) @ waves).ravel())
                else:
                    parts.append(_log_sizes(responses) + np.log(unit))
        return np.concatenate(parts)


@dataclass(frozen=True, eq=False)
class Total(Step, kind="total"):
    """Add up several distances, each measured by its own chain of steps."""

    chains: tuple[tuple[Step, ...], ...]

    def apply(self, X: Any) -> Floats:
        return np.sum([apply_steps(chain, X) for chain in self.chains], axis=0)


@dataclass(frozen=True, eq=False)
class Kernel(Step, kind="kernel"):
    """Transform distances to the training objects, in units of `scales`, for a linear score.

    The `shape` is ``"square"``, ``"decay"`` (exponential) or ``"local"`` (Gaussian, wider where
    objects are sparse).
    """

    shape: str
    scales: Floats

    def apply(self, X: Floats) -> Floats:
        distances = np.asarray(X, dtype=np.float64)
        relative = distances / self.scales
        if self.shape == "square":
            return np.square(relative, out=relative)
        if self.shape == "decay":
            return np.exp(-relative)
        own = neighbourhood_size(distances) + 1e-3 * self.scales.mean()
        return np.exp(-relative * distances / own[:, None])


@dataclass(frozen=True, eq=False)
class Remoteness(Step, kind="remoteness"):
    """Average the distances, none counting more than `cap`, and keep the mean within bounds."""

    cap: float
    lowest: float
    highest: float

    def apply(self, X: Floats) -> Floats:
        means = np.minimum(X, self.cap, dtype=np.float64).mean(axis=1, keepdims=True)
        return np.clip(means, self.lowest, self.highest)


def neighbourhood_size(distances: Floats, skip: int = 0) -> Floats:
    """Return each row's mean distance to its nearest columns, after the `skip` very nearest."""
    count = min(LOCAL_NEIGHBOURS, distances.shape[1] - 1)
    nearest = np.partition(distances, count + skip - 1, axis=1)[:, : count + skip]
    return np.sort(nearest, axis=1)[:, skip:].mean(axis=1)


def resampled(series: Floats, length: int) -> Floats:
    """Return a series of `length` points over the same span."""
    n = len(series)
    if n == length:
        return series
    if n < length:
        return np.interp(np.linspace(0, n - 1, length), np.arange(n), series)
    area = np.concatenate([[0.0], np.cumsum(series - series[0])])
    edges = np.interp(np.linspace(0, n, length + 1), np.arange(n + 1), area)
    return np.diff(edges) * (length / n) + series[0]


def _wins(responses: Floats) -> Floats:
    rivals = responses.reshape(RIVALS, -1, responses.shape[1])
    highest, lowest = rivals.max(axis=0), rivals.min(axis=0)
    strength = highest - lowest
    won = np.einsum("rgt,gt->rg", (rivals == highest).astype(np.float32), strength)
    lost = np.count_nonzero((rivals == lowest) & (strength > 0), axis=2)
    return np.sqrt(np.concatenate([won, lost], axis=None))


def _root_mean_square(responses: Floats) -> Floats:
    return np.sqrt(np.vecdot(responses, responses) / responses.shape[1])


def _log_sizes(responses: Floats) -> Floats:
    spread = _root_mean_square(responses)
    sizes = [spread, np.abs(responses).mean(axis=1), responses.max(axis=1), -responses.min(axis=1)]
    return np.log(np.maximum(sizes, 0.01 * spread) + 1e-6).ravel()
