"""What each role means, in measures that people know."""

import numpy as np
import polars as pl

from motifmill.analysis.roles.features import Features, neighbours
from motifmill.graph.csr import Csr
from motifmill.kernels.jit import Array

_NOTABLE = 1.5  # times the mean over all nodes, or that fraction of it
_WORDS = {
    "degree": ("few neighbours", "many neighbours"),
    "clustering": ("neighbours seldom linked", "neighbours linked to each other"),
    "neighbour_degree": ("beside small nodes", "beside hubs"),
    "out_degree": ("sends little", "sends much"),
    "in_degree": ("receives little", "receives much"),
}


def meanings(graph: Csr, features: Features, role: Array, roles: int) -> pl.DataFrame:
    """The means over each role's own nodes, and in words their kind and the means that stand out."""
    degree, directed = features["degree"], "out_degree" in features
    measures = {
        "degree": degree,
        "clustering": features["clustering"],
        "neighbour_degree": neighbours(graph) @ degree / np.maximum(degree, 1),
    } | {name: features[name] for name in ("out_degree", "in_degree") if directed}
    nodes = np.bincount(role, minlength=roles)
    means = {
        name: np.bincount(role, values, roles) / np.where(nodes, nodes, np.nan) for name, values in measures.items()
    }
    ratios = {name: means[name] / values.mean() for name, values in measures.items() if values.any()}

    def words(each: int) -> str:
        if not nodes[each]:
            return "no node's main role"
        found = {name: ratio[each] for name, ratio in ratios.items() if not 1 / _NOTABLE < ratio[each] < _NOTABLE}
        kind = _kind(*(means[name][each] for name in ("degree", "clustering", "neighbour_degree")))
        return kind + ": " * bool(found) + "; ".join(_WORDS[name][int(ratio > 1)] for name, ratio in found.items())

    table = {"role": np.arange(roles), "nodes": nodes, **means, "meaning": [words(each) for each in range(roles)]}
    return pl.DataFrame(table, nan_to_null=True)


def _kind(degree: float, clustering: float, neighbour_degree: float) -> str:
    if degree > max(2, _NOTABLE * neighbour_degree):
        return "centres"
    if clustering >= 2 / 3:
        return "clique members"
    if degree < 2.5:
        return "periphery"
    return "group members" if clustering >= 1 / 3 else "connectors"
