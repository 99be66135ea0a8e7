"""Independent pieces of work on threads, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import cache
from sys import modules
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

    `n_jobs` means what it does in joblib. The workers are threads, unless joblib's Dask backend is
    active. Put large data in `shared`: a cluster's workers then receive it once. `label` names
    the work in the progress display.
    """
    workers = min(worker_count(n_jobs), len(items)) if len(items) > 1 else 1
    source: AbstractContextManager[Iterable[Result]]
    if workers == 1:
        source = nullcontext(function(*shared, item) for item in items)
    elif (client := _dask_client()) is not None:
        from hdlss.numerics.cluster import cluster_map

        source = closing(cluster_map(client, function, items, shared))
    else:
        source = _on_threads(lambda item: function(*shared, item), items, workers)
    results = []
    with progress.task(label, len(items)) as advance, source as finished:
        for result in finished:
            results.append(result)
            advance()
    return results


def worker_count(n_jobs: int | None) -> int:
    """Return how many workers `n_jobs` stands for here."""
    if n_jobs == 1 or (n_jobs is None and "joblib" not in modules):
        return 1
    if (client := _dask_client()) is not None:
        return max(2, sum(client.nthreads().values()))  # even one remote worker gets the work
    import joblib

    return max(1, int(joblib.effective_n_jobs(n_jobs)))


def _dask_client() -> Any:
    if "distributed" not in modules:
        return None
    from joblib.parallel import get_active_backend

    return getattr(get_active_backend()[0], "client", None)


@contextmanager
def _on_threads(
    function: Callable[[Any], Result], items: Sequence[Any], workers: int
) -> Iterator[Iterable[Result]]:
    from concurrent.futures import ThreadPoolExecutor

    # scikit-learn keeps its settings, such as metadata routing, per thread.
    sklearn = modules.get("sklearn")
    settings = sklearn.get_config() if sklearn else {}
    pool = ThreadPoolExecutor(
        workers, initializer=lambda: sklearn and sklearn.set_config(**settings)
    )
    with _blas("scipy.linalg" in modules).limit(limits=1, user_api="blas"):
        try:
            yield pool.map(function, items)
        finally:
            pool.shutdown(cancel_futures=True)


@cache
def _blas(scipy_loaded: bool) -> Any:
    """Find the BLAS libraries, which is slow; SciPy brings a second one when it loads."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
