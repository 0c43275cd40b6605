"""Pajek's networks (.net) and projects (.paj).

igraph's reader will not do: it stops at an empty line or a project's first section, and gives a network with both
*Arcs and *Edges the direction of the last.
"""

import polars as pl

from motifmill.errors import InputError
from motifmill.options.reading import Reading
from motifmill.readers.files import File
from motifmill.readers.graphs import distinct
from motifmill.readers.matrices import numbers_for
from motifmill.readers.table import Table, in_memory
from motifmill.readers.text.blocks import all_blocks
from motifmill.readers.text.dialect import SPACES, Dialect
from motifmill.readers.text.fields import FIELDS, split_blocks


def read(file: File, reading: Reading) -> Table:
    rows = split_blocks(all_blocks(file, reading.encoding), Dialect(SPACES))
    networks: list[list[pl.DataFrame]] = [[]]  # each *Vertices and its links. Partitions have a *Vertices too.
    for section in rows.with_columns(at=FIELDS.first().str.starts_with("*").cum_sum()).partition_by("at"):
        if (keyword := section["fields"][0][0].lower()) == "*vertices":
            networks.append([section])
        elif keyword in ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix"):
            networks[-1].append(section)
    if len(networks := [each for each in networks[1:] if len(each) > 1]) > 1:
        raise InputError(f"{file.shown} holds {len(networks)} networks. Save the one to analyse as a .net file.")
    sizes = networks[0][0]["fields"][0][1:3].cast(pl.UInt64, strict=False).to_list() if networks else []
    if not sizes or None in sizes:
        raise InputError(f"{file.shown} lacks `*Vertices n` above *Arcs, *Edges or *Matrix. It may be truncated.")
    (vertices, *links), size, first_mode = networks[0], int(sizes[0]), int(sum(sizes[1:]))
    numbers, label = numbers_for(size, 1, file.shown), FIELDS.get(1, null_on_oob=True)
    vertices = vertices[1:].with_columns(number=FIELDS.first(), label=label)
    labels = numbers.cast(pl.String).scatter(
        _places(vertices, "number", size, file), vertices["label"].fill_null(vertices["number"])
    )
    named = distinct(labels.to_list()) if vertices["label"].count() else numbers
    ids = numbers if named is None else named
    edges = pl.concat(_links(section, size, first_mode, file) for section in links)
    edges = edges.with_columns(ids[_places(edges, end, size, file)].alias(end) for end in ("source", "target"))
    nodes = ids.to_frame("node")
    if 0 < first_mode < size:  # its edges have the direction that is asked for, and then run as they are written
        nodes = nodes.with_columns(side=(numbers > first_mode).cast(pl.UInt8))
        edges = edges.with_columns(type=pl.lit("Directed")) if reading.directed else edges
    remarks = ["Some vertices share a label, so nodes are named by their numbers."] * (named is None)
    traits = {"unit": "line", "typed": True, "ends": (0, 1), "mixed": True, "nodes": nodes, "remarks": remarks}
    directed = "Directed" in edges["type"]
    return in_memory(file.shown, "Pajek", edges.columns[:-1], edges, directed=directed, **traits)


def _links(section: pl.DataFrame, size: int, first_mode: int, file: File) -> pl.DataFrame:
    keyword, *more = section["fields"][0]
    # A network of several relations heads each with its number and name, *Arcs :2 "advice", or starts a row with 2:.
    keyword, marked = keyword.lower(), FIELDS.first().str.ends_with(":")
    headed = pl.lit(more[-1].lstrip(":") if more and more[0].startswith(":") else None, pl.String)
    relation = pl.when(marked).then(FIELDS.first().str.head(-1)).otherwise(headed)
    rows = section[1:].with_columns(relation=relation, fields=FIELDS.slice(marked.cast(pl.Int64)))
    rows = rows.with_columns(source=FIELDS.first(), target=FIELDS.get(1, null_on_oob=True), weight=pl.lit("1"))
    if keyword == "*matrix":
        rows, at, width = rows.explode("fields"), pl.int_range(pl.len(), dtype=pl.Int64), size - first_mode
        if rows.height != (first_mode or size) * width:
            raise InputError(
                f"{file.shown}: its *Matrix has {rows.height} entries, not {first_mode or size} × {width}."
            )
        rows = rows.with_columns(source=at // width + 1, target=at % width + 1 + first_mode, weight="fields")
        rows = rows.filter(pl.col("weight").cast(pl.Float64, strict=False).ne_missing(0))
    elif keyword.endswith("list"):
        rows = rows.drop_nulls("target").with_columns(target=FIELDS.slice(1)).explode("target")
    else:
        rows = rows.with_columns(weight=FIELDS.get(2, null_on_oob=True).str.extract(r"^([-+.0-9].*)").fill_null("1"))
    undirected = keyword.startswith("*edges") or (keyword == "*matrix" and first_mode)
    kind = pl.lit("Undirected" if undirected else "Directed").alias("type")
    return rows.select(pl.col("source", "target").cast(pl.String), "weight", "relation", kind, "line")


def _places(rows: pl.DataFrame, column: str, size: int, file: File) -> pl.Series:
    """Vertex numbers, counted from 0. Pajek writes a hidden link with a negative number."""
    numbers = rows[column].cast(pl.Int64, strict=False).abs()
    for line, found in rows.filter(~numbers.is_between(1, size).fill_null(False))[:1, ["line", column]].rows():
        raise InputError(f"{file.shown}, line {line}: a vertex is from 1 to {size}, and not {found or 'missing'}.")
    return numbers - 1
