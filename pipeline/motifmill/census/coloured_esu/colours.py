"""A network's colours as kernels read them: one number per node, and one per entry of the CSR."""

from typing import NamedTuple

import numpy as np

from motifmill.graph.csr import pairs_of
from motifmill.graph.network import Network
from motifmill.kernels.jit import Array


class Colours(NamedTuple):
    node: Array  # uint32 [n]
    kind: Array  # uint32 [entries]: how the list's owner is linked to the neighbour, from 1
    arcs: Array  # uint32 [kind, 2]: the colour of the arc out and of the arc back; 0 is no arc
    node_colours: int


def colours_of(network: Network) -> Colours:
    graph = network.csr
    node = np.zeros(network.nodes, np.uint32) if network.node_colours is None else network.node_colours
    count = int(node.max(initial=0)) + 1
    if network.arc_colours is None:
        return Colours(node, graph.link.astype(np.uint32), np.array([[0, 0], [1, 0], [0, 1], [1, 1]], np.uint32), count)
    up, down = network.arc_colours.astype(np.uint64).T
    kinds, seen = np.unique(np.concatenate([up << 32 | down, down << 32 | up]), return_inverse=True)
    upper = np.arange(len(graph.link)) >= np.repeat(graph.split, np.diff(graph.start))
    kind = np.empty(len(graph.link), np.uint32)
    kind[upper] = seen[: len(up)] + 1
    kind[~upper] = seen[len(up) :][np.argsort(pairs_of(graph).high, kind="stable")] + 1
    arcs = np.zeros((len(kinds) + 1, 2), np.uint32)
    arcs[1:, 0], arcs[1:, 1] = kinds >> 32, kinds & 0xFFFFFFFF
    return Colours(node, kind, arcs, count)
