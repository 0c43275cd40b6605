"""Graphs that another library holds or has read: igraph's and NetworkX's."""

import os
import tempfile
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from motifmill.errors import InputError
from motifmill.readers.frames import from_values
from motifmill.readers.ids import exact, tidy
from motifmill.readers.table import Table, in_memory

_TWO_SIDES = [{"False", "True"}, {"0", "1"}, {"0.0", "1.0"}]


def distinct(ids: pl.Series) -> pl.Series | None:
    """These as ids, if they tell every node apart."""
    if ids.dtype.is_float() and ((ids.abs() >= 2**53) | (ids % 1 != 0)).any():
        return None
    ids = exact(ids, "The graph")
    ids = tidy(ids) if ids.dtype == pl.String else ids
    return ids if not ids.null_count() and ids.n_unique() == ids.len() else None


def attribute(items: Any, name: str) -> pl.Series | None:
    """An attribute of igraph's vertices as ids, if there is one of this name that can serve."""
    return distinct(from_values(items[name])) if name in items.attributes() else None


def read_with_igraph(reader: Callable[[str], Any], data: bytes, origin: str, format: str) -> Any:
    """igraph reads only from a file on disk."""
    import igraph

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # about attributes for drawing, which it skips
        path = os.path.join(folder, "graph")
        with open(path, "wb") as copy:
            copy.write(data)
        try:
            return reader(path)
        except (igraph.InternalError, NotImplementedError, UnicodeError) as error:
            cause = str(error).split(": ", 1)[-1].split(" -- ")[0].strip()
            raise InputError(f"{origin} is truncated or is broken {format}: {cause}") from None


def from_igraph(graph: Any, origin: str, format: str = "igraph graph", ids: pl.Series | None = None) -> Table:
    remarks = []
    if ids is None and (ids := attribute(graph.vs, "name")) is None:
        ids = pl.int_range(graph.vcount(), dtype=pl.Int64, eager=True)
        if graph.vs.attributes():
            remarks.append("No name tells the vertices apart, so nodes are named by their places, from 0.")
    ends = np.array(graph.get_edgelist(), dtype=np.int64).reshape(-1, 2)
    attributes = {name: graph.es[name] for name in graph.es.attributes()}
    # NetworkX's word, which files keep, and igraph's own. A `type` that is not true or false may mean anything.
    marks = (graph.vs[name] for name in ("bipartite", "type") if name in graph.vs.attributes())
    sides: list[Any] = next((each for each in marks if set(map(str, each)) in _TWO_SIDES), [])
    return _table(origin, format, ids, sides, ends, attributes, directed=graph.is_directed(), remarks=remarks)


def from_networkx(graph: Any, origin: str) -> Table:
    ids = distinct(from_values(list(graph)))
    if ids is None and (ids := distinct(from_values([str(node) for node in graph]))) is None:
        raise InputError(f"{origin} has nodes that are written alike, as 1 and '1' are. Relabel them.")
    places = {node: place for place, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    ends = np.array([(places[u], places[v]) for u, v, _ in edges], dtype=np.int64).reshape(-1, 2)
    names = dict.fromkeys(name for _, _, data in edges for name in data)
    attributes = {str(name): [data.get(name) for _, _, data in edges] for name in names}
    sides = [side for _, side in graph.nodes(data="bipartite")]
    return _table(origin, "NetworkX graph", ids, sides, ends, attributes, directed=graph.is_directed())


def _table(
    origin: str,
    format: str,
    ids: pl.Series,
    sides: list[Any],
    ends: np.ndarray,
    attributes: Mapping[str, Sequence[Any]],
    **traits: Any,
) -> Table:
    columns = [ids.gather(ends[:, 0]), ids.gather(ends[:, 1]), *map(from_values, attributes.values())]
    cells = pl.DataFrame({str(place): column for place, column in enumerate(columns)})
    names = ["source", "target", *attributes]
    nodes, marks = ids.to_frame("node"), pl.Series(list(map(str, sides)), dtype=pl.String)
    if marks.n_unique() == 2 and None not in sides:
        nodes = nodes.with_columns(side=(marks == marks.max()).cast(pl.UInt8))
    return in_memory(origin, format, names, cells, unit="edge", missing=("",), ends=(0, 1), nodes=nodes, **traits)
