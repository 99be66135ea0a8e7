"""Checks of the numbers that the formulas and simulators take."""

import math
from collections.abc import Sequence
from numbers import Real

import numpy as np

from hdlss.errors import InputError


def check_range(name: str, value: float, least: float, most: float = math.inf) -> None:
    """Refuse a value that is not a finite number from `least` to `most`."""
    if not (isinstance(value, Real) and math.isfinite(value) and least <= value <= most):
        wanted = f"at least {least:,}" if most == math.inf else f"between {least:,} and {most:,}"
        given = f"{value:g}" if isinstance(value, float) else str(value)
        raise InputError(f"{name} must be {wanted}, not {given}")


def check_sizes(sizes: Sequence[int], least: int = 0) -> None:
    """Refuse anything but one sample count for each of two classes."""
    if np.shape(sizes) != (2,):
        raise InputError(f"sizes needs a count for each of two classes, not {sizes}")
    for size in sizes:
        check_range("each class size", size, least)
