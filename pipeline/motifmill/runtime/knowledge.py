"""Reads a job's facts and texts, and matches them to its nodes."""

from typing import Any, NamedTuple

import polars as pl

from motifmill.errors import InputError
from motifmill.graph.graph import Graph
from motifmill.ingestion.entities import lookalikes, renamed
from motifmill.ingestion.facts import TRIPLE, read_facts, read_texts
from motifmill.learning.knowledge.knowledge import Knowledge
from motifmill.notices import counted, log
from motifmill.storage.folder import checksum

_MOST_COVERED, _MOST_LINKED = 0.5, 0.8  # of the edges by a relation, and of a relation's facts by the edges


class Informed(NamedTuple):
    knowledge: Knowledge
    lookalikes: pl.DataFrame
    content: dict[str, str]  # stands in the job's identity for the options
    remarks: list[str]


def informed(graph: Graph, ids: pl.Series, facts: Any, texts: Any, names: dict[str, str]) -> Informed:
    """`ids` are the graph's nodes and then the strangers. `names` leads from aliases to their entities."""
    ids, remarks, content = ids.cast(pl.String), list[str](), {}
    nodes, spellings = ids.head(graph.info["nodes"]), pl.concat([ids, pl.Series(list(names), dtype=pl.String)])
    triples, described = (pl.DataFrame(schema=dict.fromkeys(each, pl.String)) for each in (TRIPLE, ("node", "text")))
    if facts is not None:
        triples = renamed(read_facts(facts, spellings, remarks), names, "head", "tail").unique()
        content["facts"] = _digest(triples)
        triples = _without_links(triples, graph, remarks)
        sizes = f"{counted(triples.height, 'fact')} in {counted(triples['relation'].n_unique(), 'relation')}"
        _require_some("--facts", sizes, pl.concat([triples["head"], triples["tail"]]), nodes, remarks)
    if texts is not None:
        described = renamed(read_texts(texts, spellings), names, "node").unique()
        content["texts"] = _digest(described)
        _require_some("--texts", counted(described.height, "text"), described["node"], nodes, remarks)
    knowledge = Knowledge.of(triples, described, ids)
    if (alike := lookalikes(ids, knowledge.entities)).height:
        name, other = alike.row(0)
        remarks.append(
            f"The table `lookalikes` has {counted(alike.height, 'pair')} of nearly identical names, such as {name!r} "
            f"and {other!r}. They were kept apart. Give those that are one entity to --aliases."
        )
    if len(unknown := ids.tail(len(ids) - len(nodes)).filter(knowledge.of_node[len(nodes) :] < 0)):
        remarks.append(
            f"Nothing is known of {counted(len(unknown), 'node')}, such as {unknown[0]!r}: no link, fact or text. "
            "Their scores rest on the other end alone."
        )
    return Informed(knowledge, alike, content, remarks)


def _digest(rows: pl.DataFrame) -> str:
    return f"the rows with checksum {checksum(rows.sort(pl.all()).write_csv().encode())[:16]}"


def _require_some(option: str, read: str, named: pl.Series, nodes: pl.Series, remarks: list[str]) -> None:
    if not (covered := int(nodes.is_in(named.unique().implode()).sum())):
        example = f", such as {named.min()!r}," if len(named) else ""
        mend = f"Spell them alike, or give --aliases. {' '.join(remarks)}".strip()
        raise InputError(f"None of the ids in {option}{example} is a node, and those look like {nodes[0]!r}. {mend}")
    log.info(f"{option}: {read}, on {covered:,} of the {counted(len(nodes), 'node')}.")


def _without_links(triples: pl.DataFrame, graph: Graph, remarks: list[str]) -> pl.DataFrame:
    """A relation that restates the network would tell the model the links that are hidden from it."""
    edges = graph.named(pl.concat(graph.shards()).select("source", "target"), "source", "target").cast(pl.String)
    ends = [pl.min_horizontal("head", "tail").alias("low"), pl.max_horizontal("head", "tail").alias("high")]
    edges = edges.select(head="source", tail="target").select(ends).unique().with_columns(linked=True)
    inner = pl.all_horizontal(pl.col("head", "tail").is_in(graph.nodes["node"].cast(pl.String).implode()))
    among = triples.filter(inner).select("relation", *ends).unique().join(edges, on=["low", "high"], how="left")
    counts = among.group_by("relation").agg(pl.len(), pl.col("linked").count())
    copies = counts.filter(
        pl.col("linked") >= pl.min_horizontal(_MOST_COVERED * edges.height, _MOST_LINKED * pl.col("len"))
    )
    if copies.height:
        remarks.append(
            f"The facts of {', '.join(map(repr, copies['relation'].sort()[:5]))} between the network's nodes mostly "
            "repeat its links. They were left out, since they would give away those that are hidden for learning."
        )
    return triples.filter(~(inner & pl.col("relation").is_in(copies["relation"].implode())))
