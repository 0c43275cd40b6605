"""Work that is cut into ranges of roots, each of which answers with a table and is its own checkpoint."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from motifmill.graph.store import Graph
from motifmill.kernels.jit import Array
from motifmill.notices import counted, duration, log
from motifmill.runtime.plan import cut, task_seconds
from motifmill.runtime.pool import Pool, Task
from motifmill.runtime.progress import Progress
from motifmill.storage.checkpoints import Checkpoint, Checkpoints

_WORTH_A_FORECAST = 10.0  # seconds

Ranges = Sequence[tuple[int, int, float]]  # first, stop and seconds


def cut_ranges(costs: Array, threads: int, setup: int) -> Ranges:
    """`setup` is the length of the arrays that each task must make, whatever its range."""
    seconds = task_seconds(float(costs.sum()), threads, setup)
    return [(part.first, part.stop, cost) for part, cost in cut(costs, seconds, shares=False) if cost]


class Executor(NamedTuple):
    pool: Pool
    graph: Graph
    checkpoints: Checkpoints

    def tables(self, title: str, ranges: Ranges, call: Callable[..., pl.DataFrame]) -> Iterator[pl.DataFrame]:
        """`call(first, stop, resident)` of each range, in any order. The title tells one stage from another."""
        left = {f"{title}/{first}-{stop}": (first, stop, seconds) for first, stop, seconds in ranges}
        for _, part in self.checkpoints.load(lambda units: units[0] in left):
            del left[part.units[0]]
            yield part.frame
        tasks = [Task(partial(call, first, stop), seconds, unit) for unit, (first, stop, seconds) in left.items()]
        with Progress(title, self.announce(tasks)) as progress:
            for task, frame in self.pool.map(tasks, progress, self.graph):
                self.checkpoints.save(Checkpoint(frame, [task.tag], {}))
                yield frame

    def announce(self, tasks: Sequence[Task]) -> float:
        """The tasks' seconds, which are told if they are many."""
        seconds, threads = sum(task.seconds for task in tasks), self.pool.threads
        if seconds / threads > _WORTH_A_FORECAST:
            log.info(f"Forecast: about {duration(seconds / threads)} on {counted(threads, 'core')}.")
        return seconds

    def total(self, title: str, ranges: Ranges, call: Callable[..., Array]) -> Array:
        """The sum, flattened, of the arrays that `call` returns."""
        tables = self.tables(title, ranges or [(0, 0, 0.0)], partial(_as_table, call))
        total = next(tables).to_series().to_numpy(writable=True)
        for table in tables:
            total += table.to_series().to_numpy()
        return total


def _as_table(call: Callable[..., Array], *arguments: Any) -> pl.DataFrame:
    return pl.DataFrame({"term": call(*arguments).ravel()})
