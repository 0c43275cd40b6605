"""Jobs too large are refused before the work, and those that fit are not."""

import hashlib
import itertools
import random
import shutil
from types import SimpleNamespace

import networkx as nx
import polars as pl
import pytest

import motifmill as mm
from motifmill.census.crowding import fewest_classes
from motifmill.census.reduction import Census
from motifmill.matching import reductions
from motifmill.patterns.colourings import Palette
from motifmill.runtime import listing
from motifmill.storage import checkpoints
from runtime.rig import on_dask

CLIQUE = list(itertools.combinations(range(60), 2))


def taken(folder):
    return sum(file.stat().st_size for file in folder.rglob("*.parquet"))


def disk_of(monkeypatch, folder, size):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=int(size - taken(folder))))


@pytest.mark.parametrize("name", [int, lambda v: hashlib.sha256(bytes([v])).hexdigest()])
def test_the_disk_that_instances_need_is_measured(name, tmp_path, monkeypatch):
    def listed(folder):
        return mm.instances([(name(u), name(v)) for u, v in CLIQUE], directed=False, motif="G8", out=tmp_path / folder)

    listed("first")
    need = taken(tmp_path / "first")
    disk_of(monkeypatch, tmp_path / "second", 2 * need)
    assert listed("second").info["rows"] == 60 * 59 * 58 * 57 // 24
    disk_of(monkeypatch, tmp_path / "third", need / 2)
    with pytest.raises(mm.InputError, match="of disk"):
        listed("third")


def test_a_resumed_table_needs_no_second_room_for_its_parts(tmp_path, monkeypatch):
    save, saved = checkpoints.Checkpoints.save, []

    def interrupted(self, part):
        saved.append(part)
        if len(saved) == 10:
            raise OSError("unplugged")
        return save(self, part)

    on_dask(monkeypatch.setattr)
    monkeypatch.setattr(reductions, "ROWS_PER_PART", 40_000)
    monkeypatch.setattr(checkpoints.Checkpoints, "save", interrupted)
    options = {"directed": False, "motif": "G8", "workers": 1, "out": tmp_path}
    with pytest.raises(OSError, match="unplugged"):
        mm.instances(CLIQUE, **options)
    disk_of(monkeypatch, tmp_path, 1.1 * taken(tmp_path))
    monkeypatch.setattr(listing, "_row_bytes", lambda *_: taken(tmp_path) / 500_000)
    assert mm.instances(CLIQUE, **options).instances.height == 487_635


@pytest.mark.parametrize("command", [mm.count, mm.run, mm.estimate])
@pytest.mark.parametrize(("directed", "size", "labels"), [(True, 8, 0), (False, 12, 0), (True, 6, 9)])
def test_too_many_non_induced_classes_are_refused_before_the_census(command, directed, size, labels, monkeypatch):
    monkeypatch.delattr(Census, "plan")
    draw = random.Random(0).randint
    rows = [(u, v, str(draw(0, labels))) for u, v in nx.gnp_random_graph(30, 0.8, 0, directed).edges]
    edges = pl.DataFrame(rows, ["source", "target", "kind"], orient="row")
    with pytest.raises(mm.InputError, match=f"classes of size {size}"):
        command(edges, directed=directed, size=size, non_induced=True, edge_label="kind" if labels else None)


@pytest.mark.parametrize(("directed", "size"), [(True, 4), (False, 6), (False, 9)])
def test_the_probe_never_claims_more_classes_than_there_are(directed, size):
    graph = mm.load(nx.gnp_random_graph(9, 0.4, 1, directed))
    classes = mm.count(graph, size=size, non_induced=True).motifs.height
    assert classes / 10 < fewest_classes(graph.network(), size, Palette()) <= classes
