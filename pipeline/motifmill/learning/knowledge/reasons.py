"""For each pair, the known link that it most resembles, and in what."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from motifmill.kernels.jit import Array
from motifmill.learning.knowledge.resemblance import best_partners, by_second
from motifmill.learning.knowledge.similarities import OVERALL, Similarity, mean
from motifmill.learning.links.view import View
from motifmill.learning.models import Settings
from motifmill.learning.products import compact

_SIMILARITIES, _TERMS = 2, 3  # that are named for each end
_CELLS, _AT_ONCE = 1 << 22, 20_000
_UNLIKE = -1.2  # so that a link with both ends alike goes before any other
_ITSELF = 1.001  # so that a node goes before another with the same facts


class Reasons(NamedTuple):
    links: Array  # [pair, 2]
    resemblance: Array  # the mean of the two ends' overall similarity, or 0 if no link is at all like the pair


def arcs(view: View, either_way: bool = False) -> sparse.csr_array:
    """Among the network's own nodes."""
    matrix = compact(sparse.coo_array((np.ones(view.edge_count), view.edges.T), (view.own, view.own)))
    return compact((matrix + matrix.T).sign()) if either_way or not view.directed else matrix


def most_resembled(overall: Similarity, links: sparse.csr_array, pairs: Array, settings: Settings) -> Reasons:
    """A node is wholly like itself. So a pair that is linked resembles itself."""

    def cosines(nodes: Array) -> Array:
        found, own = overall.columns(nodes), nodes < overall.own
        found[found <= 0] = _UNLIKE
        found[nodes[own], np.flatnonzero(own)] = _ITSELF
        return found

    found, step = np.zeros_like(pairs), max(1, _CELLS // overall.own)
    with settings.stage("Finding reasons", len(pairs)) as progress:
        for nodes, groups in by_second(pairs):
            of_y, rows = cosines(nodes), np.concatenate(groups)
            best, column = best_partners(links, of_y), np.searchsorted(nodes, pairs[:, 1][rows])
            for first in range(0, len(rows), step):
                part, at = rows[first : first + step], column[first : first + step]
                firsts, place = np.unique(pairs[part, 0], return_inverse=True)
                totals = cosines(firsts).T[place] + best.T[at]
                p = totals.argmax(1)
                partners = links[p]  # and among them, the one that gave the best
                owner = np.repeat(np.arange(len(p)), np.diff(partners.indptr))
                order = np.lexsort((-of_y[partners.indices, at[owner]], owner))
                found[part] = np.column_stack([p, partners.indices[order[partners.indptr[:-1]]]])
                progress.advance(len(part))
    alike = np.where(
        found == pairs, 1, np.column_stack([overall.between(np.column_stack(each)) for each in zip(pairs.T, found.T)])
    )
    return Reasons(found, np.where((alike > 0).all(1), alike.mean(1), 0))


def _shared(similarities: list[Similarity], twos: Array) -> pl.Series:
    """For each two nodes, the similarities in which they are likest, each with its weightiest terms in common."""
    cells = []
    for each in similarities:
        both = (each.vectors[twos[:, 0]] * each.vectors[twos[:, 1]]).tocoo()
        terms = pl.DataFrame({"row": both.row.astype(np.int64), "column": both.col, "weight": both.data}).filter(
            pl.col("weight") > 0
        )
        terms = (
            terms.sort("row", -pl.col("weight"), "column")
            .group_by("row")
            .agg(pl.col("weight").sum(), pl.col("column").head(_TERMS))
        )
        assert each.terms is not None
        named = terms.explode("column").with_columns(term=each.terms.gather(terms["column"].explode()))
        named = named.group_by("row").agg(pl.col("weight").first(), pl.col("term").str.join(", "))
        cells.append(named.select("row", "weight", text=pl.lit(f"{each.name} (") + pl.col("term") + ")"))
    said = (
        pl.concat(cells)
        .sort(-pl.col("weight"), "text")
        .group_by("row")
        .agg(pl.col("text").head(_SIMILARITIES).str.join(" and "))
    )
    return pl.DataFrame({"row": np.arange(len(twos))}).join(said, on="row", how="left", maintain_order="left")["text"]


def reasons(
    similarities: list[Similarity], view: View, pairs: Array, ids: pl.Series, settings: Settings
) -> pl.DataFrame:
    """The columns `like_source`, `like_target`, `resemblance` and `reason`. They are null where there is none."""
    links, resemblance = most_resembled(mean(OVERALL, similarities), arcs(view), pairs, settings)
    twos, place = np.unique(np.column_stack([pairs.ravel(), links.ravel()]), axis=0, return_inverse=True)
    shared = pl.concat(
        _shared(similarities, twos[first : first + _AT_ONCE]) for first in range(0, max(len(twos), 1), _AT_ONCE)
    )
    said = pl.DataFrame({"node": ids.gather(twos[:, 0]), "other": ids.gather(twos[:, 1]), "shared": shared})
    said = said.select(
        pl.when(pl.col("node") != pl.col("other")).then(pl.format("{} is like {} in {}", *said.columns))
    ).to_series()
    reason = pl.concat_str(said.gather(place[::2]), said.gather(place[1::2]), separator="; ", ignore_nulls=True)
    table = pl.DataFrame(
        {"like_source": ids.gather(links[:, 0]), "like_target": ids.gather(links[:, 1]), "resemblance": resemblance}
    )
    table = table.with_columns(reason=reason.replace("", "It is a known link"))
    return table.select(pl.when(pl.Series((resemblance > 0) & view.possible(pairs))).then(pl.all()))
