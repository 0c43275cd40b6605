"""RolX from end to end."""

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from motifmill.analysis.roles.factors import factorise
from motifmill.analysis.roles.features import egonet_features, feature_table
from motifmill.analysis.roles.meanings import meanings
from motifmill.graph.graph import Graph
from motifmill.kernels.jit import Array
from motifmill.kernels.random import SAMPLE, stream


def role_tables(
    graph: Graph, triangles: Array, orbits: pl.DataFrame, roles: int | None, seed: int
) -> dict[str, pl.DataFrame]:
    csr = graph.network().csr
    base = egonet_features(csr, graph.directed, triangles)
    features, scaled, worth = feature_table(csr, base, {each.name: each.cast(pl.Float64).to_numpy() for each in orbits})
    with threadpool_limits(1):  # threads would add up in an order that follows their number
        weights, loadings, lengths = factorise(scaled, worth, roles, int(stream(seed, SAMPLE) >> 32))
        order = np.argsort(-(base["degree"] @ weights) / np.maximum(weights.sum(axis=0), 1e-12), kind="stable")
    total = weights.sum(axis=1, keepdims=True)
    shares = np.divide(weights[:, order], total, out=np.full_like(weights, 1 / len(order)), where=total > 0)
    role, nodes = shares.argmax(axis=1), graph.nodes.select("node")
    return {
        "roles": nodes.with_columns(role=role, **{f"w{i}": column for i, column in enumerate(shares.T)}),
        "meanings": meanings(csr, features, role, len(order)),
        "features": nodes.with_columns(**features),
        "loadings": pl.DataFrame({"role": np.arange(len(order)), **dict(zip(features, loadings[order].T))}),
        "lengths": lengths,
    }
