"""The erased configuration model: stubs are matched at random, and loops and repeats are then dropped."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from motifmill.graph.network import Network, from_arcs, pair_keys
from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array, kernel, step
from motifmill.kernels.random import REPLICA, below, draw, stream
from motifmill.nulls.layout import lay_out
from motifmill.nulls.model import NullModel, Replica


@dataclass(frozen=True, eq=False)
class Configuration(NullModel):
    """Keeps in- and out-degree, by colour if there are any, but for the edges that it erases."""

    keeps = "match each node's {free} at random, with loops and repeats erased"

    def replicas(self, network: Network, calibration: dict[str, Any], numbers: Sequence[int]) -> Iterator[Replica]:
        layout = lay_out(network, self.sides, keep_mutual=False)
        for number in numbers:
            check_interrupt()
            ends, edges = layout.ends.copy(), np.arange(len(layout.mutual), dtype=np.uint32)
            _match(ends, edges, layout.pools.bounds, layout.pools.symmetric, stream(self.seed, REPLICA, number))
            source, target = ends[0::2].copy(), ends[1::2].copy()
            loops, colour = int(np.count_nonzero(source == target)), None
            if layout.colours is not None:
                # Of a pair's repeats the first stays, and `edges` is in a random order, so no colour is favoured.
                edges = edges[source[edges] != target[edges]]
                keys = 2 * pair_keys(source, target) + (network.directed & (source > target))
                edges = edges[np.unique(keys[edges], return_index=True)[1]]
                source, target, colour = source[edges], target[edges], layout.colours[edges, 0]
            drawn = from_arcs(network.nodes, source, target, colour, network.directed, network.node_colours)
            link = drawn.csr.link
            kept = int(np.bitwise_count(link).sum()) // 2 if network.directed else len(link) // 2
            matched = len(layout.mutual)
            yield Replica(drawn, {"edges": matched, "erased_loops": loops, "erased_repeats": matched - loops - kept})

    def seconds(self, pairs: int, calibration: dict[str, Any]) -> float:
        return 1e-4 + 8e-8 * pairs

    def remarks(self, calibration: dict[str, Any], events: dict[str, int], replicas: int) -> list[str]:
        loops, repeats = events.get("erased_loops", 0), events.get("erased_repeats", 0)
        if not loops + repeats:
            return []
        return [
            f"Erasing loops and repeats lost {100 * (loops + repeats) / events['edges']:.3g}% of the replicas' edges: "
            f"on average {loops / replicas:,.1f} loops and {repeats / replicas:,.1f} repeats each. Hubs lose most, "
            "which makes the network's subgraphs look over-represented. --null switch-free loses none."
        ]


@kernel
def _match(ends: Array, edges: Array, bounds: Array, symmetric: Array, state: int) -> None:
    """Shuffles the ends that take part in each pool, and then the order of the edges."""
    for p in range(len(symmetric)):
        first, stride = (2 * bounds[p], 1) if symmetric[p] else (2 * bounds[p] + 1, 2)
        state = _shuffle(ends[first : 2 * bounds[p + 1] : stride], state)
    _shuffle(edges, state)


@step
def _shuffle(values: Array, state: int) -> int:
    for i in range(1, len(values)):
        state, bits = draw(state)
        j = below(bits, i + 1)
        values[i], values[j] = values[j], values[i]
    return state
