"""From users' ids to node numbers. Ids meet in buckets by their hash, so no task sees all rows."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from motifmill.errors import InputError
from motifmill.graph.csr import MAX_NODES
from motifmill.ingestion.distinct import as_integers, distinct
from motifmill.ingestion.edges import NO_LABEL, ends_of, starts_pair
from motifmill.ingestion.hashes import bucket, hash_text, text_buffers
from motifmill.kernels.jit import Array
from motifmill.notices import counted
from motifmill.readers.damage import check_hubs, check_ids
from motifmill.readers.ids import Repair, find_repair
from motifmill.readers.source import Piece, Rows
from motifmill.storage.folder import Folder, as_parquet
from motifmill.storage.spill import Spilled, cut, deal, gather, spill
from motifmill.storage.tables import Chunk, store

_SOURCE, _TARGET = 1, 2  # bits for the columns that an id stands in


class Parsed(NamedTuple):
    edges: Spilled  # source and target as places in the piece's own list of ids
    ids: list[Spilled]  # that list, by bucket
    integers: bool
    dropped: Mapping[str, int]


class Numbered(NamedTuple):
    ids: Spilled  # the bucket's distinct ids
    numbers: list[Spilled]  # per piece, the place of each of its ids among those


class NodeTable(NamedTuple):
    rank: Spilled  # the final number of each provisional one
    nodes: int
    labels: list[str] | None
    digests: list[str]  # and, if nodes went for their weights, the one that they would have given
    chunk: Chunk  # the node table
    two_mode: bool
    remarks: list[str]


def parse(work: Folder | None, buckets: int, piece: Piece) -> Parsed:
    edges, dropped = piece()
    source, target = edges["source"], edges["target"]
    integers = source.dtype == target.dtype != pl.UInt64 and source.dtype.is_integer()
    if source.dtype != target.dtype:
        source, target = source.cast(pl.String), target.cast(pl.String)
    ids, places = distinct(pl.concat([source, target]))
    by_bucket = [_listed(ids, places[: edges.height], places[edges.height :])]
    if buckets > 1:
        by_bucket, order = deal(by_bucket[0], bucket(hash_text(ids), buckets), buckets)
        moved = np.empty(len(order), np.uint32)
        moved[order] = np.arange(len(order), dtype=np.uint32)
        places = moved[places]
    edges = edges.with_columns(source=places[: edges.height], target=places[edges.height :])
    handles = spill(work, [edges, *by_bucket])
    return Parsed(handles[0], handles[1:], integers or edges.is_empty(), dict(dropped))


def _listed(ids: pl.Series, sources: Array, targets: Array) -> pl.DataFrame:
    columns = np.zeros((2, len(ids)), np.uint8)
    columns[0, sources], columns[1, targets] = _SOURCE, _TARGET
    return pl.DataFrame({"node": ids, "columns": columns[0] | columns[1]})


def number(work: Folder | None, pieces: Sequence[Spilled]) -> Numbered:
    ids = gather(pieces)
    places = np.arange(ids.height, dtype=np.uint32)
    if len(pieces) > 1:
        (nodes, places), columns = distinct(ids["node"]), ids["columns"].to_numpy()
        ids = _listed(nodes, places[columns != _TARGET], places[columns != _SOURCE])
    handles = spill(work, [ids, *cut(pl.DataFrame({"number": places}), [piece.rows for piece in pieces])])
    return Numbered(handles[0], handles[1:])


def repair_for(ids: Sequence[Spilled], missing: tuple[str, ...]) -> Repair | None:
    return find_repair(gather(ids)["node"], missing)


def repaired(repair: Repair, piece: Parsed) -> Rows:
    """A piece that was parsed, with its ids mended."""
    ids, edges = repair.apply(gather(piece.ids)["node"]), piece.edges.get()
    edges = edges.with_columns(source=ids[edges["source"]], target=ids[edges["target"]])
    whole = edges.drop_nulls(["source", "target"])
    return Rows(whole, Counter(piece.dropped) + Counter({"lacked an endpoint": edges.height - whole.height}))


def rank(
    work: Folder | None,
    folder: Folder | None,
    sought: bool,
    ids: Sequence[Spilled],
    arcs: Sequence[Spilled],
    declared: pl.DataFrame | None,
    labels: pl.DataFrame | None,
    integers: bool,
    written: bool,
    placeholders: bool,
    weighed: bool,
) -> NodeTable:
    """Orders the nodes by falling degree, then by id, and writes the node table.

    Where sides are `sought`, two columns that share no id give them. Ids that were `written` as text may be
    damaged, and some may be `placeholders`. If the edges were `weighed`, a node that has lost them all goes too.
    """
    nodes = gather(ids)
    apart = sought and nodes.height > 0 and nodes["columns"].to_numpy().max() < _SOURCE | _TARGET
    if declared is not None:
        alone = declared.select(pl.col("node").cast(pl.String)).unique().join(nodes, on="node", how="anti")
        nodes = pl.concat([nodes, alone], how="diagonal")
    if nodes.height > MAX_NODES:
        raise InputError(f"The network has {nodes.height:,} nodes, and the limit is {MAX_NODES:,}.")
    remarks = [] if integers else check_ids(nodes["node"], written)
    if integers and nodes.height > 100 and (repair := find_repair(nodes["node"], ())):
        remarks.append(
            f"The id {repair.missing[0]} is a node. If it stands for none, give --missing {repair.missing[0]}."
        )
    degree = np.zeros(nodes.height, np.int64)
    for handle in arcs:
        keys = handle.get()["key"].to_numpy()
        for end in ends_of(pl.Series(keys).filter(starts_pair(keys)).to_numpy()):
            np.add.at(degree, end, 1)
    if placeholders:
        check_hubs(nodes["node"], degree, nodes["columns"].to_numpy() != _SOURCE | _TARGET)
    nodes = nodes.with_columns(degree=degree).with_row_index("provisional")
    numbers = as_integers(nodes["node"]) if nodes.height > 1000 else None
    if numbers is not None and numbers.is_between(0, 2**32 - 1).all():  # the same order, much sooner
        nodes = nodes[np.argsort(numbers.to_numpy() - (degree << 32))].with_row_index("index")
    else:
        nodes = nodes.sort(-pl.col("degree") * 2**20 + pl.col("node").str.len_bytes(), "node").with_row_index("index")
    final = np.empty(nodes.height, np.uint32)
    final[nodes["provisional"].to_numpy()] = nodes["index"].to_numpy()
    sides = (nodes["columns"] == _TARGET).fill_null(False).cast(pl.UInt8) if apart else None
    if declared is not None and "side" in declared.columns and not declared["side"].has_nulls():
        sides = nodes["node"].is_in(declared.filter(side=1)["node"].cast(pl.String).implode()).cast(pl.UInt8)
    nodes = nodes.select("index", "node", pl.col("degree").cast(pl.UInt32))
    if labels is not None:
        nodes = _labelled(nodes, labels, remarks)
    digests = [_digest(nodes, integers)]
    if weighed and declared is None and (linked := int(np.count_nonzero(degree))) < nodes.height:
        nodes, sides = nodes.head(linked), None if sides is None else sides.head(linked)
        digests.insert(0, _digest(nodes, integers))
    if integers:
        nodes = nodes.with_columns(pl.col("node").cast(pl.Int64))
    if sides is not None:
        nodes = nodes.with_columns(side=sides)
    chunk = nodes if folder is None else store(folder, "nodes.parquet", as_parquet(nodes))
    palette = None if labels is None else nodes["label"].unique().sort().to_list()
    (ranks,) = spill(work, [pl.DataFrame({"rank": final})])
    return NodeTable(ranks, nodes.height, palette, digests, chunk, sides is not None, remarks)


def _digest(nodes: pl.DataFrame, integers: bool) -> str:
    digest = hashlib.sha256()
    for column in nodes.select(pl.col(pl.String)):
        for buffer in text_buffers(column):
            digest.update(buffer.data)
    digest.update(b"integers" if integers else b"text")
    return digest.hexdigest()


def _labelled(nodes: pl.DataFrame, labels: pl.DataFrame, remarks: list[str]) -> pl.DataFrame:
    labels = labels.select(pl.col("node", "label").cast(pl.String)).drop_nulls()
    nodes = nodes.join(labels, on="node", how="left", maintain_order="left", validate="1:1")
    missing = nodes.filter(pl.col("label").is_null())["node"]
    if len(missing) == nodes.height:
        example = f", such as {labels['node'].min()!r}," if labels.height else ""
        raise InputError(
            f"None of the labelled nodes{example} is in the network, whose ids look like {missing[0]!r}. "
            "The table of labels needs the same ids in its first column."
        )
    if len(missing):
        remarks.append(
            f"The label {NO_LABEL} stands for none at {counted(len(missing), 'node')}, such as {missing[0]!r}."
        )
    return nodes.with_columns(pl.col("label").fill_null(NO_LABEL))
