"""Work on threads: the calling one, and helpers that are kept from one job to the next."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import ContextVar, copy_context
from functools import cache
from sys import modules
from typing import Any, TypeVar

from hdlss.progress import Advance

Result = TypeVar("Result")

# Each level of nested maps has its own helpers, since the outer ones may be waiting for the inner.
_depth = ContextVar("depth", default=0)


def thread_map(
    function: Callable[[Any], Result], items: Sequence[Any], workers: int, advance: Advance
) -> list[Result]:
    """Return the function's value for each item, or raise the error of the first that fails.

    The caller works too, and waits for no helper that has not begun.
    """
    waiting = deque(enumerate(items))
    results: dict[int, Result] = {}
    errors: dict[int, Exception] = {}

    def work() -> None:
        while not errors:
            try:
                place, item = waiting.popleft()
            except IndexError:
                return
            try:
                results[place] = function(item)
            except Exception as error:
                errors[place] = error
            advance()

    with _blas("scipy.linalg" in modules).limit(limits=1, user_api="blas"):
        helpers = [on_helper(work, workers) for _ in range(min(workers, len(items)) - 1)]
        try:
            copy_context().run(_at_depth, _depth.get() + 1, work)
        finally:
            waiting.clear()
            begun = [helper for helper in helpers if not helper.cancel()]
            wait(begun)
    for helper in begun:
        helper.result()
    if errors:
        raise errors[min(errors)]
    return [results[place] for place in range(len(items))]


def on_helper(call: Callable[[], Result], workers: int) -> Future[Result]:
    """Hand a call to one of the helpers that maps on this many workers share."""
    # scikit-learn keeps its settings, such as metadata routing, per thread.
    sklearn = modules.get("sklearn")
    settings = sklearn.get_config() if sklearn else {}
    depth = _depth.get()

    def configured() -> Result:
        if sklearn:
            sklearn.set_config(**settings)
        return _at_depth(depth + 1, call)

    return _helpers(workers, depth, os.getpid()).submit(configured)


def _at_depth(depth: int, call: Callable[[], Result]) -> Result:
    _depth.set(depth)
    return call()


@cache
def _helpers(workers: int, depth: int, process: int) -> ThreadPoolExecutor:
    """A forked process inherits no threads, so each process has its own."""
    return ThreadPoolExecutor(workers - 1, "hdlss")


@cache
def _blas(scipy_loaded: bool) -> Any:
    """Find the BLAS libraries, which is slow; SciPy brings a second one when it loads."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
