"""How a network's edges are laid out in pools for the chain, and read back as a network."""

from typing import NamedTuple

import numpy as np

from motifmill.graph import csr
from motifmill.graph.csr import IN, MUTUAL, OUT, Pairs
from motifmill.graph.network import Network, arcs_of, from_arcs
from motifmill.kernels.jit import Array, kernel
from motifmill.nulls.chain import Pools


class Layout(NamedTuple):
    ends: Array  # uint32 [2 * edges]: source and target in turn
    order: Array | None
    pools: Pools
    mutual: Array  # bool [edges]: whether an edge stands for two arcs
    colours: Array | None  # uint32 [edges, 2]: of the arc from its first end, and of the arc back
    node_colours: Array | None  # with the sides in them


def lay_out(network: Network, sides: Array | None, keep_mutual: bool = True, groups: Array | None = None) -> Layout:
    """Pools edges that are alike in direction, in their colours and in the colours of their ends.

    Two `sides` count as colours. With `groups`, ends are pooled by their own node's group too, which keeps
    the edges between each two groups.
    """
    ordered = network.directed and not keep_mutual
    if sides is not None:
        labels = 0 if network.node_colours is None else network.node_colours
        network = network._replace(node_colours=2 * labels + sides)
    if ordered:
        source, target, colour = arcs_of(network)
        mutual = np.zeros(len(source), bool)
        colours = None if colour is None else np.stack([colour, np.zeros_like(colour)], 1)
    else:
        (source, target, link), colours = csr.pairs_of(network.csr), network.arc_colours
        mutual, turn = link == MUTUAL, link == IN
        near, far = _views(network, source, target, colours)
        turn |= mutual & (near > far)
        source, target = np.where(turn, target, source), np.where(turn, source, target)
        colours = None if colours is None else np.where(turn[:, None], colours[:, ::-1], colours)
    near, far = _views(network, source, target, colours)
    symmetric = mutual & (near == far)
    kind = mutual if network.node_colours is None and colours is None else _ranks(mutual, near, far)
    # Here and below, two 32-bit numbers share a word so that one sort orders by both.
    by = np.argsort(kind.astype(np.int64) << 32 | source, kind="stable")
    ends, kind, symmetric = np.stack([source[by], target[by]], 1).ravel(), kind[by], symmetric[by]
    order = None
    if groups is not None:
        side = np.arange(len(ends)) % 2 * ~symmetric.repeat(2)
        kind = _ranks(kind.repeat(2), side, groups[ends])
        order = np.argsort(kind, kind="stable")
        kind, symmetric, order = kind[order], symmetric.repeat(2)[order], order.astype(np.uint32)
    bounds = np.concatenate([[0], np.flatnonzero(kind[1:] != kind[:-1]) + 1, [len(kind)]])[: len(kind) + 1]
    fewest = min(64, max(2, len(kind) // len(bounds)))
    nodes, crowded = int(ends.max(initial=0)) + 1, np.zeros(len(bounds) - 1, bool)
    pools = Pools(bounds, symmetric[bounds[:-1]], fewest, nodes, ordered, crowded, order is None)
    return Layout(ends, order, pools, mutual[by], None if colours is None else colours[by], network.node_colours)


def kinds_of(layout: Layout) -> Array:
    """A number for each end, the same for those that may change places. Half of it, rounded down, is the pool."""
    pool = np.repeat(np.arange(len(layout.pools.symmetric)), np.diff(layout.pools.bounds))
    if layout.order is None:
        return np.stack([2 * pool, 2 * pool + ~layout.pools.symmetric[pool]], 1).ravel()
    kinds = np.empty_like(pool)
    kinds[layout.order] = 2 * pool
    return kinds


def _views(network: Network, source: Array, target: Array, colours: Array | None) -> tuple[Array, Array]:
    """How an edge looks from each of its ends."""
    near = far = np.zeros(1, np.int64)
    if network.node_colours is not None:
        near, far = network.node_colours[source].astype(np.int64), network.node_colours[target].astype(np.int64)
    if colours is not None:
        near, far = near << 32 | colours[:, 0], far << 32 | colours[:, 1]
    return near, far


def _ranks(*columns: Array) -> Array:
    """Numbers the distinct rows of some columns, in their order."""
    rank = np.zeros(1, np.int64)
    for column in columns:
        rank = np.unique(rank << 32 | np.unique(column, return_inverse=True)[1], return_inverse=True)[1]
    return rank


def network_of(original: Network, layout: Layout, ends: Array) -> Network:
    """The network that some switches have made of a layout."""
    if layout.colours is None and not layout.pools.ordered:
        pairs = Pairs(*(np.empty(len(layout.mutual), dtype) for dtype in (np.uint32, np.uint32, np.uint8)))
        _as_pairs(ends, layout.mutual, *pairs)
        return original._replace(csr=csr.from_pairs(original.nodes, pairs))
    source, target, back = ends[0::2], ends[1::2], layout.mutual & original.directed
    source, target = np.concatenate([source, target[back]]), np.concatenate([target, source[back]])
    colour = None if layout.colours is None else np.concatenate([layout.colours[:, 0], layout.colours[back, 1]])
    return from_arcs(original.nodes, source, target, colour, original.directed, original.node_colours)


@kernel
def _as_pairs(ends: Array, mutual: Array, low: Array, high: Array, link: Array) -> None:
    for i in range(len(mutual)):
        u, v = ends[2 * i], ends[2 * i + 1]
        low[i], high[i], link[i] = u if u < v else v, v if u < v else u, MUTUAL if mutual[i] else OUT if u < v else IN
