"""A stored graph as an input to ingest, for options that change it: its direction, or labels for its nodes."""

from dataclasses import fields
from functools import partial

import polars as pl

from motifmill.errors import InputError
from motifmill.graph.graph import Graph
from motifmill.options.base import flag
from motifmill.options.reading import Reading
from motifmill.readers import Rows, Source, read_labels
from motifmill.readers.source import NUMBER, TEXT


def changes(graph: Graph, reading: Reading) -> bool:
    for option in fields(Reading):
        if option.name not in ("directed", "node_labels") and getattr(reading, option.name) != option.default:
            raise InputError(
                f"{flag(option.name)} applies to a raw input, and this graph is already read. "
                "Give it when the graph is ingested or loaded."
            )
    return reading.node_labels is not None or reading.directed not in (None, graph.directed)


def source_of(graph: Graph, reading: Reading) -> Source:
    mirror = bool(reading.directed) and not graph.directed
    pieces = (partial(_rows, graph.named(shard, "source", "target"), mirror) for shard in graph.shards())
    labels = None if reading.node_labels is None else read_labels(reading.node_labels)
    nodes = graph.nodes.select("node", "^label$", "^side$")
    return Source(pieces, graph.directed, graph.info["read"], [], nodes, labels, graph.info.get("two_mode"), True)


def _rows(edges: pl.DataFrame, mirror: bool) -> Rows:
    for column in edges.drop("source", "target", "label", "weight", strict=False):
        both = column.cast(pl.Float64, strict=False).alias(NUMBER + column.name)
        edges = edges.drop(column.name).with_columns(both, column.cast(pl.String).alias(TEXT + column.name))
    return Rows(pl.concat([edges, edges.with_columns(source="target", target="source")]) if mirror else edges)
