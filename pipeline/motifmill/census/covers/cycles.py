"""The cycles, by the kinds of their links. No connected cover of a cycle leaves two nodes free.

A cycle's root is its lowest node. It is a path from the root, which is listed, and a wedge from the root to the path's
end, of which each node keeps a count by kinds. Only one of its two directions is counted: that where the end is below
the path's third node or, at size 4, where the wedge's middle was a path's second node earlier.
"""

from typing import NamedTuple

import numpy as np

from motifmill.census.covers.typed import Typed
from motifmill.graph.csr import Part, degree, upper
from motifmill.kernels.jit import Array, i64, kernel, routine, step, u64
from motifmill.kernels.lanes import STRIDE, add_multiple, aligned_zeros

ROW = 2 * STRIDE  # the sums need as many to spare at their end
_NODE, _NEXT, _NUMBER = range(3)
# A record of wedges has their kinds in its lowest byte. The next says, in a node's first record, how many more it has.
_MASK, _MORE, _COUNT = 255, 8, 16


class Scratch(NamedTuple):
    above: Array  # uint32 [n]: where a node's entries pass the root. Roots ascend, so it only moves on
    first: Array  # int64 [n]: the first record of the wedges that end at a node. Most nodes need no other
    records: Array  # int64 [entries]: those others, in the places of the node's entries
    rows: Array  # int32 [n * ROW], if the kinds of wedge about fill a row: the wedges by kind, in place of records
    from_root: Array  # uint8 [n]: the kind of link
    path: Array  # int64 [size, 3]: a node, its next entry, and the number so far


def new_scratch(typed: Typed) -> Scratch:
    nodes = len(typed.colour)
    return Scratch(
        typed.graph.start.copy(),
        np.zeros(nodes, np.int64),
        np.empty(len(typed.kind), np.int64),
        aligned_zeros(nodes * ROW * (ROW / 2 < typed.base**2 <= ROW), np.int32),
        np.zeros(nodes, np.uint8),
        np.zeros((typed.size, 3), np.int64),
    )


@kernel
def sum_cycles(typed: Typed, part: Part, scratch: Scratch, sums: Array) -> None:
    graph, path, last = typed.graph, scratch.path, typed.size - 3
    for root in range(part.first, part.stop):
        if len(upper(graph, root)) < 2:
            continue
        for e in upper(graph, root):
            scratch.from_root[graph.neighbour[e]] = typed.kind[e]
            if last > 1:
                _add_wedges(typed, scratch, root, i64(graph.neighbour[e]), i64(1))
        path[0, _NODE], path[0, _NEXT], path[0, _NUMBER], level = root, graph.split[root], typed.colour[root], 0
        while level >= 0:
            u, e = path[level, _NODE], path[level, _NEXT]
            if level == last or e == graph.start[u + 1]:
                if scratch.from_root[u] and (level < last or level == 1):
                    _add_wedges(typed, scratch, root, u, i64(1))
                level -= 1
                continue
            v, path[level, _NEXT] = i64(graph.neighbour[e]), e + 1
            if (level > 1 and v == path[1, _NODE]) or degree(graph, v) < 2:
                continue
            ours = level != min(last - 1, 1) or (u + v) % part.shares == part.share
            if ours or last == 1:
                level += 1
                path[level, _NODE], path[level, _NEXT] = v, _above(typed, scratch, root, v)
                path[level, _NUMBER] = path[level - 1, _NUMBER] * typed.base + typed.kind[e]
                if level < last and scratch.from_root[v]:  # a node of the path is no wedge's middle
                    _add_wedges(typed, scratch, root, v, i64(-1))
                elif level == last and ours:
                    _close(typed, scratch, last, sums)
        for e in upper(graph, root):
            v = i64(graph.neighbour[e])
            scratch.from_root[v] = 0
            for x in graph.neighbour[scratch.above[v] : graph.start[v + 1]]:
                if len(scratch.rows):
                    for kinds in range(u64(ROW)):
                        scratch.rows[x * u64(ROW) + kinds] = 0
                else:
                    scratch.first[x] = 0


@step
def _above(typed: Typed, scratch: Scratch, root: int, v: int) -> int:
    e = u64(scratch.above[u64(v)])
    while e < typed.graph.split[u64(v)] and typed.graph.neighbour[e] <= root:
        e += u64(1)
    scratch.above[u64(v)] = e
    return i64(e)


@routine
def _add_wedges(typed: Typed, scratch: Scratch, root: int, middle: int, sign: int) -> None:
    graph, records = typed.graph, scratch.records
    for e in range(u64(_above(typed, scratch, root, middle)), u64(graph.start[middle + 1])):
        x, kinds = graph.neighbour[e], scratch.from_root[middle] * typed.base + typed.kind[e]
        if len(scratch.rows):
            scratch.rows[u64(x * ROW + kinds)] += sign
            continue
        first = scratch.first[x]
        if (first & _MASK == kinds) | (first == 0):
            scratch.first[x] = (first | kinds) + (sign << _COUNT)
            continue
        at, stop = u64(graph.start[x]), u64(graph.start[x]) + u64(first >> _MORE & _MASK)
        while at < stop and records[at] & _MASK != kinds:
            at += u64(1)
        if at == stop:
            records[at], scratch.first[x] = kinds, first + (1 << _MORE)
        records[at] += sign << _COUNT


@step
def _close(typed: Typed, scratch: Scratch, last: int, sums: Array) -> None:
    """Takes the path to each end, and back by the wedges there."""
    graph, path, base = typed.graph, scratch.path, u64(typed.base)
    v, second, number = path[last, _NODE], path[1, _NODE], u64(path[last, _NUMBER]) * base
    bound, own = (path[2, _NODE], u64(scratch.from_root[v])) if last > 1 else (len(typed.colour), u64(0))
    for e in range(u64(path[last, _NEXT]), u64(graph.start[v + 1])):
        x, kind = graph.neighbour[e], u64(typed.kind[e])
        if x >= bound:
            break
        if x == second:
            continue
        block = (number + kind) * base * base
        if own:  # v's own wedges were left in
            sums[block + own * base + kind] -= 1
        if len(scratch.rows):
            add_multiple(sums, i64(block), scratch.rows, i64(x) * ROW, 1)
            add_multiple(sums, i64(block) + STRIDE, scratch.rows, i64(x) * ROW + STRIDE, 1)
        else:
            first = scratch.first[x]
            sums[block + u64(first & _MASK)] += first >> _COUNT
            if first >> _MORE & _MASK:
                for at in range(u64(graph.start[x]), u64(graph.start[x]) + u64(first >> _MORE & _MASK)):
                    sums[block + u64(scratch.records[at] & _MASK)] += scratch.records[at] >> _COUNT
