"""The wedges from one root to the nodes above it, grouped by their far end.

Only ends with three wedges or more are kept. So nodes of lesser degree, which end every list of a ranked graph,
are never read, and the root's two busiest neighbours are only asked about ends that the others have reached.
"""

from typing import NamedTuple

import numpy as np

from motifmill.graph.csr import degree
from motifmill.graph.ranked import Ranked
from motifmill.graph.scans import Wedges, add_wedge, empty_wedges
from motifmill.kernels.jit import Array, i64, routine, step, u64
from motifmill.kernels.search import place_of

_SEARCH = 8  # a search of a list costs as much as reading this many entries


class Groups(NamedTuple):
    """The paths root - middle - end, grouped by end."""

    by_end: Wedges
    cursor: Array  # uint32 [node]: ends as the stop of the node's group
    middle: Array  # uint32 [wedge]: a place in the egonet
    entry: Array  # uint32 [wedge]: from the middle to the end
    stop: Array  # uint32 [place]: the stop of the middle's entries that can be ends


def empty_groups(nodes: int, arcs: int, most: int) -> Groups:
    return Groups(empty_wedges(nodes), *(np.empty(length, np.uint32) for length in (nodes, arcs, arcs, most)))


@routine
def group_wedges(ranked: Ranked, root: int, limit: int, groups: Groups) -> int:
    """Finds the ends between the root and `limit` that have three middles, and returns their number."""
    graph, base = ranked.graph, i64(ranked.graph.start[root])
    reached, searched = _reach(ranked, root, limit, groups)
    # The wedges to other nodes all go to the last cell, which spares a branch that is hard to predict.
    ends, used, spare = u64(0), 0, len(groups.middle) - 1
    for k in range(reached):
        w = groups.by_end.ends[k]
        kept = groups.by_end.counts[w] >= 3
        groups.by_end.ends[ends], groups.cursor[w] = w, used if kept else spare
        groups.by_end.counts[w] *= kept
        ends += u64(kept)
        used += i64(groups.by_end.counts[w])
    for i in range(degree(graph, root) if ends else 0):
        low, stop = i64(ranked.mirror[base + i]) + 1, i64(groups.stop[i])
        if searched >> min(i, 2) & 1:
            for k in range(ends):
                found = place_of(graph.neighbour, low, stop, i64(groups.by_end.ends[k]))
                if graph.neighbour[found] == groups.by_end.ends[k]:
                    _file(groups, groups.by_end.ends[k], i, found)
        else:
            for f in range(u64(low), u64(stop)):
                _file(groups, graph.neighbour[f], i, f)
    return i64(ends)


@step
def _reach(ranked: Ranked, root: int, limit: int, groups: Groups) -> tuple[int, int]:
    """Counts the wedges by their ends. Returns the number of ends, and a bit for each list that was searched.

    An end with three middles is also reached without the two busiest, so their lists need not be read.
    """
    graph, reached, searched = ranked.graph, i64(0), 0
    for i in range(degree(graph, root) - 1, -1, -1):
        e = i64(graph.start[root]) + i
        f, stop = u64(ranked.mirror[e]) + u64(1), u64(graph.start[graph.neighbour[e] + 1])
        if i < 2 and i64(stop - f) > _SEARCH * reached:
            searched |= 1 << i
            for k in range(reached):
                w = groups.by_end.ends[k]
                groups.by_end.counts[w] += graph.neighbour[place_of(graph.neighbour, i64(f), i64(stop), i64(w))] == w
            f = stop
        while f < stop and graph.neighbour[f] < limit:
            reached = add_wedge(groups.by_end, graph.neighbour[f], reached)
            f += u64(1)
        groups.stop[i] = f
    return reached, searched


@step
def _file(groups: Groups, end: int, middle: int, entry: int) -> None:
    at = groups.cursor[end]
    groups.middle[at], groups.entry[at], groups.cursor[end] = middle, entry, at + (at != len(groups.middle) - 1)
