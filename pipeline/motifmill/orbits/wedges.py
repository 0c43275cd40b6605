"""The wedges from one root to the nodes above it, grouped by their far end, the pole.

Only poles with three wedges or more are kept. So nodes of lesser degree, which end every list of a ranked graph,
are never read, and the root's two busiest neighbours are only asked about poles that the others have reached.
"""

from typing import NamedTuple

import numpy as np

from motifmill.graph.csr import degree
from motifmill.graph.ranked import Ranked, search
from motifmill.kernels.jit import Array, i64, routine, step, u64

_SEARCH = 8  # a search of a list costs as much as reading this many entries


class Wedges(NamedTuple):
    """The paths root - middle - pole, grouped by pole."""

    poles: Array  # uint32
    total: Array  # uint32 [node]
    cursor: Array  # uint32 [node]: ends as the stop of the node's group
    middle: Array  # uint32 [wedge]: a place in the egonet
    entry: Array  # uint32 [wedge]: from the middle to the pole
    ends: Array  # uint32 [place]: the stop of the middle's entries that can be poles


def empty_wedges(nodes: int, arcs: int, most: int) -> Wedges:
    poles, total, cursor = np.zeros((3, nodes + 1), np.uint32)
    return Wedges(poles, total, cursor, np.empty(arcs, np.uint32), np.empty(arcs, np.uint32), np.empty(most, np.uint32))


@routine
def group_wedges(ranked: Ranked, root: int, limit: int, wedges: Wedges) -> int:
    """Finds the poles between the root and `limit` that have three middles, and returns their number."""
    graph, base = ranked.graph, i64(ranked.graph.start[root])
    reached, searched = _reach(ranked, root, limit, wedges)
    # The wedges to other nodes all go to the last cell, which spares a branch that is hard to predict.
    poles, used, spare = u64(0), 0, len(wedges.middle) - 1
    for k in range(reached):
        w = wedges.poles[k]
        kept = wedges.total[w] >= 3
        wedges.poles[poles], wedges.cursor[w] = w, used if kept else spare
        wedges.total[w] *= kept
        poles += u64(kept)
        used += i64(wedges.total[w])
    for i in range(degree(graph, root) if poles else 0):
        low, stop = i64(ranked.mirror[base + i]) + 1, i64(wedges.ends[i])
        if searched >> min(i, 2) & 1:
            for k in range(poles):
                found = search(graph, low, stop, i64(wedges.poles[k]))
                if graph.neighbour[found] == wedges.poles[k]:
                    _file(wedges, wedges.poles[k], i, found)
        else:
            for f in range(u64(low), u64(stop)):
                _file(wedges, graph.neighbour[f], i, f)
    return i64(poles)


@step
def _reach(ranked: Ranked, root: int, limit: int, wedges: Wedges) -> tuple[int, int]:
    """Counts the wedges by their ends. Returns the number of ends, and a bit for each list that was searched.

    A pole with three middles is also reached without the two busiest, so their lists need not be read.
    """
    graph, reached, searched = ranked.graph, u64(0), 0
    for i in range(degree(graph, root) - 1, -1, -1):
        e = i64(graph.start[root]) + i
        f, stop = u64(ranked.mirror[e]) + u64(1), u64(graph.start[graph.neighbour[e] + 1])
        if i < 2 and i64(stop - f) > _SEARCH * i64(reached):
            searched |= 1 << i
            for k in range(reached):
                w = wedges.poles[k]
                wedges.total[w] += graph.neighbour[search(graph, i64(f), i64(stop), i64(w))] == w
            f = stop
        while f < stop and graph.neighbour[f] < limit:
            w = graph.neighbour[f]
            wedges.poles[reached] = w
            reached += u64(wedges.total[w] == 0)
            wedges.total[w] += 1
            f += u64(1)
        wedges.ends[i] = f
    return i64(reached), searched


@step
def _file(wedges: Wedges, pole: int, middle: int, entry: int) -> None:
    at = wedges.cursor[pole]
    wedges.middle[at], wedges.entry[at], wedges.cursor[pole] = middle, entry, at + (at != len(wedges.middle) - 1)
