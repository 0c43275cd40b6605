"""Facts and descriptions as arrays."""

from typing import NamedTuple

import numpy as np
import polars as pl

from motifmill.kernels.jit import Array


class Knowledge(NamedTuple):
    """Entities are numbered in the order of their names, so nothing here depends on the links or on what is asked."""

    triples: Array  # [fact, 3]: head, relation and tail, in ascending order
    entities: pl.Series
    relations: pl.Series
    texts: pl.Series  # by entity, or null
    of_node: Array  # each node's entity, or -1

    @classmethod
    def of(cls, facts: pl.DataFrame, texts: pl.DataFrame, nodes: pl.Series) -> "Knowledge":
        """From tables of text: `head`, `relation` and `tail`; and `node` and `text`."""
        entities = pl.concat([facts["head"], facts["tail"], texts["node"]]).unique().sort().alias("node")
        relations = facts["relation"].unique().sort()
        kinds = {"head": pl.Enum(entities), "relation": pl.Enum(relations), "tail": pl.Enum(entities)}
        triples = facts.select(pl.col(name).cast(kind).to_physical().cast(pl.Int64) for name, kind in kinds.items())
        joined = texts.group_by("node").agg(pl.col("text").sort().str.join("\n"))
        described = entities.to_frame().join(joined, on="node", how="left", maintain_order="left")["text"]
        numbers = nodes.cast(kinds["head"], strict=False).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        return cls(triples.unique().sort(pl.all()).to_numpy(), entities, relations, described, numbers)

    def as_nodes(self, nodes: int) -> Array:
        """Each entity's number among the first so many nodes, or -1."""
        numbers = np.full(len(self.entities) + 1, -1)
        numbers[self.of_node[:nodes]] = np.arange(nodes)
        return numbers[:-1]

    def by_node(self, rows: Array) -> Array:
        """From a row for each entity. A node that is none gets zeros."""
        return rows[self.of_node] * (self.of_node >= 0)[:, None]
