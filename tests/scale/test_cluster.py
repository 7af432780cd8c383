"""Fits on a Dask cluster of this machine's own processes."""

import json
import socket

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

import cli
import engine
from engine.compute.cluster import _bundles, _evening_moves, open_dask
from engine.compute.kernels import gpu
from engine.tasks.scale import large

RECIPE = engine.Recipe(3, algorithm="em", tol=0, max_iter=6)


def local_cluster(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # its health route, off port 8787
    )


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as started:
        yield started


def test_a_scheduler_without_workers_or_without_an_answer_is_named(monkeypatch):
    monkeypatch.setattr(large, "_CONNECT_SECONDS", 1)
    with local_cluster(0) as idle, pytest.raises(engine.InputError, match="no workers"):
        engine.scale.connected(idle.scheduler_address).__enter__()
    with socket.socket() as silent, pytest.raises(engine.InputError, match="No Dask scheduler"):
        silent.bind(("127.0.0.1", 0))
        engine.scale.connected(f"tcp://127.0.0.1:{silent.getsockname()[1]}").__enter__()


def test_only_surplus_blocks_move():
    assert _evening_moves([["a"]] * 4 + [["b"]] * 3, {"a": 1, "b": 1}) == {}
    assert _evening_moves([["a"]] * 4, {"a": 1, "b": 1, "c": 2}) == {1: "c", 2: "b", 3: "c"}


def test_a_task_takes_a_few_blocks_of_one_worker_and_leaves_no_thread_idle():
    holders = [["a"], ["b"], ["a"], ["b"], ["a"], [], ["new"], ["b"]]
    assert _bundles(holders, {"a": 1, "b": 2}) == [[0, 2, 4], [1, 7], [3], [5], [6]]
    assert list(map(len, _bundles([["a"]] * 20, {"a": 1}))) == [8, 8, 4]


@pytest.mark.slow
def test_a_deep_tree_on_workers_gives_the_bits_of_memory(cluster, groups, cut):
    cut(25)
    engine.compile_all()
    rows, scorer = groups[0], gpu.trial(3, 3, False, 1)[2]
    with Client(cluster):
        there = open_dask(da.from_array(rows, chunks=100)).summarize(scorer)
    assert gpu.largest_difference(there, engine.open_source(rows).summarize(scorer)) == 0


def test_a_worker_s_refusal_keeps_its_code(cluster):
    with Client(cluster), pytest.raises(engine.InputError) as refusal:
        engine.open_source(da.from_array(np.array([[1.0], [np.inf]])))
    assert refusal.value.code == "infinite_values"
    assert "infinite value" in str(refusal.value)


def test_the_command_fits_a_parquet_folder_on_the_workers(cluster, groups, tmp_path, capsys):
    (folder := tmp_path / "parts").mkdir()
    for number, part in enumerate(np.array_split(groups[1], 11)):
        pd.DataFrame(part, columns=list("abc")).to_parquet(folder / f"part.{number}.parquet")
    results = []
    for name, more in (("here", []), ("there", ["--scheduler", cluster.scheduler_address])):
        out = tmp_path / f"{name}.npy"
        options = ["--k", "3", "--covariance", "full", "--json", "--out", str(out), *more]
        assert cli.main(["fit", str(folder), *options]) == 0
        results.append((json.loads(capsys.readouterr().out), np.load(out)))
    (here, labels_here), (there, labels_there) = results
    assert_allclose(there["means"], here["means"], atol=1e-9)
    assert_array_equal(labels_there, labels_here)


def test_a_fit_survives_the_loss_of_a_worker(cluster, groups, cut):
    """It comes last, since it leaves the cluster with one worker."""
    cut(100)
    _, rows, weights = groups
    with Client(cluster) as client:
        source = open_dask(da.from_array(rows, chunks=-1), weights)  # one chunk, on one worker
        undisturbed, reports = engine.fit(source, RECIPE), []
        held = client.has_what()
        assert sum(map(len, held.values())) >= 9

        def stop_a_worker(share):
            reports.append(share)
            if len(reports) == 3:
                busiest = max(held, key=lambda address: len(held[address]))
                (nanny,) = (n for n in cluster.workers.values() if n.worker_address == busiest)
                nanny.status = type(nanny.status).closing_gracefully  # so it starts no other
                client.sync(nanny.process.process.kill)

        disturbed = engine.fit(source, RECIPE, progress=stop_a_worker)
        assert len(client.nthreads()) == 1
    assert_array_equal(disturbed.mixture.means, undisturbed.mixture.means)
    in_memory = engine.fit(rows, RECIPE, weights=weights)
    assert_allclose(disturbed.mixture.covariances, in_memory.mixture.covariances, atol=1e-9)
