from functools import partial
from typing import Any

from motifmill.api.command import command
from motifmill.graph.collection import is_collection
from motifmill.graphlets import Orbits
from motifmill.graphlets.reduction import OrbitTable
from motifmill.options import locations
from motifmill.runtime.collections import OrbitsOfEach, collection_tables
from motifmill.runtime.job import Job
from motifmill.runtime.locating import LocatingJob
from motifmill.runtime.map_reduce import in_order, map_reduce, reduce
from motifmill.runtime.members import Made
from motifmill.runtime.room import require_room
from motifmill.storage.tables import Tables


@command(locations.Orbits)
def orbits(network: Any, spec: locations.Orbits) -> Tables:
    with LocatingJob("orbits", network, spec, ["orbits", "legend", "networks"]) as job:
        if job.finished:
            return job.finished
        counter = Orbits(spec.size, job.graph.directed, spec.edges)
        tables = orbit_tables(job, counter) | {"legend": counter.legend}
        return job.publish(tables, rows=job.graph.info["edges" if spec.edges else "nodes"])


def orbit_tables(job: Job, counter: Orbits) -> dict[str, Any]:
    if not is_collection(job.graph.info):
        return dict(_orbits_of_one(counter, job)[0])
    return collection_tables(job, OrbitsOfEach(job.spec, partial(_orbits_of_one, counter), counter), "orbits")


def _orbits_of_one(counter: Orbits, job: Job) -> Made:
    rows = job.graph.info["edges" if counter.edges else "nodes"]
    reduction = OrbitTable(counter, rows)
    require_room(job, rows, len(counter.columns), reduction.mend, ids=False)
    if reduction.streamed:
        return {"orbits": in_order(map_reduce(job, reduction))}, {}
    return {"orbits": job.graph.named_table(reduce(job, reduction), *reduction.ends)}, {}
