"""The kernels that describe pairs and sets of nodes, against brute force."""

import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from motifmill.learning.links import positions, shortlist, walks
from motifmill.learning.links.enclosing import UNREACHED, enclose
from motifmill.learning.links.features import describer
from motifmill.learning.links.heuristics import Heuristic
from motifmill.learning.links.protocol import likeliest
from motifmill.learning.links.view import View
from naive import symmetric
from strategies import as_arcs, as_network, graphs

# By the degrees in a graphlet, and those of the pair's greater and lesser end.
POSITIONS = {
    "112": {(2, 1): "wedge_greater", (1, 2): "wedge_lesser"},
    "222": {(2, 2): "triangle"},
    "1122": {(2, 1): "path_end_greater", (1, 2): "path_end_lesser", (2, 2): "path_middle"},
    "1113": {(3, 1): "star_greater", (1, 3): "star_lesser"},
    "2222": {(2, 2): "cycle"},
    "1223": {
        (3, 1): "paw_tail_greater", (1, 3): "paw_tail_lesser", (2, 2): "paw_base",
        (3, 2): "paw_side_greater", (2, 3): "paw_side_lesser",
    },
    "2233": {(3, 2): "diamond_rim_greater", (2, 3): "diamond_rim_lesser", (3, 3): "diamond_chord"},
    "3333": {(3, 3): "clique"},
}  # fmt: skip


def as_graph(n, arcs):
    graph = nx.empty_graph(n)
    graph.add_edges_from(arcs)
    return graph


def every_pair(n):
    return np.array(list(itertools.permutations(range(n), 2)))


def taken(graph, u, v):
    linked, found = nx.Graph([*graph.edges, (u, v)]), Counter()
    for more in (each for size in (1, 2) for each in itertools.combinations(set(linked) - {u, v}, size)):
        if nx.is_connected(part := linked.subgraph([u, v, *more])):
            found[POSITIONS["".join(sorted(str(d) for _, d in part.degree))][part.degree[u], part.degree[v]]] += 1
    return found


@settings(max_examples=15)
@given(graphs(7), st.booleans())
def test_positions_are_those_that_the_pair_would_take(case, directed):
    graph, view, pairs = as_graph(*case), View.of(as_network(*case, directed)), every_pair(case[0])
    names = [name for each in POSITIONS.values() for name in each.values()]
    for (u, v), row in zip(pairs, describer(view)(view, pairs).rows(named=True)):
        ends = [(u, v), (v, u)] if graph.degree[u] == graph.degree[v] else [sorted((u, v), key=graph.degree)[::-1]]
        assert Counter({name: row[name] for name in names}) in [taken(graph, *each) for each in ends]
        assert row["resource_allocation"] == pytest.approx(
            sum(1 / graph.degree[w] for w in set(graph[u]) & set(graph[v]))
        )
        assert row["same_component"] == nx.has_path(graph, u, v)
        assert row["orbit_3_greater"] + row["orbit_3_lesser"] == sum(nx.triangles(graph, [u, v]).values())


@settings(max_examples=15)
@given(graphs(7))
def test_directions_go_from_source_to_target(case):
    (n, arcs), graph, view = case, as_graph(*case), View.of(as_network(*case))
    ways = {"out": arcs, "in": {arc[::-1] for arc in arcs}}
    words = {arc: "mutual" if arc in ways["in"] & arcs else "out" if arc in arcs else "in" for arc in symmetric(arcs)}
    for (u, v), row in zip(every_pair(n), describer(view)(view, every_pair(n)).rows(named=True)):
        expected = Counter(f"triangle_{words[u, w]}_{words[w, v]}" for w in nx.common_neighbors(graph, u, v))
        for (a, b), way in itertools.product(
            itertools.permutations(set(graph) - {u, v}, 2), itertools.product(ways, repeat=3)
        ):
            if all(arc in ways[each] for arc, each in zip([(u, a), (a, b), (b, v)], way)):
                expected["paths_" + "_".join(way)] += (graph.degree[a] * graph.degree[b]) ** -0.5
        typed = {
            name: row[name] for name in row if name.startswith(("triangle_", "paths_in", "paths_out")) and row[name]
        }
        assert typed == pytest.approx(dict(expected), rel=1e-5)
        assert row["reciprocal"] == ((v, u) in arcs)
        assert (row["out_degree_source"], row["in_degree_target"]) == (
            sum(a == u for a, _ in arcs),
            sum(b == v for _, b in arcs),
        )


def chances(graph, length):
    matrix = nx.to_numpy_array(graph, sorted(graph), weight=None)
    degree = np.maximum(matrix.sum(1), 1)
    return np.linalg.matrix_power(matrix / degree[:, None], length) / degree


@given(graphs(8))
def test_walks_are_powers_of_the_transition_matrix(case):
    graph, pairs = as_graph(*case), every_pair(case[0])
    between, home = walks.walks(as_network(*case, False).csr, pairs, 3, budget=4096)
    for length in range(1, 7):
        assert between[:, length] == pytest.approx(chances(graph, length)[tuple(pairs.T)], rel=1e-4)
    assert home[:, :, 2] == pytest.approx(chances(graph, 4).diagonal()[pairs], rel=1e-4)


def test_sampling_around_hubs_is_close_and_unbiased():
    graph = nx.powerlaw_cluster_graph(400, 20, 0.5, seed=0)
    csr, pairs = as_network(400, graph.edges, False).csr, every_pair(30)
    walked = walks.walks(csr, pairs, 2, budget=512)[0][:, 4] / chances(graph, 4)[tuple(pairs.T)]
    read, whole = (positions.tally(csr, False, pairs, budget).among[:, :, 1:4].sum((1, 2)) for budget in (1000, 10**6))
    for ratio in (walked, read / whole):
        assert 0 < ratio.std() < 0.1 and ratio.mean() == pytest.approx(1, abs=0.03)


@settings(max_examples=15)
@given(graphs(9), st.booleans(), st.integers(0, 99))
def test_hidden_edges_and_strangers_leave_no_trace(case, directed, seed):
    n, view = case[0], View.of(as_network(*case, directed), strangers=2)
    hidden = np.random.default_rng(seed).permutation(view.edges)[::3]
    left = as_arcs(view.network) - (set(map(tuple, hidden)) if directed else symmetric(list(map(tuple, hidden))))
    less, other = view.without(hidden), View.of(as_network(n, left, directed))
    assert as_arcs(less.network) == left and less.open_pairs == len(less.non_edges(999, np.random.default_rng(0)))
    describe = describer(other)
    assert describe(less, every_pair(n)).to_numpy() == pytest.approx(
        describe(other, every_pair(n)).to_numpy(), abs=1e-5
    )


@given(graphs(9), st.sampled_from(["common-neighbours", "jaccard", "adamic-adar"]), st.integers(1, 40))
def test_heuristics_and_their_best_pairs(case, name, top):
    graph, view = as_graph(*case), View.of(as_network(*case, False))
    exact = {
        "common-neighbours": lambda pair: len(nx.common_neighbors(graph, *pair)),
        "jaccard": lambda pair: next(nx.jaccard_coefficient(graph, [pair]))[2],
        "adamic-adar": lambda pair: next(nx.adamic_adar_index(graph, [pair]))[2],
    }[name]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("motifmill.learning.links.heuristics._WEDGES_AT_ONCE", 10)
        for roots, among in (
            (None, nx.non_edges(graph)),
            (np.array([1]), ((1, v) for v in nx.non_neighbors(graph, 1))),
        ):
            pairs, scores = likeliest(Heuristic(name), view, top, roots)
            assert scores == pytest.approx(sorted(map(exact, among), reverse=True)[:top])
            assert scores == pytest.approx(list(map(exact, pairs.tolist()))) and len(view.open(pairs)) == len(pairs)


def test_the_shortlist_has_the_greatest_flows(monkeypatch):
    monkeypatch.setattr(shortlist, "_FEWEST", 100)
    monkeypatch.setattr(shortlist, "_ROWS_AT_ONCE", 300_000)
    graph = nx.powerlaw_cluster_graph(60, 2, 0.5, seed=0)
    view = View.of(as_network(60, graph.edges, False))
    flows = (chances(graph, 2) + chances(graph, 3)) * np.outer(view.degrees, view.degrees)
    best = np.array(sorted(nx.non_edges(graph), key=lambda pair: -flows[pair])[:90])
    listed = shortlist.overall(view, 5)
    assert np.isin(view.keys(best), view.keys(listed)).all() and len(listed) < 120


@given(graphs(9, 4), st.integers(1, 3), st.sampled_from([2, 100]))
def test_enclosing_subgraphs(case, hops, most):
    graph, sets = as_graph(*case), np.array([[0, 1, 2], [3, 1, 0]])
    found = enclose(as_network(*case, False).csr, sets, hops, most)
    for inner, rows in zip(sets.tolist(), np.split(np.arange(len(found.nodes)), found.sizes[:1])):
        nodes, near = found.nodes[rows].tolist(), nx.multi_source_dijkstra_path_length(graph, inner, hops)
        assert nodes[:3] == inner and len(nodes) == len(set(nodes)) <= 3 + hops * most
        assert set(nodes) == set(near) if most == 100 else set(nodes) <= set(near)
        edges = found.nodes[found.edges[np.isin(found.edges[:, 0], rows)]].tolist()
        wanted = [edge for edge in graph.subgraph(nodes).edges if not set(edge) <= set(inner)]
        assert sorted(map(sorted, edges)) == sorted(map(sorted, wanted))
        for origin, distances in zip(inner, found.distances[rows].T):
            lengths = nx.shortest_path_length(graph.subgraph([origin, *nodes[3:]]), origin)
            assert distances.tolist() == [lengths.get(node, UNREACHED) for node in nodes]
