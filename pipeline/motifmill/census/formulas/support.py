"""The triangles on each pair and at each node, which most formulas of size 5 weigh by."""

from typing import NamedTuple

import numpy as np

from motifmill.census.formulas.ranking import Ranked, clear, marked, number, read_ahead
from motifmill.graph.csr import Csr, entries, lower
from motifmill.kernels.jit import Array, i64, kernel, u64

ROOTS_PER_CALL = 4096  # a kernel ignores Ctrl-C


class Supported(NamedTuple):
    graph: Csr
    most_lower: int
    most_entries: int
    most_triangles: int  # at one node
    support: Array  # uint32 [2 * pairs]: the triangles on an entry's pair
    triangles: Array  # uint32 [n]: the triangles at a node, which are fewer than the pairs


def supported(ranked: Ranked) -> Supported:
    graph, n = ranked.graph, len(ranked.graph.split)
    support, place = np.zeros(len(graph.link), np.uint32), np.zeros(n, np.uint32)
    for first in range(0, n, ROOTS_PER_CALL):
        _list_triangles(ranked, first, min(first + ROOTS_PER_CALL, n), place, support)
    triangles = _mirror(graph, support)
    return Supported(*ranked, int(triangles.max(initial=0)), support, triangles)


@kernel
def _list_triangles(ranked: Ranked, first: int, stop: int, place: Array, support: Array) -> None:
    """Credits the lower entry of each pair of a triangle."""
    graph, hits = ranked.graph, np.empty(ranked.most_lower, np.uint32)
    for u in range(first, stop):
        number(graph, lower(graph, u), place)
        for e in lower(graph, u):
            read_ahead(graph, e, 0, False)
            found = marked(graph, lower(graph, graph.neighbour[u64(e)]), place, hits)
            support[u64(e)] += found
            for hit in range(found):
                support[hits[hit]] += 1
                support[u64(i64(graph.start[u]) + i64(place[graph.neighbour[hits[hit]]]) - 1)] += 1
        clear(graph, lower(graph, u), place)


@kernel
def _mirror(graph: Csr, support: Array) -> Array:
    """Copies the lower entries' counts to the upper ones, and returns those of the nodes."""
    cursor = graph.split.copy()
    for u in range(len(cursor)):
        for e in lower(graph, u):
            v = graph.neighbour[u64(e)]
            support[cursor[v]] = support[u64(e)]
            cursor[v] += 1
    triangles = np.empty(len(cursor), np.uint32)
    for u in range(len(cursor)):
        twice = 0
        for e in entries(graph, u):
            twice += support[u64(e)]
        triangles[u] = twice >> 1
    return triangles
