"""The steps of scanning lists of neighbours: marking nodes, finding the marked ones, and counting wedges."""

from typing import NamedTuple

import numpy as np

from motifmill.graph.csr import Csr
from motifmill.kernels.jit import Array, i64, prefetch, step, u64

CACHED = 1 << 18  # entries that stay in a core's own cache
AHEAD = 6


class Wedges(NamedTuple):
    """The paths of two edges from one root, by their far end."""

    counts: Array  # uint32 [n]
    ends: Array  # uint32 [n + 1]: first the nodes where that is not 0


def empty_wedges(nodes: int) -> Wedges:
    return Wedges(np.zeros(nodes, np.uint32), np.empty(nodes + 1, np.uint32))


@step
def read_ahead(graph: Csr, e: int, end: int, links: bool) -> None:
    """Starts loading the lists of the neighbours that soon follow entry e, at their first (0) or last (1) `end`.

    Most lists are short, so on a graph that outgrows the cache a scan would mainly wait for them.
    """
    if len(graph.link) >= CACHED and e + 2 * AHEAD < len(graph.link):
        later = i64(graph.neighbour[u64(e + 2 * AHEAD)])
        prefetch(graph.start, later)
        prefetch(graph.split, later)
        entry = i64(graph.start[u64(i64(graph.neighbour[u64(e + AHEAD)]) + end)]) - end
        prefetch(graph.neighbour, entry)
        prefetch(graph.neighbour, entry + 16 - 32 * end)
        if links:
            prefetch(graph.link, entry)


@step
def number(graph: Csr, entries: range, place: Array) -> None:
    """Gives the neighbours in these entries the places 1, 2, ..."""
    for i, e in enumerate(entries):
        place[graph.neighbour[u64(e)]] = i + 1


@step
def clear(graph: Csr, entries: range, marks: Array) -> None:
    for e in entries:
        marks[graph.neighbour[u64(e)]] = 0


@step
def marked(graph: Csr, entries: range, marks: Array, hits: Array) -> int:
    """Lists the entries whose neighbours are marked, without a branch, and says how many they are."""
    found = 0
    for e in entries:
        hits[u64(found)] = e
        found += marks[graph.neighbour[u64(e)]] != 0
    return found


@step
def add_wedge(wedges: Wedges, end: int, ends: int) -> int:
    """Takes and returns the number of ends. Each is written, and kept only if new, which is faster than a branch."""
    before = wedges.counts[end]
    wedges.ends[u64(ends)], wedges.counts[end] = end, before + 1
    return ends + (before == 0)


@step
def add_wedges_down(graph: Csr, entry: int, least: int, wedges: Wedges, ends: int) -> int:
    """Adds a list's neighbours from an entry down to the node `least`. The root, which is less, ends the scan."""
    while graph.neighbour[u64(entry)] >= least:
        ends = add_wedge(wedges, graph.neighbour[u64(entry)], ends)
        entry -= 1
    return ends
