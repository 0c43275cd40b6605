"""Spectral clustering of a motif adjacency matrix (Benson, Gleich and Leskovec, 2016).

Its eigenvectors are those of D^-1/2 W D^-1/2, whose largest eigenvalues are the normalised Laplacian's smallest.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee
from scipy.sparse.linalg import ArpackNoConvergence, eigsh

from motifmill.errors import InputError
from motifmill.kernels.jit import Array

NO_CLUSTER = -1
_MOST_DENSE = 500  # nodes, up to which a dense solver is faster
_RESTARTS, _MOST_WORK = 150, 1e11


class Clustering(NamedTuple):
    cluster: Array  # [node]
    against: Array  # [cluster]: the summed weights of the nodes among which it was cut
    table: pl.DataFrame  # the sweep or the embedding, with node numbers


def components(weights: sparse.csr_array) -> tuple[Array, Array]:
    """Each node's component, or NO_CLUSTER if it has no weight, and their sizes. The largest comes first."""
    found = connected_components(weights, directed=False)[1]
    sizes = np.bincount(found)
    order = np.lexsort((-np.bincount(found, weights.sum(axis=1)), -sizes))
    return np.where(sizes[found] > 1, np.argsort(order)[found], NO_CLUSTER), sizes[order][: (sizes > 1).sum()]


def sweep_cut(weights: sparse.csr_array, seed: int) -> Clustering:
    """Cuts the largest component into clusters 0, the smaller side, and 1. Each other component is a cluster."""
    component, sizes = components(weights)
    nodes = np.flatnonzero(component == 0)
    inside = weights[nodes][:, nodes]
    degree = inside.sum(axis=1)
    order = np.argsort(_eigenpairs(inside, 2, seed)[1][:, 1] / np.sqrt(degree), kind="stable")
    # A node that joins the prefix cuts its own links, and mends those to the nodes before it.
    cut = np.cumsum(degree[order] - 2 * sparse.tril(inside[order][:, order]).sum(axis=1))[:-1]
    volume = np.cumsum(degree[order])[:-1]
    conductance = cut / np.minimum(volume, degree.sum() - volume)
    best = int(conductance.argmin()) + 1
    if 2 * best > len(nodes):
        order, conductance, best = order[::-1], conductance[::-1], len(nodes) - best
    cluster = np.where(component == NO_CLUSTER, NO_CLUSTER, component + 1)
    cluster[nodes[order[:best]]] = 0
    against = np.full(len(sizes) + 1, weights.sum())
    against[:2] = degree.sum()
    sweep = {"nodes": np.arange(1, len(nodes)), "conductance": conductance, "node": nodes[order[:-1]]}
    return Clustering(cluster, against, pl.DataFrame(sweep))


def k_means(weights: sparse.csr_array, count: int, seed: int) -> Clustering:
    """Ng, Jordan and Weiss's method: k-means on the rows of the leading eigenvectors, scaled to unit length."""
    from sklearn.cluster import KMeans

    component, sizes = components(weights)
    if count > sizes.sum():
        raise InputError(f"Only {sizes.sum():,} nodes are in an occurrence of the motif. Ask for fewer --clusters.")
    kept = len(sizes)
    if kept > count:
        # Any split between components would cut nothing and say nothing, so the small ones share one cluster.
        large = int((sizes >= sizes.sum() / (4 * count)).sum())
        kept = min(max(large, int(np.searchsorted(sizes.cumsum(), count - 1)) + 1), count - 1)
    pooled = np.flatnonzero(component >= kept)
    wanted, spectrum = count - bool(len(pooled)), []
    for nodes in (np.flatnonzero(component == each) for each in range(kept)):
        values, vectors = _eigenpairs(weights[nodes][:, nodes], min(wanted - kept + 1, len(nodes)), seed)
        values[0] = 2  # so that rounding cannot leave a component without its own vector
        spectrum += [(value, nodes, vector) for value, vector in zip(values, vectors.T)]
    points = np.zeros((len(component), count))
    points[pooled, -1] = 1
    for column, (_, nodes, vector) in enumerate(sorted(spectrum, key=lambda each: -each[0])[:wanted]):
        points[nodes, column] = vector
    nodes = np.flatnonzero(component != NO_CLUSTER)
    points = points[nodes] / np.linalg.norm(points[nodes], axis=1, keepdims=True)
    starts = int(np.clip(2e7 / (points.size * count), 5, 100))
    found = KMeans(count, n_init=starts, random_state=seed).fit_predict(points)
    _, first, found, members = np.unique(found, return_index=True, return_inverse=True, return_counts=True)
    cluster = np.full(len(component), NO_CLUSTER)
    cluster[nodes] = np.argsort(np.lexsort((first, -members)))[found]
    embedding = pl.DataFrame({"node": nodes} | {f"x{i}": column for i, column in enumerate(points.T)})
    return Clustering(cluster, np.full(len(members), weights.sum()), embedding)


def _eigenpairs(weights: sparse.csr_array, count: int, seed: int) -> tuple[Array, Array]:
    """The leading ones of a connected graph, largest first."""
    nodes, scale = weights.shape[0], sparse.diags_array(weights.sum(axis=1) ** -0.5)
    matrix = scale @ weights @ scale
    if nodes <= max(_MOST_DENSE, 4 * count):
        values, vectors = linalg.eigh(matrix.toarray(), subset_by_index=(nodes - count, nodes - 1))
    else:
        options = {"k": count, "ncv": min(nodes, max(40, 3 * count)), "tol": 1e-10, "rng": seed}
        try:
            values, vectors = eigsh(matrix, which="LA", maxiter=_RESTARTS, **options)
        except ArpackNoConvergence:
            # A long, thin stretch crowds the eigenvalues. Inverting parts them, unless a dense part fills the factors.
            way = {"sigma": 1 + 1e-9} if _elimination_work(weights) < _MOST_WORK else {"which": "LA"}
            values, vectors = eigsh(matrix.tocsc(), **options | way | {"ncv": min(nodes, max(100, 3 * count))})
    order = np.argsort(-values, kind="stable")
    values, vectors = values[order], vectors[:, order]
    return values, vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(count)])


def _elimination_work(weights: sparse.csr_array) -> float:
    """Roughly the operations that factorising takes, from the matrix's envelope in a good order."""
    place = np.argsort(reverse_cuthill_mckee(weights, symmetric_mode=True))
    widths = np.maximum(place - np.minimum.reduceat(place[weights.indices], weights.indptr[:-1]), 0.0)
    return float(widths @ widths)
