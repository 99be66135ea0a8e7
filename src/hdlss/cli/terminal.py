"""Notes and progress, on standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from hdlss import progress


def print_notes(notes: Iterable[str]) -> None:
    """Show what was dropped or assumed."""
    for note in notes:
        print(f"note: {note}", file=sys.stderr)


@contextmanager
def progress_bar(label: str, total: int | None) -> Iterator[progress.Advance]:
    """Show a bar on a terminal and one line in a log; work nested inside stays silent."""
    with progress.shown_by(None):
        if not sys.stderr.isatty():
            print(f"{label}...", file=sys.stderr)
            yield lambda: None
            return
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(escape(label), total=total)
            yield lambda: bar.advance(task)
