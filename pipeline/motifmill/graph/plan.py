"""Cuts work into parts of about equal time."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from motifmill.graph.csr import Part
from motifmill.kernels.jit import Array

# Dask costs a few milliseconds a task, and a task is what a kill can lose.
SHORTEST, LONGEST = 0.05, 2.0
DISPATCH = 0.005  # seconds for each task, one after another, however many the threads are
_HEADROOM = 1.25  # since forecasts err
_TASKS_PER_THREAD, _MOST_TASKS = 16, 50_000


class Plan(NamedTuple):
    """It is stored with the checkpoints, whose units are its parts, so a job resumes on any number of workers."""

    parts: list[tuple[Any, float]]  # each with its seconds
    facts: Mapping[str, Any] = {}  # whatever else the forecast found

    @property
    def seconds(self) -> float:
        """For one graph, on one core."""
        return sum(seconds for _, seconds in self.parts)


class Pace(NamedTuple):
    """What the length of a task depends on, beside the work for one graph."""

    threads: int
    graphs: int = 1

    def task_seconds(self, each: float, setup: int = 0) -> float:
        """Short enough that threads finish together, and long enough to pay for arrays of the length `setup`.

        Many threads need longer tasks, or they would wait to be handed one. A job too small to keep them busy takes
        about `total / seconds * DISPATCH + seconds`, which is least at the square root.
        """
        total = each * self.graphs
        balanced = LONGEST if self.threads == 1 else total / (_TASKS_PER_THREAD * self.threads)
        fed = min(_HEADROOM * DISPATCH * self.threads, math.sqrt(total * DISPATCH))
        return max(min(balanced, LONGEST), fed, SHORTEST, 5e-8 * setup, total / _MOST_TASKS)

    def plan(self, costs: Array, setup: int, shares: bool = False, **facts: Any) -> Plan:
        parts = cut(costs, self.task_seconds(float(costs.sum()), setup), shares)
        return Plan(parts or [(Part(0, 0), 0.0)], facts)


def cut(costs: Array, seconds: float, shares: bool = True) -> list[tuple[Part, float]]:
    """Ranges of roots that take about `seconds` each, with their costs. A heavier root is cut into shares."""
    before = np.concatenate([[0.0], np.cumsum(costs)])
    parts, first = [], 0
    while first < len(costs):
        stop = max(first + 1, int(np.searchsorted(before, before[first] + seconds, side="right")) - 1)
        cost = float(before[stop] - before[first])
        ways = min(max(1, math.ceil(cost / seconds - 1e-9)), _MOST_TASKS) if shares else 1
        parts += [(Part(first, stop, share, ways), cost / ways) for share in range(ways)]
        first = stop
    return parts
