"""Libraries that only some formats need, and their failures on damaged files."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from hdlss.errors import InputError


def import_extra(module: str, extra: str) -> Any:
    """Import a library, or say which extra installs it."""
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"Reading this format needs {module}. Install it with: pip install 'hdlss[{extra}]'"
        ) from None


@contextmanager
def parsed_as(format_name: str) -> Iterator[None]:
    """Turn whatever a library raises on a damaged file into a refusal."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(
            f"The file cannot be read as {format_name} ({error}). If it is damaged, save it again."
        ) from error
