"""Keeps the wiring, and permutes the labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from motifmill.errors import InputError
from motifmill.graph.graph import Graph
from motifmill.graph.network import Network
from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array
from motifmill.nulls.model import NullModel, Replica, Spec


@dataclass(frozen=True, eq=False)
class Labels(NullModel):
    """Nodes' labels move among the nodes of a side, and edges' labels among the edges."""

    keeps = "keep its wiring and permute its labels"
    asks = (
        "whether the labels lie on the wiring otherwise than chance would put them. It does not ask whether a shape "
        "is common: the default null model does"
    )

    @classmethod
    def of(cls, graph: Graph, spec: Spec, sides: Array | None) -> Self:
        if not graph.coloured or (getattr(spec, "motif", None) and getattr(spec, "colouring", None) is None):
            raise InputError(
                "--null labels permutes labels, and nothing that is counted here has any. Give --node-labels or "
                "--edge-label, with a --colouring for one --motif, or put a test in a --query."
            )
        return super().of(graph, spec, sides)

    def replicas(self, network: Network, calibration: dict[str, Any], numbers: Sequence[int]) -> Iterator[Replica]:
        sides = [slice(None)] if self.sides is None else [self.sides == 0, self.sides == 1]
        for number in numbers:
            check_interrupt()
            random, nodes, arcs = self.generator(number), network.node_colours, network.arc_colours
            if nodes is not None:
                nodes = nodes.copy()
                for side in sides:
                    nodes[side] = random.permutation(nodes[side])
            if arcs is not None and network.directed:
                arcs = arcs.copy()
                arcs[arcs > 0] = random.permutation(arcs[arcs > 0])
            elif arcs is not None:
                arcs = np.repeat(random.permutation(arcs[:, 0])[:, None], 2, axis=1)
            yield Replica(network._replace(node_colours=nodes, arc_colours=arcs), {})

    def seconds(self, pairs: int, calibration: dict[str, Any]) -> float:
        return 1e-4 + 4e-8 * pairs
