"""What a distance matrix looks like: its curvature, its hubs and its most telling objects."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hdlss.engine.input_checks import encode_labels, group_codes
from hdlss.errors import check_count
from hdlss.numerics.arrays import Floats, Ints, read_only
from hdlss.numerics.distances import check_distance_matrix
from hdlss.numerics.distances.spectrum import inner_products, negative_share, without_rounding
from hdlss.numerics.jit import kernel
from hdlss.rules.prototypes import choose_prototypes

HUB_NEIGHBOURS = 5


class Hubness(NamedTuple):
    """How unevenly objects appear among each other's nearest neighbours."""

    #: The skewness of `occurrences`. Above about 1, a few hubs are everybody's neighbours.
    skewness: float
    #: The share of all neighbours that are of another class; None without labels.
    mismatch: float | None
    #: For each object, how often it is among the nearest neighbours of the others.
    occurrences: Ints


@dataclass(frozen=True, eq=False)
class Geometry:
    """A description of all the labelled objects; nothing in it is an estimate of error."""

    hubness: float
    #: Rows, the most telling first.
    prototypes: Ints
    #: The chance that a member of the prototype's class is nearer to it than a non-member.
    prototype_auc: Floats
    #: n x k rows, nearest first, none from the object's own group.
    neighbours: Ints
    neighbour_distances: Floats


def negative_eigenfraction(D: Any) -> float:
    """Measure how far distances are from Euclidean.

    Parameters
    ----------
    D : array-like of shape (n, n)
        Distances, not squared.

    Returns
    -------
    float
        The negative eigenvalues' share of the absolute total in classical scaling: 0 if and only
        if the objects fit in a Euclidean space.
    """
    products = inner_products(np.square(check_distance_matrix(D)))
    return negative_share(without_rounding(np.linalg.eigvalsh(products)))


def hubness(D: Any, y: Any = None, n_neighbors: int = HUB_NEIGHBOURS) -> Hubness:
    """Measure how far a few objects dominate the neighbour lists, as they do in high dimensions.

    Parameters
    ----------
    D : array-like of shape (n, n)
        Distances.
    y : array-like, optional
        Class labels.
    n_neighbors : int, default 5
        The length of each list; of objects at one distance the first are taken.

    Returns
    -------
    Hubness
        With the fields ``skewness``, ``mismatch`` and ``occurrences``.
    """
    check_count("n_neighbors", n_neighbors)
    D = check_distance_matrix(D)
    neighbours = nearest_rows(D, np.arange(len(D)), n_neighbors)
    occurrences = np.bincount(neighbours.ravel(), minlength=len(D))
    deviations = occurrences - occurrences.mean()
    skewness = np.mean(deviations**3) / deviations.std() ** 3 if deviations.any() else 0.0
    labels = None if y is None else encode_labels(y, len(D))[1]
    mismatch = None if labels is None else float(np.mean(labels[neighbours] != labels[:, None]))
    return Hubness(float(skewness), mismatch, occurrences)


def describe_geometry(
    D: Floats, labels: Ints, n_prototypes: int = 10, n_neighbours: int = 3, groups: Any = None
) -> Geometry:
    """Describe labelled objects by what stands in for features: prototypes and neighbours."""
    units = group_codes(groups, len(D))
    prototypes = _telling_prototypes(D, labels, max(n_prototypes, labels.max() + 1))
    auc = np.array([_nearness_auc(D, labels, units, row) for row in prototypes])
    order = np.argsort(-auc, kind="stable")
    prototypes, auc = prototypes[order], auc[order]
    # Forward selection also picks objects that only mend a few errors. Each class keeps its best.
    telling = auc > 0.5
    telling[np.unique(labels[prototypes], return_index=True)[1]] = True
    prototypes, auc = prototypes[telling], auc[telling]
    neighbours = nearest_rows(D, units, n_neighbours)
    return Geometry(
        hubness=hubness(D).skewness,
        prototypes=prototypes,
        prototype_auc=auc,
        neighbours=neighbours,
        neighbour_distances=np.take_along_axis(D, neighbours, axis=1),
    )


def nearest_rows(D: Floats, units: Ints, count: int) -> Ints:
    """Return each row's nearest rows outside its unit, as many as every row has."""
    count = min(count, len(D) - np.bincount(units).max())
    return _smallest(read_only(np.ascontiguousarray(D, dtype=float)), units.astype(np.intp), count)


@kernel
def _smallest(D: Floats, units: Ints, count: int) -> Ints:
    nearest = np.zeros((len(D), count + 1), dtype=np.intp)  # the last place takes what drops out
    for i in range(len(D) if count else 0):
        row, best, found, limit = D[i], nearest[i], 0, np.inf
        for j in range(len(row)):
            if row[j] < limit and units[j] != units[i]:
                place = found
                while place > 0 and row[best[place - 1]] > row[j]:
                    best[place] = best[place - 1]
                    place -= 1
                best[place], found = j, min(found + 1, count)
                if found == count:
                    limit = row[best[count - 1]]
    return nearest[:, :count].copy()


def _telling_prototypes(D: Floats, labels: Ints, count: int) -> Ints:
    """Choose by forward selection, then give each class that it passed over its centre."""
    chosen = choose_prototypes(D, labels, min(count, max(1, len(D) // 2)), "forward")
    centres = choose_prototypes(D, labels, int(labels.max()) + 1, "kcentres")
    return np.concatenate([chosen, centres[~np.isin(labels[centres], labels[chosen])]])


def _nearness_auc(D: Floats, labels: Ints, units: Ints, row: int) -> float:
    outside, same = units != units[row], labels == labels[row]
    own, rest = D[row, outside & same], np.sort(D[row, outside & ~same])
    if not len(own) or not len(rest):
        return 0.5
    nearer = (rest.searchsorted(own, "left") + rest.searchsorted(own, "right")).mean() / 2
    return float(1 - nearer / len(rest))
