"""The lines of a text file, which may be compressed."""

import bz2
import gzip
import io
import lzma
import math
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import Any

from charset_normalizer import from_bytes

from hdlss.audience import option
from hdlss.errors import InputError
from hdlss.io import size_limits

Lines = Iterator[tuple[int, str]]

_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open}
_UNPACKERS |= {b"BZh%d1AY" % level: bz2.open for level in range(1, 10)}
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
_SAMPLE_BYTES = 1 << 20
_START = 1 << 18
_BLOCK_CHARACTERS = 1 << 17
_CHECKED_FROM = 1 << 23
_IMPLAUSIBLE_PACKING = 700  # deflate reaches 1,030 on one repeated byte, and tables about 5


def _not_text() -> InputError:
    return InputError(
        "The file is neither text nor a known binary format. Export the table as CSV or, if it is "
        f"text, name its encoding with {option('encoding')}."
    )


@contextmanager
def unpacked(path: Path) -> Iterator[tuple[Any, Any]]:
    """Open a file, giving the bytes that it holds and the file as stored."""
    with path.open("rb") as stored:
        start = stored.peek(8)
        unpack = next((how for magic, how in _UNPACKERS.items() if start.startswith(magic)), None)
        try:
            yield unpack(stored) if unpack else stored, stored
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise InputError(
                f"The file is damaged or cut short ({error}). Copy it again."
            ) from None


class TextFile:
    """A file that can be read line by line any number of times."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path = path
        #: The size as stored, which a compressed file exceeds.
        self.size = path.stat().st_size
        size_limits.check_unpacked(self.size)
        with unpacked(path) as (stream, _):
            sample = stream.read(_SAMPLE_BYTES)
        self.encoding = encoding or _encoding(sample)
        try:
            #: The beginning of the text, from its first visible character.
            self.start = sample[:_START].decode(self.encoding, "replace").lstrip("\ufeff \t\r\n")
        except LookupError:
            raise InputError(f"There is no encoding named {encoding!r}.") from None
        if "\0" in self.start:
            raise _not_text()
        if not self.start and len(sample) < _START:
            raise InputError("The file is empty.")
        guessed = not encoding and self.encoding == "cp1252"
        self.notes = (
            [f"Read {path.name} as Windows-1252 text (see {option('encoding')})."]
            if guessed
            else []
        )

    def first_lines(self) -> Iterator[str]:
        """Yield the lines at the beginning that hold anything, stripped. The last may be cut."""
        return (line[0].strip() for line in re.finditer(r"\S.*", self.start.replace("\r", "\n")))

    def lines(self) -> Lines:
        """Yield each line with its number, and without its line end."""
        number = 1
        for block in self.blocks(_BLOCK_CHARACTERS):
            lines = block.removesuffix("\n").split("\n")
            yield from enumerate(lines, number)
            number += len(lines)

    def drawn_lines(self, count: int) -> Iterator[str]:
        """Yield about `count` lines from all over a file, or none if it cannot be jumped in."""
        with unpacked(self.path) as (stream, stored):
            if stream is stored and b"\0" not in stream.read(100):
                for place in sorted(Random(0).sample(range(self.size), min(count, self.size))):
                    if place >= stream.tell():
                        stream.seek(place)
                        stream.readline()
                        yield stream.readline().decode(self.encoding, "replace").rstrip("\r\n")

    def blocks(self, size: int, skip: int = 0) -> Iterator[str]:
        """Yield whole lines, about `size` characters at a time, less the first `skip`."""
        length = 0
        with (
            unpacked(self.path) as (stream, stored),
            io.TextIOWrapper(stream, self.encoding) as text,
        ):
            try:
                for _ in range(skip):
                    text.readline(size_limits.MAX_LINE_CHARACTERS)
                while block := text.read(size):
                    block += text.readline(size_limits.MAX_LINE_CHARACTERS)
                    length += len(block)
                    if length > _CHECKED_FROM:
                        self._check_size(len(block), length / stored.tell())
                    yield block.removeprefix("\ufeff")
            except UnicodeError:
                raise InputError(
                    f"The text is not all {self.encoding}. Save it as UTF-8, or name its encoding, "
                    f"as in {option('encoding', 'cp1252')}."
                ) from None

    def _check_size(self, line_length: int, packing: float) -> None:
        size_limits.check_unpacked(self.size * packing)
        if line_length >= size_limits.MAX_LINE_CHARACTERS or packing > _IMPLAUSIBLE_PACKING:
            raise InputError(
                "This is no table: a line is past the limit of "
                f"{size_limits.MAX_LINE_CHARACTERS:,} characters, or the file unpacks to over "
                f"{_IMPLAUSIBLE_PACKING} times its size."
            )


def _encoding(sample: bytes) -> str:
    if len(sample) == _SAMPLE_BYTES:
        sample = sample.rstrip(bytes(range(128, 256)))  # the sample may end inside a character
    # The library's measures of mess are made for prose, and would read IL-1β as Windows-1252. With
    # next to nothing to measure, it takes the first encoding that decodes the whole sample.
    match = from_bytes(
        sample,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise _not_text()
    return match.encoding
