import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import hdlss
from hdlss.engine.folds import make_folds
from hdlss.engine.null_folds import NullFolds
from hdlss.engine.permutations import permuted_labels

class_sizes = st.lists(st.integers(2, 12), min_size=2, max_size=5)


@given(class_sizes, st.integers(2, 10), st.integers(0, 99))
def test_folds_are_stratified_and_test_every_row_once(sizes, k, seed):
    labels = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(sizes)), sizes))
    folds = make_folds(labels, k, random_state=seed)
    assert_array_equal((~folds.train).sum(axis=0), 1)
    assert folds.counts.min() >= 1
    assert np.ptp(folds.counts, axis=0).max() <= 1
    assert np.ptp(folds.train.sum(axis=1)) <= 1


@given(class_sizes, st.integers(2, 10), st.integers(0, 99))
def test_groups_stay_whole_and_every_class_trains(sizes, k, seed):
    repeats = np.random.default_rng(seed).integers(1, 6, sum(sizes))
    labels = np.repeat(np.arange(len(sizes)), sizes).repeat(repeats)
    groups = np.arange(sum(sizes)).repeat(repeats)
    folds = make_folds(labels, k, repeats=2, groups=groups, random_state=seed)
    assert folds.counts.min() >= 1
    for train, test in folds:
        assert len(test)
        assert not set(groups[train]) & set(groups[test])


@pytest.mark.parametrize("groups", [None, np.arange(40) // 2])
def test_permuted_folds_are_stratified_on_the_permuted_labels(groups):
    labels = np.repeat([0, 1], [30, 10])
    observed = make_folds(labels, 5, groups=groups)
    folds = NullFolds(observed, 5, groups, 20, np.random.default_rng(0))[0:20]
    assert len(np.unique(folds.labels, axis=0)) == 20
    assert_array_equal(folds.counts, [[24, 8]] * 100)
    for train, test in folds:
        assert sorted([*train, *test]) == list(range(40))


def arrangements(labels, **design):
    drawn = permuted_labels(np.array(labels), 500, np.random.default_rng(0), **design)
    return {"".join(map(str, row)) for row in drawn}


def test_mixed_groups_shuffle_inside_and_pure_groups_swap_whole():
    drawn = arrangements([0, 1, 0, 0, 0, 1], groups=list("aabbbc"))
    assert drawn == {"010001", "100001", "011110", "101110"}


def test_labels_stay_in_their_batch():
    assert arrangements([0, 1, 1, 1], batches=list("xxyy")) == {"0111", "1011"}


def test_specimens_move_whole():
    design = {"groups": list("aaaa"), "specimens": list("ppqq")}
    assert arrangements([0, 0, 1, 1], **design) == {"0011", "1100"}
    with pytest.raises(hdlss.InputError, match="different labels"):
        arrangements([0, 1, 1, 1], **design)
