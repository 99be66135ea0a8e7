"""Recognising a model's training samples, without keeping their values or their ids.

A hash of a few values can be undone by trying them all. So a sample gets a whole hash only if it
is far too detailed for that. With less detail it gets a hint, a hash so short that one in
`HINT_ODDS` of all possible samples fits too, and with still less it gets nothing.
"""

from collections.abc import Sequence
from hashlib import blake2b
from itertools import chain
from math import log2
from typing import Any

import numpy as np

from hdlss.data.dataset import is_numbered
from hdlss.data.inputs import Inputs
from hdlss.model.model import Model
from hdlss.numerics.arrays import Bools, Floats, dense
from hdlss.preprocessing.columns import spaced

HASHES, HINTS = "training_fingerprints", "training_hints"
MOST_COLUMNS = 512
#: With fewer different values, unrelated samples may agree by chance.
FEWEST_VALUES = 4
HASH_BITS, SPARE_BITS = 80, 6
HINT_ODDS, FEWEST_HINTED = 64, 5


def fingerprints(model: Model, data: Inputs) -> dict[str, Any]:
    """Return the entries of a model's provenance that recognise these training samples."""
    if model.kind == "distances":
        return {}
    if model.kind != "table":
        return {HASHES: _joined([_fingerprint(one) for one in data.X])}
    entries: dict[str, Any] = {}
    own, *others = _own_and_other_values(model, data)
    rows = chain(own, *others)
    entries[HASHES] = _joined([_fingerprint(row) for row in rows if _bits(row) >= HASH_BITS])
    size = HINT_ODDS * len(own)
    hinted = [row for row in own if log2(size) + SPARE_BITS <= _bits(row) < HASH_BITS]
    if hinted:
        entries[HINTS] = {"size": size, "hints": tuple(sorted(_hint(row, size) for row in hinted))}
    return entries


def seen_in_training(model: Model, data: Inputs) -> Bools:
    """Return which samples have the very values of a training sample."""
    if model.kind == "distances":
        return np.isin(data.ids, model.features or ()) & (data.X == 0).any(axis=1)
    known = set(model.provenance.get(HASHES, "").split())
    if model.kind != "table":
        return np.array([_fingerprint(one) in known for one in data.X])
    own, *others = _own_and_other_values(model, data)
    seen = np.zeros(len(data.ids), dtype=bool)
    for rows in filter(None, (own, *others)):
        seen |= [_fingerprint(row) in known for row in rows]
    if own and (record := model.provenance.get(HINTS)):
        hinted = np.isin([_hint(row, record["size"]) for row in own], record["hints"])
        # One hint may fit by chance, but not those of a quarter of a cohort.
        if not seen.any() and hinted.sum() >= max(FEWEST_HINTED, len(own) / 4):
            return hinted
    return seen


def _own_and_other_values(model: Model, data: Inputs) -> list[list[Floats]]:
    """A panel is often given the whole table, whose rows are detailed enough for a hash.

    And a model of several tables may be given only some.
    """
    wider = () if model.witnesses is None else model.witnesses.features
    own = model.features or ()
    tables = ([own[place] for place in table.places] for table in model.tables)
    return [_values(data, wanted) for wanted in (own, wider, *tables)]


def _values(data: Inputs, wanted: Sequence[str]) -> list[Floats]:
    """Return each sample's values of some of these features, or nothing if the data lacks any."""
    places = {name: place for place, name in enumerate(data.features)}
    shared = len(places.keys() & set(wanted))
    if shared < len(wanted) == len(data.features) and (not shared or is_numbered(wanted)):
        wanted = data.features  # matched by position
    columns = [places.get(wanted[place], -1) for place in spaced(len(wanted), MOST_COLUMNS)]
    if min(columns, default=-1) < 0:
        return []
    return list(np.nan_to_num(dense(data.X[:, columns]).astype(np.float32)))


def _bits(row: Floats) -> float:
    """Estimate how hard a row is to guess, from the digits of its values."""
    bits = 0.0
    for value in np.abs(row[row != 0]):
        digits = np.format_float_scientific(value).partition("e")[0].replace(".", "")
        bits += max(1, log2(int(digits)) - 2)  # the model tells roughly how large a value is
        if bits >= HASH_BITS:
            break
    return bits


def _fingerprint(sample: Any) -> str:
    """Return a sample's hash, or "" where it would not identify the sample."""
    if isinstance(sample, str):
        return _digest(sample.encode(errors="replace"))
    values = np.nan_to_num(np.asarray(sample, dtype=np.float32))
    if len(np.unique(values)) < FEWEST_VALUES and np.count_nonzero(values) < 10 * FEWEST_VALUES:
        return ""
    return _digest(values.tobytes())


def _hint(row: Floats, size: int) -> int:
    return int(_digest(row.tobytes()), 16) % size


def _digest(content: bytes) -> str:
    return blake2b(content, digest_size=6).hexdigest()


def _joined(hashes: list[str]) -> str:
    return " ".join(sorted(filter(None, hashes)))
