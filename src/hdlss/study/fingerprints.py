"""Recognising a model's training samples, without keeping their values or their ids."""

from hashlib import blake2b
from typing import Any

import numpy as np

from hdlss.io.dataset import Dataset
from hdlss.numerics.arrays import Bools, dense
from hdlss.predictor.model import Model
from hdlss.preprocessing.columns import spaced

KEY = "training_fingerprints"
MOST_COLUMNS = 512
#: With fewer different values, unrelated samples may agree by chance.
FEWEST_VALUES = 4


def fingerprints(model: Model, data: Dataset) -> list[str]:
    """Return a short hash of each sample, or "" where it would not identify the sample."""
    if model.kind == "distances":
        return [""] * len(data.samples)
    if model.kind != "table":
        return [_digest(one) for one in data.X]
    wanted = list(model.features or ())
    places = {name: place for place, name in enumerate(data.features)}
    if not places.keys() & set(wanted) and len(wanted) == len(data.features):
        wanted = data.features  # matched by position
    columns = [places.get(wanted[place], -1) for place in spaced(len(wanted), MOST_COLUMNS)]
    if min(columns, default=-1) < 0:
        return [""] * len(data.samples)
    return [_digest(row) for row in dense(data.X[:, columns])]


def seen_in_training(model: Model, data: Dataset) -> Bools:
    """Return which samples have the very values of a training sample."""
    if model.kind == "distances":
        return np.isin(data.samples, model.features or ()) & (data.X == 0).any(axis=1)
    known = set(model.provenance.get(KEY, "").split())
    return np.array([one in known for one in fingerprints(model, data)])


def _digest(sample: Any) -> str:
    if isinstance(sample, str):
        return blake2b(sample.encode(errors="replace"), digest_size=6).hexdigest()
    values = np.nan_to_num(np.asarray(sample, dtype=np.float32))
    if len(np.unique(values)) < FEWEST_VALUES and np.count_nonzero(values) < 10 * FEWEST_VALUES:
        return ""
    return blake2b(values.tobytes(), digest_size=6).hexdigest()
