"""Merges the names that an alias table gives one entity, and finds the names that look as if they were one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from motifmill.graph.graph import Graph
from motifmill.ingestion.stages import Site, build_graph
from motifmill.ingestion.stored import source_of
from motifmill.options.reading import Reading
from motifmill.readers import Rows

_SHORTEST, _LONGEST = 7, 40  # letters in a name that may have a slip. Shorter ones differ by one letter on purpose.


def preferred_names(aliases: pl.DataFrame, nodes: pl.Series) -> dict[str, str]:
    """From each name to the one that stands for its entity: the first among the `nodes`, or else the least."""
    names = pl.concat([aliases["name"], aliases["other"]]).unique().sort()
    ends = [names.search_sorted(aliases[end]).to_numpy() for end in ("name", "other")]
    entity = connected_components(sparse.coo_array((np.ones(aliases.height), ends), (len(names),) * 2), False)[1]
    table = pl.DataFrame({"name": names, "entity": entity})
    table = table.join(nodes.to_frame("name").with_row_index(), on="name", how="left")
    table = table.sort("index", "name", nulls_last=True).select("name", first=pl.col("name").first().over("entity"))
    return dict(table.filter(pl.col("name") != pl.col("first")).rows())


def renamed(frame: pl.DataFrame, names: dict[str, str], *columns: str) -> pl.DataFrame:
    return frame.with_columns(pl.col(*columns).cast(pl.String).replace(names)) if names else frame


def merged(graph: Graph, names: dict[str, str], site: Callable[[], Site]) -> Graph:
    """With one node for each entity."""
    source, kind = source_of(graph, Reading()), graph.nodes["node"].dtype
    edges = pl.concat(piece().edges.select("source", "target") for piece in source.pieces)
    edges = renamed(edges, names, "source", "target").cast(kind)
    nodes = graph.nodes.select("node", "^side$").filter(~pl.col("node").cast(pl.String).is_in(list(names)))
    return build_graph(replace(source, pieces=[partial(Rows, edges)], nodes=nodes), Reading(), site)


def lookalikes(nodes: pl.Series, entities: pl.Series) -> pl.DataFrame:
    """`name` and `other`: any that differ only in case, accents, spaces, punctuation or leading zeros; and a node that
    is not among the `entities` with an entity that is not a node, if they differ by a slip in one letter."""
    names = pl.concat([nodes.alias("name"), entities.alias("name")]).unique(maintain_order=True).to_frame()
    plain = pl.col("name").str.normalize("NFKD").str.to_lowercase().str.replace_all(r"\p{M}", "")
    # A mark between two digits tells 1.11 from 11.1.
    plain = plain.str.replace_all(r"(^|\D)0+(\d)", "${1}${2}").str.replace_all(r"(\d)[^\p{L}\d]+(\d)", "${1}ǀ${2}")
    names = names.with_columns(form=plain.str.replace_all(r"[^\p{L}\d]", "")).filter(pl.col("form") != "")
    same = names.select(pl.col("name").first().over("form"), other="name").filter(pl.col("name") != pl.col("other"))
    is_node, is_entity = (pl.col("name").is_in(each.implode()) for each in (nodes, entities))
    slips = _less_a_letter(names.filter(~is_entity))
    slips = (
        slips.join(_less_a_letter(names.filter(~is_node)).rename({"name": "other"}), on="form")
        if slips.height
        else same
    )
    return pl.concat([same, slips.select("name", "other")]).unique().sort("name", "other")


def _less_a_letter(names: pl.DataFrame) -> pl.DataFrame:
    """Each name's form, whole and with each letter left out. Two share one if a letter is lost, changed or moved."""
    form = pl.col("form")
    names = names.filter(form.str.contains(rf"^\p{{L}}{{{_SHORTEST},{_LONGEST}}}$"))
    names = names.with_columns(at=pl.int_ranges(form.str.len_chars() + 1)).explode("at")
    return names.select("name", form=form.str.head(pl.col("at")) + form.str.slice(pl.col("at") + 1))
