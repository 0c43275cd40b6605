from typing import Any

import numpy as np
import polars as pl

from motifmill.api.command import command
from motifmill.api.cores import count_triangles
from motifmill.api.locating import LocatingJob, require_free_memory
from motifmill.api.orbits import orbit_table
from motifmill.api.result import Result
from motifmill.kernels.random import SAMPLE, stream
from motifmill.options.locations import Roles
from motifmill.orbits import Orbits

_USUAL_FEATURES, _BYTES_PER_FEATURE = 60, 32  # for each node, with the copies that are made


@command(Roles)
def roles(network: Any, spec: Roles) -> Result:
    from threadpoolctl import threadpool_limits

    from motifmill.analysis.roles.factors import factorise
    from motifmill.analysis.roles.features import egonet_features, feature_table
    from motifmill.analysis.roles.meanings import meanings

    with LocatingJob("roles", network, spec, ["roles", "meanings", "features", "loadings", "lengths"]) as job:
        if job.finished:
            return job.finished
        graph, counter = job.graph, Orbits(spec.orbits, job.graph.directed) if spec.orbits else None
        need = graph.info["nodes"] * (_USUAL_FEATURES + (len(counter.columns) if counter else 0)) * _BYTES_PER_FEATURE
        require_free_memory(need, "The nodes' features", "Leave --orbits out." if counter else "Use a larger machine.")
        counted = orbit_table(job, counter).drop("node").cast(pl.Float64) if counter else pl.DataFrame()
        csr = graph.network().csr
        base = egonet_features(csr, graph.directed, count_triangles(job, at_nodes=True))
        features, scaled, worth = feature_table(csr, base, {column.name: column.to_numpy() for column in counted})
        with threadpool_limits(1):  # threads would add up in an order that follows their number
            seed = int(stream(spec.seed, SAMPLE) >> 32)
            weights, loadings, lengths = factorise(scaled, worth, spec.roles, seed)
            order = np.argsort(-(base["degree"] @ weights) / np.maximum(weights.sum(axis=0), 1e-12), kind="stable")
        total = weights.sum(axis=1, keepdims=True)
        shares = np.divide(weights[:, order], total, out=np.full_like(weights, 1 / len(order)), where=total > 0)
        role, nodes = shares.argmax(axis=1), graph.nodes.select("node")
        tables = {
            "roles": nodes.with_columns(role=role, **{f"w{i}": column for i, column in enumerate(shares.T)}),
            "meanings": meanings(csr, features, role, len(order)),
            "features": nodes.with_columns(**features),
            "loadings": pl.DataFrame({"role": np.arange(len(order)), **dict(zip(features, loadings[order].T))}),
            "lengths": lengths,
        }
        return job.publish(job.result(tables, roles=len(order)))
