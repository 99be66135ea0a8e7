"""Independent pieces of work on threads, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from hdlss import progress

Result = TypeVar("Result")


def parallel_map(
    function: Callable[..., Result],
    items: Sequence[Any],
    *,
    shared: tuple[Any, ...] = (),
    n_jobs: int | None = None,
    label: str | None = None,
) -> list[Result]:
    """Return ``[function(*shared, item) for item in items]``, computed by `n_jobs` workers.

    `n_jobs` means what it does in joblib, whose ``parallel_config`` is honoured. Put large data
    in `shared`: a cluster's workers then receive it once. `label` names the work in the progress
    display.
    """
    results = []
    with (
        progress.task(label, len(items)) as advance,
        _mapped(function, items, shared, n_jobs) as out,
    ):
        for result in out:
            results.append(result)
            advance()
    return results


def worker_count(n_jobs: int | None) -> int:
    """Return how many workers `n_jobs` stands for here."""
    if n_jobs == 1:
        return 1
    import joblib

    return max(1, int(joblib.effective_n_jobs(n_jobs)))


@contextmanager
def _mapped(
    function: Callable[..., Result],
    items: Sequence[Any],
    shared: tuple[Any, ...],
    n_jobs: int | None,
) -> Iterator[Iterable[Result]]:
    workers = min(worker_count(n_jobs), len(items)) if len(items) > 1 else 1
    if workers == 1:
        yield (function(*shared, item) for item in items)
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(workers)
    with _blas().limit(limits=1, user_api="blas"):
        try:
            yield pool.map(lambda item: function(*shared, item), items)
        finally:
            pool.shutdown(cancel_futures=True)


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
