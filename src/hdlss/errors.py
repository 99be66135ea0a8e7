"""The error that bad input raises, and help with wording messages."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any


class InputError(ValueError):
    """The data or options cannot be used; the message says why and what to do."""


class ReadingWarning(UserWarning):
    """Reading left something out, changed it or guessed; the message lists what."""


def check_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    """Refuse a setting that is none of the choices."""
    if not isinstance(value, str | None) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def check_count(name: str, value: Any, least: int = 1, most: int | None = None) -> None:
    """Refuse a setting that is not a whole number from `least` to `most`."""
    if not isinstance(value, int | Integral) or isinstance(value, bool) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    if most is not None and int(value) > most:
        raise InputError(f"{name} can be at most {most:,}, not {value:,}.")


def listed(items: Iterable[object], most: int = 5) -> str:
    """Quote the first few items and count the rest."""
    names = [repr(str(item)) for item in items]
    shown = ", ".join(names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Write ``1 sample`` or ``1,200 samples``."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
