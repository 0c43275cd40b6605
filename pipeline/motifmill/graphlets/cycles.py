"""Weighted sums over the triangles and the 4-cycles on each arc, after Chiba and Nishizeki (1985).

A triangle is found from its node of least degree, through the few neighbours that outrank each node. A 4-cycle
is found from its node of greatest degree, as two wedges that meet again. Either way a hub's list is read only
by the nodes that outrank it. Weights and sums are indexed by arc, and `arc ^ 1` is the opposite arc.
"""

import numpy as np

from motifmill.graph.csr import lower, upper
from motifmill.graph.ranked import Ranked
from motifmill.kernels.jit import Array, i64, kernel, step, u64


@kernel
def triangles(ranked: Ranked, first: Array, second: Array) -> Array:
    """For each arc u -> v, the sum of first[u -> w] * second[v -> w] over the common neighbours w."""
    graph, arc = ranked.graph, ranked.arc
    total = np.zeros(len(arc), np.uint64)
    arc_to = np.zeros(len(graph.split), np.uint32)  # from u to a lower node: odd, so never 0
    closing = np.empty(len(graph.split), np.uint32)
    one = u64(1)
    for u in range(len(graph.split)):
        for e in lower(graph, u):
            v, found = graph.neighbour[e], u64(0)
            for f in range(u64(graph.start[v]), u64(graph.split[v])):
                closing[found] = f
                found += u64(arc_to[graph.neighbour[f]] != 0)
            uv, forth, back = u64(arc[e]), u64(0), u64(0)
            for k in range(found):
                vw, uw = u64(arc[closing[k]]), u64(arc_to[graph.neighbour[closing[k]]])
                forth += first[uw] * second[vw]
                back += first[vw] * second[uw]
                total[uw] += first[uv] * second[vw ^ one]
                total[uw ^ one] += first[vw ^ one] * second[uv]
                total[vw] += first[uv ^ one] * second[uw ^ one]
                total[vw ^ one] += first[uw ^ one] * second[uv ^ one]
            total[uv] += forth
            total[uv ^ one] += back
            arc_to[v] = uv
        for e in lower(graph, u):
            arc_to[graph.neighbour[e]] = 0
    return total


@step
def beyond(ranked: Ranked, e: int) -> range:
    """The entries of the neighbour's list that are above the owner of `e`."""
    return range(u64(ranked.mirror[e]) + u64(1), u64(ranked.graph.start[i64(ranked.graph.neighbour[e]) + 1]))


@kernel
def squares(ranked: Ranked, weight: Array) -> tuple[Array, Array]:
    """For each arc u -> v, the sums of weight[u -> a] and of weight[a -> b] over the 4-cycles u, a, b, v.

    The second sum is by edge, and needs weights that are the same in both directions.
    """
    graph, arc = ranked.graph, ranked.arc
    beside, across = np.zeros(len(arc), np.uint64), np.zeros(len(arc) // 2, np.uint64)
    # Over the wedges r - a - x to each x: their number, the weights r -> a, and the weights x -> a.
    sums = np.zeros((len(graph.split), 3), np.uint64)
    reached = np.empty(len(graph.split) + 1, np.uint32)
    one = u64(1)
    for r in range(len(graph.split)):
        found = u64(0)
        for e in upper(graph, r):
            near = weight[arc[e]]
            for f in beyond(ranked, e):
                x = graph.neighbour[f]
                reached[found] = x
                found += u64(sums[x, 0] == 0)
                sums[x, 0] += one
                sums[x, 1] += near
                sums[x, 2] += weight[u64(arc[f]) ^ one]
        for e in upper(graph, r):
            ra = u64(arc[e])
            near, from_r, from_a, opposite = weight[ra], u64(0), u64(0), u64(0)
            for f in beyond(ranked, e):
                x, ax = graph.neighbour[f], u64(arc[f])
                others, rb, xb = sums[x, 0] - one, sums[x, 1] - near, sums[x, 2] - weight[ax ^ one]
                from_r += rb
                from_a += others * weight[ax]
                opposite += xb
                beside[ax] += others * weight[ra ^ one]
                beside[ax ^ one] += xb
                across[ax >> one] += rb
            beside[ra] += from_r
            beside[ra ^ one] += from_a
            across[ra >> one] += opposite
        for k in range(found):
            sums[reached[k], 0] = sums[reached[k], 1] = sums[reached[k], 2] = 0
    return beside, across
