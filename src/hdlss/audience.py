"""Whom messages speak to: a user of the command is told flags, and one of Python keywords."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager

#: The keywords whose flag is another word.
_FLAGS = {
    "cv": "folds",
    "n_jobs": "jobs",
    "n_permutations": "permutations",
    "random_state": "seed",
}

# Not a context variable, since worker threads word refusals too.
_on_command_line = False


def flag(keyword: str) -> str:
    """Return the command's spelling of a keyword."""
    return "--" + _FLAGS.get(keyword, keyword).replace("_", "-")


def option(keyword: str, value: object = None) -> str:
    """Write an option as its user would, with a value if one is given; a switch takes True."""
    if not _on_command_line:
        return f"`{keyword}`" if value is None else f"{keyword}={value!r}"
    if value is None or value is True:
        return flag(keyword)
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    joint = "=" if text.startswith("-") else " "  # or the value would pass for a flag
    return f"{flag(keyword)}{joint}{shlex.quote(text)}"


def by_audience(*, command: str, python: str) -> str:
    """Choose between two pieces of advice that differ in more than an option's spelling."""
    return command if _on_command_line else python


@contextmanager
def command_line() -> Iterator[None]:
    """Speak to a user of the command in the enclosed work."""
    global _on_command_line
    before, _on_command_line = _on_command_line, True
    try:
        yield
    finally:
        _on_command_line = before
