"""Erdős and Rényi's G(n, m): each linked pair moves to a random pair of its own, with its directions and labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from motifmill.graph.network import Network, arcs_of, from_arcs, pair_keys
from motifmill.kernels.interrupts import check_interrupt
from motifmill.nulls.model import NullModel, Replica


@dataclass(frozen=True, eq=False)
class ErdosRenyi(NullModel):
    keeps = "keep only its numbers of {edges}"

    def replicas(self, network: Network, calibration: dict[str, Any], numbers: Sequence[int]) -> Iterator[Replica]:
        n, pairs, (source, target, colour) = network.nodes, len(network.csr.link) // 2, arcs_of(network)
        pair = np.unique(pair_keys(source, target), return_inverse=True)[1]
        # Which of its new pair's two nodes an arc starts from.
        start = (source > target if self.sides is None else self.sides[source]).astype(np.intp)
        sides = [] if self.sides is None else [np.flatnonzero(self.sides == side) for side in (0, 1)]
        for number in numbers:
            check_interrupt()
            random = self.generator(number)
            if sides:
                first, second = np.divmod(random.choice(len(sides[0]) * len(sides[1]), pairs, False), len(sides[1]))
                ends = np.stack([sides[0][first], sides[1][second]])
            else:
                # On a ring, a pair is a node and a distance of up to half the way round.
                distance, node = np.divmod(random.choice(n * (n - 1) // 2, pairs, False), n)
                ends = random.permuted(np.stack([node, (node + distance + 1) % n]), axis=0)
            arcs = ends[start, pair].astype(np.uint32), ends[1 - start, pair].astype(np.uint32)
            yield Replica(from_arcs(n, *arcs, colour, network.directed, network.node_colours), {})

    def seconds(self, pairs: int, calibration: dict[str, Any]) -> float:
        return 2e-4 + 2e-7 * pairs

    def memory(self, nodes: int, pairs: int) -> int:
        return 3 * super().memory(nodes, pairs)
