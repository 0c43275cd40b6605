from typing import Any

import polars as pl

from motifmill.api.command import command
from motifmill.learning.embeddings import choice
from motifmill.options.nodes import Embed
from motifmill.runtime.learning import learning
from motifmill.runtime.nodes import NodesJob
from motifmill.runtime.room import require_room
from motifmill.storage.tables import Tables


@command(Embed)
def embed(network: Any, spec: Embed) -> Tables:
    choice.EMBEDDINGS[spec.model].check(spec.model, spec.device)
    with NodesJob("embed", network, spec, ["embedding"]) as job:
        if job.finished:
            return job.finished
        dimensions = job.recipe.dimensions
        require_room(job, job.graph.info["nodes"], dimensions, "Give fewer --dimensions.", ids=False)
        with learning(job) as settings:
            vectors = choice.embed(spec.model, job.structure(), settings, job.recipe)
        table = pl.DataFrame(vectors, [f"x{i}" for i in range(dimensions)], orient="row")
        return job.publish({"embedding": table.insert_column(0, job.graph.nodes["node"])}, dimensions=dimensions)
