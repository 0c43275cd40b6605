from typing import Any

from motifmill.api.command import command
from motifmill.graph.collection import is_collection
from motifmill.options.census import Count
from motifmill.runtime.censuses import plan_method, with_disjoint
from motifmill.runtime.collections import Censuses, collection_tables
from motifmill.runtime.job import Job
from motifmill.runtime.map_reduce import reduce
from motifmill.runtime.members import Made
from motifmill.stats.table import census_table
from motifmill.storage.tables import Tables
from motifmill.views.spreadsheet import csv_file


@command(Count)
def count(network: Any, spec: Count) -> Tables:
    with Job("count", network, spec, ["motifs", "motifs.csv"]) as job:
        if job.finished:
            return job.finished
        if is_collection(job.graph.info):
            return job.publish(collection_tables(job, Censuses(spec, count_one), "motifs"), csv_file)
        tables, facts = count_one(job)
        return job.publish(tables, csv_file, **facts)


def count_one(job: Any) -> Made:
    spec, method = job.spec, plan_method(job, job.spec)
    census = with_disjoint(job, spec, reduce(job, method.census))
    return {"motifs": census_table(census, spec.size, job.graph.directed)}, method.facts
