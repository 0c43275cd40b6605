"""What the census asks of a way to count one size."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import polars as pl

from motifmill.graph.csr import Csr, Part, whole
from motifmill.graph.network import Network
from motifmill.kernels.jit import Array

# Exact counts by pattern code: the sum of 2^(i * size + j) over the arcs i -> j, in any numbering of the nodes.
Tally = dict[int, int]

GPU = "GPU"  # the Dask resource of a worker that has one


@dataclass(frozen=True)
class Counter(ABC):
    """Counts the connected induced subgraphs of one size. It holds options only, so it travels with each task."""

    size: int
    directed: bool

    resource: ClassVar[str | None] = None  # a Dask resource, of which each counting task takes one unit
    divisible: ClassVar[bool] = True  # if not, the part that starts at root 0 does all of a graph's work
    canonical: ClassVar[bool] = False  # whether a tally has one key for each class already
    sampled: ClassVar[bool] = False

    @property
    def name(self) -> str:
        """For run.json."""
        return f"{type(self).__name__}({self.size})"

    def bind(self, network: Network, replica: int) -> Any:
        """How the census prepares a graph. A counter that reads colours, or draws at random, does so here."""
        return self.prepare(network.csr)

    def verify(self) -> None:  # noqa: B027
        """Runs before a job on each worker that has the counter's resource, and raises if it cannot count there."""

    def class_key(self, key: int) -> int:
        """A tally's key, less any part that does not tell patterns apart."""
        return key

    def rehearsal(self, graph: Csr) -> "Counter":
        """A counter with the kernels that this graph would need, which is quick on a tiny graph."""
        return self

    def count_whole(self, replicas: Iterable[tuple[int, Network]]) -> Iterator[Tally]:
        """The censuses of several small graphs, by their numbers."""
        for number, network in replicas:
            yield self.count(self.bind(network, number), whole(network.csr))

    def prepare(self, graph: Csr) -> Any:
        """What all parts of one graph share. Each worker makes it once, and its threads only read it."""
        return graph

    @abstractmethod
    def costs(self, graph: Csr) -> Array:
        """Roughly the seconds that each root takes, found in a small fraction of their sum."""

    @abstractmethod
    def count(self, prepared: Any, part: Part) -> Tally:
        """One part's share of the census. The parts of any cut add up to it; one code's count may be negative."""

    @abstractmethod
    def memory(self, nodes: int, pairs: int, threads: int) -> int:
        """Roughly the bytes that a worker needs beside the graph."""

    def classes(self, tallies: pl.DataFrame) -> pl.DataFrame:
        """Turns `replica`, `size`, `key` and `count`, by class, into censuses, in order of replica and motif id.

        They have `motif` in place of `key`, and may add `count_se` and `labels`.
        """
        return pl.DataFrame([column.alias("motif") if column.name == "key" else column for column in tallies])

    def census(self, graph: Csr) -> Tally:
        return self.count(self.prepare(graph), whole(graph))


@dataclass(frozen=True)
class Wrapper(Counter):
    """Leaves to another counter whatever a subclass does not change."""

    inner: Counter

    @property
    def name(self) -> str:
        return self.inner.name

    @property
    def resource(self) -> str | None:  # type: ignore[override]
        return self.inner.resource

    @property
    def canonical(self) -> bool:  # type: ignore[override]
        return self.inner.canonical

    def verify(self) -> None:
        self.inner.verify()

    def rehearsal(self, graph: Csr) -> Counter:
        return self.inner.rehearsal(graph)

    def bind(self, network: Network, replica: int) -> Any:
        return self.inner.bind(network, replica)

    def prepare(self, graph: Csr) -> Any:
        return self.inner.prepare(graph)

    def costs(self, graph: Csr) -> Array:
        return self.inner.costs(graph)

    def count(self, prepared: Any, part: Part) -> Tally:
        return self.inner.count(prepared, part)

    def count_whole(self, replicas: Iterable[tuple[int, Network]]) -> Iterator[Tally]:
        return self.inner.count_whole(replicas)

    def memory(self, nodes: int, pairs: int, threads: int) -> int:
        return self.inner.memory(nodes, pairs, threads)

    def classes(self, tallies: pl.DataFrame) -> pl.DataFrame:
        return self.inner.classes(tallies)
