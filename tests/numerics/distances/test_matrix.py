import numpy as np
import pytest

from hdlss import InputError
from hdlss.numerics.distances import check_distance_matrix

IDS = ["a", "b", "c", "d"]
D = np.abs(np.subtract.outer([0.0, 0.3, 0.7, 1.0], [0.0, 0.3, 0.7, 1.0]))


def changed(*cells):
    matrix = D.copy()
    for row, column, value in cells:
        matrix[row, column] = value
    return matrix


def test_rounding_is_evened_out_and_the_input_left_alone():
    given = changed((0, 1, 0.3 + 1e-10), (2, 2, -1e-16))
    checked = check_distance_matrix(given)
    assert (checked == checked.T).all()
    assert not checked.diagonal().any()
    assert given[2, 2] == -1e-16


def test_a_large_matrix_is_checked_in_every_tile():
    points = np.random.default_rng(0).random(500)
    sound = np.abs(np.subtract.outer(points, points))
    assert check_distance_matrix(sound) is sound
    rough = sound + np.random.default_rng(1).uniform(0, 1e-9, sound.shape)
    assert (check_distance_matrix(rough) == (rough + rough.T) / 2 * (1 - np.eye(500))).all()
    for row, column in [(499, 3), (200, 450), (498, 497)]:
        faulty = sound.copy()
        faulty[row, column] += 0.01
        with pytest.raises(InputError, match=f"not symmetric: from sample {min(row, column) + 1} "):
            check_distance_matrix(faulty)


@pytest.mark.parametrize("blank", [0.0, np.nan])
@pytest.mark.parametrize("diagonal", [0, -1])
def test_either_triangle_gives_the_whole(blank, diagonal):
    lower = np.where(np.tri(4, k=diagonal, dtype=bool), D, blank)
    assert (check_distance_matrix(lower) == D).all()
    assert (check_distance_matrix(lower.T) == D).all()


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (changed((1, 3, 0.9)), "not symmetric: from 'b' to 'd' it has 0.9, and back 0.7"),
        (changed((1, 3, np.nan)), "between 'b' and 'd' is a missing value"),
        (changed((1, 3, np.inf), (3, 1, np.inf)), "'b' and 'd' is infinite"),
        (1 - D, "'a' to itself is 1, not 0. Are these similarities"),
        (-D, "'a' and 'b' is -0.3. Are these similarities"),
        (D[:3], "must be square"),
    ],
)
def test_faults_are_named(matrix, message):
    with pytest.raises(InputError, match=message):
        check_distance_matrix(matrix, IDS)
