"""Numbers and users' names as a reader should see them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

MISSING = "\N{EN DASH}"
# Control codes drive terminals and break XML; direction overrides reorder the text around them.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


@dataclass(frozen=True)
class Grid:
    """A table of ready-made text. The first `text_columns` align left, the rest right."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1


def visible(text: object) -> str:
    """Spell out control characters, so that they are shown and not obeyed."""
    return _UNPRINTABLE.sub(lambda found: repr(found[0])[1:-1], str(text))


def shorten(text: str, width: int) -> str:
    """Cut out the middle of a long name; ids often differ only at the end."""
    if len(text) <= width:
        return text
    tail = (width - 1) // 3
    return f"{text[: width - 1 - tail]}\N{HORIZONTAL ELLIPSIS}{text[len(text) - tail :]}"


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


def decimal(value: float | None, digits: int = 2) -> str:
    """Write a number with a fixed count of decimals."""
    return MISSING if is_missing(value) else f"{value:z.{digits}f}"


def probability(value: float | None) -> str:
    """Write a p-value or a false discovery rate."""
    if value is None or is_missing(value):
        return MISSING
    if value < 1e-16:
        return "<1e-16"
    return f"{value:.1e}" if value < 0.001 else f"{value:.3f}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Write ``1 sample`` or ``1,200 samples``."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], limit: int = 8) -> str:
    """Join names as in a sentence, counting those past `limit`."""
    names = list(names)
    if len(names) > limit:
        names[limit - 1 :] = [f"{len(names) - limit + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def p_equals(value: float) -> str:
    """Write ``p = 0.012``."""
    return f"p = {probability(value)}".replace("= <", "< ")


def mean_count(count: float) -> str:
    """Write a count that may be a mean over repeats."""
    return f"{count:.1f}".removesuffix(".0")


def percent_range(interval: tuple[float, float], digits: int = 0) -> str:
    """Write ``3% to 17%``."""
    return " to ".join(percent(end, digits) for end in interval)
