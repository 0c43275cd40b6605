"""A collection's censuses as a sparse matrix of networks by classes."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from motifmill.census.counts import by_id, class_columns
from motifmill.census.many import most_subgraphs
from motifmill.graph.collection import Collection
from motifmill.patterns.names import captions

_LARGEST, _SUBGRAPHS_EACH, _SUBGRAPHS_IN_ALL = 7, 30_000, 1e7


class Fingerprints(NamedTuple):
    matrix: sparse.csr_array  # [network, class] counts, as floats
    networks: pl.Series  # the rows' names
    vocabulary: pl.DataFrame  # the columns: `size`, `motif`, `name`, `edges`, and any `labels`


def from_cells(chunks: Iterable[pl.DataFrame], networks: pl.Series, directed: bool) -> Fingerprints:
    """A chunk has a row for each class, with the lists `members` and `counts`."""
    classes, members, counts, lengths = [], [], [], []
    for chunk in chunks:
        classes.append(chunk.select("size", *class_columns(chunk)))
        members.append(chunk["members"].explode().drop_nulls().to_numpy().astype(np.int32))
        counts.append(chunk["counts"].explode().drop_nulls().to_numpy().astype(float))
        lengths.append(chunk["members"].list.len().to_numpy())
    met = pl.concat(classes, how="diagonal")
    vocabulary = met.unique().sort("size", *by_id(met))
    column = met.join(vocabulary.with_row_index(), on=met.columns, maintain_order="left")["index"].cast(pl.Int32)
    cells = np.concatenate(members), np.repeat(column.to_numpy(), np.concatenate(lengths))
    matrix = sparse.csr_array((np.concatenate(counts), cells), shape=(len(networks), vocabulary.height))
    named = [
        own.select("size", "motif", *captions(own["motif"], own["size"][0], directed), "^labels$")
        for own in vocabulary.partition_by("size")
    ]
    return Fingerprints(matrix, networks, pl.concat(named) if named else vocabulary.with_columns(name=None, edges=None))


def from_motifs(motifs: pl.DataFrame, networks: pl.Series, directed: bool, value: str = "count") -> Fingerprints:
    """From a collection's table `motifs`."""
    motifs = motifs.join(networks.to_frame("network").with_row_index("member"), on="network")
    lists = {"members": pl.col("member"), "counts": pl.col(value).cast(pl.Float64).fill_null(0)}
    found = from_cells([motifs.group_by("size", *class_columns(motifs)).agg(**lists)], networks, directed)
    found.matrix.eliminate_zeros()
    return found


def quick_sizes(collection: Collection) -> list[int]:
    """From 2 to the largest size whose subgraphs are few, and at least to 3, or without labels to 4."""
    room, size = max(_SUBGRAPHS_EACH * collection.count, _SUBGRAPHS_IN_ALL), 4 - collection.graph.coloured
    while size < _LARGEST and most_subgraphs(collection, size + 1).sum() <= room:
        size += 1
    return list(range(2, size + 1))
