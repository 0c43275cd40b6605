"""The cliques, by the kinds of their links. Each is listed from its highest node down."""

from typing import NamedTuple

import numpy as np

from motifmill.census.covers.typed import Typed
from motifmill.graph.csr import Part
from motifmill.kernels.jit import Array, i64, kernel, step, u64

_NEXT, _STOP, _NUMBER = range(3)


class Scratch(NamedTuple):
    linked: Array  # uint8 [n]: to how many of the clique's first nodes
    nodes: Array  # uint32 [size, most_lower + 1]: by level, those that are linked to all
    words: Array  # int32 [size, n]: by level, such a node's word
    stack: Array  # int64 [size, 3]: the next of those nodes to take, their count, and the number so far


def new_scratch(typed: Typed) -> Scratch:
    graph, size = typed.graph, typed.size
    return Scratch(
        np.zeros(len(graph.split), np.uint8),
        np.empty((size, int((graph.split - graph.start[:-1]).max(initial=0)) + 1), np.uint32),
        np.zeros((size, len(graph.split)), np.int32),
        np.zeros((size, 3), np.int64),
    )


@kernel
def sum_cliques(typed: Typed, part: Part, scratch: Scratch, sums: Array) -> None:
    linked, nodes, words, stack = scratch
    power = typed.base ** np.arange(typed.size)
    for root in range(part.first, part.stop):
        nodes[0, 0], stack[0, _NEXT], stack[0, _STOP], stack[0, _NUMBER], level = root, 0, 1, typed.colour[root], 0
        while level >= 0:
            at = stack[level, _NEXT]
            if at >= stack[level, _STOP]:
                for i in range(stack[level, _STOP] * (level > 0)):
                    linked[nodes[level, i]] = level - 1
                level -= 1
                continue
            v, stack[level, _NEXT] = i64(nodes[level, at]), at + 1
            if level == 1 and v % part.shares != part.share:
                continue
            number, count = stack[level, _NUMBER] * power[level] + words[level, v], _shared(typed, scratch, level, v)
            level += 1
            if level == typed.size - 1:
                for i in range(count):
                    sums[u64(number * power[level] + words[level, nodes[level, i]])] += 1
                level -= 1
                continue
            for i in range(count):
                linked[nodes[level, i]] = level
            # The nodes ascend, and the first few have too few below them to complete a clique.
            stack[level, _NEXT], stack[level, _STOP], stack[level, _NUMBER] = typed.size - 1 - level, count, number


@step
def _shared(typed: Typed, scratch: Scratch, level: int, v: int) -> int:
    """Lists v's lower neighbours that are linked to all before it, with their words, for the next level."""
    graph, found, count = typed.graph, scratch.nodes[level + 1], u64(0)
    for e in range(u64(graph.start[v]), u64(graph.split[v])):
        found[count] = e
        count += u64(scratch.linked[graph.neighbour[e]] == level)
    for i in range(count):
        x, kind = graph.neighbour[found[i]], typed.kind[found[i]]
        found[i], scratch.words[level + 1, x] = x, scratch.words[level, x] * typed.base + kind
    return i64(count)
