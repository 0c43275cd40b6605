"""Cuts work into tasks of about equal time."""

import math

import numpy as np

from motifmill.graph.csr import Part
from motifmill.kernels.jit import Array

# Dask costs about 2 ms a task, and a task is what a kill can lose.
SHORTEST, LONGEST = 0.05, 2.0
_TASKS_PER_THREAD, _MOST_TASKS = 16, 50_000


def task_seconds(total: float, threads: int, pairs: int) -> float:
    """Short enough that threads finish together, long enough to pay for setting up arrays as large as the graph."""
    balanced = LONGEST if threads == 1 else total / (_TASKS_PER_THREAD * threads)
    return max(min(balanced, LONGEST), SHORTEST, 5e-8 * pairs, total / _MOST_TASKS)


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


def batches(numbers: list[int], each: float, seconds: float) -> list[list[int]]:
    """Groups replicas that take `each` into tasks of about `seconds`."""
    size = max(1, int(seconds / each))
    return [numbers[first : first + size] for first in range(0, len(numbers), size)]
