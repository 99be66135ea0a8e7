"""Axes with ticks at round numbers, or with names."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from hdlss.report.charts.chart import ChartAxis


def round_numbers(low: float, high: float, most: int = 6, least_step: float = 0) -> list[float]:
    """Return multiples of 1, 2 or 5 times a power of ten that cut a range into `most` or fewer."""
    rough = max((high - low) / most, least_step) or 1.0
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * times for times in (1, 2, 5, 10) if power * times >= rough * (1 - 1e-9))
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return [step * count for count in range(first, last + 1)]


def around(values: ArrayLike, margin: float = 0.05) -> tuple[float, float]:
    """Return limits that hold the known values, with room to spare."""
    known = np.asarray(values, dtype=float)
    known = known[np.isfinite(known)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 0.0)
    size = max(abs(low), abs(high))
    room = margin * (high - low) if high - low > 1e-9 * size else 0.05 * size or 1.0
    return low - room, high + room


def number(value: float) -> str:
    """Write a tick."""
    return f"{value:z,.7g}".replace("-", "\N{MINUS SIGN}")


def numbers(
    limits: tuple[float, float], title: str, most: int = 6, whole: bool = False
) -> ChartAxis:
    """An axis of plain numbers."""
    return ChartAxis(limits, title, {at: number(at) for at in round_numbers(*limits, most, whole)})


def shares(limits: tuple[float, float], title: str) -> ChartAxis:
    """An axis of fractions, written as whole percentages."""
    return ChartAxis(limits, title, {at: f"{at:z.0%}" for at in round_numbers(*limits, 6, 0.01)})


def rows(labels: Sequence[str], title: str = "") -> ChartAxis:
    """An upright axis of names at 0, 1, 2..., the first on top."""
    return ChartAxis((len(labels) - 0.5, -0.5), title, dict(enumerate(labels)), ruled=False)


def columns(labels: Sequence[str], title: str = "") -> ChartAxis:
    """A level axis of names at 0, 1, 2..."""
    return ChartAxis((-0.5, len(labels) - 0.5), title, dict(enumerate(labels)), ruled=False)
