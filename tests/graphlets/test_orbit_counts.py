import itertools
import pickle
import random
from collections import Counter
from functools import cache
from math import comb

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import naive
from motifmill.errors import InputError
from motifmill.graph import csr
from motifmill.graphlets import Orbits, catalogue, directed, graphlets, undirected, walks
from strategies import as_csr, cuts, graphs

KINDS = [
    Orbits(size, is_directed, edges)
    for is_directed in (False, True)
    for edges in (False, True)
    for size in range(2 + edges, 6 - is_directed)
]
LARGEST = [orbits for orbits in KINDS if orbits.size == 5 - orbits.directed]


@cache
def numbers(orbits):
    """The orbit of node 0, or of the edge from 0 to 1, in every numbering of every graphlet."""
    found = {}
    for orbit in orbits.catalogue:
        size, arcs = orbit.graphlet.size, set(orbit.graphlet.edges)
        arcs = arcs if orbits.directed else naive.symmetric(arcs)
        for marked in {orbit.nodes, orbit.nodes if orbits.directed else orbit.nodes[::-1]}:
            for rest in itertools.permutations(set(range(size)) - set(marked)):
                found[size, naive.code(arcs, marked + rest)] = orbit.number
    return found


def brute_force(orbits, n, arcs):
    arcs = arcs if orbits.directed else naive.symmetric(arcs)
    keys = sorted(arc for arc in arcs if orbits.directed or arc[0] < arc[1]) if orbits.edges else [*zip(range(n))]
    counts = {key: Counter() for key in keys}
    for size in range(2 + orbits.edges, orbits.size + 1):
        for nodes in naive.occurrences(arcs, size):
            for key in counts.keys() & itertools.permutations(nodes, 1 + orbits.edges):
                rest = tuple(u for u in nodes if u not in key)
                counts[key][numbers(orbits)[size, naive.code(arcs, key + rest)]] += 1
    return [(*key, *(counts[key][i] for i in range(len(orbits.columns)))) for key in keys]


def in_parts(orbits, graph, parts):
    prepared = orbits.prepare(graph)
    counted = [orbits.count(prepared, part) for part in parts]
    return orbits.finish(prepared, sum(counted)) if orbits.additive else pl.concat(counted)


@pytest.mark.parametrize("orbits", KINDS, ids=str)
@settings(max_examples=25)
@given(graphs(), st.data())
def test_any_cut_of_any_numbering_agrees_with_brute_force(orbits, graph, data):
    n, arcs = graph
    found = in_parts(orbits, as_csr(n, arcs, orbits.directed), data.draw(cuts(n)))
    assert found.columns == (["source", "target"] if orbits.edges else ["node"]) + orbits.columns
    assert found.rows() == brute_force(orbits, n, arcs)


@pytest.mark.parametrize("orbits", LARGEST, ids=str)
def test_every_graphlet_counts_itself(orbits):
    sources, targets = [], []
    for graphlet in graphlets(orbits.directed):
        sources += [5 * graphlet.number + u for u, _ in graphlet.edges]
        targets += [5 * graphlet.number + v for _, v in graphlet.edges]
    keys = [tuple(5 * orbit.graphlet.number + u for u in orbit.nodes) for orbit in orbits.catalogue]
    table = orbits.table(csr.from_arcs(max(sources) + 5, sources, targets, orbits.directed)).to_numpy()
    rows = {tuple(row[: 1 + orbits.edges]): row[1 + orbits.edges :] for row in table.tolist()}
    for orbit, key in zip(orbits.catalogue, keys):
        assert rows[key][orbit.number :] == [1] + [0] * (len(keys) - orbit.number - 1)


@pytest.mark.parametrize("orbits", LARGEST, ids=str)
def test_twins_multiply_the_counts(orbits):
    """Rows of several words, and lists of very different lengths, against a polynomial that small graphs fix.

    With each node of a graph replaced by t twins, a count is a polynomial in t of a degree below the size.
    """
    rng = random.Random(1)
    base = [arc for arc in itertools.permutations(range(7), 2) if rng.random() < 0.5]

    def first_twins(t):
        sizes = [t, t, t, 1, 1, 1, 1, 1]
        twins = [[u + 8 * i for i in range(size)] for u, size in enumerate(sizes)]
        arcs = [arc for u, v in [*base, (7, 3)] for arc in itertools.product(twins[u], twins[v])]
        arcs += [arc for u in (0, 1) for arc in itertools.permutations(twins[u], 2)]
        table = orbits.table(as_csr(8 * t, arcs, orbits.directed))
        keys = table.columns[: 1 + orbits.edges]
        return table.filter(*(pl.col(key) < 8 for key in keys)).drop(keys).to_numpy()

    small = np.array([first_twins(t) for t in range(1, 6)])
    assert (first_twins(45) == sum(comb(44, k) * np.diff(small, k, axis=0)[0] for k in range(5))).all()


@pytest.mark.parametrize("orbits", LARGEST, ids=str)
def test_hubs_over_a_long_ring(orbits):
    """Hubs' lists are searched and not read. A count is a polynomial in the ring's length, which short rings fix."""

    def first_rows(length):
        arcs = [(2 + i, 2 + (i + 1) % length) for i in range(length)]
        arcs += [(2, 4), (2, 5)]
        arcs += [arc for i in range(2, length + 2) for arc in [(0, i), (i, 1)]]
        table = orbits.table(as_csr(length + 2, arcs, orbits.directed))
        keys = table.columns[: 1 + orbits.edges]
        return table.filter(*(pl.col(key) < 5 for key in keys)).drop(keys).to_numpy()

    short = np.array([first_rows(length) for length in range(12, 17)])
    assert (first_rows(1012) == sum(comb(1000, k) * np.diff(short, k, axis=0)[0] for k in range(5))).all()


@pytest.mark.parametrize("orbits", LARGEST, ids=str)
def test_graphs_without_edges(orbits):
    for n in (0, 3):
        assert orbits.table(as_csr(n, [], orbits.directed)).rows() == brute_force(orbits, n, set())


def test_a_large_star_passes_64_bits():
    leaves = 150_000
    table = Orbits(5, False).table(csr.from_arcs(leaves + 1, np.full(leaves, leaves), np.arange(leaves), False))
    assert comb(leaves, 4) > 2**64
    assert {name: dtype for name, dtype in table.schema.items() if dtype.is_decimal()} == {"o23": pl.Decimal(38, 0)}
    hub, leaf = ({name: value for name, value in table.row(u, named=True).items() if value} for u in (leaves, 0))
    assert hub == {"node": leaves, "o0": leaves, "o2": comb(leaves, 2), "o7": comb(leaves, 3), "o23": comb(leaves, 4)}
    assert leaf == {"o0": 1, "o1": leaves - 1, "o6": comb(leaves - 1, 2), "o22": comb(leaves - 1, 3)}


def test_two_hubs_with_many_common_neighbours():
    k = 70_000  # the pairs of common neighbours pass 2^31, and the stars 2^63 before the division
    table = Orbits(5, False).table(csr.from_arcs(k + 2, np.repeat([0, 1], k), np.tile(np.arange(2, k + 2), 2), False))
    assert table.select("o8", "o23", "o50").row(1) == (comb(k, 2), comb(k, 4), comb(k, 3))
    assert table["o49"][2] == comb(k - 1, 2)


@pytest.mark.parametrize("orbits", LARGEST, ids=str)
@pytest.mark.parametrize("word", [4, 1500])
def test_wide_rows_agree_with_narrow_ones(orbits, word, monkeypatch):
    rng = random.Random(2)
    arcs = {arc for arc in itertools.permutations(range(12), 2) if rng.random() < 0.06 * min(arc)}
    graph = as_csr(13, arcs, orbits.directed)
    expected = orbits.table(graph).rows()
    for module in (directed, undirected, walks):
        monkeypatch.setattr(module, "WORD", word)
    assert in_parts(orbits, graph, [csr.Part(0, 2), csr.Part(2, 13)]).rows() == expected


@pytest.mark.parametrize("orbits", KINDS, ids=str)
def test_plans(orbits):
    graph = as_csr(9, [(0, v) for v in range(1, 8)] + [(1, 2), (2, 3), (1, 3)], orbits.directed)
    costs = orbits.costs(graph)
    assert costs.shape == (9,) and (costs > 0).all()
    held = 8 * 10**6 * len(orbits.columns) * orbits.additive  # the other tables are streamed
    assert orbits.memory(10**6, 10**7, 8) >= orbits.memory(10**6, 10**7, 1) > held
    assert pickle.loads(pickle.dumps(orbits)) == orbits


@pytest.mark.parametrize("options", [(1, False, False), (6, False, False), (2, False, True), (5, True, False)])
def test_other_sizes_are_refused(options):
    with pytest.raises(InputError, match="sizes"):
        Orbits(*options)


def test_the_numbers_of_orbits():
    assert [len(orbits.columns) for orbits in KINDS[:10]] == [1, 4, 15, 73, 2, 12, 68, 3, 33, 730]
    assert [len(graphlets(is_directed)) for is_directed in (False, True)] == [30, 2 + 13 + 199]


@pytest.mark.parametrize("is_directed", [False, True])
def test_motif_ids(is_directed):
    for graphlet in graphlets(is_directed):
        assert naive.census(graphlet.edges, graphlet.size, is_directed) == {graphlet.motif: 1}


def test_the_published_numberings():
    def degrees(orbit):
        return sorted(sum(u in edge for edge in orbit.graphlet.edges) for u in orbit.nodes)

    # The degree of each node orbit within its graphlet.
    assert "".join(str(*degrees(orbit)) for orbit in catalogue(5)) == (
        "1" "122" "12132123233" "1221123141231223124212231234241233232232413423423323434344"
    )  # fmt: skip
    assert [degrees(orbit) for orbit in catalogue(4, edges=True)] == [
        [1, 2], [2, 2], [1, 2], [2, 2], [1, 3], [2, 2], [1, 3], [2, 2], [2, 3], [2, 3], [3, 3], [3, 3]
    ]  # fmt: skip
