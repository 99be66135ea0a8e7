"""Work on threads: the calling one, and helpers that are kept from one job to the next."""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from sys import modules
from typing import Any, TypeVar

from hdlss.progress import Advance

Result = TypeVar("Result")


class _Own(threading.local):
    """A thread's helpers. Nested maps get their own, as the outer ones may wait for the inner."""

    def __init__(self) -> None:
        self.depth = 0
        self.pools: dict[tuple[int, ...], ThreadPoolExecutor] = {}


_own = _Own()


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
        helpers = [_on_helper(work, workers) for _ in range(min(workers, len(items)) - 1)]
        try:
            _own.depth += 1
            work()
        finally:
            _own.depth -= 1
            waiting.clear()
            begun = [helper for helper in helpers if not helper.cancel()]
            wait(begun)
    for helper in begun:
        helper.result()
    if errors:
        raise errors[min(errors)]
    return [results[place] for place in range(len(items))]


def _on_helper(call: Callable[[], Result], workers: int) -> Future[Result]:
    """Hand a call to one of the helpers that this thread's maps on so many workers share."""
    # scikit-learn keeps its settings, such as metadata routing, per thread.
    sklearn = modules.get("sklearn")
    settings = sklearn.get_config() if sklearn else {}

    def configured() -> Result:
        if sklearn:
            sklearn.set_config(**settings)
        return call()

    key = workers, _own.depth, os.getpid()  # a forked process inherits no threads
    if key not in _own.pools:
        _own.pools[key] = ThreadPoolExecutor(workers - 1, "hdlss")
    return _own.pools[key].submit(configured)


@cache
def _blas(scipy_loaded: bool) -> Any:
    """Find the BLAS libraries, which is slow; SciPy brings a second one when it loads."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
