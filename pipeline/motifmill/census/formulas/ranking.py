"""The order of nodes that the formulas lean on, and the scans that it keeps short.

With nodes numbered by falling degree, a node's lower neighbours each have at least its degree. So
their number times its degree is at most the number of entries, and a table of the two is small.
A graph whose numbering is far from that is renumbered; the parts of a cut add up under any numbering.
"""

from typing import NamedTuple

from motifmill.graph.csr import Csr, Part, degree
from motifmill.graph.order import ranks, renumbered
from motifmill.graph.triangles import supports
from motifmill.kernels.jit import Array, i64, kernel, step
from motifmill.kernels.search import first_above


class Ordered(NamedTuple):
    graph: Csr
    most_lower: int  # the longest list of lower neighbours
    most_entries: int  # the largest degree


class Supported(NamedTuple):
    """With the triangles that most formulas of size 5 weigh by."""

    graph: Csr
    most_lower: int
    most_entries: int
    most_triangles: int  # at one node
    support: Array  # uint32 [2 * pairs]: the triangles on an entry's pair
    triangles: Array  # uint32 [n]: the triangles at a node, which are fewer than the pairs


def ordered(graph: Csr) -> Ordered:
    most_lower, most_entries, area = _extents(graph)
    if area > 2 * len(graph.link):
        graph = renumbered(graph, ranks(graph))
        most_lower, most_entries, _ = _extents(graph)
    return Ordered(graph, most_lower, most_entries)


def supported(graph: Csr) -> Supported:
    order = ordered(graph)
    support, triangles = supports(order.graph)
    return Supported(*order, int(triangles.max(initial=0)), support, triangles)


@kernel
def _extents(graph: Csr) -> tuple[int, int, int]:
    most_lower = most_entries = area = 0
    for u in range(len(graph.split)):
        below, width = lower_degree(graph, u), degree(graph, u)
        most_lower = below if below > most_lower else most_lower  # each form of max() is one more thing to compile
        most_entries = width if width > most_entries else most_entries
        area = below * width if below * width > area else area
    return most_lower, most_entries, area


@step
def lower_degree(graph: Csr, u: int) -> int:
    return i64(graph.split[u]) - i64(graph.start[u])


@step
def own_roots(part: Part) -> range:
    """The roots whose light work falls to this share. Work among lower neighbours is light even at a hub."""
    return range(part.first + part.share, part.stop, part.shares)


@step
def own_nodes(graph: Csr, part: Part, root: int) -> tuple[int, int]:
    """The range of the nodes above a root that falls to this share. The shares' ranges hold about as many entries."""
    if part.shares == 1:
        return root + 1, len(graph.split)
    return _boundary(graph, root, part.share, part.shares), _boundary(graph, root, part.share + 1, part.shares)


@step
def _boundary(graph: Csr, root: int, share: int, shares: int) -> int:
    first = i64(graph.start[root + 1])
    entry = first + (len(graph.link) - first) * share // shares
    return first_above(graph.start, root + 1, len(graph.split), entry - 1)


@step
def last_below(graph: Csr, v: int, stop: int) -> int:
    """The last entry of v whose neighbour is below `stop`. There must be one."""
    if stop == len(graph.split):
        return i64(graph.start[v + 1]) - 1
    return first_above(graph.neighbour, i64(graph.start[v]), i64(graph.start[v + 1]), stop - 1) - 1
