"""What a release stored opens in every later one. If a test here fails, mend the reader and not the files."""

import shutil
from pathlib import Path

import polars as pl
import pytest

import motifmill as mm
import naive
from runtime.rig import same, saved_units, visible


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name)
def home(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


def census(table):
    return {int(motif): count for motif, count in table.select("motif", "count").rows() if count}


def afresh(home, size, replicas):
    return mm.run(mm.load(home / "store").edges, directed=True, size=size, replicas=replicas, seed=1)


def test_a_store_is_an_input(home):
    graph = mm.load(home / "store")
    assert graph.directed and (graph.nodes.height, graph.edges.height) == (23, 43)
    assert mm.load(graph.edges, directed=True).fingerprint == graph.fingerprint
    assert census(mm.count(home / "store", size=4).motifs) == naive.census(graph.edges.rows(), 4)


def test_a_result_opens_whole(home):
    result, before = mm.open(home / "finished"), visible(home / "finished")
    assert result.tables == ["motifs", "replicas"] and set(result.replicas["replica"]) == set(range(6))
    assert census(result.motifs) == naive.census(mm.load(home / "store").edges.rows(), 3)
    for motif, mean in result.motifs.select("motif", "null_mean").rows():
        assert result.replicas.filter(motif=motif)["count"].sum() / 6 == pytest.approx(mean)
    assert result.motifs.equals(pl.read_parquet(home / "finished/motifs.parquet"))
    assert visible(home / "finished") == before


def test_a_result_can_be_shown(home):
    mm.report(home / "finished")
    assert "6 random networks" in (home / "finished/report.html").read_text(encoding="utf-8")
    assert mm.compare([home / "finished"] * 2).correlations["correlation"].to_list() == pytest.approx([1])
    assert "38" in mm.export(home / "finished", format="mfinder")


def test_a_store_is_not_made_again(home):
    before = visible(home / "store")
    mm.ingest(mm.load(home / "store").edges, directed=True, out=home / "store")
    assert visible(home / "store") == before


@pytest.mark.parametrize(
    ("name", "size", "replicas"),
    [("finished", 3, 6), ("finished", 3, 9), ("among-replicas", 3, 12), ("in-the-census", 5, 2)],
)
def test_replicas_of_an_earlier_chain_are_drawn_again(name, size, replicas, home, caplog):
    job = {"size": size, "replicas": replicas, "seed": 1, "out": home / name}
    assert same(mm.run(home / "store", **job), afresh(home, size, replicas))
    assert "computed again" in caplog.text and not saved_units(home / name)
    caplog.clear()
    before = visible(home / name)
    mm.run(home / "store", **job)
    assert "computed again" not in caplog.text and visible(home / name) == before


def test_a_store_that_lacks_what_is_now_asked_for_is_made_again(home):
    edges = mm.load(home / "store").edges.with_columns(n=2)
    assert mm.ingest(edges, directed=True, weight="n", out=home / "store").edges["weight"].sum() == 86
