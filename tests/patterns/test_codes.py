import itertools
import random
from unittest.mock import patch

import pynauty
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import naive
from motifmill.patterns.codes import arcs_of, code_of, motif_ids
from motifmill.patterns.names import edge_texts
from strategies import graphs


def test_the_usual_ids():
    shapes = {38: "01 12 02", 98: "01 12 20", 238: "01 10 12 21 02 20", 204: "02 03 12 13", 904: "01 02 13 23"}
    for motif, text in shapes.items():
        arcs = [(int(u), int(v)) for u, v in text.split()]
        size = max(map(max, arcs)) + 1
        assert motif_ids([code_of(arcs, size)], size) == [motif]


@pytest.mark.parametrize("most_tried", [0, 10**6], ids=["search", "brute force"])
def test_every_pattern_of_four_nodes(monkeypatch, most_tried):
    monkeypatch.setattr("motifmill.patterns.codes._MOST_TRIED", most_tried)
    pairs = list(itertools.permutations(range(4), 2))
    codes = [code_of(itertools.compress(pairs, bits), 4) for bits in itertools.product([0, 1], repeat=12)]
    assert motif_ids(codes, 4) == [naive.least(code, 4) for code in codes]


@settings(max_examples=150)
@given(graphs(most=7), st.booleans())
def test_ids_are_least_codes(graph, directed):
    size, arcs = graph
    code = code_of(arcs if directed else naive.symmetric(arcs), size)
    with patch("motifmill.patterns.codes._MOST_TRIED", 0):
        searched = motif_ids([code], size)
    assert motif_ids([code], size) == searched == [naive.least(code, size)]


def certificate(code, size):
    targets = {u: [v for w, v in arcs_of(code, size) if w == u] for u in range(size)}
    return pynauty.certificate(pynauty.Graph(size, directed=True, adjacency_dict=targets))


def assert_one_id(arcs, size):
    rng = random.Random(0)
    orders = [rng.sample(range(size), size) for _ in range(8)]
    codes = [code_of([(to[u], to[v]) for u, v in arcs], size) for to in orders]
    (motif,) = set(motif_ids(codes, size))
    assert motif <= min(codes) and certificate(motif, size) == certificate(codes[0], size)


@given(graphs(least=8, most=12), st.booleans())
def test_large_ids_ignore_the_numbering_and_stay_in_nautys_class(graph, directed):
    size, arcs = graph
    assert_one_id(arcs if directed else naive.symmetric(arcs), size)


SYMMETRIC = {
    "out-star": [(0, v) for v in range(1, 12)],
    "in-star": [(v, 0) for v in range(1, 12)],
    "clique": list(itertools.permutations(range(12), 2)),
    "ring": naive.symmetric([(v, (v + 1) % 12) for v in range(12)]),
    "cocktail party": [(u, v) for u, v in itertools.permutations(range(12), 2) if u // 2 != v // 2],
    "crown": naive.symmetric([(u, v + 6) for u, v in itertools.permutations(range(6), 2)]),
    "sinks": [(u, v) for v in range(4, 12) for u in range(4) if v >> u & 1],
}


@pytest.mark.parametrize("name", SYMMETRIC)
def test_symmetric_shapes(name):
    assert_one_id(SYMMETRIC[name], 12)


def test_edge_texts_are_the_same_in_slices(monkeypatch):
    monkeypatch.setattr("motifmill.patterns.names._SLICE", 2)
    monkeypatch.setattr("motifmill.patterns.names._FEW", 0)
    assert edge_texts([38, 6, 12], 3, True).to_list() == ["0->1 0->2 1->2", "0->1 0->2", "0->2 1->0"]
    assert edge_texts([], 3, True).is_empty()


@given(graphs(least=2, most=12), st.booleans())
def test_few_and_many_motifs_read_alike(graph, directed):
    size, arcs = graph
    code = code_of(arcs, size, directed)
    assert edge_texts([code] * 201, size, directed).to_list() == edge_texts([code], size, directed).to_list() * 201
