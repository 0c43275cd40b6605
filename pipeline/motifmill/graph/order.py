"""The order that the kernels' speed rests on: nodes by falling degree."""

import numpy as np

from motifmill.graph.csr import Csr, arcs_of, from_arcs, pairs_of
from motifmill.kernels.jit import Array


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
