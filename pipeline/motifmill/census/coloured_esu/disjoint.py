"""Occurrences that share no edge, or no node: a greedy lower bound on each class's largest such set.

Occurrences are met in a fixed order, from the least busy nodes to the hubs, and each is kept if it is clear of those
of its class kept before. The set is maximal, so it has at least 1/K of the largest, for K nodes or K edges.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from motifmill.census.coloured_esu.counter import ColourCounter, Prepared
from motifmill.census.coloured_esu.patterns import Patterns
from motifmill.census.coloured_esu.survey import survey
from motifmill.census.coloured_esu.walk import ColouredWalk
from motifmill.census.counter import Tally
from motifmill.graph.csr import Csr, Part, entry_of, whole
from motifmill.kernels.jit import Array, i64, kernel, step
from motifmill.kernels.table import Table, doubled, locate, new_table, take

_PER_SUBGRAPH, _PER_ENTRY, _PER_ROOT = 5e-8, 1e-8, 1e-7  # seconds


@dataclass(frozen=True)
class Disjoint(ColourCounter):
    by_edge: bool

    divisible: ClassVar[bool] = False

    def costs(self, graph: Csr) -> Array:
        found, costs = survey(graph, self.size), np.zeros(len(graph.split))
        walking = _PER_ROOT * len(costs) + _PER_ENTRY * (found.weight * found.degree).sum()
        costs[:1] = walking + _PER_SUBGRAPH * found.subgraphs
        return costs

    def tally(self, prepared: Prepared, patterns: Patterns, part: Part) -> Tally:
        """Each choice rests on all before it, so the first part does everything."""
        if part.first or part.share or not part.stop:
            return {}
        graph, colours, odds, _ = prepared
        while True:
            walk = ColouredWalk(graph, colours, patterns, whole(graph), odds, listing=True)
            taken, kept = new_table(12), []
            while walk.advance():
                classes, done = patterns.classes(walk.listed[:, -1]), 0
                keep = np.zeros(len(classes), bool)
                while (done := _pack(graph, walk.listed, classes, done, self.by_edge, taken, keep)) < len(classes):
                    taken = doubled(taken)
                kept.append(classes[keep])
                if walk.done:
                    counts = np.bincount(np.concatenate(kept)).tolist()
                    return {key: count for key, count in zip(patterns.keys, counts) if count}


@kernel
def _pack(graph: Csr, listed: Array, classes: Array, first: int, by_edge: bool, taken: Table, keep: Array) -> int:
    """Marks the rows to keep, until `taken` needs more room. It holds class << 32 | node or entry, plus 1."""
    size = listed.shape[1] - 1
    items, known = np.empty(size * size, np.int64), np.full((size, size, 2), -1)
    for row in range(first, len(listed)):
        if 2 * (taken.size[0] + len(items)) > len(taken.used):
            return row
        count, clear = 0, True
        for j in range(size):
            for i in range(j if by_edge else 1):
                item = _edge(graph, listed, known, row, i, j) if by_edge else i64(listed[row, j])
                if item >= 0 and clear:
                    items[count] = (i64(classes[row]) << 32 | item) + 1
                    clear, count = not _holds(taken, items[count]), count + 1
            if not clear:
                break
        keep[row] = clear
        for i in range(count * clear):
            taken.cells[locate(taken, items[i])] = 1
    return len(listed)


@step
def _edge(graph: Csr, listed: Array, known: Array, row: int, i: int, j: int) -> int:
    """The entry that stands for a pair, or -1. Rows share their first nodes, so the last answer is kept."""
    low, high = i64(min(listed[row, i], listed[row, j])), i64(max(listed[row, i], listed[row, j]))
    if known[i, j, 0] != low << 32 | high:
        known[i, j, 0], known[i, j, 1] = low << 32 | high, entry_of(graph, high, low)
    return known[i, j, 1]


@step
def _holds(table: Table, key: int) -> bool:
    if table.cells[locate(table, key)]:
        return True
    take(table)
    return False
