from functools import partial
from typing import Any

import numpy as np
import polars as pl

from motifmill.api.command import command
from motifmill.api.locating import LocatingJob
from motifmill.api.result import Result
from motifmill.api.streaming import stream_rows
from motifmill.graph import triangles
from motifmill.graph.csr import IN, OUT, arcs_of, pairs_of
from motifmill.graph.ranked import numbered
from motifmill.kernels.jit import Array
from motifmill.options.locations import Cores
from motifmill.runtime.ranges import Ranges, cut_ranges
from motifmill.runtime.worker_cache import Resident


@command(Cores)
def cores(network: Any, spec: Cores) -> Result:
    from motifmill.analysis.trusses import core_numbers, dense_subgraphs

    with LocatingJob("cores", network, spec, ["cores", "subgraphs", "members"]) as job:
        if job.finished:
            return job.finished
        graph, on_pairs = job.graph, count_triangles(job, at_nodes=False)
        csr, total = graph.network().csr, int(on_pairs.sum()) // 3
        pairs = pairs_of(csr)
        core = core_numbers(numbered(csr), pairs, on_pairs)
        subgraphs, members = dense_subgraphs(graph.info["nodes"], pairs, core)
        if graph.directed:
            core = np.concatenate([core[pairs.link != IN], core[pairs.link != OUT]])
        source, target = arcs_of(pairs, graph.directed)
        table = pl.DataFrame({"source": source, "target": target, "triangle_core": core})
        tables = stream_rows(job, "cores", table, ("source", "target"))
        tables |= {"subgraphs": subgraphs} | stream_rows(job, "members", members, ("node",))
        return job.publish(job.result(tables, triangles=total, rows=table.height))


def count_triangles(job: LocatingJob, at_nodes: bool) -> Array:
    job.require_memory(triangles)
    ranges = job.once(_plan_triangles, job.pool.threads)
    return job.executor.total("Counting triangles", ranges, partial(_count, at_nodes))


def _plan_triangles(threads: int, resident: Resident) -> Ranges:
    graph = resident.network.csr
    return cut_ranges(triangles.costs(graph), threads, len(graph.link))


def _count(at_nodes: bool, first: int, stop: int, resident: Resident) -> Array:
    ranked = resident.shared("numbered", lambda network: numbered(network.csr))
    return triangles.count_triangles(ranked, at_nodes, first, stop)
