"""Thousands of small NetworkX or igraph graphs in one pass, where the readers would take milliseconds for each."""

from dataclasses import fields
from typing import Any

import polars as pl

from motifmill.options.reading import Reading
from motifmill.readers import Rows, Source
from motifmill.readers.frames import from_values
from motifmill.readers.values import as_labels

_MEANINGFUL = {"name", "type", "bipartite"}  # attributes from which the readers take ids or sides


def plain_graphs(graphs: list[Any], reading: Reading, attribute: str | None) -> tuple[Rows, Source] | None:
    """None unless all have one direction and integer nodes, and the options at most name attributes of theirs."""
    others = (each for each in fields(Reading) if each.name not in ("directed", "node_labels", "edge_label"))
    if any(getattr(reading, each.name) != each.default for each in others):
        return None
    ways = {graph.is_directed() if hasattr(graph, "is_directed") else None for graph in graphs}
    if len(ways) > 1 or None in ways or reading.directed not in (None, *ways):
        return None
    nodes, edges = list[tuple[Any, ...]](), list[tuple[Any, ...]]()
    for member, graph in enumerate(graphs):
        if hasattr(graph, "vs"):
            held, kinds = set(graph.vs.attributes()), _values(graph.es, reading.edge_label)
            nodes += ((member, *each) for each in enumerate(_values(graph.vs, attribute)))
            edges += ((member, *ends, kind) for ends, kind in zip(graph.get_edgelist(), kinds))
        else:
            held = {name for _, data in graph.nodes(data=True) for name in data}
            nodes += ((member, node, data.get(attribute)) for node, data in graph.nodes(data=True))
            edges += ((member, u, v, data.get(reading.edge_label)) for u, v, data in graph.edges(data=True))
        if held & _MEANINGFUL:
            return None
    if not edges or not all(type(node) is int and abs(node) < 2**63 for _, node, _ in nodes):
        return None
    tables = (
        _table(nodes, ["member", "node"], attribute),
        _table(edges, ["member", "source", "target"], reading.edge_label),
    )
    if any("label" in table.columns and not table["label"].count() for table in tables):
        return None  # the readers say what is wrong
    return Rows(tables[1]), Source([], ways.pop(), {}, nodes=tables[0], may_be_empty=True)


def _values(items: Any, name: Any) -> list[Any]:
    return items[name] if name in items.attributes() else [None] * len(items)


def _table(rows: list[tuple[Any, ...]], names: list[str], labelled: Any) -> pl.DataFrame:
    *columns, labels = zip(*rows)
    table = pl.DataFrame([pl.Series(name, column, pl.Int64) for name, column in zip(names, columns)])
    return table if labelled is None else table.with_columns(label=as_labels(from_values(labels)))
