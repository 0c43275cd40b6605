"""What a release stored opens in every later one. If a test here fails, mend the reader and not the files."""

import shutil
from pathlib import Path

import pytest

import motifmill as mm
import naive
from motifmill.storage.checkpoints import Checkpoints
from runtime.rig import same, saved_units, visible


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name)
def home(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


@pytest.fixture
def computed(monkeypatch):
    """The units of work that are done anew."""
    units, save = [], Checkpoints.save
    monkeypatch.setattr(Checkpoints, "save", lambda self, part: units.extend(part.units) or save(self, part))
    return units


def census(table):
    return {int(motif): count for motif, count in table.select("motif", "count").rows() if count}


def afresh(home, result, size):
    """The same job from the bare edges. A later pilot may choose another length of chain."""
    length, replicas = result.info["null"]["swaps_per_edge"], result.info["options"]["replicas"]
    edges = mm.load(home / "store").edges
    return mm.run(edges, directed=True, size=size, replicas=replicas, seed=1, swaps_per_edge=length)


def test_a_store_is_an_input(home):
    graph = mm.load(home / "store")
    assert graph.directed and (graph.nodes.height, graph.edges.height) == (23, 43)
    assert mm.load(graph.edges, directed=True).fingerprint == graph.fingerprint
    assert census(mm.count(home / "store", size=4).motifs) == naive.census(graph.edges.rows(), 4)


def test_a_result_opens_whole_and_is_not_computed_again(home, computed):
    result, before = mm.open(home / "finished"), visible(home / "finished")
    assert result.tables == ["motifs", "replicas"] and set(result.replicas["replica"]) == set(range(6))
    assert census(result.motifs) == naive.census(mm.load(home / "store").edges.rows(), 3)
    for motif, mean in result.motifs.select("motif", "null_mean").rows():
        assert result.replicas.filter(motif=motif)["count"].sum() / 6 == pytest.approx(mean)
    assert same(mm.run(home / "store", size=3, replicas=6, seed=1, out=home / "finished"), result)
    assert not computed and visible(home / "finished") == before


def test_a_result_can_be_shown(home):
    mm.report(home / "finished")
    assert "6 random networks" in (home / "finished/report.html").read_text(encoding="utf-8")
    assert mm.compare([home / "finished"] * 2).correlations["correlation"].to_list() == pytest.approx([1])
    assert "38" in mm.export(home / "finished", format="mfinder")


def test_a_result_grows(home, computed):
    grown = mm.run(home / "store", size=3, replicas=9, seed=1, out=home / "finished")
    assert {int(unit.split("/")[1]) for unit in computed} == {6, 7, 8}
    assert same(grown, afresh(home, grown, 3))


@pytest.mark.parametrize(("name", "size", "replicas"), [("among-replicas", 3, 12), ("in-the-census", 5, 2)])
def test_checkpoints_resume(name, size, replicas, home, computed):
    kept = saved_units(home / name)
    resumed = mm.run(home / "store", size=size, replicas=replicas, seed=1, out=home / name)
    assert kept and computed and not set(kept) & set(computed)
    assert len({unit.split("/")[0] for unit in kept + computed}) == 1  # one plan, so the kept parts were used
    assert same(resumed, afresh(home, resumed, size))
