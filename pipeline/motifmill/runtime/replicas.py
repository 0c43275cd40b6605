"""A job's replicas: their model and its calibration, and the table that they fill."""

import collections
import time
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from motifmill.errors import InputError
from motifmill.graph.reduction import ORIGINAL, Reduction
from motifmill.kernels.jit import Array
from motifmill.nulls.choice import choose_model
from motifmill.nulls.model import NullModel, null_record
from motifmill.nulls.sides import OddCycle, Sides, find_sides
from motifmill.options.census import Estimate, Randomize, Run
from motifmill.runtime.engines import Resident
from motifmill.runtime.job import Job
from motifmill.runtime.map_reduce import make_plan, map_reduce
from motifmill.runtime.room import require_disk
from motifmill.runtime.tasks import Replicas
from motifmill.storage.tables import Chunk, as_frame

_PILOT = 8  # replicas that a pilot chain takes about as long as
_WORTH_TIMING = 0.25  # seconds for a replica, at most


class Counted(NamedTuple):
    own: pl.DataFrame  # the network's rows
    chunks: list[Chunk]  # the replicas', in order
    rows: int  # about how many those hold


class NullJob:
    def __init__(self, job: Job, spec: Run | Randomize | Estimate) -> None:
        self.job, self.spec = job, spec
        self.sides = _sides(job, spec.bipartite)
        self.model = choose_model(job.graph, spec, self.sides.sides)
        self.events = collections.Counter[str](job.earlier.info["null"]["events"] if job.earlier else {})
        self._guess = self.model.seconds(job.graph.info["pairs"], {})
        self._numbers = range(job.earlier.info["options"]["replicas"] if job.earlier else 0, spec.replicas)
        self._calibration = job.earlier.info["null"]["calibration"] if job.earlier else None

    def uncalibrated(self) -> Replicas:
        """For forecasts, so that a hopeless job is refused before its pilot."""
        return Replicas(self.model, {}, self._numbers)

    def replicas(self) -> Replicas:
        """Those that an earlier run has not drawn."""
        if self._calibration is None:
            self._calibration = self.job.once("calibration", partial(_calibrate, self.model), _PILOT * self._guess)
        return Replicas(self.model, self._calibration, self._numbers)

    def seconds(self) -> float:
        """To draw one replica: timed if that is quick, else the model's own forecast."""
        return self._guess if self._guess > _WORTH_TIMING else self.job.call(partial(_time_replica, self.model))

    def run(self, reduction: Reduction, table: str, original: bool) -> Counted:
        """Runs a reduction on each replica, and on the network if `original`. An earlier run's `table` comes first."""
        job, plan = self.job, make_plan(self.job, reduction, self.uncalibrated())
        chunks, rows = dict[int, Chunk](), 0.0
        for (number, _), result in map_reduce(job, reduction, plan, self.replicas(), original):
            chunks[number] = result.chunk
            self.events.update(result.events)
            if number != ORIGINAL and not rows:  # their size is known soon, and running out would come late
                batches = self.spec.replicas / len(result.units)
                rows, need = batches * result.rows, batches * getattr(result.chunk, "size", 0)
                require_disk(job, need, f"The table `{table}`", "Ask for fewer --replicas.")
        job.remark(*self.model.remarks(self.replicas().calibration, self.events, self.spec.replicas))
        own, earlier = chunks.pop(ORIGINAL, pl.DataFrame()), job.earlier.chunks(table) if job.earlier else []
        return Counted(as_frame(own), earlier + [chunks[number] for number in sorted(chunks)], int(rows))

    @property
    def record(self) -> dict[str, Any]:
        """For run.json."""
        record, (sides, reason) = null_record(self.spec.null, self.replicas().calibration, self.events), self.sides
        return record if sides is None else record | {"sides": {"sizes": _sizes(sides), "reason": reason}}


def _sides(job: Job, asked: bool | None) -> Sides:
    graph = job.graph
    origin = graph.info.get("two_mode")
    if asked is False or (graph.directed and not asked and not origin):
        return Sides(None, None)
    try:
        found: Sides = job.call(partial(_find_sides, graph.sides, origin, asked))
    except OddCycle as error:
        u, v = graph.nodes["node"].gather(list(error.nodes))
        raise InputError(f"{error} The edge between {u!r} and {v!r} lies on one. Leave --bipartite out.") from None
    if found.sides is not None:
        first, second = _sizes(found.sides)
        job.tell(
            f"The network is two-mode, as {found.reason}, so replicas keep its sides of {first:,} and {second:,} nodes."
            + " --no-bipartite would mix them." * (not asked)
        )
    return found


def _find_sides(given: Array | None, origin: str | None, asked: bool | None, resident: Resident) -> Sides:
    return find_sides(resident.network, given, origin, asked)


def _sizes(sides: Array) -> list[int]:
    return [len(sides) - int(sides.sum()), int(sides.sum())]


def _calibrate(model: NullModel, resident: Resident) -> dict[str, Any]:
    return model.calibrate(resident.network)


def _time_replica(model: NullModel, resident: Resident) -> float:
    replicas = model.replicas(resident.network, model.calibrate(resident.network), range(2))
    next(replicas)
    began = time.thread_time()
    next(replicas)
    return time.thread_time() - began
