import itertools
import random

import networkx as nx
import numpy as np
import pytest

import motifmill as mm
from motifmill.analysis.roles import factors
from motifmill.analysis.roles.features import binned


def stars_cliques_and_chains(seed):
    """A node's id begins with its kind. From seed to seed the pieces lie apart, in threes, or all joined."""
    draw, graph, copies = random.Random(seed).randint, nx.Graph(), 3 + seed % 7
    for i in range(copies):
        clique, chain = [f"clique {i} {j}" for j in range(draw(5, 9))], [f"rim {i} -{j}" for j in range(draw(4, 9))]
        nx.add_star(graph, [f"centre {i}", *(f"rim {i} {j}" for j in range(draw(10, 20)))])
        graph.add_edges_from(itertools.combinations(clique, 2))
        nx.add_path(graph, [f"centre {i}", *chain, clique[0]] if seed % 3 else chain)
        if seed % 3 == 2:
            graph.add_edge(clique[1], f"centre {(i + 1) % copies}")
    return graph


def kinds_by_role(result):
    return {
        role: {node.split()[0] for node in nodes} for role, nodes in result.roles.group_by("role").agg("node").rows()
    }


@pytest.mark.parametrize("seed", range(6))
def test_centres_clique_members_and_the_periphery_have_roles_of_their_own(seed):
    result = mm.roles(stars_cliques_and_chains(seed))
    assert result.info["roles"] == result.lengths.filter("all_held").sort("bits")["roles"][0]
    assert result.matrix()[0].sum(axis=1) == pytest.approx(1)
    words = {"centre": "centres: many neighbours", "clique": "clique members", "rim": "periphery"}
    for role, kinds in kinds_by_role(result).items():
        (kind,) = kinds
        assert words[kind] in result.meanings["meaning"][role]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("options", [{"directed": True}, {"directed": False, "orbits": 4}])
def test_directions_and_orbits_keep_the_three_kinds_apart(options, seed):
    result = mm.roles(list(stars_cliques_and_chains(seed).edges), **options)
    assert all(len(kinds) == 1 for kinds in kinds_by_role(result).values())


@pytest.mark.parametrize("orbits", [None, 4])
@pytest.mark.parametrize("graph", [nx.karate_club_graph(), nx.les_miserables_graph()])
def test_real_networks_get_a_few_roles_that_nodes_hold(graph, orbits):
    result = mm.roles(graph, orbits=orbits)
    role, meaning = dict(result.roles.select("node", "role").rows()), result.meanings["meaning"]
    assert 3 <= len(meaning) <= 6 and result.meanings["nodes"].min() > 0
    assert "many neighbours" in meaning[role[max(graph, key=graph.degree)]]
    assert all(meaning[role[node]].startswith("periphery") for node, degree in graph.degree if degree == 1)
    assert any(each.startswith("clique members") for each in meaning)


def test_a_fit_to_a_sample_keeps_the_hubs(monkeypatch):
    monkeypatch.setattr(factors, "_MOST_FITTED", 100)
    monkeypatch.setattr(factors, "_HUBS_FITTED", 5)
    found = kinds_by_role(mm.roles(stars_cliques_and_chains(6), roles=3))
    assert sorted(map(sorted, found.values())) == [["centre"], ["clique"], ["rim"]]


@pytest.mark.parametrize("directed", [False, True])
def test_features_describe_egonets(directed):
    graph = nx.relabel_nodes(nx.gnp_random_graph(30, 0.15, seed=2, directed=directed), str)
    features = mm.roles(graph, roles=2).features
    rows = features.rows_by_key("node", named=True, unique=True)
    assert "mean(degree)" in features.columns
    for node, row in rows.items():
        around = set(nx.all_neighbors(graph, node))
        expected = {"degree": len(around), "neighbour_edges": graph.subgraph(around).size()}
        leaving = len(list(nx.edge_boundary(graph, around | {node})))
        if directed:
            entering = len(list(nx.edge_boundary(graph.reverse(), around | {node})))
            expected |= {"out_degree": graph.out_degree[node], "egonet_out": leaving, "egonet_in": entering}
        else:
            expected |= {"egonet_boundary": leaving, "clustering": nx.clustering(graph, node)}
        for name in (name for name in row if "(" in name):
            how, _, inner = name[:-1].partition("(")
            expected[name] = sum(rows[v][inner] for v in around) / (max(len(around), 1) if how == "mean" else 1)
        assert {name: row[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("graph", [nx.path_graph(2), nx.cycle_graph(9), nx.complete_graph(5)])
def test_nodes_that_are_alike_share_one_role(graph):
    result = mm.roles(graph)
    assert (result.info["roles"], set(result.roles["w0"])) == (1, {1.0})


def test_bins_halve_the_nodes_and_keep_ties_together():
    assert binned(np.arange(8)).tolist() == [0, 0, 0, 0, 1, 1, 2, 3]
    assert binned(np.array([1, 1, 1, 1, 1, 9, 2, 2])).tolist() == [0, 0, 0, 0, 0, 2, 1, 1]
