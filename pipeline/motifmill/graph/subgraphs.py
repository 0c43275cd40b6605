"""The network on some groups of nodes, from their blocks alone."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from motifmill.graph.blocks import Groups, Links, Run, group_of
from motifmill.graph.kinds import Kinds
from motifmill.graph.network import Network
from motifmill.kernels.bits import bit
from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array, i64, kernel, popcount, step, u64


class Members(NamedTuple):
    """A set of nodes that gives each its place, in a fifth of a byte for each node of the graph."""

    bits: Array  # uint64
    before: Array  # uint32: the members in earlier words


def members_of(nodes: int, groups: Groups, chosen: Sequence[int]) -> tuple[Members, int]:
    """The nodes of some groups, and their number."""
    members = Members(np.zeros(nodes // 64 + 1, np.uint64), np.zeros(nodes // 64 + 1, np.uint32))
    return members, _find_members(groups, np.isin(np.arange(groups.number), chosen), nodes, members)


@step
def has_member(members: Members, u: int) -> bool:
    return members.bits[u64(u >> 6)] & bit(u) != 0


@step
def place_of(members: Members, u: int) -> int:
    return i64(members.before[u64(u >> 6)]) + popcount(members.bits[u64(u >> 6)] & bit(u) - u64(1))


def subgraph(
    nodes: int, node_colours: Array | None, kinds: Kinds, groups: Groups, chosen: Sequence[int], runs: Sequence[Run]
) -> Network:
    """Its nodes keep their order, so hubs still come first."""
    members, count = members_of(nodes, groups, chosen)
    if node_colours is not None:
        node_colours = node_colours[np.unpackbits(members.bits.view(np.uint8), count=nodes, bitorder="little") > 0]

    def renumbered() -> Iterator[Links]:
        for run in runs:
            check_interrupt()
            _renumber(members, (links := run.links()).ends.view(np.uint32))
            yield links

    colours = None if node_colours is None else node_colours.astype(np.uint32)
    return kinds.network(count, renumbered(), sum(run.edges for run in runs), colours)


@kernel
def _find_members(groups: Groups, chosen: Array, nodes: int, members: Members) -> int:
    count = 0
    for word in range(len(members.bits)):
        bits = u64(0)
        for u in range(64 * word, min(64 * word + 64, nodes)):
            bits |= bit(u) * u64(chosen[u64(group_of(groups, u))])
        members.bits[word], members.before[word] = bits, count
        count += popcount(bits)
    return count


@kernel
def _renumber(members: Members, ends: Array) -> None:
    for i in range(len(ends)):
        ends[i] = place_of(members, i64(ends[i]))
