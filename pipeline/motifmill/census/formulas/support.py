"""The triangles on each pair and at each node, which most formulas of size 5 weigh by."""

from typing import NamedTuple

from motifmill.census.formulas.ranking import Ordered
from motifmill.graph.csr import Csr
from motifmill.graph.triangles import supports
from motifmill.kernels.jit import Array


class Supported(NamedTuple):
    graph: Csr
    most_lower: int
    most_entries: int
    most_triangles: int  # at one node
    support: Array  # uint32 [2 * pairs]: the triangles on an entry's pair
    triangles: Array  # uint32 [n]: the triangles at a node, which are fewer than the pairs


def supported(ordered: Ordered) -> Supported:
    support, triangles = supports(ordered.graph)
    return Supported(*ordered, int(triangles.max(initial=0)), support, triangles)
