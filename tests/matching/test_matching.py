import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

import naive
from motifmill.graph.network import Network
from motifmill.matching import Matcher
from motifmill.matching.drawing import count_trees, draw_occurrences
from motifmill.matching.pairs import add_cuts, shared_pairs
from motifmill.patterns.codes import code_of, motif_ids
from motifmill.patterns.pattern import Pattern
from strategies import as_csr, graphs


def by_motif(arcs, size):
    found = naive.occurrences(arcs, size)
    grouped = {}
    for nodes, motif in zip(found, motif_ids([naive.code(arcs, nodes) for nodes in found], size) if found else ()):
        grouped.setdefault(motif, []).append(nodes)
    return grouped


def listed(matcher, search, first, stop):
    return [tuple(row) for rows in matcher.blocks(search, first, stop) for row in rows.tolist()]


def random_arcs(n, density, seed):
    random = np.random.default_rng(seed)
    return {arc for arc in itertools.permutations(range(n), 2) if random.random() < density}


@pytest.mark.parametrize("size", [2, 3, 4, 5, 6])
@pytest.mark.parametrize("directed", [True, False])
@settings(max_examples=25)
@given(graph=graphs(least=6), data=st.data())
def test_each_occurrence_comes_once_in_the_motifs_order_whatever_the_cut(size, directed, graph, data):
    n, arcs = graph
    csr, arcs = as_csr(n, arcs, directed), arcs if directed else naive.symmetric(arcs)
    chosen = tuple(data.draw(st.sets(st.integers(0, n - 1), max_size=3)))
    root_edges = len(csr.link)
    ranges = list(
        itertools.pairwise(sorted({0, root_edges, *data.draw(st.lists(st.integers(0, root_edges), max_size=4))}))
    )
    for motif, expected in list(by_motif(arcs, size).items())[:4]:
        matcher = Matcher(Pattern.of(motif, size), chosen)
        search = matcher.prepare(Network(csr, directed))
        rows = listed(matcher, search, 0, root_edges)
        assert all(naive.code(arcs, row) == motif for row in rows)
        assert sorted(tuple(sorted(row)) for row in rows) == [e for e in expected if not chosen or set(e) & set(chosen)]
        parts = [listed(matcher, search, *each) for each in ranges]
        assert list(itertools.chain(*parts)) == rows
        assert [matcher.counts(search, *each)[0].sum() for each in ranges] == [len(part) for part in parts]
        assert chosen or matcher.total(matcher.prepare(Network(csr, directed), True), 0, root_edges) == len(rows)


@pytest.mark.parametrize(
    ("edges", "network", "expected"),
    [
        ([(0, v) for v in range(1, 12)], [(0, v) for v in range(1, 21)], 167_960),  # more than one call's rows
        (list(itertools.combinations(range(12), 2)), list(itertools.combinations(range(15), 2)), 455),
        (list(itertools.pairwise(range(12))), [(v, (v + 1) % 30) for v in range(30)], 30),
        (list(itertools.product(range(6), range(6, 12))), list(itertools.product(range(7), range(7, 15))), 196),
    ],
)
def test_symmetric_motifs_of_twelve_nodes(edges, network, expected):
    matcher = Matcher(Pattern.of(motif_ids([code_of(naive.symmetric(edges), 12)], 12)[0], 12))
    search = matcher.prepare(Network(as_csr(30, network, False), False))
    rows = listed(matcher, search, 0, 2 * len(network))
    assert len(rows) == len(set(map(frozenset, rows))) == expected


@pytest.mark.parametrize("chosen", [(), (3, 4, 11)])
@pytest.mark.parametrize("motif", [204, 28, 74, 14])
def test_forecasts_and_draws_agree_with_the_search(motif, chosen):
    arcs = random_arcs(24, 0.2, 1)
    csr, matcher = as_csr(24, arcs), Matcher(Pattern.of(motif, 4), chosen)
    search = matcher.prepare(Network(csr, True))
    expected = set(map(frozenset, listed(matcher, search, 0, len(csr.link))))
    forecast = matcher.forecast(search)
    assert forecast.busiest <= forecast.fewest <= len(expected)
    assert forecast.occurrences.sum() == pytest.approx(len(expected), rel=0.3)
    rows = draw_occurrences(search, count_trees(search), 60_000, np.uint64(1)).tolist()
    assert all(naive.code(arcs, row) == motif for row in rows[:200])
    drawn = Counter(map(frozenset, rows))
    assert drawn.keys() == expected
    assert chisquare(list(drawn.values())).pvalue > 1e-3


@pytest.mark.parametrize(("nodes", "size"), [(6, 2), (9, 4), (400, 3), (300, 12)])
def test_shared_pairs_and_cuts(nodes, size):
    random = np.random.default_rng(size)
    rows = np.array([random.choice(nodes, size, replace=False) for _ in range(1500)], np.uint32)
    rows = rows[np.lexsort(rows.T)]
    pairs = Counter(u << 32 | v for row in rows.tolist() for u, v in itertools.combinations(sorted(row), 2))
    assert dict(shared_pairs([rows[:700], rows[:0], rows[700:]]).rows()) == pairs
    cluster, cuts = random.integers(3, size=nodes, dtype=np.int32), np.zeros(3, np.int64)
    add_cuts(rows, cluster, cuts)
    assert cuts.tolist() == [sum(0 < (cluster[row] == each).sum() < size for row in rows) for each in range(3)]
