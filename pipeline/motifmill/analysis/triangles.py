"""The triangles on each pair, or the arcs among each node's neighbours, as a reduction."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from motifmill.graph import triangles
from motifmill.graph.csr import Part
from motifmill.graph.network import Network
from motifmill.graph.plan import Pace, Plan
from motifmill.graph.ranked import Ranked, numbered
from motifmill.graph.reduction import Prepared, Reduction, as_terms, sum_terms


@dataclass(frozen=True)
class Triangles(Reduction):
    at_nodes: bool

    title = "Counting triangles"

    def memory(self, nodes: int, pairs: int, threads: int) -> int:
        return triangles.memory(nodes, pairs, threads)

    def prepare(self, network: Network, number: int) -> Ranked:
        return numbered(network.csr)

    def plan(self, network: Network, prepared: Prepared, pace: Pace) -> Plan:
        return pace.plan(triangles.costs(network.csr), len(network.csr.link))

    def run(self, prepared: Ranked, part: Part) -> pl.DataFrame:
        return as_terms(triangles.count_triangles(prepared, self.at_nodes, part.first, part.stop))

    def combine(self, results: Iterable[pl.DataFrame]) -> pl.DataFrame:
        return sum_terms(results)
