from typing import Any

from motifmill.api.command import command
from motifmill.graphlets import Orbits
from motifmill.graphlets.reduction import OrbitTable
from motifmill.options import locations
from motifmill.runtime.locating import LocatingJob
from motifmill.runtime.map_reduce import in_order, map_reduce, reduce
from motifmill.runtime.room import require_room
from motifmill.storage.tables import Tables


@command(locations.Orbits)
def orbits(network: Any, spec: locations.Orbits) -> Tables:
    with LocatingJob("orbits", network, spec, ["orbits", "legend"]) as job:
        if job.finished:
            return job.finished
        counter, rows = (
            Orbits(spec.size, job.graph.directed, spec.edges),
            job.graph.info["edges" if spec.edges else "nodes"],
        )
        reduction = OrbitTable(counter, rows)
        require_room(job, rows, len(counter.columns), reduction.mend, ids=False)
        if reduction.streamed:
            table: Any = in_order(map_reduce(job, reduction))
        else:
            table = job.graph.named_table(reduce(job, reduction), *reduction.ends)
        return job.publish({"orbits": table, "legend": counter.legend}, rows=rows)
