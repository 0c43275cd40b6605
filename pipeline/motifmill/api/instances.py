from typing import Any

from motifmill.api.command import command
from motifmill.options.locations import Instances
from motifmill.runtime.listing import list_occurrences
from motifmill.runtime.locating import MotifJob
from motifmill.storage.tables import Tables


@command(Instances)
def instances(network: Any, spec: Instances) -> Tables:
    with MotifJob("instances", network, spec, ["instances", "participation"]) as job:
        if job.finished:
            return job.finished
        tables, facts = list_occurrences(job, spec.limit, spec.seed)
        return job.publish(tables, motif=job.motif, **facts)
