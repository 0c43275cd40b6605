"""The plan of a census job: how each size is cut, and what that should cost."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from motifmill.census.counter import Counter
from motifmill.graph.csr import Part
from motifmill.graph.store import Graph
from motifmill.nulls.model import NullModel
from motifmill.runtime.plan import cut, task_seconds
from motifmill.runtime.worker_cache import Resident

_PROCESS_BYTES = 300_000_000  # Python, Dask, numba and polars
_BYTES_PER_ROW = 270  # of the table `replicas`, at the peak
_LONGEST_WHOLE_REPLICA = 20.0  # seconds


class Plan(NamedTuple):
    """It is stored with the checkpoints, whose units are its parts, so a job resumes on any number of workers."""

    parts: list[list[tuple[Part, float]]]  # per counter, with their seconds
    split_replicas: bool  # whether a replica is counted part by part, like the network

    @property
    def seconds(self) -> float:
        """For one graph, on one core."""
        return sum(seconds for parts in self.parts for _, seconds in parts)

    @classmethod
    def from_json(cls, value: Any) -> "Plan":
        return cls([[(Part(*part), seconds) for part, seconds in parts] for parts in value[0]], value[1])


def make_plan(counters: Sequence[Counter], replicas: int, threads: int, resident: Resident) -> Plan:
    graph = resident.network.csr
    costs = [counter.costs(graph) for counter in counters]
    each = float(sum(cost.sum() for cost in costs))
    split = each > _LONGEST_WHOLE_REPLICA or (replicas < 4 * threads and threads > 1 and each > 2)
    seconds = task_seconds(each * (1 + replicas), threads, len(graph.link) // 2)
    return Plan([cut(cost, seconds, counter.divisible) for counter, cost in zip(counters, costs)], split)


def memory_needed(graph: Graph, counters: Sequence[Any], model: NullModel | None, replicas: int, threads: int) -> int:
    """A worker's bytes: its copy of the graph, then building it or counting it, and the replicas in hand."""
    nodes, pairs = graph.info["nodes"], graph.info["pairs"]
    counting = sum(counter.memory(nodes, pairs, threads) for counter in counters)
    if model is not None:
        each = model.memory(nodes, pairs) + sum(counter.memory(nodes, pairs, 1) for counter in counters)
        counting += min(threads, replicas) * each
    return _PROCESS_BYTES + 8 * nodes + 10 * pairs + max(9 * pairs + 4 * nodes, counting)


def table_bytes(classes: float, replicas: int) -> int:
    """What the client needs to add up, test and write the replicas' counts."""
    return int(_BYTES_PER_ROW * classes * replicas)
