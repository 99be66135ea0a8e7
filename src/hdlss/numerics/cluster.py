"""Run pieces of work on a Dask cluster, sending what they share to each worker once."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

Result = TypeVar("Result")

_ATTEMPTS = 3
_kept_on_workers: WeakKeyDictionary[Any, "_Copies"] = WeakKeyDictionary()


@dataclass
class _Parcel:
    """Hides a value from Dask, which would otherwise look inside lists and tuples for tasks."""

    value: Any


class _Copies:
    """A value that is on every worker for as long as this object lives.

    Dask's memory manager keeps one copy for each task that waits for the value. So a task for
    each worker waits, for a resource that none has; the cluster's settings stay as they are.
    """

    def __init__(self, client: Any, value: Any) -> None:
        self.future = client.scatter(_Parcel(value), hash=False)
        self._waiting = client.map(
            id,
            [self.future] * len(client.nthreads()),
            pure=False,
            resources={"hdlss-keeps-a-copy": 1},
        )
        client.replicate(self.future)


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
            client.submit(
                _call, function, *(each.future for each in sent), _Parcel(item), pure=False
            )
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


def _send(client: Any, value: Any) -> _Copies:
    keep = getattr(value, "stays_on_workers", False)
    copies = _kept_on_workers.get(value) if keep else None
    if copies is None or copies.future.client is not client:
        copies = _Copies(client, value)
    if keep:
        _kept_on_workers[value] = copies
    return copies


def _call(function: Callable[..., Result], *parcels: _Parcel) -> Result:
    return function(*(parcel.value for parcel in parcels))
