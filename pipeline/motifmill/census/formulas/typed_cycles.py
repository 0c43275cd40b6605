"""The 4-cycles of a directed graph, by their four links.

A cycle whose least node is r is two wedges r-v-w with the same far end w, and a wedge has one of nine
types. Each far end of each root gets a column of nine counts. The cycles of two types are then the
dot product of two rows, which is taken in vector instructions over a batch of roots.
"""

from typing import NamedTuple

import numpy as np

from motifmill.census.formulas.ranking import last_below, own_nodes
from motifmill.graph.csr import Csr, Part, upper
from motifmill.graph.scans import read_ahead
from motifmill.kernels.jit import Array, i64, kernel, routine, u64

BATCH = 512  # columns that stay in the nearest cache


class Wedges(NamedTuple):
    ticket: Array  # int64 [n]: the number of the last column that a node was given, counting from 1 across batches
    counts: Array  # uint32 [9, n + BATCH]


@kernel
def sum_cycles(graph: Csr, part: Part, sums: Array) -> None:
    """Adds to `sums[9 * s + t]` the cycles made of a wedge of type s and one of type t."""
    n = len(graph.split)
    wedges = Wedges(np.zeros(n, np.int64), np.zeros((9, n + BATCH), np.uint32))
    batch = issued = 1  # the batch's first ticket, and the next one
    for root in range(part.first, part.stop):
        if len(upper(graph, root)) >= 2:
            issued = _count_wedges(graph, part, root, wedges, batch, issued)
        if issued - batch >= BATCH or root == part.stop - 1:
            for first in range(0, issued - batch, BATCH):
                _pair_wedges(wedges.counts, first, min(first + BATCH, issued - batch), sums)
            batch = issued


@routine
def _count_wedges(graph: Csr, part: Part, root: int, wedges: Wedges, batch: int, issued: int) -> int:
    first, stop = own_nodes(graph, part, root)
    neighbour, link, fresh = graph.neighbour, graph.link, issued
    for e in upper(graph, root):
        read_ahead(graph, e, 1, True)
        base = 3 * i64(link[u64(e)]) - 4
        f = last_below(graph, neighbour[u64(e)], stop)
        while neighbour[u64(f)] >= first:  # the root ends the scan
            w = neighbour[u64(f)]
            ticket = wedges.ticket[w]
            stale = i64(ticket < fresh)
            ticket += (issued - ticket) & -stale
            wedges.ticket[w] = ticket
            issued += stale
            wedges.counts[u64(base + link[u64(f)]), u64(ticket - batch)] += 1
            f -= 1
    return issued


@routine
def _pair_wedges(counts: Array, first: int, stop: int, sums: Array) -> None:
    """Uses up these columns, and leaves them 0."""
    for s in range(9):
        row = counts[s, first:stop]
        twice = u64(0)
        for i in range(len(row)):
            twice += u64(row[i]) * u64(np.uint32(row[i] - 1))
        sums[10 * s] += i64(twice >> u64(1))
        for t in range(s + 1, 9):
            other, cycles = counts[t, first:stop], u64(0)
            for i in range(len(row)):
                cycles += u64(row[i]) * u64(other[i])
            sums[9 * s + t] += i64(cycles)
        for i in range(len(row)):
            row[i] = 0
