"""Switching that also keeps the number of edges from each group of nodes to each other."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import polars as pl

from motifmill.errors import InputError
from motifmill.graph.graph import Graph
from motifmill.graph.network import Network
from motifmill.kernels.jit import Array
from motifmill.notices import counted
from motifmill.nulls.layout import Layout, lay_out
from motifmill.nulls.model import Spec
from motifmill.nulls.switch import Switch
from motifmill.readers import read_labels


@dataclass(frozen=True, eq=False)
class Groups(Switch):
    keeps = Switch.keeps + ", and the number of edges between each pair of node groups"

    groups: Array = field(kw_only=True, repr=False)  # by node; 0 holds those that were given none
    ungrouped: str | None = field(default=None, kw_only=True)  # the id of one such node

    @classmethod
    def of(cls, graph: Graph, spec: Spec, sides: Array | None) -> Self:
        groups, ungrouped = number_groups(graph.nodes["node"], read_labels(spec.groups))
        return cls(spec.seed, spec.swaps_per_edge, sides=sides, groups=groups, ungrouped=ungrouped)

    def layout(self, network: Network) -> Layout:
        return lay_out(network, self.sides, groups=self.groups)

    def seconds(self, pairs: int, calibration: dict[str, Any]) -> float:
        return 3 * super().seconds(pairs, calibration)  # both ends of an edge take a turn, and are found indirectly

    def memory(self, nodes: int, pairs: int) -> int:
        return 3 * super().memory(nodes, pairs)

    def remarks(self, calibration: dict[str, Any], events: dict[str, int], replicas: int) -> list[str]:
        found = super().remarks(calibration, events, replicas)
        if not found and not events["accepted"]:
            found.append("No two nodes of a group could exchange an edge, so the replicas may all equal the network.")
        if self.ungrouped is not None:
            missing = counted(int(np.count_nonzero(self.groups == 0)), "node")
            found.append(f"--groups leaves out {missing}, such as {self.ungrouped!r}. Such nodes form one more group.")
        return found


def number_groups(nodes: pl.Series, table: pl.DataFrame) -> tuple[Array, str | None]:
    """Each node's group from a table of `node` and `label`, and one node that has none."""
    ids = nodes.cast(pl.String).to_frame("node")
    labels = ids.join(table, on="node", how="left", maintain_order="left")["label"]
    missing = ids.filter(labels.is_null())["node"]
    if len(missing) == len(nodes):
        example = f", such as {table['node'].min()!r}," if table.height else ""
        raise InputError(
            f"None of the nodes in --groups{example} is in the network, whose ids look like {missing[0]!r}. "
            "The table needs the same ids in its first column."
        )
    # Numbered by their first nodes, so that the replicas do not depend on what the groups are called.
    numbers = labels.cast(pl.Enum(labels.drop_nulls().unique(maintain_order=True))).to_physical().cast(pl.Int64) + 1
    groups = numbers.fill_null(0).to_numpy()
    return groups.astype(np.min_scalar_type(groups.max())), missing[0] if len(missing) else None
