"""report.html: one file that shows a run, and needs no network."""

from typing import Any, NamedTuple

import polars as pl

from motifmill.ingestion.summary import summary
from motifmill.patterns.query import read_query
from motifmill.storage.manifest import Manifest
from motifmill.storage.tables import Tables
from motifmill.views import findings
from motifmill.views.findings import ANTI_MOTIF, MOTIF, Histogram
from motifmill.views.listing import listing
from motifmill.views.methods import how_drawn, kept_by_null, loops_in_words, methods_paragraph, question
from motifmill.views.pages import render
from motifmill.views.sketch import Inks, Sketch, sketches

_MOST_BARS = 22


class Card(NamedTuple):
    row: dict[str, Any]
    sketch: Sketch
    histogram: Histogram
    carriers: dict[str, Any] | None


def render_report(result: Tables) -> bytes:
    info, motifs, replicas = result.info, result.table("motifs"), result.frames("replicas")
    graph, judged = info["graph"], findings.with_verdicts(info, motifs)
    palette, tables = Inks.of(graph), {size: judged.filter(size=size) for size in info["options"]["size"]}
    featured = findings.featured(info, judged)
    drawn = sketches(featured, graph["directed"], palette)
    rows, known = featured.to_dicts(), {_class_of(each): each for each in info.get("carriers", ())}
    carriers = [known.get(_class_of(row)) for row in rows]
    cards = list(map(Card, rows, drawn, findings.histograms(info, featured, replicas), carriers))
    sizes = []
    for size, table in tables.items():
        bars = findings.profile_classes(table.drop_nulls("profile"), _MOST_BARS if size < 6 else 2 * _MOST_BARS // 3)
        sizes.append(
            {
                "size": size,
                "subgraphs": round(sum(table["count"].to_list())),
                "sampled": "count_se" in table.columns and (table["count_se"] != 0).any(),
                "classes": table.height,
                "scored": table["profile"].count(),
                "seen": table.filter(pl.col("count") > 0).height,
                "found": {verdict: table.filter(verdict=verdict).height for verdict in (MOTIF, ANTI_MOTIF)},
                "cards": [card for card in cards if card.row["size"] == size],
                "bars": list(zip(bars.to_dicts(), sketches(bars, graph["directed"], palette))),
            }
        )
    files = {name: _file_name(str(path)) for name in ("node_labels", "nodes") if (path := info["options"].get(name))}
    page = render(
        "report.html",
        info=info | {"options": info["options"] | files},
        name=network_name(info).replace("The ", "the ", 1),
        read=summary(graph | {"read": graph["read"] | {"input": network_name(info)}}),
        palette=palette,
        sizes=sizes,
        alone=cards if findings.singled_out(info) else None,
        numbered=read_query(query).pattern.numbered if (query := info["options"].get("query")) else [],
        question=question(info),
        loops=loops_in_words(info),
        shares=findings.on_concentrations(info),
        kept=kept_by_null(info),
        how_drawn=how_drawn(info),
        methods=methods_paragraph(info),
        listing=listing(judged, graph["directed"], palette),
    )
    return page.encode()


def _class_of(row: dict[str, Any]) -> tuple[Any, ...]:
    return row["size"], row["motif"], row.get("labels")


def network_name(info: Manifest) -> str:
    """The input without its folders, since a report is passed on to others."""
    read = info["graph"]["read"]
    first = read["input"].split(", ")[0] if read.get("files") else read["input"]
    name = _file_name(first)
    return f"{name} ({read['files']:,} files in all)" if read.get("files") else name


def _file_name(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2]
