"""Objects of unequal length side by side, for the kernels of `table_filling`."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from hdlss.numerics.arrays import Ints, slices


def side_by_side(
    objects: Sequence[Any], most: int, step: int, padding: Any
) -> Iterator[tuple[Ints, Ints, Any]]:
    """Yield up to `most` objects of like length: their places, their lengths, and a column each.

    The columns are filled up with `padding`, in length and to a multiple of `step` in number.
    """
    lengths = np.array([len(one) for one in objects])
    order = np.argsort(lengths, kind="stable")
    for part in slices(len(order), most):
        places = order[part]
        block = np.full((lengths[places[-1]], step * -(-len(places) // step)), padding)
        for lane, place in enumerate(places):
            block[: lengths[place], lane] = objects[place]
        yield places, np.resize(lengths[places], block.shape[1]), block
