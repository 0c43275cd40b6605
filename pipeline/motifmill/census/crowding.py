"""Foresees that a network's non-induced matches fall into too many classes, without counting them.

Random matches are drawn from some dense occurrences. However they are drawn, two agree with a chance of at least one
in the number of classes, so few agreements prove many classes.
"""

import collections
import math

import numpy as np

from motifmill.graph.network import Network, arcs_of
from motifmill.kernels.jit import Array
from motifmill.kernels.random import PROBE, stream
from motifmill.patterns.colourings import Palette, class_keys
from motifmill.patterns.spanning import MOST_CLASSES, connected

_ROOTS, _DRAWS = 64, 20_000
_DOUBT = 5  # standard errors that are added to the agreements


def may_be_crowded(size: int, directed: bool, palette: Palette) -> bool:
    """Whether there are that many patterns at all. Nearly every pattern has size! numberings."""
    cells = math.comb(size, 2) * (1 + directed)
    patterns = max(len(palette.nodes), 1) ** size * (max(len(palette.edges), 1) + 1) ** cells
    return bool(patterns > MOST_CLASSES * math.factorial(size))


def fewest_classes(network: Network, size: int, palette: Palette) -> float:
    """The network very likely has more classes of matches than this."""
    dense = _dense_occurrences(network, size)
    if not len(dense):
        return 0
    random = np.random.default_rng(stream(0, PROBE))
    matches = 2.0 ** (np.count_nonzero(dense * ~np.eye(size, dtype=bool), axis=(1, 2)) / (2 - network.directed))
    drawn = dense[random.choice(len(dense), _DRAWS, p=matches / matches.sum())]
    kept = random.integers(2, size=drawn.shape, dtype=bool) | np.eye(size, dtype=bool)
    drawn *= kept if network.directed else np.triu(kept) | np.triu(kept).transpose(0, 2, 1)
    keys = class_keys(drawn[connected(drawn)], palette)
    agreements = sum(math.comb(times, 2) for times in collections.Counter(keys).values())
    return math.comb(len(keys), 2) / (math.sqrt(agreements) + _DOUBT / 2) ** 2


def _dense_occurrences(network: Network, size: int) -> Array:
    """Their patterns. Each grows from a hub, or from a node further down, by the node with most links to it."""
    from scipy import sparse

    graph, nodes, found = network.csr, network.nodes, []
    source, target, colours = arcs_of(network)
    arcs = sparse.csr_array(
        (np.ones(len(source), np.uint32) if colours is None else colours, (source, target)), (nodes, nodes)
    )
    for root in np.unique(np.geomspace(1, nodes, _ROOTS).astype(int)) - 1:
        members, around = [root], np.empty(0, np.uint32)
        while len(members) < size:
            newest = graph.neighbour[graph.start[members[-1]] : graph.start[members[-1] + 1]]
            around = np.concatenate([around, newest])
            others, links = np.unique(around[~np.isin(around, members)], return_counts=True)
            if not len(others):
                break
            members.append(others[links.argmax()])
        else:
            pattern = arcs[members][:, members].toarray()
            pattern = pattern if network.directed else pattern + pattern.T
            np.fill_diagonal(pattern, 0 if network.node_colours is None else network.node_colours[members])
            found.append(pattern)
    return np.array(found, np.uint32)
