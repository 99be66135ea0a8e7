"""Numbers as a reader should see them, for the verdict and the report alike."""

import math

MISSING = "\N{EN DASH}"


def is_missing(value: float | None) -> bool:
    """Whether a number was not measured."""
    return value is None or math.isnan(value)


def percent(fraction: float | None, digits: int = 0) -> str:
    """Write a fraction as a percentage that never rounds to a false 0% or 100%."""
    if fraction is None or is_missing(fraction):
        return MISSING
    step = 10.0**-digits
    rounded = round(100 * float(fraction), digits)
    if fraction > 1e-9 and rounded == 0:
        return f"<{step:g}%"
    if fraction < 1 - 1e-9 and rounded == 100:
        return f">{100 - step:g}%"
    return f"{rounded:.{digits}f}%"


def percent_range(interval: tuple[float, float], digits: int = 0) -> str:
    """Write ``3% to 17%``."""
    return " to ".join(percent(end, digits) for end in interval)


def with_range(fraction: float, interval: tuple[float, float]) -> str:
    """Write ``8% (3% to 17%)``."""
    return MISSING if is_missing(fraction) else f"{percent(fraction)} ({percent_range(interval)})"


def decimal(value: float | None, digits: int = 2) -> str:
    """Write a number with a fixed count of decimals."""
    return MISSING if is_missing(value) else f"{value:z.{digits}f}"


def area(auc: float | None) -> str:
    """Write an AUC that never rounds to a false 1."""
    return ">0.99" if auc is not None and 0.995 <= auc < 1 - 1e-9 else decimal(auc)


def area_range(interval: tuple[float, float]) -> str:
    """Write ``0.81 to 0.95``."""
    return " to ".join(map(area, interval))


def probability(value: float | None) -> str:
    """Write a p-value or a false discovery rate."""
    if value is None or is_missing(value):
        return MISSING
    if value < 1e-16:
        return "<1e-16"
    return f"{value:.1e}" if value < 0.001 else f"{value:.3f}"


def p_equals(value: float) -> str:
    """Write ``p = 0.012``."""
    return f"p = {probability(value)}".replace("= <", "< ")
