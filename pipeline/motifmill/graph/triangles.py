"""The triangles on each edge and around each node, whatever the directions.

A triangle's root is its highest node. Its other two are lower neighbours, which are few in the order of degree.
"""

import numpy as np

from motifmill.graph.csr import MUTUAL, Csr, entries, lower
from motifmill.graph.ranked import Ranked
from motifmill.graph.scans import clear, marked, number, read_ahead
from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array, i64, kernel, step, u64

_ROOTS_PER_CALL = 4096


def costs(graph: Csr) -> Array:
    below = (graph.split - graph.start[:-1]).astype(float)
    return 2e-8 + 3e-8 * below + 3e-9 * below**2


def memory(nodes: int, pairs: int, threads: int) -> int:
    """Roughly the bytes that a worker needs beside the graph."""
    return 16 * pairs + threads * 16 * (nodes + pairs)


def count_triangles(ranked: Ranked, at_nodes: bool, first: int, stop: int) -> Array:
    """A range of roots' share of the triangles on each pair, or of the arcs among each node's neighbours."""
    counts = np.zeros(len(ranked.graph.split) if at_nodes else len(ranked.arc) // 2, np.int64)
    _scan(ranked.graph, first, stop, ranked.arc, at_nodes, counts)
    return counts


def supports(graph: Csr) -> tuple[Array, Array]:
    """The triangles on each entry's pair, and those at each node, as uint32. Both are fewer than the pairs."""
    support, triangles = np.zeros(len(graph.link), np.uint32), np.empty(len(graph.split), np.uint32)
    _scan(graph, 0, len(graph.split), None, False, support)
    _mirror(graph, graph.split.copy(), support, triangles)
    return support, triangles


def _scan(graph: Csr, first: int, stop: int, arc: Array | None, at_nodes: bool, counts: Array) -> None:
    place, hits = np.zeros((2, len(graph.split)), np.uint32)
    for low in range(first, stop, _ROOTS_PER_CALL):
        check_interrupt()
        _credit(graph, low, min(low + _ROOTS_PER_CALL, stop), arc, at_nodes, place, hits, counts)


@kernel
def _credit(
    graph: Csr, first: int, stop: int, arc: Array | None, at_nodes: bool, place: Array, hits: Array, counts: Array
) -> None:
    for u in range(first, stop):
        number(graph, lower(graph, u), place)
        for uv in lower(graph, u):
            read_ahead(graph, uv, 0, False)
            v = graph.neighbour[u64(uv)]
            found = marked(graph, lower(graph, v), place, hits)
            if not at_nodes:
                counts[_row(arc, uv)] += found
            for hit in range(found):
                vw = i64(hits[hit])
                w = graph.neighbour[u64(vw)]
                uw = i64(graph.start[u]) + i64(place[w]) - 1
                if at_nodes:
                    for node, opposite in ((u, vw), (i64(v), uw), (i64(w), uv)):
                        counts[u64(node)] += 1 + (graph.link[u64(opposite)] == MUTUAL)
                else:
                    counts[_row(arc, vw)] += 1
                    counts[_row(arc, uw)] += 1
        clear(graph, lower(graph, u), place)


@step
def _row(arc: Array | None, entry: int) -> int:
    """A pair is counted under its number, or without those under its lower entry."""
    return u64(entry) if arc is None else u64(arc[u64(entry)] >> 1)


@kernel
def _mirror(graph: Csr, cursor: Array, support: Array, triangles: Array) -> None:
    """Copies the lower entries' counts to the upper ones, and sums those of the nodes."""
    for u in range(len(cursor)):
        for e in lower(graph, u):
            v = graph.neighbour[u64(e)]
            support[cursor[v]] = support[u64(e)]
            cursor[v] += 1
    for u in range(len(cursor)):
        twice = 0
        for e in entries(graph, u):
            twice += support[u64(e)]
        triangles[u] = twice >> 1
