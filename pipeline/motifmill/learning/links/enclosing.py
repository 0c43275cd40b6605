"""The subgraph that encloses a set of nodes, with each node's distances to those. Directions are ignored."""

from typing import NamedTuple

import numpy as np

from motifmill.graph.csr import Csr, degree, lower
from motifmill.kernels.jit import Array, i64, kernel, routine, u64
from motifmill.kernels.random import below, draw

UNREACHED = -1
_LONGEST_READ = 2048  # of a hub's list, in even strides


class Enclosing(NamedTuple):
    """Some sets' subgraphs, one after another. Each begins with its set, the *inner* nodes."""

    sizes: Array  # [set]
    nodes: Array  # [row]
    distances: Array  # [row, inner node], by paths through no other inner node
    edges: Array  # [edge, 2] of rows, but for those between inner nodes


def enclose(graph: Csr, sets: Array, hops: int, most: int) -> Enclosing:
    """A hop that reaches more than `most` nodes keeps those that it reaches most often, and a sample of the rest."""
    count, inner = sets.shape
    widest = inner + hops * most
    found = Enclosing(
        np.empty(count, np.int64),
        np.empty(count * widest, np.int64),
        np.empty((count * widest, inner), np.int64),
        np.empty((count * widest * widest // 2, 2), np.int32),
    )
    marks, reached = np.zeros(len(graph.split), np.int32), np.empty(len(graph.split), np.int64)
    rows, edges = _enclose(graph, np.array(sets, np.int64, order="C"), hops, most, marks, reached, found)
    return Enclosing(found.sizes, found.nodes[:rows], found.distances[:rows], found.edges[:edges])


@kernel
def _enclose(
    graph: Csr, sets: Array, hops: int, most: int, marks: Array, reached: Array, found: Enclosing
) -> tuple[int, int]:
    """A member's mark is its row + 1. During a hop, another node's is minus the times that it was reached."""
    rows, edges, inner = 0, 0, sets.shape[1]
    for i in range(len(sets)):
        first, first_edge, frontier = rows, edges, rows
        for node in sets[i]:
            found.nodes[rows], marks[node], rows = node, rows + 1, rows + 1
        for _ in range(hops):
            frontier, rows = rows, _hop(graph, found.nodes, frontier, rows, most, marks, reached)
        for row in range(first, rows):
            for e in lower(graph, found.nodes[row]):
                other = marks[graph.neighbour[u64(e)]] - 1
                if other >= 0 and max(row, other) >= first + inner:
                    found.edges[edges, 0], found.edges[edges, 1], edges = row, other, edges + 1
        for row in range(first, rows):
            marks[found.nodes[row]] = 0
        for origin in range(inner):
            _measure(found, first, rows, first_edge, edges, origin)
        found.sizes[i] = rows - first
    return rows, edges


@routine
def _hop(graph: Csr, nodes: Array, frontier: int, rows: int, most: int, marks: Array, reached: Array) -> int:
    count, oftenest, state = 0, 0, u64(0)  # the same for each set, whose sample so depends on no other
    for row in range(frontier, rows):
        u = nodes[row]
        for e in range(i64(graph.start[u]), i64(graph.start[u + 1]), 1 + degree(graph, u) // _LONGEST_READ):
            w = i64(graph.neighbour[u64(e)])
            if marks[w] == 0:
                reached[count], count = w, count + 1
            if marks[w] <= 0:
                marks[w] -= 1
                oftenest = max(oftenest, -marks[w])
    for times in range(oftenest, 0, -1):
        left = 0
        for place in range(count):
            left += marks[reached[place]] == -times
        for place in range(count if left else 0):  # Knuth's selection sampling
            w = reached[place]
            if marks[w] == -times:
                state, bits = draw(state)
                marks[w] = 0
                if below(bits, left) < most:
                    nodes[rows], marks[w], rows, most = w, rows + 1, rows + 1, most - 1
                left -= 1
    return rows


@routine
def _measure(found: Enclosing, first: int, rows: int, first_edge: int, edges: int, origin: int) -> None:
    """Breadth first, by a pass over the edges for each distance."""
    distances, outer = found.distances, first + found.distances.shape[1]
    for row in range(first, rows):
        distances[row, origin] = 0 if row == first + origin else UNREACHED
    distance, grew = 0, True
    while grew:
        grew = False
        for edge in range(first_edge, edges):
            for end in range(2):
                row, other = found.edges[edge, end], found.edges[edge, 1 - end]
                if distances[row, origin] == distance and distances[other, origin] == UNREACHED and other >= outer:
                    distances[other, origin], grew = distance + 1, True
        distance += 1
