from typing import Any

from motifmill.api.command import command
from motifmill.api.ingest import store
from motifmill.graph.graph import Graph
from motifmill.options.census import Load
from motifmill.runtime.progress import announcing_compilation


@command(Load)
def load(network: Any, spec: Load) -> Graph:
    graph = store(network, spec)
    if spec.client is None and spec.scheduler is None:
        with announcing_compilation():
            graph.network()
    return graph
