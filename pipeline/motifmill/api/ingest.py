from typing import Any

from motifmill.api.command import command
from motifmill.api.job import Job
from motifmill.graph.store import Graph
from motifmill.options.census import Ingest, OnGraph
from motifmill.storage.manifest import read_file


@command(Ingest)
def ingest(network: Any, spec: Ingest) -> Graph:
    return store(network, spec)


def store(network: Any, spec: OnGraph) -> Graph:
    with Job("ingest", network, spec, ["edges.parquet", "nodes.parquet"]) as job:
        graph, output = job.graph, job.output
        if output is None:
            return graph
        if job.finished:
            return Graph(output.folder, job.finished.info)
        for name, digest in graph.manifest["files"].items():
            if graph.folder == output.graph_folder:
                output.adopt(name, graph.folder / name, digest)
            else:
                output.stage(name, read_file(graph.folder, graph.manifest, name))
        return Graph(output.folder, job.publish(job.result({})).info)
