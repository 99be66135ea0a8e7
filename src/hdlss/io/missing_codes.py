"""Numbers such as -999 that stand for a missing value, though nobody said so."""

import re
from collections.abc import Sequence

import numpy as np

from hdlss.audience import option
from hdlss.errors import InputError, counted
from hdlss.numerics.arrays import Table, column_blocks

_NINES = re.compile(r"-9+(\.9+)?|99+(\.9+)?")
#: Fewer cells say little about the range of the measurements.
_LEAST_CELLS = 50


def check_undeclared_codes(X: Table, keep: Sequence[str], notes: list[str]) -> None:
    """Refuse a table whose least or greatest value is all nines and lies apart from the rest.

    In a single cell it may be chance, and is only noted.
    """
    if not isinstance(X, np.ndarray):  # sparse: its stored values, and one of its zeros
        X = np.append(X.data, 0)[None]
    if X.size < _LEAST_CELLS:
        return
    ends = {f"{end:.7g}": end for end in (np.fmin.reduce(X, None), np.fmax.reduce(X, None))}
    codes = {text: end for text, end in ends.items() if _NINES.fullmatch(text) and text not in keep}
    if not codes:
        return
    low, high, counts = np.inf, -np.inf, dict.fromkeys(codes, 0)
    for columns in column_blocks(*X.shape):
        block = X[:, columns]
        rest = block[~np.isin(block, list(codes.values())) & ~np.isnan(block)]
        low, high = rest.min(initial=low), rest.max(initial=high)
        for text, code in codes.items():
            counts[text] += int((block == code).sum())
    for text, code in codes.items():
        is_far = max(low - code, code - high) > high - low > 0
        repeats = counts[text] > 1
        if (is_far and (repeats or code < -9)) or (repeats and code < 0 <= low < high):
            doubt = (
                f"{text} fills {counted(counts[text], 'cell')}, while all other values lie between "
                f"{low:.4g} and {high:.4g}. If it means a missing value, use "
                f"{option('missing', [text])}; if "
                f"it is a measurement, {option('keep', [text])}."
            )
            if repeats:
                raise InputError(doubt)
            notes.append(doubt)
