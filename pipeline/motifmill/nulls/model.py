"""What the executor and the views ask of a null model."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

from motifmill.graph.graph import Graph
from motifmill.graph.network import Network
from motifmill.kernels.jit import Array
from motifmill.options.census import Estimate, Randomize, Run

Spec = Run | Randomize | Estimate


class Replica(NamedTuple):
    network: Network
    events: dict[str, int]  # such as `attempts` and `accepted`; run.json gives their sums over the replicas


@dataclass(frozen=True, eq=False)
class NullModel(ABC):
    """Draws random graphs. It holds options only, so it travels with each task."""

    # Completes "random networks that ...". {degrees} are in-, out- and mutual degree, and {free} the first two.
    keeps: ClassVar[str]

    seed: int
    sides: Array | None = field(default=None, kw_only=True, repr=False)  # uint8 [nodes], in a two-mode network

    @classmethod
    def of(cls, graph: Graph, spec: Spec, sides: Array | None) -> Self:
        return cls(spec.seed, sides=sides)

    @classmethod
    def account(cls, record: dict[str, Any]) -> list[str]:
        """Sentences on how the replicas were drawn, from their `null_record` alone."""
        return []

    def calibrate(self, network: Network) -> dict[str, Any]:
        """Fixes whatever must be fixed before any replica is drawn, as JSON. The executor stores it."""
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


def null_record(name: str, calibration: dict[str, Any], events: dict[str, int]) -> dict[str, Any]:
    """What run.json says of the replicas."""
    record: dict[str, Any] = {"model": name}
    if "attempts" in events:
        record["swaps_per_edge"] = calibration.get("swaps_per_edge")
        record["acceptance_rate"] = events["accepted"] / max(events["attempts"], 1)
    return record | {"events": dict(sorted(events.items())), "calibration": calibration}
