"""A real scheduler and worker processes on loopback, each with its own scratch folder, and moto's S3."""

import datetime
import gc
import importlib
import os
import sys
import threading
from pathlib import Path

import dask
import polars as pl
import pytest
from distributed import Client

import motifmill as mm
from motifmill.example import planted_network
from motifmill.graph.csr import Part
from motifmill.graph.plan import Plan
from motifmill.runtime import map_reduce, replicas
from motifmill.runtime.dask_engine import DaskEngine
from motifmill.storage.folder import Folder
from runtime.rig import JOB, Processes, arcs, cramp, same, saved_units, until, write_edges

# Each process finds its own working folder here, as each machine finds its own disk under one path.
OWN_DISK = Path("/proc/self/cwd")
own_disks = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")


class Site(Processes):
    def __init__(self, home):
        super().__init__(home)
        self.head = self.scheduler()
        self.workers = {name: self.worker(name, self.head) for name in "ab"}
        self.client = Client(scheduler_file=self.head.file, set_as_default=False)
        self.expect(2)

    def expect(self, count):
        until(lambda: len(self.client.nthreads()) == count)


@pytest.fixture(scope="module")
def site(s3, undisturbed, tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site"))
    yield site
    site.client.close()
    site.close()


@pytest.fixture
def ingested_by_workers(monkeypatch):
    """The stages of ingest that were handed to remote workers."""
    stages, gather_in = [], DaskEngine.gather_in

    def watched(self, folder, title, calls):
        stages.extend([title] * (not self.in_process))
        return gather_in(self, folder, title, calls)

    monkeypatch.setattr(DaskEngine, "gather_in", watched)
    monkeypatch.setattr("motifmill.ingestion.stages._ID_BUCKETS", 2, raising=False)  # moto is slow to answer
    monkeypatch.setattr("motifmill.ingestion.stages.ROWS_IN_MEMORY", 0)
    monkeypatch.setattr("motifmill.readers.joining._MOST_JOINED", 0)
    return stages


def in_two(job, *_):
    return Plan([(Part(0, 5), 0.01), (Part(5, job.graph.info["nodes"]), 0.01)])


def in_pieces(folder, rows):
    for i in range(3):
        write_edges(folder / f"part-{i}.tsv", rows[i::3])
    return folder


def test_ingest_on_the_workers_with_a_shared_folder(site, undisturbed, tmp_path, ingested_by_workers):
    graph = mm.ingest(in_pieces(tmp_path / "in", arcs()), directed=True, out=tmp_path / "store", client=site.client)
    assert graph.fingerprint == undisturbed.info["graph"]["fingerprint"]
    assert len(ingested_by_workers) > 3 and graph.edges.height == len(arcs())
    assert same(mm.run(tmp_path / "store", **JOB, scheduler=site.head.file), undisturbed)


@own_disks
@pytest.mark.parametrize("shared", [True, False], ids=["shared out", "nothing shared"])
def test_a_local_input_is_never_confused_with_a_workers_file(shared, site, tmp_path, monkeypatch, ingested_by_workers):
    monkeypatch.chdir(tmp_path)
    rows = arcs(2 + shared)
    in_pieces(tmp_path / "in", rows)
    for worker in site.workers.values():
        in_pieces(worker.folder / "in", arcs(9))
    with dask.config.set({"temporary-directory": str(OWN_DISK)}):
        out = (tmp_path if shared else OWN_DISK) / "out"
        found = mm.count(OWN_DISK / "in", directed=True, size=3, out=out, client=site.client)
    assert found.motifs.equals(mm.count(rows, directed=True, size=3).motifs)
    assert bool(ingested_by_workers) == shared


@own_disks
def test_workers_with_another_store_of_that_name_are_sent_ours(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(replicas, "make_plan", in_two)
    monkeypatch.setattr(map_reduce, "_LONGEST_WHOLE_REPLICA", 0)
    mm.ingest(arcs(4), directed=True, out=tmp_path / "store")
    mm.ingest(arcs(9), directed=True, out=site.workers["a"].folder / "store")
    few = JOB | {"replicas": 4}
    assert same(mm.run(OWN_DISK / "store", **few, client=site.client), mm.run(arcs(4), **few))


def test_a_query_and_its_weights_reach_the_workers(site):
    edges = planted_network(60).with_columns(w=pl.int_range(pl.len()) % 4)
    options = {"directed": True, "query": "A -> B [w > 1]; B -> C; C.degree > 2", "weight": "w", "intensity": True}
    assert mm.count(edges, **options, client=site.client).motifs.equals(mm.count(edges, **options).motifs)


def test_a_damaged_store_is_reported_by_remote_jobs(site, tmp_path):
    mm.ingest(arcs(5), directed=True, out=tmp_path)
    next(tmp_path.glob("edges.parquet/*")).write_bytes(b"torn")
    with pytest.raises(mm.InputError, match="damaged"):
        mm.count(tmp_path, size=3, client=site.client)


@pytest.fixture
def mounted(site, tmp_path, monkeypatch):
    """A folder that all see as `share`, and by worker the link without which it does not."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "share").mkdir()
    links = {name: worker.folder / "share" for name, worker in site.workers.items()}
    for link in links.values():
        link.symlink_to(tmp_path / "share")
    yield links
    gc.collect()  # temporary folders can be removed only from this working folder
    for link in links.values():
        link.unlink(missing_ok=True)


@own_disks
def test_a_worker_that_lacks_the_folder_writes_nothing(site, mounted, said):
    folder = Folder.at(OWN_DISK / "share")
    with DaskEngine(site.client) as pool:
        assert not pool.reaches(Folder.at(OWN_DISK / "work")) and pool.reaches(folder)
        mounted["b"].unlink()  # as for one that joined since
        assert set(pool.gather_in(folder, "", [os.getpid] * 6)) == {site.workers["a"].pid}
        mounted["a"].unlink()
        with pytest.raises(mm.MotifmillError, match=r"No worker is fit for this job\. .* cannot see .*/share"):
            pool.gather_in(folder, "", [os.getpid])
    assert said().count("cannot see") == 1


@own_disks
@pytest.mark.parametrize("folder", ["shared", "not shared", "lost by one"])
def test_blocks(folder, site, mounted, counted, monkeypatch, said):
    rows, job = arcs(3, 150, 700), {"directed": True, "size": 3, "replicas": 1, "blocks": 3, "swaps_per_edge": 2}
    whole, out = mm.run(rows, **job), OWN_DISK / ("own" if folder == "not shared" else "share")
    cramp(monkeypatch.setattr)
    monkeypatch.setattr("motifmill.graph.plan.Pace.task_seconds", lambda *_: 0.0)
    monkeypatch.setattr("motifmill.runtime.blocks.BlockCensus.tried", lambda *_: [[1e-3, 1e-2]])
    counted.faults = [lambda units: mounted["b"].unlink(missing_ok=True)] * (folder == "lost by one")
    with dask.config.set({"temporary-directory": str(OWN_DISK)}):
        cut = mm.run(rows, **job, out=out, client=site.client)
    assert same(cut, whole) and cut.info["blocks"] == 4
    assert said().count("cannot see") == (folder == "lost by one")


def test_workers_with_too_little_memory_are_refused(site, edges, counted, monkeypatch):
    monkeypatch.setattr(map_reduce, "memory_needed", lambda *arguments: 5 * 10**9)
    with pytest.raises(mm.InputError, match=r"about 5\.45 GB of memory on the worker at tcp.*may use 3\.00 GB"):
        mm.count(edges, directed=True, size=3, client=site.client)
    assert not counted


def test_workers_with_no_motifmill_or_another_are_left_out(site, tmp_path, said):
    (tmp_path / "motifmill").mkdir()
    (tmp_path / "motifmill/__init__.py").touch()
    early, ours = DaskEngine(site.client), {worker.pid for worker in site.workers.values()}
    stranger = site.worker("stranger", site.head, first_on_path=[tmp_path])
    site.expect(3)
    try:
        with early:
            assert set(early.gather(None, [os.getpid] * 12)) <= ours and said().count("has no motifmill") == 1
        (tmp_path / "motifmill/version.py").write_text("__version__ = '0.0.1'")
        site.client.run(importlib.invalidate_caches)
        with DaskEngine(site.client) as pool:
            assert pool.threads == 2 and f"has motifmill 0.0.1, and this is motifmill {mm.__version__}" in said()
    finally:
        stranger.kill()
        site.expect(2)


# The last to use the site, which it leaves with one worker.
def test_s3_with_a_worker_killed_in_mid_run_and_a_late_one(
    site, s3, bucket, tmp_path, small_tasks, counted, ingested_by_workers
):
    rows, job = arcs(6), JOB | {"replicas": 50}
    expected = mm.run([(f"n{u}", f"n{v}") for u, v in rows], **job)
    counted.clear()
    s3.put(f"{in_pieces(tmp_path / 'in', rows)}/", f"{bucket}/in/", recursive=True)
    with dask.config.set({"temporary-directory": str(tmp_path)}):
        mm.ingest(f"{bucket}/in", directed=True, out=f"{bucket}/store", scheduler=site.head.file)
    assert len(ingested_by_workers) > 3

    def fault(units):
        """Both first workers die, so the job is finished by one that has no keys for the bucket."""
        if len(units) >= 8 and "a" in site.workers:
            site.workers.pop("a").kill()
            site.workers["late"] = site.worker("late", site.head, AWS_ACCESS_KEY_ID="", AWS_SECRET_ACCESS_KEY="")
        elif len(units) >= 30:
            site.workers["b"].kill()

    counted.faults = [fault]
    mm.run(f"{bucket}/store", **job, out=f"{bucket}/out", scheduler=site.head.file)
    assert same(mm.open(f"{bucket}/out"), expected) and len(counted) == len(set(counted))
    fingerprint = expected.info["graph"]["fingerprint"]
    assert len(list(site.workers["late"].folder.glob(f"scratch/*/*/motifmill-csr-*{fingerprint}"))) == 1


def certificate(folder):
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test"), datetime.timedelta(1)
    signed = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    (folder / "cert.pem").write_bytes(signed.public_bytes(pem))
    (folder / "key.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return {"tls_ca_file": folder / "cert.pem", "tls_cert": folder / "cert.pem", "tls_key": folder / "key.pem"}


def test_tls_a_cluster_with_no_worker_yet_and_a_lost_scheduler(
    edges, undisturbed, processes, tmp_path, small_tasks, counted, said
):
    tls = certificate(tmp_path)
    flags = [each for name, file in tls.items() for each in (f"--{name.replace('_', '-')}", file)]
    head = processes.scheduler("--protocol", "tls", *flags)
    address = Folder.at(processes.home).json("scheduler.json")["address"]
    assert address.startswith("tls://127.0.0.1:")
    with pytest.raises(mm.InputError, match="needs --tls-ca-file"):
        mm.run(edges, **JOB, scheduler=address)

    def join_late():
        until(lambda: "Waiting for the cluster" in said())
        processes.worker("late", head, "--protocol", "tls", *flags)

    threading.Thread(target=join_late, daemon=True).start()
    counted.faults = [lambda units: len(units) >= 8 and head.kill()]
    with pytest.raises(mm.MotifmillError, match="scheduler was lost"):
        mm.run(edges, **JOB, **tls, scheduler=address, out=tmp_path / "out")
    kept, counted.faults = saved_units(tmp_path / "out"), ()
    assert sorted(kept) == sorted(counted)
    counted.clear()
    result = mm.run(edges, **JOB, out=tmp_path / "out")
    assert same(result, undisturbed) and not set(kept) & set(counted)
    assert not any(name.startswith("tls") for name in result.info["options"])
