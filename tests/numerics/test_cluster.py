"""On a real cluster of two processes on loopback."""

import gc
import os
import time
from contextlib import contextmanager

import numpy as np
import pytest
from joblib import parallel_config
from numpy.testing import assert_array_equal

import hdlss
from hdlss.cli.main import main
from hdlss.numerics.parallel import parallel_map

distributed = pytest.importorskip("distributed")


@contextmanager
def local_cluster(n_workers):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=n_workers, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as client:
        yield client


def table():
    return np.random.default_rng(0).normal(size=(24, 60)), np.arange(24) % 2


def test_the_data_reaches_each_worker_once(client):
    def where(data, item):
        return os.getpid(), id(data)

    with parallel_config(backend="dask"):
        places = set(parallel_map(where, range(30), shared=(np.ones(1000),)))
    assert len(places) == len({pid for pid, _ in places} - {os.getpid()}) > 0


def test_the_table_stays_on_idle_workers_until_it_is_dropped(client):
    class Table:
        stays_on_workers = True

    def copies():
        held = client.who_has()
        return [len(held[key]) for key in held if str(key).startswith("_Parcel")]

    table = Table()
    with parallel_config(backend="dask"):
        parallel_map(lambda table, item: item, range(4), shared=(table,))
    for _ in range(3):
        time.sleep(0.1)
        client.amm.run_once()
    assert copies() == [2]
    del table
    gc.collect()
    deadline = time.monotonic() + 20
    while client.who_has() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert copies() == []


def test_a_permutation_test_outlives_a_killed_worker(client, tmp_path):
    fuse, home = tmp_path / "fuse", os.getpid()

    class Fatal(hdlss.DiagonalLDA):
        def fit(self, X, y):
            if os.getpid() != home:
                with fuse.open("a") as fits:
                    fits.write(".")
                    fits.flush()
                    if fits.tell() == 20:
                        os._exit(1)
            return super().fit(X, y)

    expected = hdlss.permutation_test(hdlss.DiagonalLDA(), *table(), 3, 19)
    with parallel_config(backend="dask"):
        test = hdlss.permutation_test(Fatal(), *table(), 3, 19)
    assert fuse.stat().st_size > 3 * 19  # the dead worker's fits were redone
    assert_array_equal(test.null_errors, expected.null_errors)


def test_distances_are_the_same_on_a_cluster(client):
    def gap(a, b):
        return abs(a - b)

    objects = list(np.random.default_rng(0).normal(size=300))
    with parallel_config(backend="dask"):
        D = hdlss.pairwise_distances(objects, metric=gap, n_jobs=-1)
    assert_array_equal(D, np.abs(np.subtract.outer(objects, objects)))


def test_the_command_gives_the_same_predictions_on_a_cluster(client, tmp_path):
    X, y = table()
    header = ",".join(["class", *(f"g{j}" for j in range(60))])
    np.savetxt(tmp_path / "x.csv", np.c_[y, X], delimiter=",", header=header, comments="")
    for name, option in ("a", "--jobs=1"), ("b", f"--scheduler={client.scheduler.address}"):
        words = ["analyze", tmp_path / "x.csv", "--target=class", "--out", tmp_path / name, option]
        assert main(list(map(str, words))) == 0
    local, remote = ((tmp_path / name / "predictions.csv").read_text() for name in "ab")
    assert local == remote


def test_data_is_sent_again_when_every_holder_dies(tmp_path):
    def fragile(data, item):
        if item == 2 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return data[item]

    with local_cluster(1), parallel_config(backend="dask"):
        assert parallel_map(fragile, range(4), shared=("abcd",), n_jobs=2) == list("abcd")
    assert (tmp_path / "died").exists()
