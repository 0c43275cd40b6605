import collections
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from motifmill.api.command import command
from motifmill.api.job import Job
from motifmill.api.result import Result
from motifmill.api.streaming import StreamedTable, require_room
from motifmill.graph.network import arcs_of
from motifmill.nulls.choice import choose_model, null_content
from motifmill.nulls.model import NullModel, null_record
from motifmill.options.census import Randomize
from motifmill.runtime.census_plan import memory_needed
from motifmill.runtime.census_tasks import calibrate
from motifmill.runtime.plan import batches, task_seconds
from motifmill.runtime.pool import Task
from motifmill.runtime.worker_cache import Resident

_ROWS_PER_PART = 4_000_000


@command(Randomize)
def randomize(network: Any, spec: Randomize) -> Result:
    with Job("randomize", network, spec, ["graphs.parquet"], null_content(spec)) as job:
        if job.finished:
            return job.finished
        graph, model = job.graph, choose_model(job.graph, spec)
        job.pool.require_memory(partial(memory_needed, graph, [], model, spec.replicas))
        require_room(job, graph.info["edges"] * spec.replicas, 3, "Ask for fewer --replicas.")
        calibration = job.earlier.info["null"]["calibration"] if job.earlier else job.once(calibrate, model)
        table = StreamedTable(job, "graphs", {_unit(number) for number in range(spec.replicas)})
        left = [number for number in range(spec.replicas) if _unit(number) not in table.done]
        each = model.seconds(graph.info["pairs"], calibration)
        seconds = min(task_seconds(each * len(left), job.pool.threads, 0), each * _ROWS_PER_PART / graph.info["edges"])
        draw = partial(_draw, model, calibration, graph.info["edge_labels"])
        tasks = [Task(partial(draw, some), len(some), list(map(_unit, some))) for some in batches(left, each, seconds)]
        table.fill("Randomizing", tasks, named=("source", "target"))
        events = table.events
        job.remark(*model.remarks(calibration, events, spec.replicas))
        result = job.result(table.in_memory(), null=null_record(spec.null, calibration, events))
        return job.publish(result)


def _unit(number: int) -> str:
    return f"{number:08}"


def _draw(
    model: NullModel, calibration: dict[str, Any], palette: list[str] | None, numbers: Sequence[int], resident: Resident
) -> tuple[pl.DataFrame, dict[str, int]]:
    drawn, events = [], collections.Counter[str]()
    for replica in model.replicas(resident.network, calibration, numbers):
        drawn.append(arcs_of(replica.network))
        events.update(replica.events)
    sources, targets, colours = zip(*drawn)
    replicas = np.repeat(numbers, [len(each) for each in sources])
    frame = pl.DataFrame({"replica": replicas, "source": np.concatenate(sources), "target": np.concatenate(targets)})
    if palette is not None:
        frame = frame.with_columns(label=pl.Series(palette).gather(np.concatenate(colours) - 1))
    return frame, dict(events)
