from typing import Any

from motifmill.api.command import command
from motifmill.nulls.choice import null_content
from motifmill.options.census import Run
from motifmill.runtime.censuses import plan_method, with_disjoint
from motifmill.runtime.job import Job
from motifmill.runtime.replicas import NullJob
from motifmill.stats.significance import motif_table, too_few_replicas
from motifmill.stats.table import census_in
from motifmill.storage.tables import Tables, as_frame, gathered
from motifmill.views.spreadsheet import as_csv


@command(Run)
def run(network: Any, spec: Run) -> Tables:
    with Job("run", network, spec, ["motifs", "replicas", "motifs.csv", "report.html"], null_content(spec)) as job:
        if job.finished:
            return job.finished
        null = NullJob(job, spec)
        method = plan_method(job, spec, null)
        census, chunks, rows = null.run(method.census, "replicas", original=not job.earlier)
        census = census_in(job.earlier.table("motifs")) if job.earlier else with_disjoint(job, spec, census)
        replicas = gathered(chunks)
        counts = map(as_frame, replicas if isinstance(replicas, list) else [replicas])
        fractions = {each["size"]: each["fraction"] for each in method.designs or ()}
        motifs = motif_table(census, counts, rows, job.graph.directed, fractions, spec)
        job.remark(too_few_replicas(spec))
        facts = method.facts | {"null": null.record, "statistics": "pooled ranks"}
        return job.publish({"motifs": motifs, "replicas": replicas}, _readable, **facts)


def _readable(result: Tables) -> dict[str, bytes]:
    from motifmill.views.report import render_report

    return {"motifs.csv": as_csv(result.table("motifs")), "report.html": render_report(result)}
