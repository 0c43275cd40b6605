from typing import Any

from motifmill.api.command import command
from motifmill.graph.collection import is_collection
from motifmill.graph.graph import Graph
from motifmill.options.census import Ingest, OnGraph
from motifmill.runtime.job import Job


@command(Ingest)
def ingest(network: Any, spec: Ingest) -> Graph:
    return store(network, spec)


def store(network: Any, spec: OnGraph) -> Graph:
    with Job("ingest", network, spec, ["edges", "nodes", "networks"]) as job:
        if job.output is None:
            return job.graph
        nodes = job.graph.tables.chunks("nodes")
        tables = {"edges": job.graph.tables.chunks("edges"), "nodes": nodes if nodes[1:] else nodes[0]}
        if is_collection(job.graph.info):
            tables["networks"] = job.graph.tables.table("networks")
        return Graph(job.finished or job.publish(tables))
