"""Choose the few training objects to which distances will be measured."""

from typing import Any

import numpy as np

from hdlss.engine.folds import random_generator
from hdlss.errors import InputError, check_choice, check_count
from hdlss.numerics.arrays import Floats, Ints, slices

METHODS = ("random", "kcentres", "forward")


def choose_prototypes(
    D: Floats, labels: Ints | None, count: int, method: str = "kcentres", random_state: Any = 0
) -> Ints:
    """Return the rows of `count` prototypes, or of all objects if there are no more than that.

    Parameters
    ----------
    D : ndarray of shape (n, n)
        Distances between the training objects. ``"random"`` reads only its length.
    labels : ndarray of int, or None
        Class codes. ``"random"`` and ``"kcentres"`` share the prototypes evenly among the classes.
    method : {"random", "kcentres", "forward"}
        ``"forward"`` returns rows in the order chosen, the others in increasing order.
    random_state : int, Generator, RandomState or None
        Used by ``"random"`` alone.
    """
    if isinstance(count, str) and _respelled(count) in METHODS:
        raise InputError(
            "prototypes is how many to keep, and prototype_selection how to choose them, "
            f"as in prototypes=10, prototype_selection={_respelled(count)!r}"
        )
    method = _respelled(method)
    check_choice("prototype_selection", method, METHODS)
    check_count("prototypes", count)
    count = min(count, len(D))
    if method == "forward":
        if labels is None:
            raise InputError("Forward selection of prototypes needs the class labels y.")
        return _forward(D, labels, count)
    if labels is None:
        labels = np.zeros(len(D), dtype=np.intp)
    rng = random_generator(random_state)
    chosen = []
    for label, share in enumerate(_shares(np.bincount(labels), count)):
        members = np.flatnonzero(labels == label)
        if method == "random":
            chosen.append(rng.choice(members, share, replace=False))
        elif share:
            chosen.append(members[_k_centres(D[np.ix_(members, members)], share)])
    return np.sort(np.concatenate(chosen))


def _respelled(method: object) -> str:
    return str(method).lower().replace("-", "").replace("_", "").replace("centers", "centres")


def _shares(sizes: Ints, count: int) -> Ints:
    """Deal prototypes to the classes in turn, largest first, skipping any that has run out."""
    order = np.argsort(-sizes, kind="stable")
    _, turns = np.nonzero(np.arange(sizes.max())[:, None] < sizes[order])
    return np.bincount(order[turns[:count]], minlength=len(sizes))


def _k_centres(D: Floats, count: int) -> Ints:
    """Start farthest-first from the most central object, then re-centre the clusters."""
    centres = np.empty(count, dtype=np.intp)
    gaps = np.full(len(D), np.inf)
    for position in range(count):
        centre = centres[position] = gaps.argmax() if position else D.max(axis=1).argmin()
        gaps = np.minimum(gaps, D[centre])
        gaps[centre] = -1
    for _ in range(100):
        clusters = D[centres].argmin(axis=0)
        clusters[centres] = np.arange(count)
        moved = False
        for position, centre in enumerate(centres):
            members = np.flatnonzero(clusters == position)
            radii = D[np.ix_(members, members)].max(axis=1)
            if radii.min() < D[centre, members].max():
                centres[position], moved = members[radii.argmin()], True
        if not moved:
            break
    return centres


def _forward(D: Floats, labels: Ints, count: int) -> Ints:
    """Add the object that most lowers the leave-one-out error of the nearest-prototype rule.

    Ties go to the smaller sum of distances to the nearest prototype, then to the first object.
    """
    n = len(D)
    # An object with no prototype but itself counts as wrong, and as farther than any other.
    nearest, wrong = np.full(n, 2 * D.max() + 1), np.ones(n, dtype=bool)
    # What choosing each candidate would add to the count of errors and to the sum of distances.
    errors, lengths = np.zeros(n, dtype=np.intp), np.zeros(n)

    def tally(objects: Ints, sign: int) -> None:
        for part in slices(len(objects), (1 << 16) // n):
            rows = objects[part]
            gains = np.minimum(D[rows] - nearest[rows, None], 0)
            gains[np.arange(len(rows)), rows] = 0
            changes = (labels[rows, None] != labels).astype(np.int8) - wrong[rows, None]
            errors[:] += sign * (changes * (gains < 0)).sum(axis=0)
            lengths[:] += sign * gains.sum(axis=0)

    tally(np.arange(n), 1)
    rounding = 1e-12 * n * D.max()
    chosen, free = [], np.ones(n, dtype=bool)
    for _ in range(count):
        best = free & (errors == errors[free].min())
        best &= lengths <= lengths[best].min() + rounding
        prototype = int(best.argmax())
        chosen.append(prototype)
        free[prototype] = False
        # Only the objects that the new prototype captures change their part in the tallies.
        captured = np.flatnonzero((D[prototype] < nearest) & (np.arange(n) != prototype))
        tally(captured, -1)
        nearest[captured] = D[prototype, captured]
        wrong[captured] = labels[captured] != labels[prototype]
        tally(captured, 1)
    return np.array(chosen)
