"""A graph whose links have kinds, and the way in which sums over its patterns are numbered.

A kind is all that a node sees of a neighbour: the arcs between them, their colours, and the neighbour's colour. Kinds
count from 1, and 0 is no link. A sum's number is the first node's colour, and then the kind of each pair that its
family looks at, as digits.
"""

import itertools
from typing import NamedTuple

import numpy as np

from motifmill.census.coloured_esu.colours import colours_of
from motifmill.graph.csr import Csr
from motifmill.graph.network import Network
from motifmill.kernels.jit import Array

Pairs = list[tuple[int, int]]


class Typed(NamedTuple):
    graph: Csr
    kind: Array  # uint8 [entries]
    colour: Array  # uint32 [n]
    base: int  # the kinds, and one for no link
    size: int


class Kinds(NamedTuple):
    """What the digits stand for."""

    meanings: tuple[tuple[int, ...], ...]  # from 0: the colours of the arc out, of the arc back, and of the neighbour
    node_colours: int

    def sums(self, pairs: Pairs) -> int:
        return self.node_colours * len(self.meanings) ** len(pairs)

    def patterns(self, numbers: Array, pairs: Pairs, size: int) -> Array:
        """The matrices of patterns/colourings.py that some sums count."""
        patterns, meanings = np.zeros((len(numbers), size, size), np.uint32), np.array(self.meanings, np.uint32)
        for u, v in reversed(pairs):
            numbers, kind = np.divmod(numbers, len(meanings))
            patterns[:, u, v], patterns[:, v, u], colour = meanings[kind].T
            patterns[:, v, v] |= colour
        patterns[:, 0, 0] = numbers
        return patterns


def typed(network: Network, size: int) -> tuple[Typed, Kinds]:
    """Only the kinds that occur get a digit."""
    graph, colours = network.csr, colours_of(network)
    seen = colours.kind.astype(np.int64) * colours.node_colours + colours.node[graph.neighbour]
    occurs = np.bincount(seen, minlength=1) > 0
    link, colour = np.divmod(np.flatnonzero(occurs), colours.node_colours)
    meanings = ((0, 0, 0), *map(tuple, np.column_stack([colours.arcs[link], colour]).tolist()))
    kind = np.cumsum(occurs).astype(np.uint8)[seen]
    return Typed(graph, kind, colours.node, len(meanings), size), Kinds(meanings, colours.node_colours)


def cover_pairs(size: int, covering: int) -> Pairs:
    """The pairs that have one of the first `covering` nodes. A node's digits together are its word."""
    return [(u, v) for v in range(size) for u in range(min(v, covering))]


def cycle_pairs(size: int) -> Pairs:
    """A path from node 0, and then a wedge from node 0 to the path's end."""
    return [*itertools.pairwise(range(size - 1)), (0, size - 1), (size - 1, size - 2)]
