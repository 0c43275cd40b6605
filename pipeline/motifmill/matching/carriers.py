"""Which nodes carry a motif's occurrences, for the report."""

from typing import Any

import numpy as np

from motifmill.graph.csr import IN, MUTUAL, OUT, Csr
from motifmill.graph.graph import Graph
from motifmill.graph.order import degrees
from motifmill.kernels.jit import Array
from motifmill.kernels.random import SAMPLE, stream
from motifmill.matching.drawing import count_trees, draw_occurrences
from motifmill.matching.matcher import Matcher
from motifmill.patterns.codes import matrices

_NAMED, _TRIALS, _FEWEST_HITS = 3, 1 << 17, 100
_PAIRS_PER_CALL, _FEW_WEDGES = 20_000, 1_000_000


def carriers(graph: Graph, matcher: Matcher, calls: int) -> dict[str, Any] | None:
    """The busiest nodes, each with the share of the occurrences that it is in.

    A search that would take many more `calls` gives way to a sample. If that meets too few, there is no answer.
    """
    pattern, csr = matcher.pattern, graph.network().csr
    if pattern.size == 3 and pattern.plain and (degrees(csr) ** 2).sum() <= _FEW_WEDGES:
        held, exact = in_triads(csr, pattern.motif), True
    else:
        held, exact = _by_search(graph, matcher, calls)
    total = held.sum() / pattern.size
    if not total:
        return None
    busiest = [int(node) for node in np.argsort(-held, kind="stable")[:_NAMED] if held[node]]
    nodes = [[str(graph.nodes["node"][node]), float(held[node] / total)] for node in busiest]
    return {"nodes": nodes, "exact": exact}


def _by_search(graph: Graph, matcher: Matcher, calls: int) -> tuple[Array, bool]:
    search = matcher.prepare(graph.network())
    found = matcher.counts(search, 0, len(search.lists.neighbour), calls + graph.info["pairs"] // _PAIRS_PER_CALL)
    if found is not None:
        return found[1].sum(axis=0), True
    rows = draw_occurrences(search, count_trees(search), _TRIALS, stream(0, SAMPLE))
    return np.bincount(rows.ravel()) * (len(rows) >= _FEWEST_HITS), False


def in_triads(graph: Csr, motif: int) -> Array:
    """The maps of a triad that hold each node, by sparse products. Compiling the search would double a first run."""
    from scipy import sparse

    n, arcs = len(graph.split), matrices([motif], 3)[0].astype(int)
    wanted, held = arcs + 2 * arcs.T, np.zeros(n, np.int64)
    link = sparse.csr_array((graph.link.astype(np.int64), graph.neighbour, graph.start), (n, n))
    # The nodes that an unlinked pair rules out stand in for it, since those that it allows would fill the matrix.
    barred = (link > 0).astype(np.int64) + sparse.eye_array(n, dtype=np.int64)
    kinds = [barred, *((link == kind).astype(np.int64) for kind in (OUT, IN, MUTUAL))]
    for u, v, w in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        if not wanted[u, v]:
            v, w = w, v
        uv, uw, vw = kinds[wanted[u, v]], kinds[wanted[u, w]], kinds[wanted[v, w]]
        closed = (uv @ vw).multiply(uw).sum(axis=1)
        if not wanted[u, w]:
            held += uv @ vw.sum(axis=1) - closed
        else:
            held += closed if wanted[v, w] else uv.sum(axis=1) * uw.sum(axis=1) - closed
    return held
