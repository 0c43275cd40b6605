"""The graph by falling degree, with its arcs numbered. The listings' time and memory rest on that order."""

from typing import NamedTuple

import numpy as np

from motifmill.graph.csr import Csr, upper
from motifmill.kernels.jit import Array, i64, kernel


class Ranked(NamedTuple):
    graph: Csr
    mirror: Array  # uint32 [entry]: the same pair's entry in the neighbour's list
    arc: Array  # uint32 [entry]: twice the pair's place in `pairs_of`, plus 1 if the owner is its high end


def numbered(graph: Csr) -> Ranked:
    mirror, arc = np.empty(len(graph.link), np.uint32), np.empty(len(graph.link), np.uint32)
    _number(graph, graph.start.copy(), mirror, arc)
    return Ranked(graph, mirror, arc)


@kernel
def _number(graph: Csr, cursor: Array, mirror: Array, arc: Array) -> None:
    pair = 0
    for u in range(len(graph.split)):
        for e in upper(graph, u):
            v = graph.neighbour[e]
            mirror[e], mirror[cursor[v]] = cursor[v], e
            arc[e], arc[cursor[v]] = 2 * pair, 2 * pair + 1
            cursor[v] += 1
            pair += 1


@kernel
def wedge_counts(ranked: Ranked) -> Array:
    """For each node u, the paths u - v - w with w above u, except through u's two busiest neighbours."""
    graph = ranked.graph
    count = np.zeros(len(graph.split), np.int64)
    for u in range(len(count)):
        for e in range(i64(graph.start[u]) + 2, i64(graph.start[u + 1])):
            count[u] += i64(graph.start[graph.neighbour[e] + 1]) - i64(ranked.mirror[e]) - 1
    return count
