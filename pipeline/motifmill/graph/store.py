"""The graph store: Parquet shards of integer edges, a node table, and run.json. See docs/formats.md."""

import threading
from collections.abc import Iterator
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import polars as pl

from motifmill.graph import csr
from motifmill.graph.network import Network, from_arcs
from motifmill.kernels.jit import Array
from motifmill.storage.folder import Folder
from motifmill.storage.manifest import Manifest, files_of, read_file, read_table


class Graph:
    """A network that has been read and prepared. Any command takes it as its input."""

    def __init__(self, folder: Folder, manifest: Manifest, keeper: object = None) -> None:
        self.folder, self.manifest = folder, manifest
        self._keeper = keeper  # a temporary store lasts as long as this
        self._network: Network | None = None
        self._nodes: pl.DataFrame | None = None
        self._lock = threading.Lock()

    @property
    def info(self) -> dict[str, Any]:
        """The numbers of nodes and edges, the fingerprint, and how the input was read."""
        return self.manifest["graph"]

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
        """`index`, `node` (the user's id), `degree` (distinct neighbours) and any `label`, by index."""
        if self._nodes is None:
            self._nodes = read_table(self.folder, self.manifest, "nodes")
        return self._nodes

    @property
    def edges(self) -> pl.DataFrame:
        """`source`, `target` and any `label`, by the user's ids."""
        return self.named(pl.concat(self.shards()), "source", "target")

    def shards(self) -> Iterator[pl.DataFrame]:
        for name in files_of(self.manifest, "edges"):
            yield pl.read_parquet(read_file(self.folder, self.manifest, name))

    def named(self, frame: pl.DataFrame, *columns: str) -> pl.DataFrame:
        """Replaces node numbers with the user's ids."""
        return frame.with_columns(self.nodes["node"].gather(frame[column]).alias(column) for column in columns)

    def network(self) -> Network:
        """The arrays that kernels read, built once."""
        with self._lock:
            if self._network is None:
                self._network = self._build()
            return self._network

    def _build(self) -> Network:
        n, node_labels, edge_labels = self.info["nodes"], self.info["node_labels"], self.info["edge_labels"]
        node_colours = None if node_labels is None else colours_of(self.nodes["label"], node_labels)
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

    def __reduce__(self) -> tuple[Any, ...]:
        return Graph, (self.folder, self.manifest)

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"<Graph: {kind}, {self.info['nodes']:,} nodes, {self.info['edges']:,} edges>"


# The graphs that this process holds, by fingerprint, so that a worker inside it need not read them again.
HELD: WeakValueDictionary[str, Graph] = WeakValueDictionary()


def colours_of(labels: pl.Series, palette: list[str]) -> Array:
    return labels.cast(pl.Enum(palette)).to_physical().to_numpy().astype(np.uint32)


def _ends(edges: pl.DataFrame) -> tuple[Array, Array]:
    return edges["source"].to_numpy(writable=True), edges["target"].to_numpy(writable=True)
