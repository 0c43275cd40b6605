"""The commands that locate motifs, from the user's ids to the tables."""

import itertools
import math
import random
from collections import Counter

import networkx as nx
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.stats import chisquare

import motifmill as mm
import naive
from motifmill.cli import invoke
from motifmill.graph.plan import Pace
from motifmill.matching import reductions, rejection
from motifmill.runtime import listing, map_reduce
from motifmill.storage import checkpoints
from runtime.rig import on_dask

BIFAN = 204


def named(graph):
    return nx.relabel_nodes(graph, lambda v: f"v{v}")


@pytest.fixture(scope="module")
def arcs():
    return set(named(nx.gnp_random_graph(18, 0.22, seed=3, directed=True)).edges)


@pytest.fixture(scope="module")
def graph(arcs):
    return mm.load(pl.DataFrame(sorted(arcs), ["source", "target"], orient="row"), directed=True)


@pytest.fixture(scope="module")
def bifans(arcs):
    return [nodes for nodes in naive.occurrences(arcs, 4) if naive.least(naive.code(arcs, nodes), 4) == BIFAN]


@pytest.fixture(scope="module")
def social():
    graph = named(nx.powerlaw_cluster_graph(60, 4, 0.7, seed=1))
    graph.add_edges_from([*itertools.combinations("abcde", 2), ("a", "tail")])
    graph.add_node("alone")
    return graph


def cut_finely(monkeypatch):
    on_dask(monkeypatch.setattr)
    monkeypatch.setattr(Pace, "task_seconds", lambda _, each, setup=0: each / 5)
    monkeypatch.setattr(reductions, "ROWS_PER_PART", 40)
    monkeypatch.setattr("motifmill.graph.graph._ROWS_PER_CHUNK", 40)
    monkeypatch.setattr(map_reduce, "_FEWEST_ROWS_TO_COMBINE", 10)


def sets(table):
    return sorted(tuple(sorted(row)) for row in table.rows())


def test_instances_stand_in_the_motifs_order(graph, arcs, bifans):
    found = mm.instances(graph, motif="bi-fan").instances
    assert sets(found) == bifans != []
    assert all(naive.code(arcs, row) == BIFAN for row in found.rows())
    nodes = bifans[0][:2]
    touching = mm.instances(graph, motif=BIFAN, size=4, node=nodes).instances
    assert sets(touching) == [each for each in bifans if set(each) & set(nodes)]
    assert_frame_equal(mm.instances(graph, motif=BIFAN, limit=10**6).instances, found)


@pytest.mark.parametrize(("total", "limit"), [(12, 7), (30, 5)])
def test_ranks_are_drawn_uniformly(total, limit):
    samples = [listing._ranks(total, limit, seed) for seed in range(600)]
    assert {len(set(sample)) for sample in samples} == {limit}
    assert chisquare(np.bincount(np.concatenate(samples), minlength=total)).pvalue > 1e-3


def test_a_sample_follows_its_seed(graph):
    everything = set(mm.instances(graph, motif="chain").instances.rows())
    first, second = (set(mm.instances(graph, motif="chain", limit=20, seed=seed).instances.rows()) for seed in (1, 2))
    assert len(first) == len(second) == 20
    assert first != second
    assert first | second <= everything


def test_too_many_to_list_are_refused_but_can_be_sampled(tmp_path, monkeypatch):
    star = mm.load(np.array([(0, v) for v in range(1, 3001)]), directed=False)
    for out in (None, tmp_path):
        with pytest.raises(mm.InputError, match=r"at least [\d,]+ rows.*--limit"):
            mm.instances(star, motif="7-star", out=out)
    with pytest.raises(mm.InputError, match="pairs that share an occurrence"):
        mm.adjacency(np.array([(0, v) for v in range(1, 400_000)]), directed=False, motif="path")
    monkeypatch.setattr(rejection, "TRIALS", 200)
    one, two = (mm.instances(star, motif="7-star", limit=500, workers=workers) for workers in (1, 2))
    assert_frame_equal(one.instances, two.instances)
    assert len(set(sets(one.instances))) == 500
    assert one.info["estimated_occurrences"] == pytest.approx(math.comb(3000, 6), rel=0.01)


@pytest.mark.parametrize("motif", ["bi-fan", "a->b b->c c->d", "ffl"])
@pytest.mark.parametrize("nodes", [(), (0, 1, 2)])
def test_an_estimate_of_the_occurrences_lies_within_its_error(motif, nodes, monkeypatch):
    graph = mm.load(nx.gnp_random_graph(150, 0.15, 1, directed=True))
    truth = mm.instances(graph, motif=motif, node=nodes, limit=1).info["occurrences"]
    monkeypatch.setattr(listing, "_WORTH_DRAWING", 0)
    monkeypatch.setattr(rejection, "SECONDS", 0)
    info = mm.instances(graph, motif=motif, node=nodes, limit=5).info
    assert abs(info["estimated_occurrences"] - truth) < 4 * info["estimated_occurrences_se"] < 0.05 * truth


def test_the_matrix_counts_linked_and_unlinked_pairs(graph, bifans, tmp_path):
    result = mm.adjacency(graph, motif="bi-fan", out=tmp_path)
    expected = Counter(pair for nodes in bifans for pair in itertools.combinations(nodes, 2))
    assert sorted((*sorted(row[:2]), row[2]) for row in result.adjacency.rows()) == sorted(
        (*pair, weight) for pair, weight in expected.items()
    )
    assert +Counter(dict(result.nodes.rows())) == Counter(itertools.chain(*bifans))
    matrix, ids = mm.open(tmp_path).matrix()
    assert matrix.toarray().tolist() == [[expected[tuple(sorted((u, v)))] for v in ids] for u in ids]


def test_an_absent_motif_gives_empty_tables(tmp_path):
    path = mm.load(nx.path_graph(5))
    assert mm.instances(path, motif="triangle").instances.shape == (0, 3)
    mm.instances(path, motif="12-clique", out=tmp_path)
    assert pl.read_parquet(tmp_path / "instances.parquet").shape == (0, 12)
    matrix, ids = mm.adjacency(path, motif="triangle").matrix()
    assert (matrix.shape, matrix.nnz, len(ids)) == ((5, 5), 0, 5)
    cores = mm.cores(path)
    assert (cores.cores["triangle_core"].to_list(), cores.subgraphs.height) == ([0] * 4, 0)
    with pytest.raises(mm.InputError, match="no occurrence of motif 238"):
        mm.clusters(path, motif="triangle")


def test_orbits_name_their_nodes_and_edges(social, graph, arcs):
    result = mm.orbits(social, size=3)
    triangles = nx.triangles(social)
    assert {row[0]: (row[1], row[4]) for row in result.orbits.rows()} == {
        v: (d, triangles[v]) for v, d in social.degree
    }
    matrix, ids = result.matrix()
    assert matrix[:, 3].tolist() == [triangles[v] for v in ids]
    assert result.legend["name"].to_list() == ["edge", "path", "path", "triangle"]
    for u, v, _, closed in mm.orbits(social, size=3, edges=True).orbits.rows():
        assert closed == len(set(social[u]) & set(social[v]))
    one_way = Counter(u for u, v in arcs if (v, u) not in arcs)
    assert +Counter(dict(mm.orbits(graph, size=3).orbits.select("node", "o0").rows())) == one_way
    assert sorted(mm.orbits(graph, size=3, edges=True).matrix()[1].rows()) == sorted(arcs)


def test_cores_and_their_subgraphs_are_trusses(social):
    result = mm.cores(social)
    members = {each: frozenset(nodes) for each, nodes in result.members.group_by("subgraph").agg("node").rows()}
    assert result.cores.height == social.number_of_edges()
    for level in range(1, result.cores["triangle_core"].max() + 2):
        truss = nx.k_truss(social, level + 2)
        assert sets(result.cores.filter(pl.col("triangle_core") >= level).drop("triangle_core")) == sorted(
            tuple(sorted(edge)) for edge in truss.edges
        )
        found = result.subgraphs.filter(level=level).rows(named=True)
        assert {members[row["subgraph"]] for row in found} == set(map(frozenset, nx.connected_components(truss)))
        for row in found:
            own = truss.subgraph(members[row["subgraph"]])
            assert (row["nodes"], row["edges"], row["density"]) == pytest.approx(
                (len(own), own.size(), nx.density(own))
            )
            assert (row["parent"] is None) if level == 1 else members[row["subgraph"]] <= members[row["parent"]]


@pytest.mark.parametrize("density", [0.15, 0.3, 0.6])
def test_cores_ignore_directions_and_keep_each_arc(density):
    network = named(nx.gnp_random_graph(25, density, seed=1, directed=True))
    found = {(u, v): core for u, v, core in mm.cores(network).cores.rows()}
    trusses = [nx.k_truss(network.to_undirected(), level + 2) for level in range(1, 24)]
    assert found == {edge: sum(truss.has_edge(*edge) for truss in trusses) for edge in network.edges}


def test_conductances_count_the_occurrences_that_are_cut(graph, bifans):
    for options in ({}, {"clusters": 3}):
        result = mm.clusters(graph, motif="bi-fan", **options)
        cluster = dict(result.clusters.drop_nulls().rows())
        assert cluster.keys() == set(itertools.chain(*bifans))
        for row in result.conductance.rows(named=True):
            inside = [sum(cluster[v] == row["cluster"] for v in nodes) for nodes in bifans]
            smaller = min(sum(inside), 4 * len(bifans) - sum(inside))
            assert row["motif_conductance"] == pytest.approx(sum(0 < k < 4 for k in inside) / smaller)
            assert row["conductance"] == pytest.approx(sum(k * (4 - k) for k in inside) / (3 * smaller))


def test_auto_takes_the_representative_motif(social, tmp_path):
    social = mm.load(social)
    run = mm.run(social, size=3, replicas=60, out=tmp_path)
    for given in (run, tmp_path):
        assert mm.clusters(social, motif="auto", run=given).info["motif"]["id"] == "238"
    with pytest.raises(mm.InputError, match="no significant motif of size 4"):
        mm.clusters(social, motif="auto", run=run, size=4)


JOBS = [
    ("instances", {"motif": "chain"}),
    ("instances", {"motif": "chain", "limit": 50, "seed": 4}),
    ("adjacency", {"motif": "chain"}),
    ("clusters", {"motif": "bi-fan", "clusters": 3}),
    ("orbits", {"size": 3, "edges": True}),
    ("cores", {}),
    ("roles", {"orbits": 3, "roles": 3}),
]


@pytest.mark.parametrize(("command", "options"), JOBS)
def test_results_do_not_depend_on_the_cut_or_a_resumption(command, options, graph, tmp_path, monkeypatch):
    call = getattr(mm, command)
    expected = call(graph, workers=1, **options)
    cut_finely(monkeypatch)
    save, saved = checkpoints.Checkpoints.save, []

    def failing(self, part):
        saved.append(part.units)
        if len(saved) == 4:
            raise OSError("disk full")
        return save(self, part)

    monkeypatch.setattr(checkpoints.Checkpoints, "save", failing)
    with pytest.raises(OSError, match="disk full"):
        call(graph, workers=2, out=tmp_path, **options)
    call(graph, workers=1, out=tmp_path, **options)
    assert not any(units in saved[4:] for units in saved[:3])
    for table in expected.tables:
        assert_frame_equal(pl.read_parquet(tmp_path / f"{table}.parquet"), expected.table(table), check_exact=True)


def test_undirected_orbits_add_up_over_any_cut(social, monkeypatch):
    expected = mm.orbits(social, size=4, workers=1).orbits
    cut_finely(monkeypatch)
    assert_frame_equal(mm.orbits(social, size=4, workers=2).orbits, expected)


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("instances --motif ffl --limit 2", 0, "a uniform sample of 2 is listed"),
        ("adjacency --motif M5", 0, "occurrences of motif 38 (feed-forward loop"),
        ("clusters --motif chain", 0, "The sweep cut parts cluster 0"),
        ("orbits --size 3", 0, "33 orbits of 18 nodes"),
        ("cores --edge-label kind", 0, "ignores the network's node and edge labels"),
        ("roles", 0, "chosen by description length"),
        ("instances --motif 38 --node nobody", 2, "'nobody' is not in the network"),
        ("instances --motif 38 --size 4", 2, "It is an id at size 3"),
        ("clusters --motif auto", 2, "--run DIR"),
        ("clusters --motif chain --clusters 19", 2, "Only 18 nodes"),
        ("orbits --size 5", 2, "sizes 2 to 4"),
        ("roles --roles 19", 2, "fewer --roles"),
    ],
)
def test_command_lines(words, status, said, arcs, tmp_path, capsys):
    rows = [f"{u},{v},{random.Random(u).choice('xy')}" for u, v in sorted(arcs)]
    (tmp_path / "edges.csv").write_text("\n".join(["source,target,kind", *rows, ""]))
    command, *options = words.split()
    assert invoke([command, str(tmp_path / "edges.csv"), "--directed", *options, "--out", f"{tmp_path}/o"]) == status
    assert said in "".join(capsys.readouterr())
