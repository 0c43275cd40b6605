"""Jobs by blocks give the tables that they give whole."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motifmill as mm
from motifmill.graph.plan import Pace
from motifmill.nulls import blocked
from motifmill.runtime import blocks, censuses, replicas
from motifmill.storage.spill import Site
from runtime import rig
from runtime.rig import arcs, on_dask, same, saved_units
from strategies import graphs

ROWS = arcs(3, nodes=150, edges=700)
LABELLED = pl.DataFrame([(u, v, "ab"[(u * v) % 2]) for u, v in ROWS], ["source", "target", "label"], orient="row")
COLOURS = {"edge_label": "label", "node_labels": {u: "xy"[u % 3 == 0] for u in range(150)}}


@pytest.fixture
def cramped(monkeypatch):
    """A call that leaves no room for the whole graph, or for its blocks in memory."""

    def cramp():
        rig.cramp(monkeypatch.setattr)
        monkeypatch.setattr(censuses, "fits_whole", lambda *_: False)
        monkeypatch.setattr(mm.Graph, "network", None)

    return cramp


@settings(max_examples=20)
@given(graphs(most=14), st.booleans(), st.sets(st.integers(2, 5), min_size=1, max_size=2), st.integers(1, 2))
def test_any_blocks_give_the_census(graph, directed, sizes, more):
    graph = mm.load(sorted(graph[1]), directed=directed)
    assert mm.count(graph, size=sizes, blocks=max(sizes) + more).motifs.equals(mm.count(graph, size=sizes).motifs)


@pytest.mark.parametrize(
    "directed,options",
    [
        (True, {"size": 3, **COLOURS}),
        (False, {"size": 4, "method": "formulas", **COLOURS}),
        (True, {"size": 4, "non_induced": True}),
        (False, {"size": 4, "method": "esu"}),
    ],
)
def test_every_exact_counter_serves(directed, options, monkeypatch):
    whole = mm.count(LABELLED, directed=directed, **options)
    cut = mm.count(LABELLED, directed=directed, **options, blocks=5)
    assert cut.info["blocks"] == 5 and cut.motifs.equals(whole.motifs)


@given(graphs(most=14), st.booleans(), st.booleans())
def test_size_3_in_passes(graph, directed, non_induced):
    graph, job = mm.load(sorted(graph[1]), directed=directed), {"size": 3, "non_induced": non_induced}
    whole = mm.count(graph, **job)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "fits_whole", lambda *_: False)
        patch.setattr(blocks.BlockCensus, "_site", Site())
        assert mm.count(graph, **job).motifs.equals(whole.motifs)


def test_non_induced_counts_with_many_labels_need_no_whole_graph(cramped):
    rows, job = LABELLED.head(60).with_columns(label=pl.col("target") % 4), {"directed": True, "size": 4}
    whole = mm.count(rows, **job, edge_label="label", non_induced=True)
    cramped()
    assert mm.count(rows, **job, edge_label="label", non_induced=True).motifs.equals(whole.motifs)


def test_too_many_labels_for_blocks_are_named(said):
    mm.count(LABELLED.with_columns(label=pl.int_range(pl.len())), directed=True, size=2, edge_label="label", blocks=3)
    assert "must be counted whole: its labels allow over 65,536 kinds" in said()


def test_a_long_subset_is_cut_into_shares(monkeypatch):
    whole = mm.count(ROWS, directed=True, size=5, method="formulas")
    monkeypatch.setattr(blocks, "_price", lambda *_: [0.0, 1e-3])
    monkeypatch.setattr(Pace, "task_seconds", lambda *_: 6e-4)
    assert mm.count(ROWS, directed=True, size=5, method="formulas", blocks=6).motifs.equals(whole.motifs)


@pytest.mark.parametrize(
    "options",
    [
        {"directed": True},
        {"directed": True, "null": "switch-free"},
        {"directed": True, "null": "switch-free", **COLOURS},
    ],
)
def test_memory_never_changes_a_run(options, cramped, tmp_path):
    job = {"size": 3, "replicas": 2, "blocks": 3, "swaps_per_edge": 4, **options}
    whole = mm.run(LABELLED, **job)
    cramped()
    cut = mm.run(LABELLED, **job, out=tmp_path)
    assert same(cut, whole) and cut.info["null"] == whole.info["null"] and cut.info["loops"] == whole.info["loops"]
    assert cut.info["blocks"] >= 4 and "blocks" not in whole.info
    assert [file.name for file in (tmp_path / ".motifmill").rglob("*") if file.is_file()] == ["lock"]


def test_a_replica_is_the_same_when_all_threads_draw_it(monkeypatch):
    monkeypatch.setattr(blocked, "FEWEST_PAIRS", 100)
    monkeypatch.setattr(blocked, "default_groups", lambda pairs: 3)
    job = {"directed": True, "replicas": 2}
    alone, drawn = mm.run(ROWS, size=3, **job), mm.randomize(ROWS, **job)
    on_dask(monkeypatch.setattr)
    monkeypatch.setattr(replicas, "_WORTH_SHARING", 0)
    monkeypatch.setattr(replicas.blocked, "BlockChain", counting := Counting(blocked.BlockChain))
    assert same(mm.run(ROWS, size=3, **job, workers=2), alone) and counting.made == 1
    assert mm.randomize(ROWS, **job, workers=2).graphs.equals(drawn.graphs)
    assert alone.info["null"]["calibration"]["blocks"] == 3


class Counting:
    def __init__(self, make):
        self.make, self.made = make, 0

    def __call__(self, *arguments):
        self.made += 1
        return self.make(*arguments)


def test_a_job_by_blocks_resumes(cramped, counted, tmp_path, monkeypatch):
    job = {"directed": True, "size": 4, "replicas": 2, "blocks": 2, "swaps_per_edge": 3}
    whole = mm.run(ROWS, **job)
    cramped()
    monkeypatch.setattr(Pace, "task_seconds", lambda *_: 0.0)
    monkeypatch.setattr(blocks, "_price", lambda *_: [0.01, 0.5])

    def fault(units):
        if any(unit.split("/")[1] == "0" for unit in units):
            raise KeyboardInterrupt

    counted.clear()
    counted.faults = [fault]
    with pytest.raises(KeyboardInterrupt):
        mm.run(ROWS, **job, out=tmp_path)
    kept, counted.faults = saved_units(tmp_path), ()
    counted.clear()
    assert same(mm.run(ROWS, **job, out=tmp_path), whole) and kept and not set(kept) & set(counted)


def test_blocks_are_part_of_a_run_and_not_of_a_count(tmp_path, said):
    mm.count(ROWS, directed=True, size=3, out=tmp_path / "count")
    mm.count(ROWS, directed=True, size=3, blocks=4, memory="2GB", out=tmp_path / "count")
    assert "already holds" in said()
    mm.run(ROWS, directed=True, size=3, replicas=2, out=tmp_path / "run")
    with pytest.raises(mm.InputError, match="its --blocks was not given"):
        mm.run(ROWS, directed=True, size=3, replicas=2, blocks=2, out=tmp_path / "run")


@pytest.mark.parametrize(
    "options,cause",
    [
        ({"memory": "100MB"}, "800MB or more"),
        ({"memory": "lots"}, "such as 8GB"),
        ({"memory": 8}, "such as 8GB"),
        ({"blocks": 5, "sample": 0.1}, "--sample needs the whole network"),
        ({"blocks": 500}, "limit is 200,000"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(mm.InputError, match=cause):
        mm.count(ROWS, directed=True, size=3, **options)


def test_a_command_that_cannot_go_by_blocks_says_what_it_needs(monkeypatch):
    graph = mm.load(ROWS, directed=True)
    graph.info["pairs"] = 10**9
    with pytest.raises(mm.InputError, match=r"needs about \d\d+\.\d+ GB of memory.*larger --memory"):
        mm.orbits(graph, size=3, memory="1GB")
