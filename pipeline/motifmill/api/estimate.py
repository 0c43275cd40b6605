from functools import partial
from typing import Any

import polars as pl

from motifmill.api.command import command
from motifmill.census.choice import disjoint_counters
from motifmill.census.forecast import expected_subgraphs, try_census
from motifmill.census.reduction import Census
from motifmill.census.sampling.classes import BYTES_PER_CLASS, expected_classes
from motifmill.graph.network import Network
from motifmill.matching import Matcher
from motifmill.options.census import Estimate
from motifmill.runtime.censuses import design_method, on_network
from motifmill.runtime.circuits import CircuitJob
from motifmill.runtime.findings import totals
from motifmill.runtime.map_reduce import make_plan, memory_needed
from motifmill.runtime.replicas import NullJob
from motifmill.storage.tables import Tables


@command(Estimate)
def estimate(network: Any, spec: Estimate) -> Tables:
    with CircuitJob("estimate", network, spec, ["estimate"]) as job:
        spec = job.spec
        if job.matchers:
            return job.publish({"estimate": _of_circuits(job)})
        null, count = NullJob(job, spec), design_method(job, spec)
        run = design_method(job, spec, null) if spec.time_limit else count  # which must share it with its replicas
        if count.census.resource:
            job.dask.require(count.census.resource, count.census.verify)
        unique = disjoint_counters(job.graph, spec) if spec.min_disjoint and spec.frequency != "node-disjoint" else []

        def ask(function: Any, *arguments: Any, **options: Any) -> Any:
            return job.call(partial(on_network, partial(function, *arguments, **options)), title="Sampling")

        timed = {
            each: ask(try_census, each).seconds for each in {*count.census.counters, *run.census.counters, *unique}
        }
        cores, drawing, rows = job.dask.threads, null.seconds(), []
        threads = max((worker["nthreads"] for worker in job.dask.workers.values()), default=1)
        for i, size in enumerate(spec.size):
            row = {
                "size": size,
                "subgraphs": ask(expected_subgraphs, size=size),
                "cores": cores,
                "replicas": spec.replicas,
            }
            for name, method, replicas in (("count", count, 0), ("run", run, spec.replicas)):
                counter = method.census.counters[i]
                wall = (timed[counter] + replicas * (timed[counter] + drawing)) / cores
                wall = max(wall, timed[counter] * (not counter.divisible))
                need = memory_needed(
                    job.graph.info, Census((counter,)), null.uncalibrated() if replicas else None, threads
                )
                classes = ask(expected_classes, counter, graphs=1 + replicas)
                row[f"{name}_seconds"] = wall + (timed[unique[i]] if unique else 0)
                row[f"{name}_bytes"] = int(min(need + BYTES_PER_CLASS * classes, 2**63 - 1024))
                if method.designs:
                    row[f"{name}_fraction"] = method.designs[i]["fraction"]
            rows.append(row)
        return job.publish({"estimate": pl.DataFrame(rows)})


def _of_circuits(job: CircuitJob) -> pl.DataFrame:
    """One row for them all, from random probes of the search."""
    null, circuits, cores, replicas = NullJob(job, job.spec), totals(job), job.dask.threads, job.spec.replicas
    assert circuits is not None
    found = sum(job.call(partial(on_network, partial(_occurrences, matcher))) for matcher in job.matchers)
    row, seconds = (
        {"size": job.spec.size[-1], "subgraphs": found, "cores": cores, "replicas": replicas},
        make_plan(job, circuits).seconds,
    )
    for name, drawn in (("count", None), ("run", null.uncalibrated())):
        row[f"{name}_seconds"] = (seconds + (replicas * (seconds + null.seconds()) if drawn else 0)) / cores
        row[f"{name}_bytes"] = memory_needed(job.graph.info, circuits, drawn, cores)
    return pl.DataFrame([row])


def _occurrences(matcher: Matcher, network: Network) -> float:
    return float(matcher.forecast(matcher.prepare(network)).occurrences.sum())
