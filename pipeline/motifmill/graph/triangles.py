"""The triangles on each edge and around each node, whatever the directions.

A triangle's root is its highest node. Its other two are lower neighbours, which are few in the order of degree.
"""

import numpy as np

from motifmill.graph.csr import MUTUAL, Csr, lower
from motifmill.graph.ranked import Ranked
from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array, kernel

_ROOTS_PER_CALL = 4096


def costs(graph: Csr) -> Array:
    below = (graph.split - graph.start[:-1]).astype(float)
    return 2e-8 + 3e-8 * below + 3e-9 * below**2


def memory(nodes: int, pairs: int, threads: int) -> int:
    """Roughly the bytes that a worker needs beside the graph."""
    return 16 * pairs + threads * 16 * (nodes + pairs)


def count_triangles(ranked: Ranked, at_nodes: bool, first: int, stop: int) -> Array:
    """A range of roots' share of the triangles on each pair, or of the arcs among each node's neighbours."""
    nodes = len(ranked.graph.split)
    counts, entry = np.zeros(nodes if at_nodes else len(ranked.arc) // 2, np.int64), np.full(nodes, -1)
    for low in range(first, stop, _ROOTS_PER_CALL):
        check_interrupt()
        _count(ranked, at_nodes, low, min(low + _ROOTS_PER_CALL, stop), entry, counts)
    return counts


@kernel
def _count(ranked: Ranked, at_nodes: bool, first: int, stop: int, entry: Array, counts: Array) -> None:
    graph, arc = ranked.graph, ranked.arc
    for u in range(first, stop):
        for uv in lower(graph, u):
            v = graph.neighbour[uv]
            entry[v] = uv
            for vw in lower(graph, v):
                w = graph.neighbour[vw]
                uw = entry[w]
                if uw < graph.start[u]:  # left by an earlier root
                    continue
                for node, opposite in ((u, vw), (np.int64(v), uw), (np.int64(w), uv)):
                    if at_nodes:
                        counts[node] += 1 + (graph.link[opposite] == MUTUAL)
                    else:
                        counts[arc[opposite] >> 1] += 1
