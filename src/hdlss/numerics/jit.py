"""The one way kernels are compiled."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any] | None = None, *, reorder: bool = False) -> Any:
    """Compile a serial function that releases the GIL, cached on disk where that is possible.

    With `reorder`, sums may be reassociated, which lets reductions use vector instructions.
    Kernels that call each other must share a file, or the cache goes stale.
    """
    if function is None:
        return lambda function: kernel(function, reorder=reorder)
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
    if reorder:
        options["fastmath"] = {"reassoc", "contract"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no writable cache folder
        return numba.njit(**options)(function)
