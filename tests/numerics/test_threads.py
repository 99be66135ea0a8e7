"""Maps on threads."""

import multiprocessing
import threading
import time

import joblib
import pytest
import sklearn

from hdlss.numerics.block_map import block_map, block_threads
from hdlss.numerics.parallel import parallel_map, worker_count


def test_results_keep_their_order_and_all_workers_take_part():
    together = threading.Barrier(3, timeout=10)

    def square(offset, item):
        together.wait()
        return offset + item**2

    assert parallel_map(square, range(6), shared=(1,), n_jobs=3) == [1, 2, 5, 10, 17, 26]


def test_maps_may_be_nested():
    def row(i):
        return parallel_map(lambda j: 10 * i + j, range(3), n_jobs=2)

    assert parallel_map(row, range(3), n_jobs=2) == [[0, 1, 2], [10, 11, 12], [20, 21, 22]]


def test_an_inner_map_has_helpers_while_the_outer_ones_wait_for_it():
    lock, outer, inner = threading.Lock(), *(threading.Barrier(2, timeout=10) for _ in range(2))

    def fold(_):
        outer.wait()
        with lock:
            return sorted(parallel_map(lambda _: inner.wait(), range(2), n_jobs=2))

    assert parallel_map(fold, range(2), n_jobs=2) == [[0, 1], [0, 1]]


def test_the_first_failing_item_raises_and_the_rest_is_dropped():
    begun = []

    def fail(item):
        begun.append(item)
        time.sleep(0.02 * (item == 0))
        raise ValueError(item)

    with pytest.raises(ValueError, match=r"^0$"):
        parallel_map(fail, range(50), n_jobs=2)
    assert len(begun) <= 2


def test_an_interrupt_stops_the_helpers():
    begun = []

    def interrupted(item):
        begun.append(item)
        if threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt
        time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt):
        parallel_map(interrupted, range(1000), n_jobs=2)
    assert len(begun) < 1000


def test_helpers_follow_the_callers_scikit_learn_settings():
    together = threading.Barrier(2, timeout=10)

    def setting(_):
        together.wait()
        return sklearn.get_config()["working_memory"]

    for megabytes in (5, 7):
        with sklearn.config_context(working_memory=megabytes):
            assert parallel_map(setting, range(2), n_jobs=2) == [megabytes] * 2


def test_threads_may_be_limited():
    threads = parallel_map(lambda _: threading.get_ident(), range(99), n_jobs=4, most_threads=1)
    assert set(threads) == {threading.get_ident()}


def test_blocks_get_the_threads_that_the_outer_work_leaves():
    def threads_on_blocks(count):
        together = threading.Barrier(count, timeout=10)

        def block(place):
            together.wait()
            return place, threading.get_ident()

        places, threads = zip(*block_map(block, range(64)), strict=True)
        assert places == tuple(range(64))
        return len(set(threads))

    assert threads_on_blocks(1) == 1
    with block_threads(4):
        assert threads_on_blocks(4) == 4
        assert parallel_map(threads_on_blocks, [2, 2], n_jobs=2) == [2, 2]
        assert parallel_map(threads_on_blocks, [1] * 4, n_jobs=4) == [1] * 4


def test_large_results_of_blocks_are_not_piled_up():
    begun = []
    with block_threads(4):
        next(block_map(begun.append, range(64), result_cells=1 << 21))
    assert len(begun) == 2


def test_workers_are_counted_as_in_joblib_even_inside_a_pool(monkeypatch):
    monkeypatch.setitem(multiprocessing.current_process()._config, "daemon", True)
    assert [worker_count(n) for n in (None, 3, -1, -999)] == [1, 3, joblib.cpu_count(), 1]
    with joblib.parallel_config(n_jobs=5):
        assert worker_count(None) == 5
