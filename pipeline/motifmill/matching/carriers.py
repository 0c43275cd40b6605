"""Which nodes carry a motif's occurrences, for the report."""

from typing import Any

import numpy as np

from motifmill.graph.graph import Graph
from motifmill.kernels.random import SAMPLE, stream
from motifmill.matching.drawing import count_trees, draw_occurrences
from motifmill.matching.matcher import Matcher

_NAMED, _TRIALS, _FEWEST_HITS = 3, 1 << 17, 100
_PAIRS_PER_CALL = 20_000


def carriers(graph: Graph, matcher: Matcher, calls: int) -> dict[str, Any] | None:
    """The busiest nodes, each with the share of the occurrences that it is in.

    A search that would take many more `calls` gives way to a sample. If that meets too few, there is no answer.
    """
    search = matcher.prepare(graph.network())
    found = matcher.counts(search, 0, len(search.lists.neighbour), calls + graph.info["pairs"] // _PAIRS_PER_CALL)
    if found is None:
        rows = draw_occurrences(search, count_trees(search), _TRIALS, stream(0, SAMPLE))
        total, held = len(rows) * (len(rows) >= _FEWEST_HITS), np.bincount(rows.ravel())
    else:
        total, held = int(found[0].sum()), found[1].sum(axis=0)
    if not total:
        return None
    busiest = [int(node) for node in np.argsort(-held, kind="stable")[:_NAMED] if held[node]]
    nodes = [[str(graph.nodes["node"][node]), float(held[node] / total)] for node in busiest]
    return {"nodes": nodes, "exact": found is not None}
