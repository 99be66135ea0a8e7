"""Finding rows that are not independent of each other, from their distances."""

from collections import Counter

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from scipy.special import gammainc

from hdlss.numerics.arrays import Bools, Floats, Ints
from hdlss.numerics.gram import squared_distances

#: The chance allowed for finding tight clusters among independent samples.
FALSE_ALARM = 0.002
#: A cluster is tight only if its width is at most this share of its distance from the rest.
LOOSEST = 0.95
#: Copies lie within this share of their distance from all other samples.
COPY_RATIO = 0.2
#: The share of samples that must be in clusters before they are taken for a design.
DESIGN_SHARE = 0.8
FEWEST_CLUSTERS = 6
MOST_LEVELS = 3
REMOVED_AXES = (0, 1, 2, 3, 5, 8, 13)


def tight_clusters(distances: Floats, loosest: float = LOOSEST) -> list[tuple[Ints, float]]:
    """Return clusters too isolated for chance, largest first, with their width over their gap.

    Among independent samples of intrinsic dimension m, the ratio r of the distances to a sample's
    j-th neighbour and to the next has ``r ** (j m)`` uniformly distributed (Levina and Bickel,
    2004). So a ratio of 0.9 is remarkable for thousands of independent genes, and 0.5 is ordinary
    for smooth spectra. Many mildly isolated clusters are evidence too, as in a design with every
    specimen in duplicate. Clusters may lie inside one another.
    """
    found: list[tuple[Ints, float]] = []
    leader = np.arange(len(distances))
    # Copies would count as fresh evidence for a cluster around them, so each level is judged
    # with one sample from every cluster of the level below.
    for _ in range(MOST_LEVELS):
        leaders = np.unique(leader)
        taken = np.zeros(len(leaders), dtype=bool)
        for places, ratio in _remarkable_clusters(distances[np.ix_(leaders, leaders)], loosest):
            if not taken[places].any():
                taken[places] = True
                rows = np.flatnonzero(np.isin(leader, leaders[places]))
                leader[rows] = rows[0]
                found.append((rows, ratio))
        if not taken.any():
            break
    return sorted(found, key=lambda cluster: -len(cluster[0]))


def replicate_design(values: Floats, axes: Floats) -> list[tuple[Ints, float]]:
    """Like `tight_clusters`, for replicates that larger sources of variation hide.

    Samples are correlated after removing the largest few axes, given as the eigenpairs of their
    Gram matrix. Real data always have some pairs that stand out in this way, so clusters are
    returned only if they take in most samples.
    """
    best: list[tuple[Ints, float]] = []
    needed = DESIGN_SHARE * len(axes)
    for removed in (count for count in REMOVED_AXES if count <= len(values) / 5):
        rest = axes[:, removed:] * np.sqrt(values[removed:])
        rest /= np.maximum(np.linalg.norm(rest, axis=1, keepdims=True), 1e-12)
        distances = np.sqrt(np.maximum(squared_distances(rest), 0))
        closed = _closed_clusters(distances, 1.0)
        largest = len(axes) / FEWEST_CLUSTERS
        options = [[one for one in tight_clusters(distances, 1.0) if len(one[0]) <= largest]]
        # Mutual nearest neighbours are common; many larger closed sets of one size are not.
        for size, count in Counter(len(rows) for rows, _ in closed).items():
            if 2 < size <= largest and count >= FEWEST_CLUSTERS and size * count >= len(axes) / 2:
                options.append([one for one in closed if len(one[0]) <= size])
        for clusters in options:
            if (covered := len({row for rows, _ in clusters for row in rows})) >= needed:
                best, needed = clusters, covered + 1
    return best


def near_copies(across: Floats, distances: Floats, units: Ints, loosest: float) -> Bools:
    """Return which new samples are as close to one old unit as `tight_clusters` finds remarkable.

    `across` is new x old, and `distances` is among the old samples.
    """
    own = units[across.argmin(axis=1)]
    gaps = np.where(own[:, None] == units, np.inf, across).min(axis=1)
    limit = (FALSE_ALARM / len(across)) ** (1 / _intrinsic_dimension(distances))
    return across.min(axis=1) < min(limit, loosest) * gaps


def _remarkable_clusters(distances: Floats, loosest: float) -> list[tuple[Ints, float]]:
    """Return the closed clusters that chance does not explain, tightest first."""
    clusters = _closed_clusters(distances, loosest)
    if not clusters:
        return []
    dimension = _intrinsic_dimension(distances)
    chances = np.array([ratio ** ((len(rows) - 1) * dimension) for rows, ratio in clusters])
    order = np.argsort(chances, kind="stable")
    found = np.arange(1, len(order) + 1)
    expected = chances[order] * len(distances) / 2
    if gammainc(found, expected).min() > FALSE_ALARM:
        return []
    # Joining independent samples costs little and splitting copies much, so be generous.
    kept = order[: found[expected <= found / 2].max(initial=0)]
    return sorted((clusters[index] for index in kept), key=lambda cluster: cluster[1])


def _closed_clusters(distances: Floats, loosest: float) -> list[tuple[Ints, float]]:
    """Return the sets of samples that are all closer to each other than to any other."""
    n = len(distances)
    members = [np.array([row]) for row in range(n)]
    closed = []
    for left, right, width, size in linkage(squareform(distances, checks=False), "complete"):
        rows = np.concatenate([members[int(left)], members[int(right)]])
        members.append(rows)
        if size <= n / 2:
            outward = distances[rows]
            outward[:, rows] = np.inf
            gap = outward.min()
            if width < loosest * gap:
                closed.append((np.sort(rows), float(width / gap)))
    return closed


def _intrinsic_dimension(distances: Floats) -> float:
    """Estimate it from the median gap between neighbours, which copies barely move."""
    nearest = np.sort(distances, axis=1)[:, 1 : min(16, max(4, len(distances) // 2 + 1))]
    with np.errstate(divide="ignore", invalid="ignore"):
        gaps = np.log(nearest[:, 1:] / nearest[:, :-1]) * np.arange(1, nearest.shape[1])
    gaps = gaps[np.isfinite(gaps)]
    if not len(gaps):
        return 1.0
    # Discrete distances tie, and leave the median at zero.
    typical = np.median(gaps) / np.log(2) if (gaps > 0).mean() > 0.9 else gaps.mean()
    return 1.0 / max(float(typical), 1e-6)
