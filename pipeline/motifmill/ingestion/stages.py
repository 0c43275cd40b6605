"""Ingest from end to end: parse, number the ids, merge repeats, rank the nodes, write the shards.

Each stage is a set of tasks that pass their tables through a folder, so the caller holds only handles.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from motifmill.errors import InputError
from motifmill.graph.csr import MAX_PAIRS
from motifmill.ingestion import edges, ids
from motifmill.notices import counted
from motifmill.options.reading import Reading
from motifmill.readers import Source
from motifmill.storage.folder import Folder, as_json, checksum

# Runs calls, under a title for the progress bar, and returns their results in order.
Runner = Callable[[str, Iterable[Callable[[], Any]]], list[Any]]

ROWS_PER_SHARD = 4_000_000
_ID_BUCKETS = 32


def run_here(title: str, calls: Iterable[Callable[[], Any]]) -> list[Any]:
    return [call() for call in calls]


def build_store(
    source: Source, reading: Reading, store: Folder, runner: Runner
) -> tuple[dict[str, Any], dict[str, str]]:
    """Writes the tables. Returns what run.json says of the graph, and the files' checksums."""
    directed = source.directed if reading.directed is None else reading.directed
    if directed is None:
        raise InputError(
            f"{source.about['input']} does not say whether its edges have a direction, and a guess could be wrong. "
            "Add --directed or --undirected (in Python, directed=True or directed=False)."
        )
    pieces = iter(source.pieces)
    head = list(itertools.islice(pieces, 2))
    # One piece is quicker to handle than to hand over.
    work, run, id_buckets = (store / "work", runner, _ID_BUCKETS) if len(head) > 1 else (None, run_here, 1)
    pieces = itertools.chain((head.pop(0) for _ in range(len(head))), pieces)

    parsed = run("Reading", (partial(ids.parse, work, id_buckets, piece) for piece in pieces))
    rows = sum(piece.edges.rows for piece in parsed)
    dropped = sum((Counter(piece.dropped) for piece in parsed), Counter[str]())
    _require_edges(rows, source, dropped)
    numbered = run("Numbering", [partial(ids.number, work, each) for each in zip(*(piece.ids for piece in parsed))])
    offsets = [0, *itertools.accumulate(each.ids.rows for each in numbered)]
    shards = -(-rows // ROWS_PER_SHARD)
    by_piece = zip(parsed, zip(*(each.numbers for each in numbered)))
    routed = run("Sorting", [partial(edges.route, work, shards, p.edges, numbers, offsets) for p, numbers in by_piece])
    merged = run("Merging", [partial(edges.merge, work, directed, each) for each in zip(*routed)])
    linking, distinct = sum(part.rows for piece in routed for part in piece), sum(each.arcs.rows for each in merged)

    remarks = list(source.remarks)
    if reading.min_weight is not None:
        mirrored = all(each.mirrored for each in merged)
        if mirrored:
            remarks.append("Every pair is listed in both directions with the same weight, which is counted once.")
        least = reading.min_weight * (1 + mirrored)
        merged = run("Weighing", [partial(edges.threshold, work, least, each.arcs) for each in merged])
    arcs, pairs = sum(each.arcs.rows for each in merged), sum(each.pairs for each in merged)
    _require_edges(arcs, source, dropped + Counter({"joined a node to itself": rows - linking}), distinct - arcs)
    if pairs > MAX_PAIRS:
        raise InputError(f"The network has {pairs:,} linked pairs, and the limit is {MAX_PAIRS:,}.")
    if directed and arcs == 2 * pairs:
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
    (ranked,) = run("Ranking", [partial(ids.rank, work, store, *handles, declared, labels, integers)])
    write = partial(edges.write_shard, store, directed, ranked.rank, palette)
    written = run("Writing", [partial(write, i, each.arcs) for i, each in enumerate(merged)])
    if work is not None:
        work.remove()
    digest = [sum(words) % 2**64 for words in zip(*(shard.digest for shard in written))]
    info = {
        "fingerprint": checksum(as_json([directed, ranked.digest, list(map(str, digest)), palette]))[:32],
        "directed": directed,
        "nodes": ranked.nodes,
        "edges": arcs,
        "pairs": pairs,
        "mutual_pairs": arcs - pairs if directed else None,
        "node_labels": ranked.labels,
        "edge_labels": palette,
        "read": source.about,
        "rows": rows + dropped.total(),
        "dropped": {
            "loops": rows - linking,
            "repeats": linking - distinct,
            "below_min_weight": distinct - arcs,
            "rows": dict(dropped),
        },
        "remarks": remarks + ranked.remarks,
    }
    return info, {"nodes.parquet": ranked.checksum} | {shard.name: shard.checksum for shard in written}


def _require_edges(count: int, source: Source, dropped: Counter[str], light: int = 0) -> None:
    if not count:
        causes = [f"{counted(rows, 'row')} {reason}" for reason, rows in dropped.items()]
        causes += [f"all {counted(light, 'pair')} weigh less than --min-weight"] * bool(light)
        raise InputError(f"{source.about['input']} leaves no edges" + (f": {'; '.join(causes)}." if causes else "."))
