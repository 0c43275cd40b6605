"""NetworkX's and igraph's graphs, from a table with `node` and one with `source` and `target`."""

from typing import Any

import polars as pl


def as_networkx(nodes: pl.DataFrame, edges: pl.DataFrame, directed: bool) -> Any:
    import networkx

    graph = networkx.DiGraph() if directed else networkx.Graph()
    graph.add_nodes_from(zip(nodes["node"], _attributes(nodes, "node")))
    graph.add_edges_from(zip(edges["source"], edges["target"], _attributes(edges, "source", "target")))
    return graph


def as_igraph(nodes: pl.DataFrame, edges: pl.DataFrame, directed: bool) -> Any:
    """The ids are the vertices' `name`."""
    import igraph

    place = {node: i for i, node in enumerate(nodes["node"])}
    return igraph.Graph(
        n=nodes.height,
        edges=[(place[u], place[v]) for u, v in zip(edges["source"], edges["target"])],
        directed=directed,
        vertex_attrs=nodes.drop("node").to_dict(as_series=False) | {"name": list(place)},
        edge_attrs=edges.drop("source", "target").to_dict(as_series=False),
    )


def _attributes(table: pl.DataFrame, *keys: str) -> list[dict[str, Any]]:
    """A missing value is no attribute, as GraphML has none."""
    rows = table.iter_rows(named=True)
    return [{name: value for name, value in row.items() if value is not None and name not in keys} for row in rows]
