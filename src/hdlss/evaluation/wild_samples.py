"""Keep a sample on another scale from swelling every variance, and so hiding every effect."""

import numpy as np

from hdlss.numerics.arrays import LARGE_BYTES, Bools, Floats, Ints, Table

#: A sample is wild if its nearest neighbour is this many times as far as is usual.
WILD_RATIO = 5


def tamed(table: Table, distances: Floats, units: Ints) -> tuple[Table, Bools]:
    """Pull wild samples in towards the rest, without using the labels; also say which moved."""
    gaps = np.where(units[:, None] == units, np.inf, distances).min(axis=1)
    usual = np.median(gaps)
    wild = gaps > WILD_RATIO * usual
    copyable = isinstance(table, np.ndarray) and table.nbytes < LARGE_BYTES
    if not (copyable and usual > 0 and 0 < wild.sum() <= max(1, len(wild) / 10)):
        return table, np.zeros_like(wild)
    centre = table.mean(axis=0, where=~wild[:, None])
    table = np.array(table)
    table[wild] = centre + (table[wild] - centre) * (usual / gaps[wild, None])
    return table, wild
