"""Users' names, and tables of text, as a reader should see them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

# Control codes drive terminals and break XML; direction overrides reorder the text around them.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


@dataclass(frozen=True)
class TextTable:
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


def capitalised(phrase: str) -> str:
    """Start a phrase with a capital, leaving the rest as it is."""
    return phrase[:1].upper() + phrase[1:]
