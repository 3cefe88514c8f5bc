"""Other ways to spread the work give the same graph."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import faults
import pytest

import impact
from impact.indexer.pipeline import parsing, summarizing, update, workers


def graph(project, **options):
    project.index(**options).update(full=True)
    return project.tables("facts", *faults.GRAPH)


def test_a_dask_cluster(shop):
    distributed = pytest.importorskip("distributed")
    cluster = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**cluster) as started, distributed.Client(started) as client:
        remote = graph(shop, executor=client.get_executor())
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    assert remote == graph(shop)


def test_threads(shop):
    with ThreadPoolExecutor(3) as executor:
        assert graph(shop, executor=executor) == graph(shop)


def test_what_an_executor_loses_is_parsed_here(shop):
    class Losing(ThreadPoolExecutor):
        def submit(self, *_):
            return super().submit(lambda: 1 / 0)

    with Losing() as executor:
        assert graph(shop, executor=executor) == graph(shop)


def test_a_worker_of_another_version_is_refused(shop, monkeypatch):
    versions = iter(["here", "there"])
    monkeypatch.setattr(parsing, "toolchain", lambda: next(versions))
    with ThreadPoolExecutor(1) as executor, pytest.raises(impact.ImpactError, match="another version"):
        shop.index(executor=executor).update()


def test_workers_that_are_spawned(shop, monkeypatch):
    """As on macOS and Windows, for all three stages."""
    expected = graph(shop)
    monkeypatch.setattr(workers, "_CONTEXT", multiprocessing.get_context("spawn"))
    monkeypatch.setattr(update, "MANY_FILES", 0)
    monkeypatch.setattr(summarizing, "MANY_SUMMARIES", 0)
    assert graph(shop) == expected
    shop.replace("shop/cart.py", "tax=True", "tax=True, more=1")
    assert shop.tables(*faults.GRAPH) == {name: rows for name, rows in graph(shop).items() if name != "facts"}
