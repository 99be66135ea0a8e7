"""Reference samples: their classes, and recognising them later without keeping values or ids."""

from __future__ import annotations

from hashlib import blake2b
from typing import TYPE_CHECKING, Any

import numpy as np

from hdlss.data.inputs import Inputs
from hdlss.data.names import find_name
from hdlss.errors import InputError, listed
from hdlss.numerics.arrays import Bools, Floats, Ints, dense

if TYPE_CHECKING:
    from hdlss.model.model import Model

HASHES = "reference_fingerprints"
#: A hash is kept too short to give a few values away; a chance match only costs a scored sample.
BITS_PER_VALUE, MOST_BITS = 6, 48


def reference_labels(y: Any, ids: list[str], classes: list[Any]) -> Ints:
    """Return each sample's class, or -1 where `y` gives none. A mapping is matched by id."""
    if y is None:
        return np.full(len(ids), -1)
    if hasattr(y, "keys") and (named := {str(key): label for key, label in y.items()}):
        if named.keys() <= set(ids):
            y = [named.get(name) for name in ids]
        elif isinstance(y, dict):
            raise InputError(f"The data has no samples named {listed(named.keys() - set(ids))}.")
    given = np.asarray(y, dtype=object)
    if given.shape != (len(ids),):
        raise InputError(
            f"There are {len(ids):,} samples and {given.size:,} labels. Give one for each sample, "
            "and None where its class is unknown."
        )
    names = [str(name) for name in classes]
    labels = np.full(len(ids), -1)
    for row, label in enumerate(given):
        if (name := find_name(str(label), names)) is not None:
            labels[row] = names.index(name)
        elif str(label) in ("", "None", "nan", "<NA>"):
            continue
        elif label in classes:  # 1.0 for 1
            labels[row] = classes.index(label)
        else:
            raise InputError(
                f"Sample {ids[row]!r} is labelled {str(label)!r}, and the model's classes are "
                f"{listed(names, 10)}. Leave the label empty if it is none of them."
            )
    return labels


def with_references(provenance: dict[str, Any], rows: Floats) -> dict[str, Any]:
    """Return a provenance that also recognises these rows of the model's features."""
    hashes = {*provenance.get(HASHES, "").split(), *map(_short_hash, rows)}
    return provenance | {HASHES: " ".join(sorted(hashes))} if hashes else provenance


def used_as_reference(model: Model, data: Inputs) -> Bools:
    """Mark the samples whose labels set the model's threshold, and which no score may count."""
    known = model.provenance.get(HASHES, "").split()
    if not known:
        return np.zeros(len(data.ids), dtype=bool)
    return np.isin([_short_hash(row) for row in dense(model._columns(data)[0])], known)


def _short_hash(row: Floats) -> str:
    # Zeros and gaps are left out, as a file may or may not list what it has not detected.
    values = row[np.abs(row) > 0].astype(np.float32)
    bits = min(MOST_BITS, BITS_PER_VALUE * len(np.unique(values)))
    digest = int.from_bytes(blake2b(values.tobytes(), digest_size=8).digest())
    return f"{bits}:{digest % (1 << bits):x}"
