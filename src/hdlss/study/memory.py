"""Keeping an analysis within the machine's memory."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import psutil

from hdlss.errors import InputError
from hdlss.numerics.arrays import Table
from hdlss.predictor.preparation import InPlace, float_type
from hdlss.preprocessing.copies import copies_to_disk
from hdlss.preprocessing.plan import Plan

MOST_SAMPLES = 5_000
#: More workers may use this much, or one and a half times a float32 table if that is more.
COMFORTABLE_BYTES = 1_200_000_000
#: Measured bytes that are held throughout: for kernels and samples of the table, and for the
#: results of each feature.
BASE_BYTES, RESULT_BYTES = 100_000_000, 300
#: Measured bytes in a fold: for each feature, feature and class, sample, and pair of samples.
FEATURE_BYTES, CLASS_BYTES, SAMPLE_BYTES, PAIR_BYTES = 150, 80, 100_000, 100
#: A sparse table is prepared by rows, joined and turned back into columns.
SPARSE_COPIES = 4

_CGROUP, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
#: By the controller that names a hierarchy (none in cgroup v2): its folder, its file of the limit,
#: and the counters of memory that cannot be given back, as cached and mapped files can.
_HIERARCHIES = {
    "": ("", "memory.max", ("anon", "shmem")),
    "memory": ("memory", "memory.limit_in_bytes", ("total_rss", "total_shmem")),
}


@dataclass(frozen=True)
class Need:
    """The bytes that an analysis takes beyond its data."""

    held: int
    per_fold: int
    comfortable: int
    #: A fold's copy in a temporary file, which takes memory only while there is some to spare.
    per_fold_on_disk: int = 0

    def with_copies(self, X: Table, plan: Plan) -> "Need":
        """Add the prepared table: one for all folds or, if the plan learns, one for each."""
        if not plan.parts:
            return self
        copy = X.shape[0] * X.shape[1] * np.dtype(float_type(X)).itemsize
        if copies_to_disk((part for part in plan.parts if isinstance(part, InPlace)), X):
            return replace(self, per_fold_on_disk=copy) if plan.learns else self
        if not isinstance(X, np.ndarray):
            copy = SPARSE_COPIES * (X.data.nbytes + X.indices.nbytes)
        if plan.learns:
            return replace(self, per_fold=self.per_fold + copy)
        return replace(self, held=self.held + copy)

    def workers(self, wanted: int = 1) -> int:
        """Return how many folds may be in progress at once, or refuse a job that cannot fit."""
        free, least = available_memory(), self.held + self.per_fold
        if least > free:
            raise InputError(
                f"This analysis needs about {least / 1e9:,.1f} GB of memory beyond the data, and "
                f"{free / 1e9:,.1f} GB is free. Use a larger machine or fewer features."
            )
        spare = min(free, self.comfortable) - self.held
        return int(np.clip(spare // (self.per_fold + self.per_fold_on_disk), 1, wanted))


def memory_need(n: int, d: int, n_classes: int) -> Need:
    """Estimate the need of `n` samples that are used as they are; objects have no features."""
    if n > MOST_SAMPLES:
        raise InputError(
            f"There are {n:,} samples, and analyze takes at most {MOST_SAMPLES:,}: its work grows "
            "with the cube of their number. Analyse a random subset, or average each subject's."
        )
    return Need(
        held=BASE_BYTES + d * RESULT_BYTES,
        per_fold=d * (FEATURE_BYTES + n_classes * CLASS_BYTES)
        + n * (SAMPLE_BYTES + n * PAIR_BYTES),
        comfortable=max(COMFORTABLE_BYTES, 6 * n * d),
    )


def return_freed_memory() -> None:
    """Hand back what glibc keeps in the heap of each thread, which no other thread would reuse."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)


def available_memory() -> int:
    """Return the bytes that this process may still take, within its job's or container's limit."""
    return max(0, min([int(psutil.virtual_memory().available), *_room_in_cgroups()]))


def _room_in_cgroups() -> Iterator[int]:
    """What is left under each limit on this process's cgroup and its ancestors."""
    for line in _lines(_MEMBERSHIP):
        _, controllers, path = line.split(":", 2)
        for controller in _HIERARCHIES.keys() & controllers.split(","):
            mount, limit_file, counters = _HIERARCHIES[controller]
            own = Path(path.lstrip("/"))
            for group in (_CGROUP / mount / each for each in (own, *own.parents)):
                # A container sees only some of the levels, and no limit reads "max".
                with suppress(OSError, ValueError):
                    limit = int((group / limit_file).read_text())
                    usage = map(str.split, _lines(group / "memory.stat"))
                    yield limit - sum(int(size) for name, size in usage if name in counters)


def _lines(file: Path) -> list[str]:
    try:
        return file.read_text(errors="surrogateescape").splitlines()
    except OSError:
        return []
