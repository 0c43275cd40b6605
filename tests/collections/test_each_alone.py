"""Each network of a collection gets the rows that it would get alone, whichever way it is given and worked on."""

import gzip
import shutil

import igraph
import networkx as nx
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import motifmill as mm
from motifmill.cli import invoke
from motifmill.runtime import members
from motifmill.storage.checkpoints import decode

TYPES = {str(node): "ab c"[node % 4] + "x" * (node == 11) for node in range(40) if node % 4 != 2}


def networks(seed, count=6, most=40):
    """Of many densities, each with a palette of its own. One has two sides, and one has only a loop."""
    random, frames = np.random.default_rng(seed), []
    for i in range(count):
        ends = random.integers(random.integers(5, 14), size=(2, random.integers(6, most)))
        ends[1] += 20 * (i == 1)
        kinds = random.choice(["+", "-", "z z", "0"][i % 3 :], ends.shape[1])
        frames.append(pl.DataFrame({"web": f"w{i}", "source": ends[0], "target": ends[1], "kind": kinds}))
    frames.append(frames[0].head(1).with_columns(web=pl.lit("loop"), source=0, target=0))
    return pl.concat(frames, how="vertical_relaxed").cast(pl.String).sample(fraction=1, shuffle=True, seed=seed)


def assert_as_alone(command, table, names, **options):
    options |= {"source": "source", "target": "target", "quiet": True}
    found = command(table, by="web", **options)
    assert found.networks["network"].to_list() == sorted(table["web"].unique())
    for (web,), rows in table.filter(pl.col("web") != "loop").group_by("web"):
        alone = command(rows, **{key: value for key, value in options.items() if key != "client"})
        for name in names:
            assert_frame_equal(found.of_network(web).table(name), alone.table(name), check_exact=True)
    return found


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    "colours", [{}, {"edge_label": "kind"}, {"node_labels": TYPES}, {"edge_label": "kind", "node_labels": TYPES}]
)
def test_counts(directed, colours):
    found = assert_as_alone(mm.count, networks(len(colours)), ["motifs"], directed=directed, size=[2, 3, 5], **colours)
    assert found.networks.row(0) == ("loop", 1, 0)


def test_the_trie_overflows_and_small_networks_lie_among_others(monkeypatch):
    table = networks(1, 4, 150).with_columns(kind=pl.int_range(pl.len()).cast(pl.String))
    assert_as_alone(mm.count, table, ["motifs"], directed=True, size=6, edge_label="kind")
    monkeypatch.setattr("motifmill.runtime.collections._FEW_SUBGRAPHS", 100)
    assert_as_alone(mm.count, networks(2), ["motifs"], directed=False, size=[3, 4])


@pytest.mark.parametrize("options", [{"non_induced": True}, {"frequency": "edge-disjoint"}, {"min_disjoint": 2}])
def test_other_ways_to_count(options):
    assert_as_alone(mm.count, networks(3, 3), ["motifs"], directed=True, size=3, **options)


@pytest.mark.parametrize("options", [{"directed": False}, {"directed": True, "edge_label": "kind", "seed": 3}])
@pytest.mark.parametrize("large", [1e-4, members.LARGE])
def test_runs(options, large, monkeypatch):
    monkeypatch.setattr(members, "LARGE", large)
    found = assert_as_alone(mm.run, networks(4, 3), ["motifs", "replicas"], size=3, replicas=20, **options)
    assert found.networks["two_mode"].to_list() == [False, False, not options["directed"], False]


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("edges", [False, True])
def test_orbits(directed, edges, monkeypatch):
    monkeypatch.setattr("motifmill.runtime.collections._SMALL_ORBITS", 12)
    assert_as_alone(mm.orbits, networks(5), ["orbits", "legend"], directed=directed, size=4, edges=edges)


def test_only_a_network_that_mirrors_its_weights_counts_them_once():
    rows = [("both", 1, 2, 2), ("both", 2, 1, 2), ("both", 2, 3, 3), ("both", 3, 2, 3)]
    rows += [("sum", 1, 2, 2), ("sum", 2, 1, 2), ("sum", 2, 3, 3)]
    table = pl.DataFrame(rows, ["web", "source", "target", "w"], orient="row")
    found = assert_as_alone(mm.count, table, ["motifs"], directed=False, size=2, weight="w", min_weight=3)
    assert found.networks["edges"].to_list() == [1, 2]


def test_remote_workers_and_resuming(tmp_path, monkeypatch):
    from distributed import Client

    monkeypatch.setattr(members, "LARGE", 0.0327)
    table, options = networks(6, 4), {"directed": True, "size": 3, "replicas": 20, "node_labels": TYPES, "by": "web"}
    expected = mm.run(table.drop("kind"), **options)
    cluster = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None, "n_workers": 1}
    with Client(**cluster, set_as_default=False) as client:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(
                "motifmill.runtime.job.Job.publish", lambda *_, **__: (_ for _ in ()).throw(KeyboardInterrupt)
            )
            mm.run(table.drop("kind"), **options, client=client, out=tmp_path)
        kept = [decode(file.read_bytes()).units[0] for file in tmp_path.rglob("parts/*/*.parquet")]
        assert {"@" in unit for unit in kept} == {False, True}
        monkeypatch.setattr("motifmill.storage.checkpoints.Checkpoints.save", None)  # nothing is left to do
        found = mm.run(table.drop("kind"), **options, client=client, out=tmp_path)
    assert found.motifs.equals(expected.motifs) and found.replicas.equals(expected.replicas)


def test_files_graphs_and_stores(tmp_path):
    graphs = [nx.gnp_random_graph(9, 0.4, seed) for seed in range(3)] + [nx.empty_graph(2), nx.empty_graph(0)]
    expected = mm.count(graphs, size=[3, 4])
    assert expected.networks["nodes"].to_list() == [9, 9, 9, 2, 0]
    assert expected.of_network(1).motifs.equals(mm.count(graphs[1], size=[3, 4]).motifs)
    others = (
        list(map(igraph.Graph.from_networkx, graphs)),
        list(map(mm.load, graphs[:4])),
        [list(g.edges) for g in graphs],
    )
    for given in others:
        assert mm.count(given, size=[3, 4], directed=False).motifs.equals(expected.motifs)
    (tmp_path / "in").mkdir()
    for name, graph in zip(["a.1.tsv.gz", "a.2.tsv.gz", "a.10.tsv.gz", "empty.tsv.gz"], graphs):
        nx.write_edgelist(graph, tmp_path / "in" / name, data=False)
    mm.ingest(tmp_path / "in", each=True, directed=False, out=tmp_path / "store")
    found = mm.count(tmp_path / "store", size=[3, 4])
    assert found.networks["network"].to_list() == ["a.1", "a.2", "a.10", "empty"]
    assert found.motifs.drop("network").equals(expected.motifs.drop("network"))
    with pytest.raises(mm.InputError, match="holds many networks"):
        mm.cores(tmp_path / "store")


def test_node_labels_of_each_network():
    graphs = {"one": nx.path_graph(2), "two": nx.path_graph(2)}
    rows = [("one", 0, "C"), ("one", 1, "C"), ("two", 0, "O"), ("two", 1, "N")]
    for name, node, label in rows:
        graphs[name].nodes[node]["element"] = label
    for labels in ("element", pl.DataFrame(rows, ["network", "node", "label"], orient="row")):
        assert mm.count(graphs, size=2, node_labels=labels).motifs["labels"].to_list() == ["0:C 1:C", "0:N 1:O"]


def test_a_tu_set(tmp_path):
    parts = {"A": "1, 2\n2, 1\n2, 3\n3, 2\n5, 6\n6, 5\n", "graph_indicator": "1\n1\n1\n2\n3\n3\n"}
    parts |= {"node_labels": "0\n1\n0\n0\n2\n2\n", "edge_labels": "0\n0\n1\n1\n0\n0\n", "graph_labels": "1\n-1\n1\n"}
    (folder := tmp_path / "SET").mkdir()
    for part, text in parts.items():
        (folder / f"SET_{part}.txt.gz").write_bytes(gzip.compress(text.encode()))
    for given in (folder, shutil.make_archive(str(folder), "zip", tmp_path, "SET")):
        found = mm.count(given, size=2)
        assert found.networks.rows() == [(1, "1", 3, 2), (2, "-1", 1, 0), (3, "1", 2, 1)]
        assert found.motifs["labels"].to_list() == ["0:0 1:1 0--1:0", "0:0 1:1 0--1:1", "0:2 1:2 0--1:0"]
    for text, cause in [
        ("1, 4\n", "different graphs"),
        ("1, 9\n", "past the 6"),
        ("1 x\n", "line 1"),
        ("1, 2\n", "6 lines"),
    ]:
        (folder / "SET_A.txt.gz").write_bytes(gzip.compress(text.encode()))
        with pytest.raises(mm.InputError, match=cause):
            mm.count(folder, size=2)


def test_molecules(tmp_path):
    (tmp_path / "m.csv").write_text("name,smiles\nnitrile,CC#N\nbroken,C1CC\nblank,\nbenzene,c1ccccc1\nwater,O\n")
    found = mm.count(tmp_path / "m.csv", smiles="smiles", by="name", size=2)
    assert found.networks.rows() == [("nitrile", 3, 2), ("benzene", 6, 6), ("water", 1, 0)]
    assert "broken, blank" in found.info["graph"]["remarks"][0]
    bonds = [("0:C 1:C 0--1:single", 1), ("0:C 1:N 0--1:triple", 1), ("0:C 1:C 0--1:aromatic", 6)]
    assert found.motifs.select("labels", "count").rows() == bonds
    assert mm.count(tmp_path / "m.csv", smiles=2, size=2).networks["network"].to_list() == [1, 4, 5]
    (tmp_path / "m.smi").write_text("CCO ethanol\nO water\n")
    assert mm.count(tmp_path / "m.smi", smiles=1, by=2, size=2).networks["network"].to_list() == ["ethanol", "water"]


def test_ids_are_repaired_and_doubted_as_they_are_alone(tmp_path):
    (tmp_path / "a.csv").write_text("web,source,target\nx,1,2\nx,2.0,3\nx,NA,3\ny,1,2\n")
    assert mm.count(tmp_path / "a.csv", by="web", directed=True, size=2).networks.rows() == [("x", 3, 2), ("y", 2, 1)]
    (tmp_path / "b.csv").write_text("source,target\n" + "".join(f"{name},NA\n" for name in "abcdef") + "a,b\n")
    with pytest.raises(mm.InputError, match="--missing NA"):
        mm.count(tmp_path / "b.csv", each=True, directed=True, size=2)


@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiDiGraph])
def test_plain_graphs_are_read_as_any_others(kind, monkeypatch):
    frames = networks(8).cast({"source": int, "target": int}).sort("web").partition_by("web")
    graphs = [kind([(u, v, {"kind": label}) for _, u, v, label in rows.rows()]) for rows in frames]
    for graph in graphs:
        graph.add_nodes_from([(0, {"role": "a"}), (99, {"role": "b"})])
    options = {"edge_label": "kind", "node_labels": "role"}
    for given in (graphs, list(map(igraph.Graph.from_networkx, graphs))):
        with monkeypatch.context() as patch:
            patch.setattr("motifmill.ingestion.collections._from_sources", None)
            quick = mm.load(given, **options)
        with monkeypatch.context() as patch:
            patch.setattr("motifmill.ingestion.collections.plain_graphs", lambda *_: None)
            assert mm.load(given, **options).fingerprint == quick.fingerprint


@pytest.mark.parametrize(
    "options,cause",
    [
        ({"by": "nest"}, "--by: .* no column 'nest'"),
        ({"by": "web", "each": True}, "neither --by"),
        ({"by": "web", "time_limit": 5}, "for one network"),
        ({"smiles": "kind"}, "no direction"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(mm.InputError, match=cause):
        mm.count(networks(0), size=3, directed=True, **options)


def test_a_batch_draws_only_dated_networks_over_time(tmp_path):
    from motifmill.views.timelines import timelines

    for name, (_, rows) in zip(
        ["lake", "marsh", "bay-2020", "bay-2021"], networks(7).filter(pl.col("web") != "loop").group_by("web")
    ):
        rows.select("source", "target").write_csv(tmp_path / f"{name}.csv")
    (tmp_path / "jobs.toml").write_text(
        'out = "out"\n[defaults]\ncommand = "count"\ninput = "*.csv"\ndirected = true\nsize = 2\n'
        "[jobs.apart]\n[jobs.together]\neach = true\n"
    )
    assert invoke(["batch", str(tmp_path / "jobs.toml")]) == 0
    lines = [(line.job, line.steps) for line in timelines(mm.open(tmp_path / "out").history, 3)]
    assert lines == [("apart", ["bay-2020.csv", "bay-2021.csv"]), ("together", ["bay-2020", "bay-2021"])]
