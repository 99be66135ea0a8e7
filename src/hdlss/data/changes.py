"""The notes of reading that change the data, and the warning that shows them in Python."""

import sys
import traceback
import warnings
from collections.abc import Iterable
from itertools import takewhile

from hdlss.errors import ReadingWarning


class DataChange(str):
    """A note that something was left out, merged, blanked, rewritten or guessed."""


def warn_of_changes(notes: Iterable[str]) -> None:
    """List the changes among some notes in one warning, at the line that called the library."""
    if changes := [note for note in notes if isinstance(note, DataChange)]:
        stack = (
            frame.f_globals.get("__name__", "")
            for frame, _ in traceback.walk_stack(sys._getframe())
        )
        ours = takewhile(lambda module: module.startswith("hdlss."), stack)
        text = "\n- ".join(["The data was not taken just as given:", *changes])
        warnings.warn(text, ReadingWarning, stacklevel=len(list(ours)) + 1)
