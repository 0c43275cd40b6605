"""Whether a network is two-mode, and which side each node is on. Replicas keep the sides."""

from typing import NamedTuple

import numpy as np

from motifmill.errors import InputError
from motifmill.graph.csr import Csr, entries, pairs_of
from motifmill.graph.network import Network
from motifmill.graph.order import degrees
from motifmill.kernels.jit import Array, i64, kernel

_REASONS = {"declared": "the input says so", "columns": "its two columns share no id"}
_FEWEST_ODD_CYCLES, _FEWEST_CYCLES = 10, 5
_UNSEEN = 2


class Sides(NamedTuple):
    sides: Array | None  # uint8 [nodes]
    reason: str | None  # completes "It is two-mode, as ..."


class OddCycle(InputError):
    """Two sides were asked for, and the edge between two `nodes` (by number) closes a cycle of odd length."""

    def __init__(self, u: int, v: int) -> None:
        super().__init__(u, v)  # the arguments are what pickling keeps
        self.nodes = u, v

    def __str__(self) -> str:
        return "--bipartite needs a network with two sides, and this one has a cycle of odd length."


def find_sides(network: Network, given: Array | None, origin: str | None, asked: bool | None) -> Sides:
    """`given` holds the sides that reading found, and `origin` how: "declared" or "columns"."""
    # Regulators and their targets often share no id, and switching keeps sources and sinks apart anyway.
    if asked is False or (network.directed and not asked and origin != "declared"):
        return Sides(None, None)
    if given is not None:
        low, high, _ = pairs_of(network.csr)
        if (given[low] != given[high]).all():
            return Sides(given.astype(np.uint8), _REASONS[str(origin)])
    if not asked and (network.directed or _odd_cycles_expected(network.csr) < _FEWEST_ODD_CYCLES):
        return Sides(None, None)
    sides = np.full(network.nodes, _UNSEEN, np.uint8)
    components, u, v = _two_colour(network.csr, sides, np.empty(network.nodes, np.int64))
    if asked and u >= 0:
        raise OddCycle(u, v)
    if asked:
        return Sides(sides, "--bipartite says so")
    if u >= 0 or len(network.csr.link) // 2 - network.nodes + components < _FEWEST_CYCLES:
        return Sides(None, None)
    return Sides(sides, "it has no cycle of odd length, where its degrees would give many")


def _odd_cycles_expected(graph: Csr) -> float:
    """Of length 3 and 5. A random graph has about L^k / 2k cycles of length k, where L is the mean excess degree."""
    degree = degrees(graph).astype(float)
    excess = float((degree * (degree - 1)).sum() / max(degree.sum(), 1))
    return excess**3 / 6 + excess**5 / 10


@kernel
def _two_colour(graph: Csr, sides: Array, queue: Array) -> tuple[int, int, int]:
    """Breadth first. Returns the components, and the ends of an edge within one side, or -1 twice."""
    components = done = queued = 0
    for root in range(len(sides)):
        if sides[root] == _UNSEEN:
            sides[root], queue[queued] = 0, root
            components, queued = components + 1, queued + 1
        while done < queued:
            u, done = queue[done], done + 1
            for e in entries(graph, u):
                v = i64(graph.neighbour[e])
                if sides[v] == sides[u]:
                    return components, u, v
                if sides[v] == _UNSEEN:
                    sides[v], queue[queued] = 1 - sides[u], v
                    queued += 1
    return components, -1, -1
