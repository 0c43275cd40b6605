"""Workers that cannot serve a job. They are threads of this process, reached over TCP."""

import pickle
import pickletools
import time
from contextlib import ExitStack
from functools import partial

import dask
import numpy as np
import pytest
from distributed import Client, Scheduler, SpecCluster, Worker, get_worker

import motifmill as mm
from motifmill.runtime import dask_engine, envoy, worker_cache
from motifmill.runtime.dask_engine import DaskEngine
from motifmill.runtime.engines import Task
from motifmill.runtime.progress import Progress
from runtime.rig import arcs

LOOPBACK = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
NO_SPILLING = {f"distributed.worker.memory.{name}": False for name in ("target", "spill", "pause")}
GB = 10**9


class Site:
    def __init__(self, cluster, client, home):
        self.cluster, self.client, self.home = cluster, client, home

    def join(self, name, memory=8 * GB):
        own = {"name": name, "nthreads": 1, "memory_limit": memory, "local_directory": str(self.home / name)}
        self.cluster.worker_spec[name] = {"cls": Worker, "options": LOOPBACK | own}
        self.cluster.sync(self.cluster._correct_state)
        return self.cluster.workers[name].address


@pytest.fixture
def site(tmp_path):
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(NO_SPILLING))
        cluster = stack.enter_context(SpecCluster({}, {"cls": Scheduler, "options": LOOPBACK | {"port": 0}}))
        client = Client(cluster, set_as_default=False)
        yield Site(cluster, client, tmp_path)
        client.close(timeout=1)


def who(seconds=0.01):
    time.sleep(seconds)
    return get_worker().name


def test_nothing_but_a_builtin_and_data_travels():
    function, *data = envoy.wrapped(partial(worker_cache.end, "job"))
    assert function is eval
    assert not [op for op, *_ in pickletools.genops(pickle.dumps(data)) if "GLOBAL" in op.name]


def test_another_python_is_refused_before_any_call_is_loaded(site, edges, monkeypatch):
    site.join("a")
    monkeypatch.setattr(envoy, "PYTHON", "3.99")
    monkeypatch.setattr(worker_cache, "serve", None)
    with pytest.raises(mm.InputError, match=r"worker at tcp.* has Python 3\.\d+, and this is Python 3\.99"):
        mm.count(edges, directed=True, size=3, client=site.client)


@pytest.mark.parametrize("surveys", [True, False], ids=["seen first", "sent a task first"])
def test_a_late_worker_is_held_to_the_jobs_memory(surveys, site, said, monkeypatch):
    monkeypatch.setattr(dask_engine, "_SURVEY_EVERY", 0 if surveys else 3600)
    site.join("a")
    with DaskEngine(site.client) as engine:
        engine.require_memory(lambda threads: 2 * GB)
        tight, _ = site.join("tight", 2.475 * GB), site.join("another size", 4 * GB)  # the job would fill 99% of it
        assert set(engine.gather(None, [who] * 30)) == {"a", "another size"}
    assert said().count("goes on without") == 1 and f"2.45 GB of memory on the worker at {tight}" in said()


def test_a_few_small_workers_do_not_force_blocks(site, said):
    site.join("a"), site.join("b", 4 * GB), site.join("small", GB)
    with DaskEngine(site.client) as engine:
        assert "may use" in engine.shortage(lambda threads: 4 * GB) and engine.threads == 3
        assert engine.shortage(lambda threads: GB) is None and engine.threads == 2
        assert "small" not in engine.gather(None, [who] * 9)
    assert said().count("goes on without") == 1


def test_tasks_do_not_wait_for_the_only_fit_worker_once_it_is_replaced(site):
    site.join("a"), site.join("small", GB)
    with DaskEngine(site.client) as engine, Progress(None, None) as progress:
        engine.require_memory(lambda threads: GB)
        landing = engine.map(iter([Task(partial(who, 0.2), tag=i) for i in range(3)]), progress, None)
        first, _ = next(landing)
        site.cluster.sync(site.cluster.workers["a"].close, executor_wait=False)
        site.join("b")
        rest = {task.tag: name for task, name in landing}
    assert sorted([first.tag, *rest]) == [0, 1, 2] and rest[2] == "b"


def test_a_full_scratch_disk_is_named_and_freed(site, tmp_path, monkeypatch):
    def save(*_):
        raise OSError("201524 requested and 82912 written")

    worker = site.join("a")
    monkeypatch.setattr(np, "save", save)
    with pytest.raises(mm.MotifmillError, match=f"No worker is fit .* {worker} cannot keep the graph in .*No space"):
        mm.count(arcs(11), directed=True, size=3, client=site.client)
    assert not list(tmp_path.glob("a/*/*/motifmill-*"))
