"""The one way kernels are compiled."""

import sys
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event


def kernel(function: Callable[..., Any] | None = None, *, reorder: bool = False) -> Any:
    """Compile a serial function that releases the GIL, cached on disk where that is possible.

    With `reorder`, sums may be reassociated, which lets reductions use vector instructions.
    Kernels that call each other must share a file, or the cache goes stale.
    """
    if function is None:
        return lambda function: kernel(function, reorder=reorder)
    # Stated even when off, since a kernel would otherwise inherit it from its caller.
    fastmath = {"reassoc", "contract"} if reorder else False
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": fastmath}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no writable cache folder
        return numba.njit(**options)(function)


class _CompileNotice(event.Listener):
    """Explains the pause of a first run; loading a cached kernel raises no event."""

    shown = False

    def on_start(self, started: Any) -> None:
        compiled = started.data["dispatcher"]
        if not self.shown and compiled.py_func.__module__.startswith("hdlss."):
            self.shown = True
            then = "later runs reuse them"
            if compiled.stats.cache_path is None:
                then = "set NUMBA_CACHE_DIR to a writable folder to keep them"
            print(f"hdlss: compiling kernels; {then}", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
