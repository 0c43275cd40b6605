from typing import Any

from motifmill.api.command import command
from motifmill.graph.collection import is_collection
from motifmill.nulls.choice import null_content
from motifmill.options.census import Run
from motifmill.runtime.censuses import plan_method, with_disjoint
from motifmill.runtime.collections import Censuses, collection_tables
from motifmill.runtime.job import Job
from motifmill.runtime.members import Made
from motifmill.runtime.replicas import NullJob
from motifmill.stats.significance import motif_table, too_few_replicas
from motifmill.stats.table import census_in
from motifmill.storage.tables import Held, Tables, as_frame, gathered
from motifmill.views.spreadsheet import csv_file


@command(Run)
def run(network: Any, spec: Run) -> Tables:
    writes = ["motifs", "replicas", "motifs.csv", "report.html"]
    with Job("run", network, spec, writes, null_content(spec)) as job:
        if job.finished:
            return job.finished
        if is_collection(job.graph.info):
            tables: Held = collection_tables(job, Censuses(spec, _run_one), "motifs", "replicas")
            facts = {"null": {"model": spec.null}}
        else:
            tables, facts = _run_one(job)
        job.remark(too_few_replicas(spec))
        return job.publish(tables, _readable, **facts, statistics="pooled ranks")


def _run_one(job: Any) -> Made:
    spec = job.spec
    null = NullJob(job, spec)
    method = plan_method(job, spec, null)
    census, chunks, rows = null.run(method.census, "replicas", original=not job.earlier)
    census = census_in(job.earlier.table("motifs")) if job.earlier else with_disjoint(job, spec, census)
    replicas = gathered(chunks)
    counts = map(as_frame, replicas if isinstance(replicas, list) else [replicas])
    fractions = {each["size"]: each["fraction"] for each in method.designs or ()}
    motifs = motif_table(census, counts, rows, job.graph.directed, fractions, spec)
    return {"motifs": motifs, "replicas": replicas}, method.facts | {"null": null.record}


def _readable(result: Tables) -> dict[str, bytes]:
    from motifmill.api.report import PAGE, page_of

    return csv_file(result) | {PAGE: page_of(result)}
