"""Run pieces of work on a Dask cluster, sending what they share to each worker once."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

Result = TypeVar("Result")

_ATTEMPTS = 3
_kept_on_workers: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()


@dataclass
class _Parcel:
    """Hides a value from Dask, which would otherwise look inside lists and tuples for tasks."""

    value: Any


def cluster_map(
    client: Any, function: Callable[..., Result], items: Sequence[Any], shared: tuple[Any, ...]
) -> Generator[Result, None, None]:
    """Yield ``function(*shared, item)`` for the items in order.

    Dask reruns the work of a worker that dies. It cannot recover the shared data once every
    worker that held it is gone, so then the data is sent again.
    """
    done = 0
    for attempts_left in reversed(range(_ATTEMPTS)):
        sent = [_send(client, value) for value in shared]
        futures = [
            client.submit(_call, function, *sent, _Parcel(item), pure=False)
            for item in items[done:]
        ]
        try:
            for future in futures:
                yield future.result()
                done += 1
            return
        except CancelledError:
            if not attempts_left:
                raise
            _kept_on_workers.clear()
        finally:
            client.cancel(futures)


def _send(client: Any, value: Any) -> Any:
    keep = getattr(value, "stays_on_workers", False)
    future = _kept_on_workers.get(value) if keep else None
    if future is None or future.client is not client:
        future = client.scatter(_Parcel(value), broadcast=True, hash=False)
    if keep:
        _kept_on_workers[value] = future
    return future


def _call(function: Callable[..., Result], *parcels: _Parcel) -> Result:
    return function(*(parcel.value for parcel in parcels))
