"""What the executor and the views ask of a null model."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import polars as pl

from motifmill.graph.graph import Graph
from motifmill.graph.kinds import Kinds
from motifmill.graph.network import Network
from motifmill.kernels.jit import Array
from motifmill.kernels.random import REPLICA, stream
from motifmill.options.census import Estimate, Randomize, Run
from motifmill.options.reading import Reading
from motifmill.readers import all_rows, open_source
from motifmill.readers.attributes import as_text_ids

Spec = Run | Randomize | Estimate


class Replica(NamedTuple):
    network: Network
    events: dict[str, int]  # such as `attempts` and `accepted`; run.json gives their sums over the replicas


@dataclass(frozen=True, eq=False)
class NullModel(ABC):
    """Draws random graphs. It holds options only, so it travels with each task."""

    # Completes "random networks that ...". {degrees} are in-, out- and mutual degree, {free} the first two,
    # and {edges} the kinds of edge.
    keeps: ClassVar[str]
    # Completes "This run asks ...", for a network with labels.
    asks: ClassVar[str] = (
        "whether each coloured pattern is more common than in rewired networks. A colouring of a shape that is itself "
        "in excess inherits that excess, even if the labels mean nothing. Whether the labels matter, given the wiring, "
        "is what --null labels asks"
    )

    seed: int
    sides: Array | None = field(default=None, kw_only=True, repr=False)  # uint8 [nodes], in a two-mode network

    @classmethod
    def read(cls, graph: Graph, spec: Spec) -> dict[str, Any]:
        """New values for options, with tables in place of files. `of` gets them, and so does the job's identity."""
        return {}

    @classmethod
    def of(cls, graph: Graph, spec: Spec, sides: Array | None) -> Self:
        return cls(spec.seed, sides=sides)

    @classmethod
    def account(cls, record: dict[str, Any]) -> list[str]:
        """Sentences on how the replicas were drawn, from their `null_record` alone."""
        return []

    def only(self, numbers: Sequence[int]) -> Self:
        """Without what a task for these replicas need not carry."""
        return self

    def generator(self, number: int) -> np.random.Generator:
        return np.random.default_rng(stream(self.seed, REPLICA, number))

    def kinds(self, directed: bool, edge_colours: int, node_colours: Array | None) -> tuple[Kinds, Array | None] | None:
        """For a model that is a chain by blocks too: its pools, and the colours of the nodes that they go by."""
        return None

    def calibrate(self, network: Network) -> dict[str, Any]:
        """Fixes whatever must be fixed before any replica is drawn, as JSON. The executor stores it."""
        return {}

    def outline(self, network: Network) -> dict[str, Any]:
        """A guess at the calibration, for `seconds`, in a fraction of its time."""
        return {}

    @abstractmethod
    def replicas(self, network: Network, calibration: dict[str, Any], numbers: Sequence[int]) -> Iterator[Replica]:
        """Each depends on the network, the seed and its number alone."""

    @abstractmethod
    def seconds(self, pairs: int, calibration: dict[str, Any]) -> float:
        """Roughly the time that one replica takes. The calibration is empty for a forecast made before it."""

    def memory(self, nodes: int, pairs: int) -> int:
        """Roughly the bytes that drawing one replica takes."""
        return 72 * pairs + 16 * nodes

    def remarks(self, calibration: dict[str, Any], events: dict[str, int], replicas: int) -> list[str]:
        """What a user should know about the replicas that were drawn."""
        return []


def node_numbers(graph: Graph, ids: pl.Series) -> pl.Series:
    """Null for an id that the graph lacks."""
    nodes = graph.nodes["node"].cast(pl.String)
    return as_text_ids(ids, nodes).replace_strict(nodes, graph.nodes["index"], default=None, return_dtype=pl.UInt32)


def numbered_edges(graph: Graph, given: Any, directed: bool = False, labelled: bool = False) -> pl.DataFrame:
    """The edges of any other network, by the numbers of this graph's nodes."""
    if isinstance(given, Graph):
        edges = given.named(pl.concat(given.shards()), "source", "target").select("source", "target", "^label$")
    else:
        reading = Reading(directed=directed, edge_label="label" if labelled else None)
        edges = all_rows(open_source(given, reading), reading).edges
    edges = edges.with_columns(node_numbers(graph, edges[end]) for end in ("source", "target"))
    return edges.select("source", "target", *["^label$"] * labelled)


def null_record(name: str, calibration: dict[str, Any], events: dict[str, int]) -> dict[str, Any]:
    """What run.json says of the replicas."""
    record: dict[str, Any] = {"model": name}
    if "attempts" in events:
        record["swaps_per_edge"] = calibration.get("swaps_per_edge")
        record["acceptance_rate"] = events["accepted"] / max(events["attempts"], 1)
    return record | {"events": dict(sorted(events.items())), "calibration": calibration}
