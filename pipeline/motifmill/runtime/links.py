"""A job's graph, as the models that predict links and motifs see it."""

from functools import partial

from motifmill.errors import InputError
from motifmill.learning.links.view import View
from motifmill.nulls.sides import OddCycle, find_sides
from motifmill.runtime.job import Job
from motifmill.runtime.map_reduce import reduce
from motifmill.storage.folder import checksum


def sides_given(job: Job) -> dict[str, str | None]:
    """For the job's identity, since the graph's fingerprint leaves them out."""
    sides = job.graph.sides
    return {"sides": None if sides is None else checksum(sides.tobytes())[:16]}


def view_of(job: Job, strangers: int, bipartite: bool | None) -> View:
    """Its reductions run on the job's map-reduce."""
    graph = job.graph
    if not graph.info["edges"]:
        raise InputError("The network has no edges, so there is nothing to predict from.")
    try:
        sides, reason = find_sides(graph.network(), graph.sides, graph.info.get("two_mode"), bipartite)
    except OddCycle as error:
        u, v = graph.nodes["node"].gather(list(error.nodes))
        raise InputError(f"{error} The edge between {u!r} and {v!r} lies on one. Leave --bipartite out.") from None
    if sides is not None:
        mend = " --no-bipartite would allow any." * (not bipartite)
        job.tell(f"The network is two-mode, as {reason}, so only links between its sides are predicted.{mend}")
    return View(graph.network(), graph.info["nodes"] + strangers, sides, partial(reduce, job))
