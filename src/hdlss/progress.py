"""Progress of long work: silent in the library, shown once the command installs a display."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

# Worker threads start with an empty context, so only the outermost work is shown.
_display: ContextVar[Display | None] = ContextVar("display", default=None)


def task(label: str | None, total: int | None = None) -> AbstractContextManager[Advance]:
    """Announce `total` pieces of work; call the value entered after each piece."""
    display = _display.get()
    return display(label, total) if display and label else nullcontext(lambda: None)


@contextmanager
def shown_by(display: Display | None) -> Iterator[None]:
    """Send the progress of the enclosed work to `display`."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
