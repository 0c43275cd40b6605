"""Pajek's networks (.net) and projects (.paj).

igraph's reader will not do: it stops at an empty line or a project's first section, and gives a network with both
*Arcs and *Edges the direction of the last.
"""

import polars as pl

from motifmill.errors import InputError
from motifmill.options.reading import Reading
from motifmill.readers.files import File
from motifmill.readers.graphs import distinct
from motifmill.readers.matrices import check_size
from motifmill.readers.table import EmptyInput, Table, in_memory
from motifmill.readers.text.blocks import all_blocks
from motifmill.readers.text.fields import FIELDS, SPACES, Dialect, split_blocks

_LINKS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
Section = tuple[list[str], pl.DataFrame]  # the words of its heading, and its rows


def read(file: File, reading: Reading) -> Table:
    rows = split_blocks(all_blocks(file, reading.encoding), Dialect(SPACES, "%#"))
    (heading, vertices), *links = _network(_sections(rows), file)
    if not all(word.isdecimal() for word in heading[1:3]) or len(heading) < 2:
        raise InputError(f"{file.shown}: *Vertices must be followed by their number.")
    size = int(heading[1])
    first_mode = int(heading[2]) if len(heading) > 2 else 0
    check_size(size, file.shown)
    numbers = pl.int_range(1, size + 1, dtype=pl.Int64, eager=True)
    ids, remarks = _ids(vertices, numbers, file)
    edges = pl.concat(_links(words, rows, size, first_mode, file) for words, rows in links)
    if edges.is_empty():
        raise EmptyInput(f"{file.shown} has no edges.")
    edges = edges.with_columns(ids.gather(_places(edges, end, size, file)).alias(end) for end in ("source", "target"))
    nodes = ids.to_frame("node")
    if 0 < first_mode < size:
        nodes = nodes.with_columns(side=(numbers > first_mode).cast(pl.UInt8))
        edges = edges.with_columns(type=pl.lit("Directed")) if reading.directed else edges  # as they are written
    traits = {"unit": "line", "typed": True, "ends": (0, 1), "mixed": True, "nodes": nodes, "remarks": remarks}
    directed = bool((edges["type"] == "Directed").any())
    return in_memory(file.shown, "Pajek", edges.columns[:-1], edges, directed=directed, **traits)


def _sections(rows: pl.DataFrame) -> list[Section]:
    starts = rows.select(FIELDS.first().str.starts_with("*").arg_true()).to_series().to_list()
    headings = [[word or "" for word in rows["fields"][start]] for start in starts]
    ends = [*starts[1:], rows.height]
    return [
        ([words[0].lower(), *words[1:]], rows[start + 1 : end]) for words, start, end in zip(headings, starts, ends)
    ]


def _network(sections: list[Section], file: File) -> list[Section]:
    """The *Vertices that links follow, and those links. Partitions and vectors have a *Vertices of their own."""
    networks: list[list[Section]] = []
    for section in sections:
        if section[0][0] == "*vertices":
            networks.append([section])
        elif section[0][0] in _LINKS and networks:
            networks[-1].append(section)
    networks = [network for network in networks if len(network) > 1]
    if not networks:
        raise InputError(f"{file.shown} has no *Vertices with *Arcs, *Edges or *Matrix below. It may be truncated.")
    if len(networks) > 1:
        raise InputError(f"{file.shown} holds {len(networks)} networks. Save the one to analyse as a .net file.")
    return networks[0]


def _ids(vertices: pl.DataFrame, numbers: pl.Series, file: File) -> tuple[pl.Series, list[str]]:
    """The vertices' labels, if they tell them apart, or else their numbers."""
    vertices = vertices.select("line", number=FIELDS.first(), label=FIELDS.get(1, null_on_oob=True))
    places = _places(vertices, "number", numbers.len(), file)
    if not vertices["label"].count():
        return numbers, []
    labels = numbers.cast(pl.String).scatter(places, vertices["label"].fill_null(vertices["number"]))
    if (ids := distinct(labels.to_list())) is not None:
        return ids, []
    return numbers, ["Some vertices share a label, so nodes are named by their numbers."]


def _links(heading: list[str], rows: pl.DataFrame, size: int, first_mode: int, file: File) -> pl.DataFrame:
    keyword = heading[0]
    # A network of several relations heads each with its number and name, *Arcs :2 "advice", or starts a row with 2:.
    headed = heading[-1].lstrip(":") if len(heading) > 1 and heading[1].startswith(":") else None
    marked = FIELDS.first().str.ends_with(":")
    relation = pl.when(marked).then(FIELDS.first().str.head(-1)).otherwise(pl.lit(headed, pl.String))
    rows = rows.with_columns(relation=relation, fields=FIELDS.slice(marked.cast(pl.Int64)))
    if keyword == "*matrix":
        edges = _matrix(rows, size, first_mode, file)
    elif keyword.endswith("list"):
        listed = rows.filter(FIELDS.len() > 1)
        edges = listed.with_columns(source=FIELDS.first(), target=FIELDS.slice(1), weight=pl.lit("1")).explode("target")
    else:
        weight = FIELDS.get(2, null_on_oob=True)
        weight = pl.when(weight.str.contains(r"^[-+.0-9]")).then(weight).otherwise(pl.lit("1"))
        edges = rows.with_columns(source=FIELDS.first(), target=FIELDS.get(1, null_on_oob=True), weight=weight)
    undirected = keyword.startswith("*edges") or (keyword == "*matrix" and first_mode)
    kind = pl.lit("Undirected" if undirected else "Directed")
    return edges.select("source", "target", "weight", "relation", kind.alias("type"), "line")


def _matrix(rows: pl.DataFrame, size: int, first_mode: int, file: File) -> pl.DataFrame:
    entries = rows.explode("fields").rename({"fields": "weight"})
    height, width = first_mode or size, size - first_mode
    if entries.height != height * width:
        raise InputError(f"{file.shown}: its *Matrix has {entries.height} entries, not {height} × {width}.")
    at = pl.int_range(pl.len(), dtype=pl.Int64)
    entries = entries.with_columns(source=at // width + 1, target=at % width + 1 + first_mode)
    linked = pl.col("weight").cast(pl.Float64, strict=False).ne_missing(0)
    return entries.filter(linked).with_columns(pl.col("source", "target").cast(pl.String))


def _places(rows: pl.DataFrame, column: str, size: int, file: File) -> pl.Series:
    """Vertex numbers, counted from 0. Pajek writes a hidden link with a negative number."""
    numbers = rows[column].cast(pl.Int64, strict=False).abs()
    outside = ~numbers.is_between(1, size).fill_null(False)
    if outside.any():
        line, found = rows.filter(outside).select("line", column).row(0)
        shown = "nothing" if found is None else repr(found)
        raise InputError(f"{file.shown}, line {line}: found {shown} where a vertex from 1 to {size} belongs.")
    return numbers - 1
