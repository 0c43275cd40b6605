import itertools
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import naive
from blown_up import blow_up
from motifmill.census import cliques
from motifmill.census.cliques import Cliques
from motifmill.graph.csr import Part
from strategies import as_csr, cuts, graphs


def counted(size, directed, graph, parts):
    counter = Cliques(size, directed)
    prepared = counter.prepare(graph)
    return sum(sum(counter.count(prepared, part).values()) for part in parts)


def listed(n, arcs, size):
    found = [()]
    for _ in range(size):
        grown = ((*each, v) for each in found for v in range(each[-1] + 1 if each else 0, n))
        found = [each for each in grown if all({(u, each[-1]), (each[-1], u)} <= arcs for u in each[:-1])]
    return len(found)


@given(graphs(most=12), st.booleans(), st.integers(2, 7), st.data())
def test_any_cut_adds_up_to_the_listed_cliques(graph, directed, size, data):
    n, arcs = graph
    expected = listed(n, set(arcs) if directed else naive.symmetric(arcs), size)
    assert counted(size, directed, as_csr(n, arcs, directed), data.draw(cuts(n))) == expected


@pytest.mark.parametrize("size", [3, 5, 8])
def test_a_dense_random_graph(size):
    rng = random.Random(size)
    arcs = naive.symmetric({pair for pair in itertools.combinations(range(24), 2) if rng.random() < 0.75})
    assert counted(size, False, as_csr(24, arcs), [Part(0, 24, i, 3) for i in range(3)]) == listed(24, arcs, size)


def test_rows_of_several_words_and_counts_past_64_bits():
    graph = blow_up([400, 3, 2], [(0, 0), (0, 1), (0, 2), (1, 2)], False)
    expected = math.comb(400, 12) + 5 * math.comb(400, 11) + 6 * math.comb(400, 10)
    assert expected > 2**64
    assert Cliques(12, False).census(graph) == {sum(1 << i for i in range(144) if i % 13): expected}
    assert Cliques(3, True).census(blow_up([2, 2, 2], [(0, 1), (1, 2), (2, 0)], True)) == {}


def test_a_long_search_stops_and_goes_on(monkeypatch):
    calls = []
    monkeypatch.setattr(cliques, "check_interrupt", lambda: calls.append(1))
    graph = blow_up([4] * 22, list(itertools.combinations(range(22), 2)), False)
    assert list(Cliques(7, False).census(graph).values()) == [math.comb(22, 7) * 4**7]
    assert len(calls) > 1
