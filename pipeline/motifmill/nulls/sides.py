"""Whether a network is two-mode, and which side each node is on. Replicas keep the sides."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from motifmill.errors import InputError
from motifmill.graph.csr import Pairs
from motifmill.graph.network import Linked, Network
from motifmill.kernels.jit import Array, i64, kernel, step

_REASONS = {"declared": "the input says so", "columns": "its two columns share no id"}
_FEWEST_ODD_CYCLES, _FEWEST_CYCLES = 10, 5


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

    def named(self, ids: pl.Series) -> InputError:
        u, v = ids.gather(list(self.nodes))
        return InputError(f"{self} The edge between {u!r} and {v!r} lies on one. Leave --bipartite out.")


def find_sides(network: Network, given: Array | None, origin: str | None, asked: bool | None) -> Sides:
    return sides_of(network.nodes, network.directed, [network.linked], given, origin, asked)


def sides_of(
    nodes: int,
    directed: bool,
    pieces: Sequence[Callable[[], Linked]],
    given: Array | None,
    origin: str | None,
    asked: bool | None,
) -> Sides:
    """`given` holds the sides that reading found, and `origin` how: "declared" or "columns".

    It holds one piece at a time, and most networks show an odd cycle in their first.
    """
    # Regulators and their targets often share no id, and switching keeps sources and sinks apart anyway.
    if asked is False or (directed and not asked and origin != "declared"):
        return Sides(None, None)
    if given is not None and all((given[low] != given[high]).all() for low, high, _ in (f().pairs for f in pieces)):
        return Sides(given.astype(np.uint8), _REASONS[str(origin)])
    if directed and not asked:
        return Sides(None, None)
    forest = Forest(np.arange(nodes, dtype=np.uint32), np.zeros(nodes, np.uint8), np.zeros(nodes, np.uint32))
    for piece in pieces:
        u, v = _join(forest, piece().pairs)
        if u >= 0 and asked:
            raise OddCycle(u, v)
        if u >= 0:
            return Sides(None, None)
    components = _flatten(forest)
    if asked:
        return Sides(forest.across, "--bipartite says so")
    cycles = int(forest.degree.sum(dtype=np.int64)) // 2 - nodes + components
    if cycles < _FEWEST_CYCLES or _odd_cycles_expected(forest.degree) < _FEWEST_ODD_CYCLES:
        return Sides(None, None)
    return Sides(forest.across, "it has no cycle of odd length, where its degrees would give many")


def _odd_cycles_expected(degrees: Array) -> float:
    """Of length 3 and 5. A random graph has about L^k / 2k cycles of length k, where L is the mean excess degree."""
    degree = degrees.astype(float)
    excess = float(degree @ degree / degree.sum() - 1)
    return excess**3 / 6 + excess**5 / 10


class Forest(NamedTuple):
    """Union-find. A component's root is its first node, and a node's parent comes before it."""

    parent: Array  # uint32
    across: Array  # uint8: whether a node is on the other side from its parent
    degree: Array  # uint32


@step
def _root(forest: Forest, u: int) -> tuple[int, int]:
    """And whether u is across from it. Halves the path on the way."""
    parent, across, side = forest.parent, forest.across, 0
    while parent[u] != u:
        above = parent[u]
        across[u] ^= across[above]
        parent[u] = parent[above]
        side, u = side ^ i64(across[u]), i64(parent[u])
    return u, side


@kernel
def _join(forest: Forest, pairs: Pairs) -> tuple[int, int]:
    """Returns the ends of an edge that closes an odd cycle, or -1 twice."""
    for i in range(len(pairs.low)):
        u, v = i64(pairs.low[i]), i64(pairs.high[i])
        (first, one), (second, other) = _root(forest, u), _root(forest, v)
        if first != second:
            forest.parent[max(first, second)], forest.across[max(first, second)] = min(first, second), one ^ other ^ 1
        elif one == other:
            return u, v
        forest.degree[u] += 1
        forest.degree[v] += 1
    return -1, -1


@kernel
def _flatten(forest: Forest) -> int:
    """Makes `across` each node's side, and returns the number of components."""
    components = 0
    for u in range(len(forest.parent)):
        forest.across[u] ^= forest.across[forest.parent[u]]
        components += forest.parent[u] == u
    return components
