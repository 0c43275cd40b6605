"""What the directed kernel looks up: wedges, triangles and closed 4-walks, by the directions of their links.

A link's kind is its byte less one, seen from the first node named. The tables are filled as in `cycles`:
a triangle from its node of least degree, and a 4-cycle from its node of greatest degree. Nodes keep their
numbers, so "above" compares degrees here, and each node's neighbours that outrank it are listed apart.
"""

from typing import NamedTuple

import numpy as np

from motifmill.graph.csr import Csr, degree, entries, reverse
from motifmill.graph.ranked import numbered
from motifmill.kernels.jit import Array, i64, kernel, routine, step, u64


class Typed(NamedTuple):
    graph: Csr
    mirror: Array  # uint32 [entry]
    higher_start: Array  # uint32 [n + 1]
    higher: Array  # uint32 [pair]: the entries whose neighbour outranks their owner
    higher_node: Array  # uint32 [pair]: their neighbours
    degrees: Array  # int64 [u, u-a]
    wedges: Array  # int64 [u, u-a, a-b]: b may be u
    corners: Array  # int64 [u, u-a, u-b, a-b]: triangles, each in one order of a and b
    triangles: Array  # uint32 [entry u-v, u-a, v-a]
    squares: Array  # uint32 [entry u-v, 9 * u-a + 3 * a-b + b-v]: 4-cycles, split between an edge's two entries


def tabulate(graph: Csr, size: int) -> Typed:
    n, arcs = len(graph.split), len(graph.link)
    typed = Typed(
        graph,
        numbered(graph).mirror,
        np.zeros(n + 1, np.uint32),
        np.empty(arcs // 2, np.uint32),
        np.empty(arcs // 2, np.uint32),
        np.zeros((n, 3), np.int64),
        np.zeros((n, 3, 3), np.int64),
        np.zeros((n, 3, 3, 3), np.int64),
        np.zeros((arcs, 3, 3), np.uint32),
        np.zeros((arcs if size == 4 else 0, 27), np.uint32),
    )
    _fill(typed, size)
    return typed


@step
def kind(graph: Csr, e: int) -> int:
    return i64(graph.link[u64(e)]) - 1


@step
def turned(kind: int) -> int:
    return reverse(kind + 1) - 1


@step
def outranks(graph: Csr, u: int, v: int) -> bool:
    return degree(graph, u) > degree(graph, v) or (degree(graph, u) == degree(graph, v) and u < v)


@step
def higher_ranked(typed: Typed, u: int) -> range:
    return range(i64(typed.higher_start[u]), i64(typed.higher_start[u + 1]))


@kernel
def _fill(typed: Typed, size: int) -> None:
    graph, n = typed.graph, len(typed.graph.split)
    found = 0
    for u in range(n):
        for e in entries(graph, u):
            typed.degrees[u, kind(graph, e)] += 1
            if outranks(graph, i64(graph.neighbour[e]), u):
                typed.higher[found], typed.higher_node[found] = e, graph.neighbour[e]
                found += 1
        typed.higher_start[u + 1] = found
    for u in range(n):
        for e in entries(graph, u):
            for ab in range(3):
                typed.wedges[u, kind(graph, e), ab] += typed.degrees[graph.neighbour[e], ab]
    if size >= 3:
        _triangles(typed, np.full(n, -1, np.int64))
    if size == 4:
        rank = np.empty(n, np.int64)
        for u in range(n):
            rank[u] = degree(graph, u) << 31 | (n - u)
        _squares(typed, rank, np.zeros((n, 10), np.uint32), np.empty(n, np.uint32), np.zeros((3, 9), np.uint32))


@routine
def _triangles(typed: Typed, entry_to: Array) -> None:
    graph = typed.graph
    for u in range(len(graph.split)):
        for k in higher_ranked(typed, u):
            entry_to[typed.higher_node[k]] = typed.higher[k]
        for k in higher_ranked(typed, u):
            uv = i64(typed.higher[k])
            for j in higher_ranked(typed, i64(graph.neighbour[uv])):
                if entry_to[typed.higher_node[j]] >= 0:
                    _add_triangle(typed, u, uv, entry_to[typed.higher_node[j]], i64(typed.higher[j]))
        for k in higher_ranked(typed, u):
            entry_to[typed.higher_node[k]] = -1
    for k in range(len(typed.higher)):
        e = typed.higher[k]
        for ua in range(3):
            for va in range(3):
                typed.triangles[typed.mirror[e], va, ua] = typed.triangles[e, ua, va]


@step
def _add_triangle(typed: Typed, u: int, u_to_v: int, u_to_w: int, v_to_w: int) -> None:
    graph = typed.graph
    uv, uw, vw = kind(graph, u_to_v), kind(graph, u_to_w), kind(graph, v_to_w)
    typed.triangles[u_to_v, uw, vw] += 1
    typed.triangles[u_to_w, uv, turned(vw)] += 1
    typed.triangles[v_to_w, turned(uv), turned(uw)] += 1
    typed.corners[u, uv, uw, vw] += 1
    typed.corners[graph.neighbour[u_to_v], turned(uv), vw, uw] += 1
    typed.corners[graph.neighbour[u_to_w], turned(uw), turned(vw), uv] += 1


@routine
def _squares(typed: Typed, rank: Array, paths: Array, reached: Array, ends: Array) -> None:
    """`paths` counts the wedges r - b - x to each x by the kinds of r-b and b-x, and in its last cell all of them."""
    graph = typed.graph
    for r in range(len(graph.split)):
        found = 0
        for e in entries(graph, r):
            if rank[graph.neighbour[e]] < rank[r]:
                for f in entries(graph, i64(graph.neighbour[e])):
                    x = graph.neighbour[f]
                    if rank[x] < rank[r]:
                        if paths[x, 9] == 0:
                            reached[found] = x
                            found += 1
                        paths[x, 3 * kind(graph, e) + kind(graph, f)] += 1
                        paths[x, 9] += 1
        for e in entries(graph, r):
            if rank[graph.neighbour[e]] < rank[r]:
                for f in entries(graph, i64(graph.neighbour[e])):
                    if paths[graph.neighbour[f], 9] > 1:
                        _close(typed, paths, f, kind(graph, e), ends)
                for ax in range(3):
                    for cell in range(9):
                        typed.squares[e, 3 * cell + turned(ax)] += ends[ax, cell]
                        ends[ax, cell] = 0
        for k in range(found):
            for cell in range(10):
                paths[reached[k], cell] = 0


@step
def _close(typed: Typed, paths: Array, f: int, ra: int, ends: Array) -> None:
    """Credits the edge a - x of a wedge with the other wedges r - b - x, and keeps them in `ends` for r - a."""
    x, ax = typed.graph.neighbour[f], kind(typed.graph, f)
    paths[x, u64(3 * ra + ax)] -= 1
    for cell in range(9):
        typed.squares[u64(f), u64(9 * turned(ra) + cell)] += paths[x, cell]
        ends[u64(ax), cell] += paths[x, cell]
    paths[x, u64(3 * ra + ax)] += 1
