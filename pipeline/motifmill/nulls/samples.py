"""Small parts of a graph that lies in blocks: some edges of each kind, and all the edges among some nodes."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from motifmill.graph.blocks import CORE_BITS, Links, Run, in_core, joined, nodes_of, scattered
from motifmill.kernels.jit import Array, kernel, u64


class Nodes(NamedTuple):
    numbers: Array  # uint32, ascending

    @classmethod
    def of(cls, links: Links) -> "Nodes":
        return cls(np.unique(links.ends.view(np.uint32)))

    def core(self) -> Array:
        """As for `Groups`: it holds these nodes, and a few more in a graph of millions."""
        flags = np.zeros(CORE_BITS, bool)
        flags[self.numbers % CORE_BITS] = True
        return np.packbits(flags, bitorder="little").view(np.uint64)

    def places(self, links: Links) -> Links:
        """The edges among these nodes, with the nodes numbered from 0 in their order."""
        ends = links.ends.view(np.uint32)
        places = np.searchsorted(self.numbers, ends).astype(np.uint32)
        both = (self.numbers.take(places, mode="clip") == ends).reshape(-1, 2).all(1)
        return Links(places.view(np.uint64), links.kinds).where(both)


def kind_sizes(kinds: int, run: Run) -> Array:
    return sum((np.bincount(part.kinds, minlength=kinds) for part in run.each_part()), np.zeros(kinds, np.int64))


def some_edges(shares: Array, run: Run) -> Links:
    """About the given share of each kind, chosen by a hash."""
    return joined(list(_chosen(run, _hashed_below, (shares * 2.0**53).astype(np.uint64))))


def among(nodes: Nodes, run: Run) -> Links:
    return nodes.places(joined(list(_chosen(run, _within, nodes.core()))))


def count_among(nodes: Nodes, run: Run) -> int:
    """The edges within their `core`."""
    return sum(len(each.ends) for each in _chosen(run, _within, nodes.core()))


def _chosen(run: Run, choose: Callable[[Array, Links, Array], None], by: Array) -> Iterator[Links]:
    for part in run.each_part():
        choose(by, joined([part]), flags := np.empty(len(part.ends), bool))
        yield part.where(flags)


@kernel
def _hashed_below(bounds: Array, links: Links, flags: Array) -> None:
    for i in range(len(flags)):
        flags[i] = scattered(links.ends[i], u64(0xE7037ED1A0B428DB)) >> u64(11) < bounds[links.kinds[i]]


@kernel
def _within(core: Array, links: Links, flags: Array) -> None:
    for i in range(len(flags)):
        u, v = nodes_of(links.ends[i])
        flags[i] = in_core(core, u) & in_core(core, v)
