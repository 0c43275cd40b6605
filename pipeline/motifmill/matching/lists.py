"""The graph with a list of neighbours for each kind of link, so that a search reads only the kind that it needs."""

from typing import NamedTuple

import numpy as np

from motifmill.graph.csr import Csr, entries
from motifmill.kernels.jit import Array, i64, kernel, step, u64
from motifmill.kernels.search import find


class Lists(NamedTuple):
    start: Array  # uint32 [3 n + 1]: list 3 u + link - 1 holds u's neighbours by that link, ascending
    neighbour: Array  # uint32 [2 * pairs]


def by_link(graph: Csr) -> Lists:
    return Lists(*_regroup(graph))


@kernel
def _regroup(graph: Csr) -> tuple[Array, Array]:
    start, neighbour = np.zeros(3 * len(graph.split) + 1, np.uint32), np.empty(len(graph.link), np.uint32)
    made = 0
    for u in range(len(graph.split)):
        for link in range(1, 4):
            for e in entries(graph, u):
                if graph.link[e] == link:
                    neighbour[made] = graph.neighbour[e]
                    made += 1
            start[3 * u + link] = made
    return start, neighbour


@step
def length(lists: Lists, which: int) -> int:
    return i64(lists.start[u64(which + 1)]) - i64(lists.start[u64(which)])


@step
def link_between(lists: Lists, u: int, v: int) -> int:
    for link in range(1, 4):
        if find(lists.neighbour, i64(lists.start[3 * u + link - 1]), i64(lists.start[3 * u + link]), v) >= 0:
            return link
    return 0
