"""The switching null models."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from motifmill.graph.csr import Csr
from motifmill.graph.network import Network
from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array, u64
from motifmill.kernels.random import PILOT, REPLICA, stream
from motifmill.nulls import detours
from motifmill.nulls.chain import mark, sweep
from motifmill.nulls.layout import Layout, lay_out, network_of
from motifmill.nulls.model import NullModel, Replica
from motifmill.nulls.pairset import MOST_MATRIX_NODES, new_set
from motifmill.nulls.pilot import MARGIN, MOST_SWEEPS, run_pilot, sweeps_to_move

_ATTEMPTS_PER_CALL = 20_000_000
_TYPICAL_SWEEPS = 6 * MARGIN


class Chain:
    """One chain's edges and set of pairs. It can start again, which spares allocating the set."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.ends, self.state = layout, layout.ends.copy(), u64(0)
        self.pairs = new_set(layout.pools.nodes, len(layout.mutual))
        mark(self.ends, layout.pools, *self.pairs, True)

    def restart(self) -> None:
        mark(self.ends, self.layout.pools, *self.pairs, False)
        self.ends[:] = self.layout.ends
        mark(self.ends, self.layout.pools, *self.pairs, True)

    def changes(self) -> Generator[Array, None, None]:
        """Yields after each sweep which edges differ from the network's. Closing it starts the chain again."""
        try:
            while True:
                self.run(1)
                yield self.ends.view(np.uint64) != self.layout.ends.view(np.uint64)
        finally:
            self.restart()

    def run(self, sweeps: int) -> tuple[int, int]:
        """Returns the attempts, and the switches made."""
        attempts = accepted = 0
        most = _ATTEMPTS_PER_CALL // max(len(self.ends), 1) + 1
        for done in range(0, sweeps, most):
            check_interrupt()
            state, tried, made = sweep(
                self.ends, self.layout.order, self.layout.pools, *self.pairs, min(most, sweeps - done), self.state
            )
            self.state, attempts, accepted = u64(state), attempts + tried, accepted + made
        return attempts, accepted


@dataclass(frozen=True)
class Switch(NullModel):
    """Keeps each node's in-, out- and mutual degree, and with colours its degree by each of them."""

    swaps_per_edge: int | None = None

    def layout(self, network: Network) -> Layout:
        return lay_out(network)

    def calibrate(self, network: Network) -> dict[str, Any]:
        if self.swaps_per_edge is not None:
            return {"swaps_per_edge": self.swaps_per_edge}
        chain = Chain(self.layout(network))
        chain.state = stream(self.seed, PILOT)

        def advance(sweeps: int) -> tuple[Csr, int, int]:
            attempts, accepted = chain.run(sweeps)
            return network_of(network, chain.layout, chain.ends).csr, attempts, accepted

        return run_pilot(network.csr, advance, sweeps_to_move(chain.layout.mutual, chain.changes))

    def replicas(self, network: Network, calibration: dict[str, Any], numbers: Sequence[int]) -> Iterator[Replica]:
        layout = self.layout(network)
        chain = Chain(layout)
        for i, number in enumerate(numbers):
            if i:
                chain.restart()
            chain.state = stream(self.seed, REPLICA, number)
            attempts, accepted = chain.run(calibration["swaps_per_edge"])
            ends = chain.ends
            if 1 < len(layout.mutual) <= detours.MOST_EDGES:
                ends = ends.copy()
                detours.take_detours(ends, layout.order, layout.pools, chain.state)
            yield Replica(network_of(network, layout, ends), {"attempts": attempts, "accepted": accepted})

    def seconds(self, pairs: int, calibration: dict[str, Any]) -> float:
        per_attempt = 5e-9 if pairs < 20 * MOST_MATRIX_NODES else 1.2e-8 if pairs < 2_000_000 else 3e-8
        sweeps = calibration.get("swaps_per_edge", self.swaps_per_edge or _TYPICAL_SWEEPS)
        return 1e-4 + pairs * per_attempt * (sweeps + 4)

    def remarks(self, calibration: dict[str, Any], events: dict[str, int], replicas: int) -> list[str]:
        if not calibration.get("pilot", {}).get("settled", True):
            return [
                f"The null model had not settled after {MOST_SWEEPS:,} swaps per edge, so replicas may still "
                "resemble the network. Compare with a run at a higher --swaps-per-edge."
            ]
        if events["attempts"] > replicas * 100 * detours.MOST_EDGES and not events["accepted"]:
            return ["No switch was possible: the degrees fix this network, so every replica equals it."]
        return []


@dataclass(frozen=True)
class SwitchFree(Switch):
    """Keeps in- and out-degree only, so mutual pairs form and break."""

    def layout(self, network: Network) -> Layout:
        return lay_out(network, keep_mutual=False)
