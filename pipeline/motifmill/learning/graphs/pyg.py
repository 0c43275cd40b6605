"""A collection as PyTorch Geometric's objects."""

from typing import Any

import numpy as np
import polars as pl
import torch
from torch_geometric.data import Data

from motifmill.graph.collection import Collection
from motifmill.graph.network import arcs_of
from motifmill.kernels.jit import Array
from motifmill.learning.labels import sortable


def as_data(collection: Collection, networks: pl.DataFrame, features: Array) -> list[Any]:
    """`features` has a row for each node."""
    network, info, starts = collection.network, collection.graph.info, collection.starts
    source, target, colours = arcs_of(network)
    ends, ways = np.array([source, target], np.int64), 2 - network.directed
    ends = np.hstack([ends, ends[::-1]][:ways])
    order = np.lexsort(ends[::-1])
    ends, cuts = ends[:, order], np.searchsorted(ends[0, order], starts)
    if network.node_colours is not None:
        features = np.hstack([_one_hot(network.node_colours, info["node_labels"]), features])
    kinds = None if colours is None else _one_hot(np.tile(colours, ways)[order] - 1, info["edge_labels"])
    labels = sortable(networks["label"]).rank("dense") - 1 if "label" in networks.columns else None
    ids, found = collection.graph.nodes["node"].to_list(), []
    for i, name in enumerate(networks["network"]):
        nodes, edges = slice(starts[i], starts[i + 1]), slice(cuts[i], cuts[i + 1])
        x, edge_index = torch.tensor(features[nodes], dtype=torch.float32), torch.tensor(ends[:, edges] - starts[i])
        edge_attr = None if kinds is None else torch.tensor(kinds[edges])
        y = None if labels is None else torch.tensor([labels[i]])
        found.append(Data(x, edge_index, edge_attr, y, network=name, node=ids[nodes]))
    return found


def _one_hot(colours: Array, palette: list[str]) -> Array:
    return (colours[:, None] == np.arange(len(palette))).astype(np.float32)
