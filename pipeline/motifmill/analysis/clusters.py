"""Clusters by one motif, and how well each holds its occurrences."""

from collections.abc import Callable

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from motifmill.analysis import spectral
from motifmill.analysis.matrices import symmetric
from motifmill.kernels.jit import Array
from motifmill.kernels.random import SAMPLE, stream


def find_clusters(
    nodes: int, pairs: pl.DataFrame, size: int, wanted: int | None, seed: int, count_cuts: Callable[[Array], Array]
) -> tuple[pl.Series, pl.DataFrame, pl.DataFrame]:
    """From the motif adjacency matrix: each node's cluster, their measures, and the sweep or the embedding."""
    source, target, weight = (column.to_numpy() for column in pairs)
    weights, seed = symmetric(nodes, source, target, weight), int(stream(seed, SAMPLE) >> 32)
    with threadpool_limits(1):  # threads would add up in an order that follows their number
        found = spectral.sweep_cut(weights, seed) if wanted is None else spectral.k_means(weights, wanted, seed)
    cluster, against, evidence = found
    placed, apart = cluster != spectral.NO_CLUSTER, cluster[source] != cluster[target]
    volume, links = np.zeros((2, len(against)), np.int64)
    np.add.at(volume, cluster[placed], weights.sum(axis=1)[placed])
    for end in (source, target):
        np.add.at(links, cluster[end[apart]], weight[apart])
    # An occurrence of up to three nodes can be cut in one way only.
    cut = count_cuts(cluster.astype(np.int32)) if size > 3 and links.any() else links // (size - 1)
    smaller = np.minimum(volume, against - volume)
    measures = {
        "cluster": np.arange(len(against)),
        "nodes": np.bincount(cluster[placed]),
        "volume": volume // (size - 1),
        "cut": cut,
        "motif_conductance": cut / (smaller // (size - 1)),
        "conductance": links / smaller,
    }
    return pl.Series(cluster).replace(spectral.NO_CLUSTER, None), pl.DataFrame(measures), evidence
