"""Random coloured networks, and slow, obvious answers about them."""

import itertools
import random
from collections import Counter
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

import naive
from motifmill.census.counts import stored
from motifmill.census.reduction import Census, _by_class
from motifmill.graph.network import from_arcs
from motifmill.patterns.colourings import Palette
from strategies import graphs


class ColouredGraph(NamedTuple):
    n: int
    directed: bool
    arcs: dict  # (u, v) -> colour from 0; an undirected edge is there both ways
    nodes: list
    palette: Palette

    def network(self):
        arcs = sorted(arc for arc in self.arcs if self.directed or arc[0] < arc[1])
        source, target = np.array(arcs, np.uint32).reshape(-1, 2).T.copy()
        colours = np.array([self.arcs[arc] + 1 for arc in arcs], np.uint32) if self.palette.edges else None
        nodes = np.array(self.nodes, np.uint32) if self.palette.nodes else None
        return from_arcs(self.n, source, target, colours, self.directed, nodes)

    def kind(self, nodes, arcs=None):
        """The motif id, and the set of all texts that `labels` could rightly hold."""
        arcs = {arc for arc in itertools.permutations(nodes, 2) if arc in self.arcs} if arcs is None else arcs
        motif = naive.least(naive.code(arcs, nodes), len(nodes))
        orders = [order for order in itertools.permutations(nodes) if naive.code(arcs, order) == motif]
        return motif, frozenset(self._text(order, arcs) for order in orders)

    def _text(self, order, arcs):
        words = [f"{i}:{self.palette.nodes[self.nodes[u]]}" for i, u in enumerate(order) if self.palette.nodes]
        for (i, u), (j, v) in itertools.product(enumerate(order), repeat=2):
            if self.palette.edges and (u, v) in arcs and (self.directed or i < j):
                words.append(f"{i}{'->' if self.directed else '--'}{j}:{self.palette.edges[self.arcs[u, v]]}")
        return " ".join(words)

    def census(self, size):
        return Counter(map(self.kind, naive.occurrences(self.arcs, size)))

    def matches(self, size):
        found = Counter()
        for nodes in naive.occurrences(self.arcs, size):
            pairs = (itertools.permutations if self.directed else itertools.combinations)(nodes, 2)
            pairs = [pair for pair in pairs if pair in self.arcs]
            for kept in itertools.product([False, True], repeat=len(pairs)):
                arcs = set(itertools.compress(pairs, kept))
                arcs = arcs if self.directed else naive.symmetric(arcs)
                if naive.connected(arcs, nodes):
                    found[self.kind(nodes, arcs)] += 1
        return found


def with_colours(n, arcs, directed, node_colours=0, edge_colours=0, seed=0):
    rng, colours = random.Random(seed), {}
    for u, v in sorted(arcs):
        colours[u, v] = rng.randrange(edge_colours or 1)
        if not directed:
            colours[v, u] = colours[u, v]
    labels = [
        [f"{letter}{i:03}" for i in range(count)] or None for letter, count in zip("ne", [node_colours, edge_colours])
    ]
    return ColouredGraph(
        n, directed, colours, [rng.randrange(node_colours or 1) for _ in range(n)], Palette.of(*labels)
    )


@st.composite
def coloured_graphs(draw, most=7):
    colours = st.sampled_from([0, 2, 2, 3, 300])
    return with_colours(
        *draw(graphs(most)), draw(st.booleans()), draw(colours), draw(colours), draw(st.integers(0, 99))
    )


def classes(counter, tallies, replica=-1):
    """What the executor would make of some parts' tallies."""
    census = Census((counter,))
    return census.finish(census.combine(stored(_by_class(counter, [(replica, each)], {})) for each in tallies), None)


def by_kind(table, kinds, column="count"):
    """A table's column by the oracle's classes, each of which may have one row at most."""
    named = {(str(motif), text): (motif, texts) for motif, texts in kinds for text in texts}
    found = {named[row["motif"], row.get("labels", "")]: row[column] for row in table.iter_rows(named=True)}
    assert len(found) == table.height
    return found
