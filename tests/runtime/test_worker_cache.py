"""A worker's scratch disk does not fill up over many jobs."""

import errno
import fcntl
import os

import motifmill as mm
from motifmill.runtime import worker_cache
from runtime.rig import arcs


def test_workers_keep_few_graphs_and_no_stores_that_they_were_sent(tmp_path):
    homes = [tmp_path / "a", tmp_path / "b"]
    worker_cache.receive("of-a-stopped-job", str(homes[0]), "nodes.parquet", b"")
    os.utime(next(homes[0].iterdir()), (0, 0))
    for seed in range(4):
        graph = mm.load(arcs(seed), directed=True)
        for home in homes:
            for name in graph.address().info["files"]:
                worker_cache.receive(graph.fingerprint, str(home), name, graph.folder.read(name))
        for home in homes:
            assert (worker_cache._mapped(graph, home).network().csr.neighbour == graph.network().csr.neighbour).all()
    assert [path.name.split("-")[1] for path in tmp_path.glob("*/*")] == ["csr", "csr"]


def test_a_scratch_disk_needs_no_flock(tmp_path, monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    graph = mm.ingest(arcs(), directed=True, out=tmp_path / "store")
    (home := tmp_path / "worker").mkdir()
    monkeypatch.setattr(fcntl, "flock", flock)
    assert (worker_cache._mapped(graph, home).network().csr.neighbour == graph.network().csr.neighbour).all()
