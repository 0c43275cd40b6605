"""Every engine, and every cut, gives the same tables. A small job needs neither Dask nor a disk."""

import logging
import subprocess
import sys

import networkx as nx
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import motifmill as mm
from motifmill.example import planted_network
from motifmill.notices import log, quietly
from motifmill.runtime import map_reduce
from motifmill.runtime.dask_engine import DaskEngine
from motifmill.storage import tables
from runtime.rig import JOB, in_thirds, on_dask, same
from strategies import graphs

JOBS = {
    "census": ("count", {"size": [2, 3, 4, 5]}),
    "enumeration": ("count", {"size": 4, "method": "esu", "non_induced": True}),
    "sample": ("run", {"size": [2, 4], "sampler": "edge", "samples": 200, "replicas": 3}),
    "disjoint": ("run", {"size": [3, 4], "min_disjoint": 2, "replicas": 3}),
    "replicas": ("run", {"size": [3, 5], "replicas": 5, "score": "concentration"}),
    "graphs": ("randomize", {"replicas": 4}),
    "orbits": ("orbits", {"size": 4}),
    "edge orbits": ("orbits", {"size": 4, "edges": True}),
    "matches": ("instances", {"motif": "a-b b-c"}),
    "pairs": ("adjacency", {"motif": "a-b b-c c-d"}),
    "triangles": ("cores", {}),
}


CIRCUITS = {
    "motifs": ("run", {"motif": ["fan-out", "bi-fan", "4-node fan-in"], "null": "erdos-renyi", "replicas": 3}),
    "query": ("run", {"query": "A -> B [w > 0]; A -> C; A -> D; C.degree > 2", "replicas": 3}),
    "weights": ("run", {"size": 3, "intensity": True, "replicas": 3}),
    "matches": ("instances", {"query": "A -> B [w > 1]; B -- C"}),
}


def as_networkx(nodes, arcs, directed):
    graph = nx.empty_graph(nodes, nx.DiGraph if directed else nx.Graph)
    graph.add_edges_from(arcs)
    return graph


def perform(job, graph, **more):
    command, options = JOBS[job]
    if graph.directed and "motif" in options:
        options = options | {"motif": options["motif"].replace("-", "->")}
    return getattr(mm, command)(graph, **options, **more)


@pytest.mark.parametrize("job", JOBS)
@settings(max_examples=6)
@given(graphs(least=5), st.booleans())
def test_the_calling_thread_and_dask_agree(job, graph, directed):
    graph = mm.load(as_networkx(*graph, directed))
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(DaskEngine, "__enter__")
        expected = perform(job, graph, workers=1)
    with pytest.MonkeyPatch.context() as patch:
        in_thirds(patch.setattr)
        patch.setattr(map_reduce, "_FEWEST_ROWS_TO_COMBINE", 1)
        found = perform(job, graph, workers=2)
    assert found.tables == expected.tables
    for name in expected.tables:
        assert_frame_equal(found.table(name), expected.table(name), check_exact=True)


@pytest.mark.parametrize("job", CIRCUITS)
def test_they_agree_on_circuits(job, monkeypatch):
    graph = mm.load(planted_network(60).with_columns(w=pl.int_range(pl.len()) % 4), directed=True, weight="w")
    command, options = CIRCUITS[job]
    expected = getattr(mm, command)(graph, **options, workers=1)
    in_thirds(monkeypatch.setattr)
    found = getattr(mm, command)(graph, **options, workers=2)
    for name in expected.tables:
        assert_frame_equal(found.table(name), expected.table(name), check_exact=True)


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("nodes", [0, 4])
@pytest.mark.parametrize("directed", [False, True])
def test_a_graph_with_no_edges_has_nothing_to_count(job, nodes, directed, tmp_path):
    result = perform(job, mm.load(as_networkx(nodes, [], directed)), out=tmp_path)
    table = mm.open(tmp_path).table(result.tables[0])
    assert table.height == nodes * (job == "orbits")
    assert not table.select(pl.col("^o[0-9]+$")).to_numpy().any()


@pytest.mark.parametrize("network", [[], [(1, 1)], pl.DataFrame(schema={"source": pl.Int64, "target": pl.Int64})])
def test_an_empty_list_has_an_empty_census(network):
    assert mm.count(network, directed=True, size=3).motifs.shape == (0, 6)


@pytest.mark.parametrize("keep", [False, True])
def test_a_long_table_of_replicas_stays_in_parts_and_grows(
    keep, edges, undisturbed, tmp_path, small_tasks, monkeypatch
):
    out = tmp_path if keep else None
    mm.run(edges, **JOB | {"replicas": 5}, out=out)
    monkeypatch.setattr(tables, "_MOST_GATHERED", 0)
    mm.run(edges, **JOB | {"replicas": 10}, out=out)
    result = mm.run(edges, **JOB, out=out)
    assert {type(chunk) for chunk in result.chunks("replicas")} == {tables.StoredFile}
    assert same(result, undisturbed) and result.info["null"] == undisturbed.info["null"]
    assert not keep or pl.read_parquet(tmp_path / "replicas.parquet").equals(undisturbed.replicas)


def python(script, *arguments):
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done


def test_a_small_job_needs_no_dask_and_no_disk(tmp_path):
    script = """
import os, sys, tempfile, motifmill as mm
tempfile.tempdir = sys.argv[1]
graph = mm.load([(i, (i + 1) % 9) for i in range(9)], directed=True)
held = mm.run(graph, size=3, replicas=20), mm.orbits(graph, size=3), mm.instances(graph, motif="chain")
print(held[0].motifs["count"].sum(), "dask" in sys.modules, os.listdir(tempfile.tempdir))
"""
    assert python(script, tmp_path).stdout == "9 False []\n"


def test_a_forked_process_can_work(tmp_path):
    script = """
import multiprocessing, sys, motifmill as mm
graph = mm.load([(i, (i + 1) % 300_000) for i in range(300_000)], directed=True)
def job(size):
    try:
        return mm.run(graph, size=size, replicas=2, out=f"{sys.argv[1]}/{size}").replicas["count"].sum()
    except mm.InputError:
        return "refused"
print(job(2), *multiprocessing.get_context("fork").Pool(1).map(job, [3, 1, 2]))
"""
    assert python(script, tmp_path).stdout.split()[::2] == ["600000", "refused"]
    assert mm.open(tmp_path / "3").motifs["count"].sum() == 300_000


def test_a_fork_is_safe_whoever_used_polars():
    script = """
import multiprocessing, polars as pl, motifmill as mm
pl.DataFrame({"a": range(100_000)}).sort("a")
def job(_):
    return mm.load([(1, 2), (2, 3)], directed=True).edges.height
print(*multiprocessing.get_context("fork").Pool(1).map(job, [0]))
"""
    assert python(script).stdout == "2\n"


@pytest.mark.parametrize("cut", [False, True])
def test_sampled_replicas_may_have_no_hits(cut, monkeypatch):
    in_thirds(monkeypatch.setattr, replicas=cut)
    on_dask(monkeypatch.setattr, one_replica_a_task=True)
    result = mm.run(planted_network(100), directed=True, size=[3, 4], sample=2e-5, replicas=20)
    assert result.replicas.columns == ["replica", "size", "motif", "count"] and "count_se" in result.motifs.columns
    assert result.replicas["replica"].n_unique() < 20


def test_a_programs_logging_is_left_alone():
    script = """
import logging, sys, motifmill as mm
from motifmill.runtime import job
job.QUICK = -1
mm.count([(1, 2)], directed=True, size=2)
logging.basicConfig(stream=sys.stdout, format="%(name)s %(levelname)s")
mm.run([(1, 2)], directed=True, size=2, replicas=2, workers=1)
logging.getLogger("mine").warning("still heard")
logging.getLogger().setLevel(logging.INFO)
mm.count([(1, 2)], directed=True, size=2, workers=3)
"""
    done = python(script)
    assert done.stdout.splitlines() == ["motifmill WARNING", "mine WARNING", "motifmill INFO", "motifmill INFO"]
    assert done.stderr.count("Directed: 2 nodes") == 1 and "distributed" not in done.stderr


def test_quiet_calls_that_overlap_leave_notices_on(caplog):
    caplog.set_level(logging.INFO)
    first, second = quietly(True), quietly(True)
    first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
    log.info("hidden")
    second.__exit__(None, None, None)
    log.info("shown")
    assert caplog.messages == ["shown"]


def test_a_job_of_years_is_refused(monkeypatch):
    dense = mm.load(nx.gnp_random_graph(400, 0.2, 0))
    for command in (mm.count, mm.run):
        with pytest.raises(mm.InputError, match=r"years.*limit is 60 days.*--sample"):
            command(dense, size=12)


def test_a_census_whose_classes_cannot_fit_is_refused_before_it_starts(monkeypatch):
    monkeypatch.setattr("motifmill.memory.free_memory", lambda: 3e8)
    monkeypatch.setattr(map_reduce, "_Work", None)
    with pytest.raises(mm.InputError, match=r"classes or more would need.*--sample"):
        mm.count(nx.gnp_random_graph(150, 0.1, 0, directed=True), size=8, workers=1)


def test_classes_that_outgrow_their_forecast_stop_the_census(monkeypatch):
    in_thirds(monkeypatch.setattr)
    monkeypatch.setattr("motifmill.census.reduction.BYTES_PER_CLASS", 10**12)
    with pytest.raises(mm.InputError, match="classes or more would need"):
        mm.count(planted_network(100), directed=True, size=5)


def test_a_table_of_replicas_that_cannot_fit_is_refused_at_its_first_part(edges, tmp_path, monkeypatch):
    on_dask(monkeypatch.setattr, one_replica_a_task=True)
    monkeypatch.setattr("motifmill.runtime.room._free_disk", lambda job: 10**6)
    with pytest.raises(mm.InputError, match="fewer --replicas"):
        mm.run(edges, **JOB | {"replicas": 100_000}, out=tmp_path)


def test_the_forecast_of_classes_is_near_and_never_above_those_that_exist():
    from motifmill.census.esu import Esu
    from motifmill.census.sampling.classes import expected_classes

    graph = mm.load(nx.gnp_random_graph(70, 0.08, 1, directed=True))
    classes = mm.count(graph, size=7).motifs.height
    assert classes / 2 < expected_classes(Esu(7, True), graph.network(), seconds=0.05) < 2 * classes
    dense = mm.load(nx.gnp_random_graph(300, 0.3, 1, directed=True)).network()
    assert expected_classes(Esu(6, True), dense, 1000, 0.05) <= 1_530_843
