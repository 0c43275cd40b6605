import math
from typing import Any

import numpy as np
import polars as pl

from motifmill.api.command import command
from motifmill.api.locating import MotifJob, require_free_memory
from motifmill.api.result import Result
from motifmill.api.streaming import require_room, stream_rows
from motifmill.matching import Matcher
from motifmill.matching.pairs import shared_pairs
from motifmill.matching.search import Search
from motifmill.options.locations import Adjacency

_SECONDS_PER_PAIR = 2e-8  # of an occurrence
_BYTES_PER_PAIR = 80  # of the matrix, while its parts are added up and sorted
_FEWEST_ROWS_TO_FOLD = 8_000_000


@command(Adjacency)
def adjacency(network: Any, spec: Adjacency) -> Result:
    with MotifJob("adjacency", network, spec, ["adjacency", "nodes"]) as job:
        if job.finished:
            return job.finished
        pairs, size = motif_pairs(job, plan_pairs(job)), job.matcher.size
        require_room(job, pairs.height, 3, "Choose a rarer motif.")
        held = np.zeros(job.graph.info["nodes"], np.int64)
        for end in ("source", "target"):
            np.add.at(held, pairs[end].to_numpy(), pairs["weight"].to_numpy())
        held //= size - 1
        tables = stream_rows(job, "adjacency", pairs, ("source", "target"))
        tables["nodes"] = job.graph.nodes.select("node", instances=held)
        return job.publish(job.result(tables, motif=job.motif, occurrences=int(held.sum()) // size, rows=pairs.height))


def plan_pairs(job: MotifJob) -> dict[str, Any]:
    size = job.matcher.size
    plan = job.plan(_SECONDS_PER_PAIR * size)
    if size > 2 and not job.matcher.complete:
        # By Kruskal and Katona, sets cover the fewest pairs when they are all the sets of some few nodes.
        nodes = (plan["busiest"] * math.factorial(size - 1)) ** (1 / (size - 1))
        _require_memory(int(nodes * (nodes - 1) / 2))
    return plan


def motif_pairs(job: MotifJob, plan: dict[str, Any]) -> pl.DataFrame:
    """The matrix above its diagonal, in order: `source` and `target` as node numbers, and `weight`."""
    tables, waiting = [pl.DataFrame(schema={"pair": pl.Int64, "weight": pl.Int64})], 0
    for table in job.executor.tables("Searching", plan["ranges"], job.searching(_share)):
        tables.append(table)
        waiting += table.height
        if waiting > max(tables[0].height, _FEWEST_ROWS_TO_FOLD):
            tables, waiting = [_folded(tables)], 0
            _require_memory(tables[0].height)
    pair = pl.col("pair")
    ends = (pair // 2**32).cast(pl.UInt32).alias("source"), (pair % 2**32).cast(pl.UInt32).alias("target")
    return _folded(tables).select(*ends, "weight")


def _share(matcher: Matcher, search: Search, first: int, stop: int) -> pl.DataFrame:
    return shared_pairs(matcher.blocks(search, first, stop))


def _folded(tables: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(tables).sort("pair").group_by("pair", maintain_order=True).sum()


def _require_memory(pairs: int) -> None:
    mend = "Choose a denser motif: one with fewer unlinked pairs has a smaller matrix."
    require_free_memory(pairs * _BYTES_PER_PAIR, f"The {pairs:,} or more pairs that share an occurrence", mend)
