"""Labels as they could have fallen if the classes did not differ."""

from typing import Any

import numpy as np

from hdlss.engine.input_checks import group_codes
from hdlss.errors import InputError
from hdlss.numerics.arrays import Ints


def permuted_labels(
    labels: Ints,
    count: int,
    rng: np.random.Generator,
    groups: Any = None,
    batches: Any = None,
    specimens: Any = None,
) -> Ints:
    """Return count x n labellings, each drawn evenly from those that the design allows."""
    item_of, item_labels, strata = exchangeable_items(labels, groups, batches, specimens)
    shuffled = np.argsort(strata + rng.random((count, len(strata))), axis=1)
    permuted = np.empty(shuffled.shape, dtype=np.intp)
    permuted[:, np.argsort(strata, kind="stable")] = item_labels[shuffled]
    return np.ascontiguousarray(permuted[:, item_of])


def distinct_labellings(labels: Ints, permuted: Ints) -> Ints:
    """Stack the true labels on those permutations that split the samples in another way.

    Renaming the classes changes no statistic, so it does not count as another way. Without the
    repeats, the test of a small design is exact.
    """
    runs = np.vstack([labels, permuted])
    first_seen = (runs[:, :, None] == np.arange(labels.max() + 1)).argmax(axis=1)
    splits = np.take_along_axis(first_seen, runs, axis=1)
    return runs[np.sort(np.unique(splits, axis=0, return_index=True)[1])]


def exchangeable_items(
    labels: Ints, groups: Any = None, batches: Any = None, specimens: Any = None
) -> tuple[Ints, Ints, Ints]:
    """Return each row's item, and each item's label and stratum; labels move within strata.

    A group with one label is one item, exchangeable with other such groups. In a group with
    several labels, the items are its specimens. Items swap only if they span the same batches.
    """
    n = len(labels)
    specimen = group_codes(specimens, n)
    group = specimen if groups is None else group_codes(groups, n)
    if _varies_within(specimen, labels).any():
        raise InputError("repeat measurements of one specimen carry different labels")
    mixed = _varies_within(group, labels)
    keys = np.where(mixed, n + specimen, group)
    _, first_row, item_of = np.unique(keys, return_index=True, return_inverse=True)

    batch = np.zeros(n, dtype=np.intp) if batches is None else group_codes(batches, n)
    design = np.zeros((len(first_row), batch.max() + 2), dtype=np.intp)
    design[item_of, batch] = 1
    design[:, -1] = np.where(mixed, group, -1)[first_row]
    return item_of, labels[first_row], np.unique(design, axis=0, return_inverse=True)[1].ravel()


def _varies_within(units: Ints, labels: Ints) -> np.ndarray:
    """Mark the rows of units that hold several labels."""
    some_label = np.empty(len(units), dtype=labels.dtype)
    some_label[units] = labels
    return np.isin(units, units[some_label[units] != labels])
