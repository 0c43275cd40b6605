from functools import partial
from typing import Any

import polars as pl

from motifmill.api.command import command
from motifmill.census.choice import disjoint_counters
from motifmill.census.forecast import expected_subgraphs, try_census
from motifmill.census.reduction import Census
from motifmill.census.sampling.classes import BYTES_PER_CLASS, expected_classes
from motifmill.options.census import Estimate
from motifmill.runtime.censuses import design_method, on_network
from motifmill.runtime.job import Job
from motifmill.runtime.map_reduce import memory_needed
from motifmill.runtime.replicas import NullJob
from motifmill.storage.tables import Tables


@command(Estimate)
def estimate(network: Any, spec: Estimate) -> Tables:
    with Job("estimate", network, spec, ["estimate"]) as job:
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
