"""The orders that kernels rely on: nodes by falling degree, and lists that ascend."""

import numpy as np

from motifmill.graph.csr import Csr, arcs_of, from_arcs, pairs_of
from motifmill.kernels.jit import Array, step, u64


def degrees(graph: Csr) -> Array:
    return np.diff(graph.start).astype(np.int64)


def ranks(graph: Csr) -> Array | None:
    """Each node's place by falling degree, unless that is its number already."""
    degree = degrees(graph)
    if (degree[:-1] >= degree[1:]).all():
        return None
    rank = np.empty(len(degree), np.uint32)
    rank[np.argsort(-degree, kind="stable")] = np.arange(len(degree))
    return rank


def renumbered(graph: Csr, rank: Array | None) -> Csr:
    if rank is None:
        return graph
    source, target = arcs_of(pairs_of(graph), directed=True)
    return from_arcs(len(rank), rank[source], rank[target], directed=True)


@step
def first_above(values: Array, low: int, high: int, bound: float) -> int:
    """The first place from low to high, where the values ascend, that holds more than `bound`."""
    while low < high:
        middle = (low + high) >> 1
        if values[u64(middle)] <= bound:
            low = middle + 1
        else:
            high = middle
    return low
