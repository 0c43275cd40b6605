"""Each node's triangles, listed once per graph because every subgraph near the node needs them."""

from typing import NamedTuple

import numpy as np

from motifmill.graph.csr import Csr, entries, lower
from motifmill.kernels.jit import Array, i64, kernel
from motifmill.memory import require_memory


class Triangles(NamedTuple):
    """For each entry (u, x) of the graph, the common neighbours y below x."""

    start: Array  # int64 [entries + 1]
    third: Array  # uint32: y
    links: Array  # uint8: the link from u to y, plus 4 times that from x to y


def list_triangles(graph: Csr) -> Triangles:
    start = np.zeros(len(graph.link) + 1, np.int64)
    _list(graph, Triangles(start, np.empty(0, np.uint32), np.empty(0, np.uint8)), False)
    total = int(start[-1])
    require_memory(5 * total, f"Enumeration's list of {total // 3:,} triangles", "Use --sample, or a smaller --size.")
    triangles = Triangles(start, np.empty(total + 1, np.uint32), np.empty(total + 1, np.uint8))
    if total:
        _list(graph, triangles, True)
    return triangles


@kernel
def _list(graph: Csr, triangles: Triangles, write: bool) -> None:
    link_to = np.zeros(len(graph.split), np.uint8)
    found = 0
    for u in range(len(graph.split)):
        for e in entries(graph, u):
            link_to[graph.neighbour[e]] = graph.link[e]
        for e in entries(graph, u):
            for f in lower(graph, i64(graph.neighbour[e])):
                y = graph.neighbour[f]
                if write:
                    triangles.third[found], triangles.links[found] = y, link_to[y] | graph.link[f] << 2
                found += link_to[y] != 0
            triangles.start[e + 1] = found
        for e in entries(graph, u):
            link_to[graph.neighbour[e]] = 0
