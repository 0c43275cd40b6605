"""Edges by kind: each turned so that like edges lie alike, and put together again as a network."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from motifmill.graph import csr
from motifmill.graph.blocks import Links, joined, pack, unpack
from motifmill.graph.csr import IN, MUTUAL, OUT, Pairs
from motifmill.graph.network import Linked, Network, from_arcs
from motifmill.kernels.jit import Array, kernel

MOST_KINDS = 1 << 16


class Turned(NamedTuple):
    """A one-way edge starts at its source, and a mutual one at the end from which it looks less."""

    first: Array
    second: Array
    mutual: Array  # bool: whether an edge stands for two arcs
    colours: Array | None  # uint32 [edges, 2]: of the arc from its first end, and of the arc back


def turned(linked: Linked, node_colours: Array | None, ordered: bool) -> Turned:
    """If `ordered`, each arc is an edge of its own."""
    if ordered:
        source, target, colour = linked.arcs(directed=True)
        both = None if colour is None else np.stack([colour, np.zeros_like(colour)], 1)
        return Turned(source, target, np.zeros(len(source), bool), both)
    (low, high, link), colours = linked
    mutual, turn = link == MUTUAL, link == IN
    if node_colours is not None or colours is not None:
        near, far = views(Turned(low, high, mutual, colours), node_colours)
        turn |= mutual & (near > far)
    colours = None if colours is None else np.where(turn[:, None], colours[:, ::-1], colours)
    change = (low ^ high) * turn  # several times as quick as a choice that the processor cannot foresee
    return Turned(low ^ change, high ^ change, mutual, colours)


def views(edges: Turned, node_colours: Array | None) -> tuple[Array, Array]:
    """How an edge looks from each of its ends."""
    near = far = np.zeros(1, np.int64)
    if node_colours is not None:
        near, far = node_colours[edges.first].astype(np.int64), node_colours[edges.second].astype(np.int64)
    if edges.colours is not None:
        near, far = near << 32 | edges.colours[:, 0], far << 32 | edges.colours[:, 1]
    return near, far


def network_of(nodes: int, edges: Turned, directed: bool, ordered: bool, node_colours: Array | None) -> Network:
    first, second, mutual, colours = edges
    if colours is None and not ordered:
        return Network(csr.from_pairs(nodes, _pairs(pack(first, second), mutual)), directed, node_colours)
    back = mutual & directed
    source, target = np.concatenate([first, second[back]]), np.concatenate([second, first[back]])
    colour = None if colours is None else np.concatenate([colours[:, 0], colours[back, 1]])
    return from_arcs(nodes, source, target, colour, directed, node_colours)


def _pairs(ends: Array, mutual: Array) -> Pairs:
    pairs = csr.empty_pairs(len(ends))
    _as_pairs(ends.view(np.uint32), mutual, *pairs)
    return pairs


@kernel
def _as_pairs(ends: Array, mutual: Array, low: Array, high: Array, link: Array) -> None:
    for i in range(len(mutual)):
        u, v = ends[2 * i], ends[2 * i + 1]
        low[i], high[i], link[i] = u if u < v else v, v if u < v else u, MUTUAL if mutual[i] else OUT if u < v else IN


class Kinds(NamedTuple):
    """Numbers the kinds of edge: by the colours of the arc, of any arc back, and of any two ends that count."""

    directed: bool
    edge_colours: int  # 0 if there are none
    ordered: bool = False
    end_colours: int = 1  # of the nodes, where they are part of an edge's kind

    @property
    def shape(self) -> tuple[int, int, int, int]:
        arcs = max(self.edge_colours, 1)
        return arcs, arcs + 1 if self.directed and not self.ordered else 1, self.end_colours, self.end_colours

    @property
    def number(self) -> int:
        return math.prod(self.shape)

    def table(self) -> tuple[Array, Array]:
        """By kind: the colours of the two arcs, and whether it looks the same from both ends."""
        forth, back, first, second = np.indices(self.shape, np.uint32).reshape(4, -1)
        colours = np.stack([forth + 1, back if self.directed else forth + 1], 1)
        return colours, (colours[:, 0] == colours[:, 1]) & (first == second)

    def links(self, node_colours: Array | None, piece: Callable[[], Linked]) -> Links:
        first, second, mutual, colours = turned(piece(), node_colours, self.ordered)
        (_, backs, ends, _), both = self.shape, self.directed and not self.ordered
        kinds = mutual & both if colours is None else (colours[:, 0] - 1) * backs + colours[:, 1] * both
        if node_colours is not None:
            kinds = (kinds * np.uint32(ends) + node_colours[first]) * ends + node_colours[second]
        return Links(pack(first, second), kinds.astype(np.uint16))

    def pairs(self, links: Links) -> Pairs:
        """Of whole blocks, without their colours."""
        if self.ordered:
            source, target = unpack(links.ends)
            return csr.pairs_of_arcs(source.copy(), target.copy(), directed=True)
        return _pairs(links.ends, (self.table()[0][:, 1] > 0).take(links.kinds))

    def network(self, nodes: int, blocks: Iterable[Links], edges: int, node_colours: Array | None) -> Network:
        """From whole blocks, which hold so many edges."""
        if not self.edge_colours:
            return Network(csr.from_parts(nodes, edges, map(self.pairs, blocks)), self.directed, node_colours)
        ends, kinds = joined(list(blocks))
        colours = self.table()[0][kinds]
        whole = Turned(*unpack(ends), colours[:, 1] > 0, colours)
        return network_of(nodes, whole, self.directed, self.ordered, node_colours)
