from typing import Any

from motifmill.api.command import command
from motifmill.nulls.choice import null_content
from motifmill.nulls.reduction import Edges
from motifmill.options.census import Randomize
from motifmill.runtime.circuits import CircuitJob
from motifmill.runtime.replicas import NullJob
from motifmill.runtime.room import require_room
from motifmill.storage.tables import Tables


@command(Randomize)
def randomize(network: Any, spec: Randomize) -> Tables:
    with CircuitJob("randomize", network, spec, ["graphs"], null_content(spec)) as job:
        if job.finished:
            return job.finished
        null = NullJob(job, job.spec)
        require_room(job, job.graph.info["edges"] * job.spec.replicas, 3, "Ask for fewer --replicas.")
        edges = Edges(job.graph.info["edge_labels"], null.sides.sides)
        chunks = null.run(edges, "graphs", original=False).chunks
        return job.publish({"graphs": chunks}, null=null.record)
