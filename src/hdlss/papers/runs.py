"""Many simulation runs, in seeded chunks spread over the workers."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from hdlss.numerics.arrays import Floats, slices
from hdlss.numerics.parallel import parallel_map

Choice = TypeVar("Choice")
#: ``trial(cell, runs, rng)`` measures that many runs of one design, along its first axis.
Trial = Callable[[Any, int, np.random.Generator], Floats]


@dataclass(frozen=True)
class Effort:
    """How thoroughly to simulate, and on how many workers."""

    quick: bool = False
    n_jobs: int | None = None

    def choose(self, *, full: Choice, quick: Choice) -> Choice:
        """Pick the setting for this effort."""
        return quick if self.quick else full


def simulate(
    trial: Trial, cells: Sequence[Any], runs: int, *, chunk: int, effort: Effort, label: str
) -> Floats:
    """Return what `trial` measures, as runs x cells x whatever it gives for one run.

    A chunk's seed depends on `label` and on its place, so the workers do not affect the result.
    """
    pieces = [
        (cell, part.stop - part.start, (zlib.crc32(label.encode()), position, part.start))
        for position, cell in enumerate(cells)
        for part in slices(runs, chunk)
    ]
    results = parallel_map(_run_piece, pieces, shared=(trial,), n_jobs=effort.n_jobs, label=label)
    measured = np.concatenate(results)
    return measured.reshape(len(cells), runs, *measured.shape[1:]).swapaxes(0, 1)


def standard_error(values: Floats) -> Floats:
    """Return the standard error of the mean over runs, the first axis."""
    return values.std(axis=0, ddof=1) / np.sqrt(len(values))


def _run_piece(trial: Trial, piece: tuple[Any, int, tuple[int, ...]]) -> Floats:
    cell, runs, seed = piece
    return trial(cell, runs, np.random.default_rng(seed))
