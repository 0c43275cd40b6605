"""Lists a motif's occurrences, or a uniform sample of them."""

from functools import cache, partial
from typing import Any

import numpy as np
import polars as pl

from motifmill.graph.plan import Plan
from motifmill.kernels.jit import Array
from motifmill.kernels.random import SAMPLE, stream
from motifmill.matching import rejection
from motifmill.matching.reductions import Listing, Stretch, Stretches
from motifmill.memory import require_memory
from motifmill.runtime.engines import Resident
from motifmill.runtime.locating import MotifJob
from motifmill.runtime.map_reduce import in_order, make_plan, map_reduce, reduce
from motifmill.runtime.room import require_room
from motifmill.runtime.tasks import prepared
from motifmill.storage.folder import as_parquet
from motifmill.storage.tables import Held, as_frame

_WORTH_DRAWING = 3.0  # seconds of counting
_PILOTS, _ROWS_PER_PILOT = 16, 250_000


def list_occurrences(job: MotifJob, limit: int | None, seed: int) -> tuple[Held, dict[str, Any]]:
    """The tables `instances` and `participation`, and facts for run.json.

    Counting first tells its size, evens its parts, and makes a sample a choice of ranks.
    """
    counting, listing, size = Stretches(job.matcher), Listing(job.matcher), job.matcher.size
    mend, row_bytes = counting.mend, cache(lambda: job.call(partial(_row_bytes, listing), title="Measuring the rows"))

    def check(rows: int) -> None:
        if limit and rows >= limit:  # a sample's rows have less in common than a pilot's
            require_room(job, limit, size, mend, row_bytes=row_bytes if rows < 2 * limit else None)
        elif rows:
            require_room(job, rows, size, mend, exact=False, row_bytes=row_bytes)

    plan = make_plan(job, counting)
    check(int(plan.facts["fewest"]))
    if limit and (drawn := _draw(job, plan, limit, seed)):
        rows, nodes = drawn[0].rename(dict(zip(counting.columns, listing.columns))), job.graph.info["nodes"]
        held = np.array([np.bincount(column.to_numpy(), minlength=nodes) for column in rows]).T
        tables = {
            "instances": job.graph.named_table(rows, *listing.columns),
            "participation": _participation(job, held),
        }
        return tables, drawn[1]
    stretches, total, held = [], 0, np.zeros((job.graph.info["nodes"], size), np.int64)
    for each in map_reduce(job, counting, plan):
        found = as_frame(each.result.chunk)
        stretches.append(found.select("first", "stop", "rows").drop_nulls())
        found = found.drop_nulls("node")
        held[found["node"].to_numpy()] += found.select(counting.columns).to_numpy()
        check(total := total + int(stretches[-1]["rows"].sum()))
    wanted = _ranks(total, limit, seed)
    parts = listing.plan_of(pl.concat(stretches).sort("first"), wanted, plan.seconds)
    listed = in_order(map_reduce(job, listing, parts))
    return {"instances": listed, "participation": _participation(job, held)}, {
        "occurrences": total,
        "rows": len(wanted),
    }


def _participation(job: MotifJob, held: Array) -> pl.DataFrame:
    """From each node's occurrences by position: the nodes that have any, the busiest first."""
    table = job.graph.nodes.select("node").hstack(pl.DataFrame(held, job.matcher.pattern.names, orient="row"))
    return (
        table.with_columns(total=held.sum(axis=1))
        .filter(pl.col("total") > 0)
        .sort(-pl.col("total"), maintain_order=True)
    )


def _draw(job: MotifJob, plan: Plan, limit: int, seed: int) -> tuple[pl.DataFrame, dict[str, Any]] | None:
    """The first `limit` distinct occurrences of the seed's batches, or None once counting promises to be quicker."""
    if plan.seconds < _WORTH_DRAWING or plan.facts["fewest"] < 4 * limit:
        return None
    need = job.matcher.size * (32 * (limit + job.graph.info["pairs"]) + 12 * job.matcher.size * limit)
    require_memory(need, "The sample and its tables", "Give a smaller --limit, or use a larger machine.")
    trials, hits = rejection.Trials(job.matcher, seed, 2 * limit), []
    rows, done = np.empty((0, job.matcher.size), np.uint32), 0
    while len(rows) < limit:
        needed = done * limit / (len(rows) + 1)
        if needed * rejection.SECONDS > plan.seconds:
            return None
        # The rounds follow from the draws alone, so the workers cannot change which way is taken.
        batches = range(done, max(done + 1, min(2 * done, int(needed) + 1)))
        found, done = reduce(job, trials, trials.plan_of(batches)), batches.stop
        rows = np.concatenate([rows, found.select(trials.columns).to_numpy(order="c")])
        rows = rejection.distinct(rows, job.matcher.pattern.demands)[:limit]
        hits.append(found.unique("batch"))
    estimate, error = rejection.estimate(pl.concat(hits), done)
    facts = {"occurrences": None, "estimated_occurrences": estimate, "estimated_occurrences_se": error, "rows": limit}
    return pl.DataFrame(rows, trials.columns, orient="row"), facts


def _row_bytes(listing: Listing, resident: Resident) -> float:
    """Rows that follow each other share most of their nodes, so only writing some tells how small they become."""
    search = prepared(listing, resident)()
    before = np.cumsum(listing.matcher.forecast(search).occurrences)
    firsts = np.searchsorted(before, (np.arange(_PILOTS) + 0.5) / _PILOTS * before[-1]).tolist()
    pilots = (listing.run(search, [Stretch(first, len(before), 0, range(_ROWS_PER_PILOT))]) for first in firsts)
    sizes = [len(as_parquet(resident.graph.named(rows, *rows.columns))) / rows.height for rows in pilots if rows.height]
    return float(np.mean(sizes or [0]))


def _ranks(total: int, limit: int | None, seed: int) -> range | Array:
    if limit is None or limit >= total:
        return range(total)
    random, ranks = np.random.default_rng(stream(seed, SAMPLE)), np.empty(0, np.int64)
    if total < 4 * limit:  # NumPy's choice may hold all the ranks
        return np.sort(random.choice(total, limit, replace=False))
    while len(ranks) < limit:
        ranks = np.union1d(ranks, random.integers(total, size=limit - len(ranks)))
    return ranks
