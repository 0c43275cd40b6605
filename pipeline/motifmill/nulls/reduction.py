"""The replicas' own edges, as a reduction."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from motifmill.graph.csr import Part, whole
from motifmill.graph.graph import from_first_side
from motifmill.graph.network import Network, arcs_of
from motifmill.graph.plan import Pace, Plan
from motifmill.graph.reduction import Prepared, Reduction
from motifmill.kernels.jit import Array

_ROWS_PER_TASK, _SECONDS_PER_ROW = 4_000_000, 3e-8


@dataclass(frozen=True, eq=False)
class Edges(Reduction):
    labels: list[str] | None
    sides: Array | None = field(repr=False)

    title, mend = "Randomizing", "Choose another --null."
    node_columns = ("source", "target")

    def prepare(self, network: Network, number: int) -> tuple[Network, int]:
        return network, number

    def plan(self, network: Network, prepared: Prepared, pace: Pace) -> Plan:
        rows = len(network.csr.link) + 1
        return Plan([(whole(network.csr), _SECONDS_PER_ROW * rows)], {"batch": _ROWS_PER_TASK // rows})

    def run(self, prepared: tuple[Network, int], part: Part) -> pl.DataFrame:
        network, number = prepared
        source, target, colours = arcs_of(network)
        edges = pl.DataFrame({"replica": np.full(len(source), number), "source": source, "target": target})
        if colours is not None:
            edges = edges.with_columns(label=pl.Series(self.labels).gather(colours - 1))
        return edges if network.directed else from_first_side(edges, self.sides)
