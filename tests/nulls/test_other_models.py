"""Switching with groups or colours, the configuration model, and annealing to the census of size 3."""

import itertools
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

import naive
from motifmill.graph.network import arcs_of
from motifmill.nulls import detours, pairset, triads
from motifmill.nulls.configuration import Configuration
from motifmill.nulls.groups import Groups
from motifmill.nulls.switch import Switch, SwitchFree
from motifmill.nulls.triads import Triads
from nulls.spaces import assert_uniform, build, draws, kept, parse, read, realisations
from strategies import as_arcs, as_network, graphs

# The model, the direction, the arcs, each node's colour, and each node's group.
CASES = {
    "groups": (Groups, True, "01 02 13 34 25 45", None, "000111"),
    "groups, 3-cycle": (Groups, True, "01 12 20 34 03", None, "00011"),
    "groups, 3-cycle across two": (Groups, True, "01 12 20", None, "001"),
    "groups, mutual pairs": (Groups, True, "01 10 23 32 04 35", None, "010110"),
    "groups, undirected": (Groups, False, "01 12 23 34 45", None, "001011"),
    "groups, bipartite": (Groups, False, "03 04 14 15 25", None, "000111"),
    "groups and colours": (Groups, True, "012 232 04 35", None, "000011"),
    "edge colours": (Switch, True, "01 232 12 30 452", None, None),
    "mutual pairs of two colours": (Switch, True, "01 102 23 322 45 542", None, None),
    "a cycle of such pairs": (Switch, True, "01 102 12 212 20 022", None, None),
    "edge colours, undirected": (Switch, False, "01 122 23 342 45", None, None),
    "node colours": (Switch, True, "01 23 45 12 34", "010101", None),
    "node colours, undirected": (Switch, False, "01 23 45 02 14", "001101", None),
    "free, with colours": (SwitchFree, True, "01 102 23 322", None, None),
}


BLOCKED = ("groups, 3-cycle across two", "edge colours", "node colours")  # switches alone do not connect these


@pytest.mark.parametrize(
    "name,with_detours", [*((name, False) for name in CASES if name not in BLOCKED), *((name, True) for name in CASES)]
)
def test_every_realisation_is_equally_likely(name, with_detours, monkeypatch):
    model, directed, text, labels, groups = CASES[name]
    if not with_detours:
        monkeypatch.setattr(detours, "MOST_EDGES", 0)
    n, arcs = parse(text, directed)
    network = build(n, arcs, directed, labels and list(map(int, labels)), coloured=max(arcs.values()) > 1)
    space = realisations(text, directed, labels=labels, groups=groups, mutual=model is not SwitchFree)
    chosen = Groups(0, groups=np.array(list(map(int, groups)))) if groups else model(0)
    assert_uniform(draws(chosen, network, 400), space)


@given(graphs(most=14), st.booleans(), st.integers(1, 3), st.integers(1, 2), st.integers(1, 4))
def test_groups_and_colours_are_kept(graph, directed, colours, kinds, parts):
    n, rng = graph[0], random.Random(len(graph[1]))
    labels, groups = ([rng.randrange(most) + 1 for _ in range(n)] for most in (kinds, parts))
    network = build(n, {arc: rng.randint(1, colours) for arc in sorted(graph[1])}, directed, labels, colours > 1)
    for arcs in draws(Groups(0, 5, groups=np.array(groups)), network, 2):
        assert kept(arcs, labels, groups) == kept(read(network), labels, groups)


@pytest.mark.parametrize("directed", [False, True])
def test_a_bipartite_graph_stays_bipartite_and_changes(directed):
    rng = random.Random(0)
    arcs = {(u, v) for u, v in itertools.permutations(range(60), 2) if (u < 20) != (v < 20) and rng.random() < 0.08}
    network = as_network(60, arcs, directed)
    for drawn in draws(Groups(0, groups=np.arange(60) < 20), network, 3):
        assert all((u < 20) != (v < 20) for u, v in drawn)
        assert len(drawn.keys() & as_arcs(network)) < len(drawn) / 2


@given(graphs(most=12), st.booleans(), st.integers(1, 3))
def test_the_configuration_model_loses_what_it_reports(graph, directed, colours):
    rng = random.Random(0)
    network = build(graph[0], {arc: rng.randint(1, colours) for arc in sorted(graph[1])}, directed, None, colours > 1)
    for replica in Configuration(0).replicas(network, {}, range(3)):
        arcs, events = read(replica.network), replica.events
        assert kept(arcs, mutual=False) <= kept(read(network), mutual=False) and all(u != v for u, v in arcs)
        assert events["edges"] == len(arcs_of(network)[0])
        assert events["edges"] - events["erased_loops"] - events["erased_repeats"] == len(arcs) // (2 - directed)


@pytest.mark.parametrize("directed", [False, True])
def test_the_configuration_model_matches_stubs_uniformly(directed):
    stubs, expected = [0, 0, 1, 1, 2, 3] if not directed else [1, 2, 2, 0], Counter()
    for order in itertools.permutations(stubs):
        arcs = set(zip([0, 0, 1, 3], order)) if directed else naive.symmetric(set(zip(order[::2], order[1::2])))
        expected[frozenset((u, v) for u, v in arcs if u != v)] += 1
    network = as_network(4, {(0, 1), (0, 2), (1, 2), (3, 0)} if directed else {(0, 1), (0, 2), (1, 3)}, directed)
    seen = Counter(map(frozenset, draws(Configuration(0), network, 1500)))
    assert set(seen) == set(expected)
    shares = [1500 * count / expected.total() for count in expected.values()]
    assert chisquare([seen[graph] for graph in expected], shares).pvalue > 1e-3


@settings(max_examples=20)
@given(graphs(most=10), st.booleans())
def test_triads_keeps_degrees_and_reports_exactly_what_it_missed(graph, directed):
    network, model = as_network(*graph, directed), Triads(0, 4)
    (replica,) = model.replicas(network, model.calibrate(network) | {"by_rejection": False}, [0])
    before, after = (naive.census(as_arcs(each), 3) for each in (network, replica.network))
    missed = sum(abs(before.get(motif, 0) - after.get(motif, 0)) for motif in (38, 46, 98, 102, 108, 110, 238))
    assert kept(read(replica.network)) == kept(read(network))
    assert replica.events["triangles_missed"] == missed and (before == after) == (missed == 0)


def clustered(directed):
    rng = random.Random(0)
    near = (arc for arc in itertools.permutations(range(45), 2) if abs(arc[0] - arc[1]) < 4)
    return as_network(45, {arc for arc in near if rng.random() < 0.45}, directed)


@pytest.mark.parametrize("directed", [False, True])
def test_triads_reaches_the_census_and_forgets_the_edges(directed, monkeypatch):
    network = clustered(directed)
    drawn = draws(Triads(0), network, 2)
    for arcs in drawn:
        assert naive.census(arcs, 3) == naive.census(as_arcs(network), 3)
        assert len(arcs.keys() & as_arcs(network)) < len(arcs) / 2
    monkeypatch.setattr(pairset, "MOST_MATRIX_NODES", 0)
    monkeypatch.setattr(triads, "_HUB", 6)
    (alone,) = Triads(0).replicas(network, Triads(0).calibrate(network), [1])
    assert read(alone.network) == drawn[1] != drawn[0]


def test_triads_exchanges_kinds_of_link_in_a_dense_digraph():
    rng = random.Random(0)
    arcs = {(u, v) for u, v in itertools.permutations(range(20), 2) if rng.random() < (0.72 if u + v & 1 else 0.88)}
    drawn = draws(Triads(0), as_network(20, arcs, True), 6)
    assert all(kept(each) == kept(dict.fromkeys(arcs, 1)) for each in drawn)
    assert sum(naive.census(each, 3) == naive.census(arcs, 3) for each in drawn) >= 4


@pytest.mark.parametrize(
    "directed,text,by_rejection",
    [(False, "01 12 02 23 34 45", False), (True, "01 12 02 23 34", False), (True, "01 12 02 23 34 40", True)],
)
def test_graphs_with_the_census_are_equally_likely(directed, text, by_rejection, monkeypatch):
    if not by_rejection:
        monkeypatch.setattr(triads, "MOST_EDGES", 0)
    n, arcs = parse(text, directed)
    every = realisations(text, directed)
    space = [each for each in every if naive.census(each, 3) == naive.census(arcs, 3)]
    assert len(space) < len(every)
    assert_uniform(draws(Triads(0, 4), as_network(n, arcs, directed), 300), space)


def test_a_census_out_of_reach_is_reported():
    network, model = as_network(4, {(0, 1), (1, 2), (2, 3)}, False), Triads(0, 2)
    calibration = model.calibrate(network) | {"triangles": [2, 0, 0, 0, 0, 0, 0], "by_rejection": False}
    (replica,) = model.replicas(network, calibration, [0])
    (remark,) = model.remarks(calibration, replica.events, 1)
    assert "in 1 of 1 replica, by 2.0 triangles" in remark
