"""Ingest from end to end: parse, number the ids, merge repeats, rank the nodes, write the shards.

Each stage is a set of tasks that pass their tables through a folder, so the caller holds only handles. A small
input goes through the same stages in memory, in the calling thread.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from motifmill.errors import InputError
from motifmill.graph.csr import MAX_PAIRS
from motifmill.graph.graph import Graph
from motifmill.ingestion import edges, ids
from motifmill.notices import counted
from motifmill.options.reading import Reading
from motifmill.readers import Rows, Source
from motifmill.readers.damage import twins
from motifmill.readers.source import Piece
from motifmill.storage.folder import Folder, as_json, checksum
from motifmill.storage.tables import StoredFile, Tables

# Runs calls, under a title for the progress bar, and returns their results in order.
Runner = Callable[[str, Iterable[Callable[[], Any]]], list[Any]]

ROWS_PER_SHARD = 4_000_000
ROWS_IN_MEMORY = 6_000_000  # up to here, handing the rows to workers costs more than it saves
_ID_BUCKETS = 32


class Site(NamedTuple):
    """Where a large input is ingested."""

    folder: Folder | None
    run: Runner
    keeper: object = None  # a temporary folder lasts as long as this


def run_here(title: str, calls: Iterable[Callable[[], Any]]) -> list[Any]:
    return [call() for call in calls]


def build_graph(source: Source, reading: Reading, site: Callable[[], Site]) -> Graph:
    directed = source.directed if reading.directed is None else reading.directed
    if directed is None:
        raise InputError(
            f"{source.about['input']} does not say whether its edges have a direction, and a guess could be wrong. "
            "Add --directed or --undirected (in Python, directed=True or directed=False)."
        )
    pieces, small = _pieces(source)
    folder, run, keeper = Site(None, run_here) if small else site()
    work, id_buckets = (None, 1) if folder is None else (folder / "work", _ID_BUCKETS)

    def numbering(pieces: Iterable[Piece]) -> tuple[list[ids.Parsed], list[ids.Numbered]]:
        parsed = run("Reading", (partial(ids.parse, work, id_buckets, piece) for piece in pieces))
        lists = zip(*(piece.ids for piece in parsed))
        return parsed, run("Numbering", [partial(ids.number, work, each) for each in lists])

    parsed, numbered = numbering(pieces)
    # What -1 or 7.0 means depends on all the other ids, so it is settled only now.
    checks = [partial(ids.repair_for, [each.ids for each in numbered], reading.missing)]
    if source.written and (repair := run("Checking", checks)[0]):
        parsed, numbered = numbering(partial(ids.repaired, repair, piece) for piece in parsed)
    rows = sum(piece.edges.rows for piece in parsed)
    dropped = sum((Counter(piece.dropped) for piece in parsed), Counter[str]())
    _require_edges(rows, source, dropped, 0, 0)
    offsets = [0, *itertools.accumulate(each.ids.rows for each in numbered)]
    shards = 1 if small else max(1, -(-rows // ROWS_PER_SHARD))
    by_piece = zip(parsed, zip(*(each.numbers for each in numbered)))
    routed = run("Sorting", [partial(edges.route, work, shards, p.edges, numbers, offsets) for p, numbers in by_piece])
    linking, buckets = sum(part.rows for piece in routed for part in piece), list(zip(*routed))

    remarks, share = list(source.remarks), 1.0
    weighed = not directed and reading.weight is not None and linking
    if weighed and all(run("Weighing", [partial(edges.is_mirrored, each) for each in buckets])):
        remarks.append("Every pair is listed in both directions with the same weight, which is counted once.")
        share = 0.5
    merged = run("Merging", [partial(edges.merge, work, directed, reading.min_weight, share, each) for each in buckets])
    arcs, pairs, light = (sum(each) for each in zip(*((one.arcs.rows, one.pairs, one.light) for one in merged)))
    _require_edges(arcs, source, dropped, rows - linking, light)
    if pairs > MAX_PAIRS:
        raise InputError(f"The network has {pairs:,} linked pairs, and the limit is {MAX_PAIRS:,}.")
    if directed and arcs == 2 * pairs > 0:
        remarks.append("Every edge runs in both directions. If the network has no direction, use --undirected.")
    palette = sorted(set().union(*(each.labels for each in merged))) or None
    if mixed := sum(each.mixed for each in merged):
        remarks.append(
            f"Where an edge's rows differ in their label, it takes them all, as in a+b: {counted(mixed, 'edge')}."
        )
    if palette and edges.NO_LABEL in palette:
        remarks.append(f"Edges with no label count as {edges.NO_LABEL}.")

    declared, labels = source.nodes, source.labels
    if labels is None and declared is not None and "label" in declared.columns:
        labels = declared
    integers = all(piece.integers for piece in parsed) and (declared is None or declared["node"].dtype.is_integer())
    handles = [each.ids for each in numbered], [each.arcs for each in merged]
    sought, doubts = not directed or bool(source.two_mode), (source.written, source.written and not reading.missing)
    rank = partial(ids.rank, work, folder, sought, *handles, declared, labels, integers, *doubts)
    (ranked,) = run("Ranking", [partial(rank, weighed=reading.min_weight is not None)])
    for kind, found in (("edge labels", palette), ("node labels", ranked.labels)):
        remarks += twins(pl.Series(found), kind) if found else []
    textual = set().union(*(each.textual for each in merged))
    write = partial(edges.write_shard, folder, directed, ranked.rank, palette, textual)
    written = run("Writing", [partial(write, i, each.arcs) for i, each in enumerate(merged)])
    if work is not None:
        work.remove()
    digest = [sum(words) % 2**64 for words in zip(*(shard.digest for shard in written))]
    filters = {"where": list(reading.where), "min_weight": reading.min_weight}  # for the methods of any run on it
    prints = [checksum(as_json([directed, each, list(map(str, digest)), palette]))[:32] for each in ranked.digests]
    info = {
        "fingerprint": prints[0],
        "former_fingerprint": prints[-1],  # motifmill 0.1 kept those nodes, and its folders hold the same jobs
        "directed": directed,
        "nodes": ranked.nodes,
        "edges": arcs,
        "pairs": pairs,
        "mutual_pairs": arcs - pairs if directed else None,
        "node_labels": ranked.labels,
        "edge_labels": palette,
        "two_mode": (source.two_mode or "columns") if ranked.two_mode else None,
        "values": f"{values % 2**64:x}" if (values := sum(shard.values for shard in written)) else None,
        "read": source.about | {name: value for name, value in filters.items() if value not in (None, [])},
        "rows": rows + dropped.total(),
        "dropped": {
            "loops": rows - linking,
            "repeats": linking - arcs - light,
            "below_min_weight": light,
            "rows": dict(dropped),
        },
        "remarks": remarks + ranked.remarks,
    }
    manifest, chunks = {"command": "ingest", "graph": info}, [shard.chunk for shard in written]
    if folder is None:
        return Graph(Tables(manifest, None, {"nodes": ranked.chunk, "edges": chunks}))
    files = {chunk.name: chunk.checksum for chunk in (ranked.chunk, *chunks) if isinstance(chunk, StoredFile)}
    return Graph(Tables(manifest | {"files": files}, folder, keeper=keeper))


def _pieces(source: Source) -> tuple[Iterable[Piece], bool]:
    """Parses the first pieces, and says whether they were all. If so, they become one."""
    pieces, taken, rows = iter(source.pieces), list[Rows](), 0
    while (piece := next(pieces, None)) is not None and rows < ROWS_IN_MEMORY:
        taken.append(piece())
        rows += taken[-1].edges.height
    if piece is not None:
        return itertools.chain((partial(Rows, *each) for each in taken), [piece], pieces), False
    frames = [each.edges for each in taken] or [pl.DataFrame(schema={"source": pl.Int64, "target": pl.Int64})]
    dropped = sum((Counter(each.dropped) for each in taken), Counter[str]())
    frames = [each for each in frames if each.height] or frames
    if len({each["source"].dtype for each in frames}) > 1:
        frames = [each.cast({"source": pl.String, "target": pl.String}) for each in frames]
    return [partial(Rows, pl.concat(frames, how="diagonal_relaxed"), dropped)], True


def _require_edges(count: int, source: Source, dropped: Counter[str], loops: int, light: int) -> None:
    """A graph may have no edges. It is refused if a filter took them all, which is most likely a slip."""
    if not count and (dropped or light or not source.may_be_empty):
        causes = [f"{counted(rows, 'row')} {reason}" for reason, rows in dropped.items()]
        causes += [f"{counted(loops, 'row')} joined a node to itself"] * bool(loops)
        causes += [f"all {counted(light, 'pair')} weigh less than --min-weight"] * bool(light)
        raise InputError(f"{source.about['input']} leaves no edges" + (f": {'; '.join(causes)}." if causes else "."))
