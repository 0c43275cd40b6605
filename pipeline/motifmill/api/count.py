from typing import Any

from motifmill.api.command import command
from motifmill.options.census import Count
from motifmill.runtime.censuses import plan_method, with_disjoint
from motifmill.runtime.job import Job
from motifmill.runtime.map_reduce import reduce
from motifmill.stats.table import census_table
from motifmill.storage.tables import Tables
from motifmill.views.spreadsheet import as_csv


@command(Count)
def count(network: Any, spec: Count) -> Tables:
    with Job("count", network, spec, ["motifs", "motifs.csv"]) as job:
        if job.finished:
            return job.finished
        method = plan_method(job, spec)
        motifs = census_table(with_disjoint(job, spec, reduce(job, method.census)), spec.size, job.graph.directed)
        return job.publish({"motifs": motifs}, lambda _: {"motifs.csv": as_csv(motifs)}, **method.facts)
