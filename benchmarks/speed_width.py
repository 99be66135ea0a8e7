"""Time and whole-process memory of `analyze` on 200 x 1,000,000 float32, beside a tenth of it.

Each analysis runs in a new process with two workers. Memory is read as Linux reports it.
"""

import multiprocessing
import re
import resource
import sys
import time

import numpy as np

import hdlss

N, NARROW, WIDE = 200, 100_000, 1_000_000


def methylation(levels, noise, rng):
    values = 1 / (1 + np.exp(-2.5 * levels - 0.4 * noise))
    values[rng.integers(0, len(values), len(values) // 500)] = np.nan
    return values


KINDS = {
    "Gaussian": lambda levels, noise, rng: noise,
    "counts": lambda levels, noise, rng: np.rint(np.exp(3 + 2 * levels + noise / 2)),
    "methylation with gaps": methylation,
}


def measure(kind, d):
    """Return the seconds, and the process's peak over the table's size."""
    rng, y = np.random.default_rng(0), np.arange(N) % 2
    X, levels = np.empty((N, d), np.float32), rng.standard_normal(d, np.float32)
    for row, label in zip(X, y, strict=True):  # by rows, so that making it is not the peak
        noise = rng.standard_normal(d, np.float32)
        noise[:20] += label
        row[:] = KINDS[kind](levels, noise, rng)
    hdlss.analyze(X[:20, :3_000], y[:20], repeats=1)  # loads modules and kernels
    start = time.perf_counter()
    hdlss.analyze(X, y, n_jobs=2)
    peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.perf_counter() - start, peak / X.nbytes


if __name__ == "__main__":
    print("| values | time | over that of 100,000 features | peak over the table |")
    print("|---" * 4 + "|")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for kind in KINDS:
            if re.search("".join(sys.argv[1:]), kind):
                (narrow, _), (wide, peak) = (pool.apply(measure, (kind, d)) for d in (NARROW, WIDE))
                print(f"| {kind} | {wide:.0f} s | {wide / narrow:.1f}x | {peak:.2f}x |", flush=True)
