"""Work on the blocks of a wide table with the cores that whole folds leave idle."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from hdlss.numerics.arrays import BLOCK_CELLS, slices

Result = TypeVar("Result")

_FEWEST_BLOCKS = 32  # a narrower table is not worth the threads
_MOST_THREADS = 8
_HELD_CELLS = 32 * BLOCK_CELLS

_threads = ContextVar("threads", default=1)


def block_map(
    function: Callable[[Any], Result], blocks: Sequence[Any], result_cells: int = BLOCK_CELLS
) -> Iterator[Result]:
    """Yield the function's value for each block in order, holding only a few at a time.

    It uses threads only within `block_threads`. `result_cells` is the size of one value.
    """
    at_once = _HELD_CELLS // max(result_cells, BLOCK_CELLS)
    threads = min(_threads.get(), _MOST_THREADS, at_once)
    if threads < 2 or len(blocks) < _FEWEST_BLOCKS:
        yield from map(function, blocks)
        return
    from hdlss.numerics.threads import thread_map

    for part in slices(len(blocks), at_once):
        yield from thread_map(with_share(function, threads), blocks[part], threads, lambda: None)


@contextmanager
def block_threads(count: int) -> Iterator[None]:
    """Let `block_map` use this many threads in the enclosed work."""
    token = _threads.set(count)
    try:
        yield
    finally:
        _threads.reset(token)


def with_share(call: Callable[..., Result], workers: int) -> Callable[..., Result]:
    """Give a call that one of several workers will make its share of the block threads."""
    share = _threads.get() // workers

    def shared(*arguments: Any) -> Result:
        with block_threads(share):
            return call(*arguments)

    return shared
