"""The one protocol for work on a graph. runtime/map_reduce.py runs any reduction, on a network and on its replicas."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl

from motifmill.graph.graph import Graph
from motifmill.graph.network import Network
from motifmill.graph.plan import Pace, Plan
from motifmill.kernels.jit import Array
from motifmill.memory import require_memory

ORIGINAL = -1  # the network itself, among the replicas' numbers

Prepared = Callable[[], Any]  # the network's own `prepare`, made only if it is called for


class Reduction(ABC):
    """A subclass is a frozen dataclass of options. It travels with each task, and its repr names its checkpoints."""

    title = "Counting"  # for the progress bar
    mend = "Choose a smaller job."  # if it is hopeless

    @property
    def streamed(self) -> bool:
        """Whether each part gives finished rows, which go straight to the table and are never combined."""
        return False

    @property
    def node_columns(self) -> Sequence[str]:
        """The columns of streamed rows that hold node numbers, which become the user's ids."""
        return ()

    @property
    def resource(self) -> str | None:
        """A Dask resource, of which each task takes one unit."""
        return None

    @property
    def preparation(self) -> Hashable:
        """Reductions that agree on this share what `prepare` makes."""
        return self

    def verify(self) -> None:  # noqa: B027
        """Runs before a job on each worker that has the resource, and raises if the work cannot be done there."""

    def memory(self, nodes: int, pairs: int, threads: int) -> int:
        """Roughly the bytes that a worker needs beside the graph."""
        return 0

    def admit(self, rows: int) -> None:  # noqa: B027
        """Raises if a result that has grown to so many rows could not be finished."""

    def prepare(self, network: Network, number: int) -> Any:
        """What all parts of one graph share. Each worker makes it once, and its threads only read it."""
        return network

    def prepare_own(self, graph: Graph) -> Any:
        """`prepare` for the job's own graph, whose table of nodes a reduction may need too."""
        return self.prepare(graph.network(), ORIGINAL)

    @abstractmethod
    def plan(self, network: Network, prepared: Prepared, pace: Pace) -> Plan:
        """Prices the roots, in a small fraction of the time that they take, and cuts them into parts."""

    @abstractmethod
    def run(self, prepared: Any, part: Any) -> pl.DataFrame:
        """One part's result."""

    def combine(self, results: Iterable[pl.DataFrame]) -> pl.DataFrame:
        """One result from several. Neither their order nor their grouping may matter to `finish`."""
        return pl.concat(results)

    def finish(self, total: pl.DataFrame, prepared: Prepared) -> pl.DataFrame:
        """A graph's table, from the combination of all its parts."""
        return total

    def of_replicas(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Drops from finished rows what only the network's need."""
        return rows

    def run_whole(self, graphs: Iterable[tuple[int, Network]], plan: Plan) -> pl.DataFrame:
        """The finished rows of some graphs, by their numbers, that are too small to cut."""
        tables = []
        for number, network in graphs:
            prepared = self.prepare(network, number)
            results = [self.run(prepared, part) for part, _ in plan.parts]
            total = results[0] if len(results) == 1 else self.combine(results)
            tables.append(self.finish(total, lambda: prepared))  # noqa: B023
        return pl.concat(tables)


def reduce_here(network: Network, reduction: Reduction) -> pl.DataFrame:
    """A network's table, in this thread and with no job."""
    need = reduction.memory(network.nodes, len(network.csr.link) // 2, 1)
    require_memory(need, reduction.title, "Use a larger machine.")
    prepared = reduction.prepare(network, ORIGINAL)
    plan = reduction.plan(network, lambda: prepared, Pace(1))
    reduction.admit(int(plan.facts.get("rows", 0)))
    parts = (reduction.run(prepared, part) for part, _ in plan.parts)
    return pl.concat(parts) if reduction.streamed else reduction.finish(reduction.combine(parts), lambda: prepared)


def as_terms(array: Array) -> pl.DataFrame:
    """The result of a part that adds to an array."""
    return pl.DataFrame({"term": array.ravel()})


def sum_terms(results: Iterable[pl.DataFrame]) -> pl.DataFrame:
    arrays = (result["term"].to_numpy() for result in results)
    total = np.array(next(arrays))
    for array in arrays:
        total += array
    return as_terms(total)
