from functools import partial
from typing import Any

import numpy as np
import polars as pl

from motifmill.api.command import command
from motifmill.api.locating import LocatingJob
from motifmill.api.result import Result
from motifmill.api.streaming import StreamedTable, require_room, stream_rows
from motifmill.graph.csr import Part
from motifmill.graph.order import degrees
from motifmill.options import locations
from motifmill.orbits import Orbits
from motifmill.orbits.tally import width
from motifmill.runtime.plan import LONGEST
from motifmill.runtime.pool import Task
from motifmill.runtime.ranges import Ranges, cut_ranges
from motifmill.runtime.worker_cache import Resident

_CELLS_PER_PART = 8_000_000


@command(locations.Orbits)
def orbits(network: Any, spec: locations.Orbits) -> Result:
    with LocatingJob("orbits", network, spec, ["orbits", "legend"]) as job:
        if job.finished:
            return job.finished
        counter = Orbits(spec.size, job.graph.directed, spec.edges)
        ends, rows = (("source", "target"), "edges") if spec.edges else (("node",), "nodes")
        require_room(job, job.graph.info[rows], len(counter.columns), "Choose a smaller --size.", ids=False)
        if counter.additive:
            tables = stream_rows(job, "orbits", orbit_table(job, counter), ends)
        else:
            parts = {f"{first:010}-{stop}": (first, stop, seconds) for first, stop, seconds in _ranges(job, counter)}
            table = StreamedTable(job, "orbits", set(parts))
            tasks = [
                Task(partial(_rows, counter, first, stop), seconds, [unit])
                for unit, (first, stop, seconds) in parts.items()
                if unit not in table.done
            ]
            job.executor.announce(tasks)
            table.fill("Counting orbits", tasks, ends)
            tables = table.in_memory()
        return job.publish(job.result(tables | {"legend": counter.legend}, rows=job.graph.info[rows]))


def orbit_table(job: LocatingJob, counter: Orbits) -> pl.DataFrame:
    """The whole table, by node numbers."""
    arguments = "Counting orbits", _ranges(job, counter), partial(_count, counter)
    if not counter.additive:
        return pl.concat(job.executor.tables(*arguments)).sort(pl.exclude(counter.columns))
    total = job.executor.total(*arguments).reshape(-1, job.graph.info["pairs" if counter.edges else "nodes"])
    return counter.finish(counter.prepare(job.graph.network().csr), total)


def _ranges(job: LocatingJob, counter: Orbits) -> Ranges:
    job.require_memory(counter)
    return job.once(_plan_orbits, counter, job.pool.threads)


def _plan_orbits(counter: Orbits, threads: int, resident: Resident) -> Ranges:
    graph = resident.network.csr
    costs, degree = counter.costs(graph), degrees(graph)
    rows = degree if counter.edges else np.ones_like(degree)
    if counter.additive:
        return cut_ranges(costs, threads, int(rows.sum()) * width(counter.size, counter.edges) // 2)
    # A part's rows are held whole, so they are priced high enough to keep it small.
    return cut_ranges(costs + rows * len(counter.columns) * LONGEST / _CELLS_PER_PART, threads, 0)


def _count(counter: Orbits, first: int, stop: int, resident: Resident) -> Any:
    return counter.count(resident.shared(counter, lambda network: counter.prepare(network.csr)), Part(first, stop))


def _rows(counter: Orbits, first: int, stop: int, resident: Resident) -> tuple[pl.DataFrame, dict[str, int]]:
    return _count(counter, first, stop, resident), {}
