"""The 4-cliques of a directed graph, by their six links.

A clique is listed from its highest node, the root. The root's few lower neighbours fit in rows of bits,
so the fourth nodes of a triangle are the bits that two rows share, and a small table has their links.
"""

from typing import NamedTuple

import numpy as np

from motifmill.census.formulas.ranking import Ordered, lower_degree, own_roots
from motifmill.graph.csr import Csr, Part, lower
from motifmill.graph.scans import clear, marked, number, read_ahead
from motifmill.kernels.bits import bit
from motifmill.kernels.jit import Array, i64, kernel, lowest_bit, routine, u64

CLIQUE = "01 02 12 03 13 23"  # the order of the digits of a term


class Scratch(NamedTuple):
    place: Array  # uint32 [n]: from 1 for the root's lower neighbours, else 0
    hits: Array  # uint32 [most_lower]
    rows: Array  # uint64 [most_lower, words]: bit j of row i is set if j < i and they are linked
    digits: Array  # uint8 [most_lower, most_lower]: where that bit is set, the link from i to j, less 1
    far: Array  # uint8 [most_lower]: the digits from the root and from the current neighbour to j, weighted


def sum_cliques(prepared: Ordered, part: Part, sums: Array) -> None:
    graph, width = prepared.graph, prepared.most_lower
    scratch = Scratch(
        np.zeros(len(graph.split), np.uint32),
        np.empty(width, np.uint32),
        np.empty((width, width // 64 + 1), np.uint64),
        np.empty((width, width), np.uint8),
        np.empty(width, np.uint8),
    )
    _sum_cliques(graph, part, scratch, sums)


@kernel
def _sum_cliques(graph: Csr, part: Part, scratch: Scratch, sums: Array) -> None:
    for root in own_roots(part):
        if lower_degree(graph, root) >= 3:
            number(graph, lower(graph, root), scratch.place)
            _list_cliques(graph, root, scratch, sums)
            clear(graph, lower(graph, root), scratch.place)


@routine
def _list_cliques(graph: Csr, root: int, scratch: Scratch, sums: Array) -> None:
    place, hits, rows, digits, far = scratch
    start = i64(graph.start[root])
    for i, e in enumerate(lower(graph, root)):
        read_ahead(graph, e, 0, False)
        for word in range((i >> 6) + 1):
            rows[i, word] = 0
        for hit in range(marked(graph, lower(graph, graph.neighbour[u64(e)]), place, hits)):
            j = i64(place[graph.neighbour[hits[hit]]]) - 1
            from_root, from_i = i64(graph.link[u64(start + j)]) - 1, i64(graph.link[hits[hit]]) - 1
            triangle = 27 * (9 * (i64(graph.link[u64(e)]) - 1) + 3 * from_root + from_i)
            for word in range((j >> 6) + 1):
                shared = rows[i, word] & rows[u64(j), word]
                while shared:
                    k = u64(64 * word + lowest_bit(shared))
                    sums[u64(triangle + i64(far[k]) + i64(digits[u64(j), k]))] += 1
                    shared &= shared - u64(1)
            rows[i, u64(j >> 6)] |= bit(j)
            digits[i, u64(j)], far[u64(j)] = from_i, 9 * from_root + 3 * from_i
