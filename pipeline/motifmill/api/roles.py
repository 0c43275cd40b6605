from typing import Any

import polars as pl

from motifmill.analysis.roles.tables import role_tables
from motifmill.analysis.triangles import Triangles
from motifmill.api.command import command
from motifmill.errors import InputError
from motifmill.graphlets import Orbits
from motifmill.graphlets.reduction import OrbitTable
from motifmill.memory import require_memory
from motifmill.options.locations import Roles
from motifmill.runtime.locating import LocatingJob
from motifmill.runtime.map_reduce import reduce
from motifmill.storage.tables import Tables

_USUAL_FEATURES, _BYTES_PER_FEATURE = 60, 32  # for each node, with the copies that are made


@command(Roles)
def roles(network: Any, spec: Roles) -> Tables:
    with LocatingJob("roles", network, spec, ["roles", "meanings", "features", "loadings", "lengths"]) as job:
        if job.finished:
            return job.finished
        if not job.graph.info["edges"]:
            raise InputError("The network has no edges, so its nodes have no roles.")
        nodes, counter = job.graph.info["nodes"], Orbits(spec.orbits, job.graph.directed) if spec.orbits else None
        need = nodes * (_USUAL_FEATURES + (len(counter.columns) if counter else 0)) * _BYTES_PER_FEATURE
        require_memory(need, "The nodes' features", "Leave --orbits out." if counter else "Use a larger machine.")
        orbits = reduce(job, OrbitTable(counter, nodes, named=False)).drop("node") if counter else pl.DataFrame()
        triangles = reduce(job, Triangles(at_nodes=True)).to_series().to_numpy(writable=True)
        tables = role_tables(job.graph, triangles, orbits, spec.roles, spec.seed)
        return job.publish(tables, roles=tables["loadings"].height)
