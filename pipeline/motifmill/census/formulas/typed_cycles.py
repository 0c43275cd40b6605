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
from motifmill.kernels.jit import Array, i64, kernel, routine, step, u64

BATCH = 512  # columns that stay in the nearest cache


class Columns(NamedTuple):
    """Columns are numbered from 1 across all batches, so those of earlier roots are known without clearing them."""

    last: Array  # int64 [n]: the number of the last column that a node was given
    counts: Array  # uint32 [9, n + BATCH]: the present batch


def sum_cycles(graph: Csr, part: Part, sums: Array) -> None:
    """Adds to `sums[9 * s + t]` the cycles made of a wedge of type s and one of type t."""
    n = len(graph.split)
    _sum_cycles(graph, part, Columns(np.zeros(n, np.int64), np.zeros((9, n + BATCH), np.uint32)), sums)


@kernel
def _sum_cycles(graph: Csr, part: Part, columns: Columns, sums: Array) -> None:
    batch = unused = i64(1)  # the batch's first column, and the next to give out
    for root in range(part.first, part.stop):
        if len(upper(graph, root)) >= 2:
            unused = _count_wedges(graph, part, root, columns, batch, unused)
        if unused - batch >= BATCH or root == part.stop - 1:
            for first in range(0, unused - batch, BATCH):
                _pair_wedges(columns.counts, first, min(first + BATCH, unused - batch), sums)
            batch = unused


@routine
def _count_wedges(graph: Csr, part: Part, root: int, columns: Columns, batch: int, unused: int) -> int:
    first, stop = own_nodes(graph, part, root)
    neighbour, link, own_first = graph.neighbour, graph.link, unused
    for e in upper(graph, root):
        read_ahead(graph, e, 1, True)
        base = 3 * i64(link[u64(e)]) - 4  # the two links, each less 1, are digits in base 3
        f = last_below(graph, neighbour[u64(e)], stop)
        while neighbour[u64(f)] >= first:  # the root ends the scan
            w = neighbour[u64(f)]
            new = i64(columns.last[w] < own_first)
            column = columns.last[w] = _choose(new, unused, columns.last[w])
            unused += new
            columns.counts[u64(base + link[u64(f)]), u64(column - batch)] += 1
            f -= 1
    return unused


@step
def _choose(flag: int, one: int, zero: int) -> int:
    """`one if flag else zero`, by a mask. Whether an end is new is hard to predict, so a branch would be slow."""
    return zero + ((one - zero) & -flag)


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
