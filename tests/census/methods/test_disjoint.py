import collections
import itertools

from hypothesis import given
from hypothesis import strategies as st

import naive
from coloured_graphs import by_kind, classes, coloured_graphs, with_colours
from motifmill.census.coloured_esu.disjoint import Disjoint
from motifmill.graph.csr import whole
from strategies import cuts


def in_order(graph, size):
    """ESU from the last root to the first, taking each node's neighbours from the last."""
    links = naive.symmetric(graph.arcs)

    def extend(nodes, candidates):
        if len(nodes) == size:
            yield tuple(nodes)
            return
        for i, v in enumerate(candidates):
            later = reversed(range((nodes or [v])[0] + 1, graph.n))
            new = [x for x in later if (v, x) in links and not any((u, x) in links for u in nodes)]
            yield from extend([*nodes, v], candidates[i + 1 :] + new)

    return [nodes for root in reversed(range(graph.n)) for nodes in extend([], [root])]


@given(coloured_graphs(most=8), st.integers(2, 4), st.booleans(), st.data())
def test_any_cut_gives_the_naive_greedy_sets(graph, size, by_edge, data):
    occurrences, links = in_order(graph, size), naive.symmetric(graph.arcs)
    assert sorted(tuple(sorted(nodes)) for nodes in occurrences) == naive.occurrences(graph.arcs, size)
    taken, expected = collections.defaultdict(set), collections.Counter()
    for nodes in occurrences:
        kind, items = graph.kind(nodes), set(itertools.permutations(nodes, 2)) & links if by_edge else set(nodes)
        if taken[kind].isdisjoint(items):
            taken[kind] |= items
            expected[kind] += 1
    counter = Disjoint(size, graph.directed, by_edge, palette=graph.palette)
    prepared = counter.bind(graph.network(), -1)
    found = classes(counter, [counter.count(prepared, part) for part in data.draw(cuts(graph.n))])
    assert by_kind(found, expected) == expected


def test_a_large_star_spans_many_calls_and_tables():
    network = with_colours(2002, {(0, v) for v in range(1, 2002)}, True).network()
    for by_edge, expected in [(True, 1000), (False, 1)]:
        counter = Disjoint(3, True, by_edge)
        assert counter.count(counter.bind(network, -1), whole(network.csr)) == {6: expected}
