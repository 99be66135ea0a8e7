import numpy as np
import pytest

from hdlss import InputError, pairwise_distances
from hdlss.rules.prototypes import choose_prototypes


def plain_forward(D, labels, count):
    def cost(chosen):
        errors, length = 0, 0.0
        for i in range(len(D)):
            others = [j for j in chosen if j != i]
            nearest = min(others, key=lambda j: D[i, j], default=None)
            errors += nearest is None or labels[nearest] != labels[i]
            length += 2 * D.max() + 1 if nearest is None else D[i, nearest]
        return errors, round(length, 9)

    chosen = []
    for _ in range(count):
        free = [j for j in range(len(D)) if j not in chosen]
        chosen.append(min(free, key=lambda j: cost([*chosen, j])))
    return chosen


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("ties", [False, True])
def test_forward_selection_equals_the_plain_search(seed, ties):
    rng = np.random.default_rng(seed)
    X, labels = rng.standard_normal((18, 3)), rng.integers(3, size=18)
    D = pairwise_distances(X.round() if ties else X, metric="manhattan")
    assert choose_prototypes(D, labels, 18, "forward").tolist() == plain_forward(D, labels, 18)


def test_k_centres_sit_in_the_middles_of_the_clusters():
    points = np.array([0, 1, 2, 10, 11, 12, 20, 21, 22, 40, 41, 42])
    D = np.abs(np.subtract.outer(points, points)).astype(float)
    assert points[choose_prototypes(D, np.repeat([0, 1], 6), 4)].tolist() == [1, 11, 21, 41]


@pytest.mark.parametrize("method", ["random", "kcentres"])
@pytest.mark.parametrize(("count", "shares"), [(2, [0, 1, 1]), (9, [2, 4, 3]), (99, [2, 9, 5])])
def test_classes_share_the_prototypes_even_among_duplicates(method, count, shares):
    labels = np.repeat([0, 1, 2], [2, 9, 5])
    chosen = choose_prototypes(np.zeros((16, 16)), labels, count, method)
    assert len(set(chosen)) == len(chosen)
    assert np.bincount(labels[chosen], minlength=3).tolist() == shares


def test_the_seed_decides_a_random_choice():
    draws = [
        choose_prototypes(np.zeros((40, 40)), None, 5, "random", s).tolist() for s in (1, 1, 2)
    ]
    assert draws[0] == draws[1] != draws[2]


def test_forward_selection_needs_labels():
    with pytest.raises(InputError, match="labels"):
        choose_prototypes(np.zeros((4, 4)), None, 2, "forward")


@pytest.mark.parametrize("spelling", ["k-centres", "kcenters", "K_Centers"])
def test_k_centres_may_be_spelled_as_usual(spelling):
    D = pairwise_distances(np.random.default_rng(0).standard_normal((12, 3)))
    assert (choose_prototypes(D, None, 3, spelling) == choose_prototypes(D, None, 3)).all()


def test_a_method_given_as_the_count_is_pointed_to_its_setting():
    with pytest.raises(InputError, match="prototype_selection='forward'"):
        choose_prototypes(np.zeros((4, 4)), None, "forward")
