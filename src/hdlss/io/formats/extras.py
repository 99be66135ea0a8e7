"""Libraries that only some formats need, and their failures on damaged files."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from hdlss.errors import InputError
from hdlss.io import size_limits
from hdlss.io.cells.text import unpacked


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


def unpacked_bytes(path: Path) -> bytes:
    """Return all that a file holds, for a library that would unpack it without limit."""
    content = bytearray()
    with unpacked(path) as (stream, _):
        while block := stream.read(1 << 24):
            content += block
            size_limits.check_unpacked(len(content), size_limits.MAX_WORKBOOK_BYTES)
    return bytes(content)
