import collections
import itertools

from hypothesis import given
from hypothesis import strategies as st

import naive
from motifmill.census.coloured_esu.disjoint import Disjoint
from motifmill.graph.csr import whole
from painting import by_kind, classes, painted, paintings
from strategies import cuts


def in_order(painting, size):
    """ESU from the last root to the first, taking each node's neighbours from the last."""
    links = naive.symmetric(painting.arcs)

    def extend(nodes, candidates):
        if len(nodes) == size:
            yield tuple(nodes)
            return
        for i, v in enumerate(candidates):
            later = reversed(range((nodes or [v])[0] + 1, painting.n))
            new = [x for x in later if (v, x) in links and not any((u, x) in links for u in nodes)]
            yield from extend([*nodes, v], candidates[i + 1 :] + new)

    return [nodes for root in reversed(range(painting.n)) for nodes in extend([], [root])]


@given(paintings(most=8), st.integers(2, 4), st.booleans(), st.data())
def test_any_cut_gives_the_naive_greedy_sets(painting, size, by_edge, data):
    occurrences, links = in_order(painting, size), naive.symmetric(painting.arcs)
    assert sorted(tuple(sorted(nodes)) for nodes in occurrences) == naive.occurrences(painting.arcs, size)
    taken, expected = collections.defaultdict(set), collections.Counter()
    for nodes in occurrences:
        kind, items = painting.kind(nodes), set(itertools.permutations(nodes, 2)) & links if by_edge else set(nodes)
        if taken[kind].isdisjoint(items):
            taken[kind] |= items
            expected[kind] += 1
    counter = Disjoint(size, painting.directed, by_edge, palette=painting.palette)
    prepared = counter.bind(painting.network(), -1)
    found = classes(counter, [counter.count(prepared, part) for part in data.draw(cuts(painting.n))])
    assert by_kind(found, expected) == expected


def test_a_large_star_spans_many_calls_and_tables():
    network = painted(2002, {(0, v) for v in range(1, 2002)}, True).network()
    for by_edge, expected in [(True, 1000), (False, 1)]:
        counter = Disjoint(3, True, by_edge)
        assert counter.count(counter.bind(network, -1), whole(network.csr)) == {6: expected}
