"""A network that has been read: its nodes and edges, in memory or in a store. See docs/formats.md."""

import ast
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from motifmill.graph import csr
from motifmill.graph.network import Network, from_arcs
from motifmill.kernels.jit import Array
from motifmill.storage.folder import Folder, scratch
from motifmill.storage.tables import Chunk, Tables, as_bytes, files_for, store

_ROWS_PER_CHUNK = 2_000_000


class Graph:
    """A network that has been read and prepared. Any command takes it as its input."""

    def __init__(self, tables: Tables, network: Network | None = None) -> None:
        self.tables, self._network = tables, network
        self.known_edges: pl.DataFrame | None = None  # for a forked process, which cannot work them out
        self._lock = threading.Lock()

    @property
    def info(self) -> dict[str, Any]:
        """The numbers of nodes and edges, the fingerprint, and how the input was read."""
        return self.tables.info["graph"]

    @property
    def folder(self) -> Folder | None:
        """Its store, if it has one."""
        return self.tables.folder

    @property
    def directed(self) -> bool:
        return self.info["directed"]

    @property
    def fingerprint(self) -> str:
        return self.info["fingerprint"]

    @property
    def coloured(self) -> bool:
        return self.info["node_labels"] is not None or self.info["edge_labels"] is not None

    @property
    def nodes(self) -> pl.DataFrame:
        """`index`, `node` (the user's id), `degree` (distinct neighbours), and any `label` and `side`, by index."""
        with self._lock:
            return self.tables.table("nodes")

    @property
    def sides(self) -> Array | None:
        """Each node's side, if the input had two."""
        return self.nodes["side"].to_numpy(writable=True) if self.info.get("two_mode") else None

    @property
    def edges(self) -> pl.DataFrame:
        """`source`, `target`, and any `label`, `weight` and attributes, by the user's ids."""
        if self.known_edges is not None:
            return self.known_edges
        edges = pl.concat(self.shards())
        edges = edges if self.directed else from_first_side(edges, self.sides)
        return as_given(self.named(edges, "source", "target"), self.info, "source", "target")

    def shards(self) -> Iterator[pl.DataFrame]:
        return self.tables.frames("edges")

    def named(self, frame: pl.DataFrame, *columns: str) -> pl.DataFrame:
        """Replaces node numbers with the user's ids."""
        if not columns:
            return frame
        return frame.with_columns(self.nodes["node"].gather(frame[column]).alias(column) for column in columns)

    def named_table(self, frame: pl.DataFrame, *columns: str) -> pl.DataFrame | list[Chunk]:
        """`named`, for a result. Ids take more room than numbers, so a long table is named a chunk at a time."""
        if frame.height <= _ROWS_PER_CHUNK:
            return self.named(frame, *columns)
        return [partial(self.named, rows, *columns) for rows in frame.iter_slices(_ROWS_PER_CHUNK)]

    def network(self) -> Network:
        """The arrays that kernels read, built once."""
        labels = self.info["node_labels"]
        if self._network is None:
            node_colours = None if labels is None else colours_of(self.nodes["label"], labels)
            with self._lock:
                self._network = self._network or self._build(node_colours)
        return self._network

    def _build(self, node_colours: Array | None) -> Network:
        n, edge_labels = self.info["nodes"], self.info["edge_labels"]
        if edge_labels is not None:
            edges = pl.concat(self.shards())
            colours = colours_of(edges["label"], edge_labels) + np.uint32(1)
            return from_arcs(n, *_ends(edges), colours, self.directed, node_colours)
        m, done = self.info["pairs"], 0
        pairs = csr.Pairs(np.empty(m, np.uint32), np.empty(m, np.uint32), np.empty(m, np.uint8))
        for shard in self.shards():  # both arcs of a pair are in one shard
            found = csr.pairs_of_arcs(*_ends(shard), self.directed)
            for column, values in zip(pairs, found):
                column[done : done + len(values)] = values
            done += len(found.low)
        return Network(csr.from_pairs(n, pairs), self.directed, node_colours)

    def address(self) -> Tables:
        """What other machines need to find the graph. One that has no store gets a temporary one."""
        tables = self.tables
        with self._lock:
            if tables.folder is None:
                folder, tables.keeper = scratch()
                files = {name: store(folder, name, as_bytes(chunk)).checksum for name, chunk in files_for(tables.held)}
                tables.info, tables.folder = tables.info | {"files": files}, folder
        return Tables(tables.info, tables.folder)

    def __reduce__(self) -> tuple[Any, ...]:
        return Graph, (self.tables,), {"known_edges": self.known_edges}

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"<Graph: {kind}, {self.info['nodes']:,} nodes, {self.info['edges']:,} edges>"


def as_given(frame: pl.DataFrame, info: dict[str, Any], *columns: str) -> pl.DataFrame:
    """For Python: ids that came as tuples, which tables and stores hold as text, as tuples again."""
    if info["read"].get("ids") != "tuples":
        return frame
    ids = {text: text for column in columns for text in frame[column].unique()}
    for text in ids:
        with suppress(ValueError, SyntaxError):  # a tuple of other things than Python's literals stays text
            ids[text] = ast.literal_eval(text)
    return frame.with_columns(pl.Series(name, [ids[text] for text in frame[name]], pl.Object) for name in columns)


def colours_of(labels: pl.Series, palette: list[str]) -> Array:
    return labels.cast(pl.Enum(palette)).to_physical().to_numpy().astype(np.uint32)


def from_first_side(edges: pl.DataFrame, sides: Array | None) -> pl.DataFrame:
    """Turns undirected edges so that each side of a two-mode network has a column of its own."""
    if sides is None:
        return edges
    source, target = _ends(edges)
    turn = sides[source] > sides[target]
    return edges.with_columns(source=np.where(turn, target, source), target=np.where(turn, source, target))


def _ends(edges: pl.DataFrame) -> tuple[Array, Array]:
    return edges["source"].to_numpy(writable=True), edges["target"].to_numpy(writable=True)
