"""Gives a table's columns their meaning, which makes it a source of edges."""

from functools import partial
from typing import Any

from motifmill.errors import InputError
from motifmill.options.reading import Reading
from motifmill.readers import columns
from motifmill.readers.names import key
from motifmill.readers.packed import unpacked
from motifmill.readers.selection import Selection
from motifmill.readers.source import Source
from motifmill.readers.table import EmptyInput, Table
from motifmill.readers.values import Condition


def edge_source(table: Table, reading: Reading, may_be_empty: bool = False) -> Source:
    two_mode = "declared" if table.bipartite or (table.nodes is not None and "side" in table.nodes.columns) else None
    may_be_empty |= table.nodes is not None
    made = partial(Source, nodes=table.nodes, two_mode=two_mode, may_be_empty=may_be_empty, written=not table.typed)
    about: dict[str, Any] = {"input": table.origin, "format": table.format}
    if table.sample.is_empty():
        if not may_be_empty:
            raise EmptyInput(f"{table.origin} has no edges: it has no rows of data.")
        return made([], table.directed, about | {"columns": {"source": 1, "target": 2}, "places": [1, 2]} | table.about)
    table = unpacked(table)
    weight = None if reading.weight is None else columns.place_of(reading.weight, table, "--weight")
    label = table.label if reading.edge_label is None else columns.place_of(reading.edge_label, table, "--edge-label")
    conditions = [Condition.parse(text) for text in reading.where]
    tested = [columns.place_of(condition.column, table, "--where") for condition in conditions]
    kept = [columns.place_of(column, table, "--edge-attribute") for column in reading.edge_attribute]
    kind, declared = _direction(table)
    taken = {place for place in (weight, label, kind, *kept) if place is not None}
    source, target = columns.endpoints(table, reading, taken)
    selection = Selection(
        origin=table.origin,
        unit=table.unit,
        members=table.members,
        source=str(source),
        target=str(target),
        typed=table.typed,
        missing=reading.missing,
        header=(table.names[source], table.names[target]) if table.names and not table.typed else None,
        weight=None if weight is None else str(weight),
        grouped=table.about.get("separator") == "semicolon",
        label=None if label is None else str(label),
        attributes=tuple((_attribute_name(table, place, reading), str(place)) for place in dict.fromkeys(kept)),
        conditions=tuple(each._replace(column=str(place)) for each, place in zip(conditions, tested)),
        kind=None if kind is None else str(kind),
        directed=reading.directed,
        declared=declared,
        bipartite=table.bipartite,
    )
    roles = {"source": source, "target": target, "weight": weight, "label": label}
    about["columns"] = {role: table.shown(place) for role, place in roles.items() if place is not None}
    about |= {"places": [source + 1, target + 1]} | table.about
    places = sorted({source, target, *taken, *tested})
    parts = table.parts(places) if table.numerals is None or len(places) > 2 else table.numerals(places)
    pieces = (partial(selection.rows, part) for part in parts)
    return made(pieces, declared, about, table.remarks + columns.two_kinds(table, source, target))


def _attribute_name(table: Table, place: int, reading: Reading) -> str:
    name = table.shown(place)
    if name in ("source", "target", "label") or (name == "weight" and reading.min_weight is None):
        raise InputError(f"--edge-attribute cannot be called {name!r}. Use --weight or --edge-label, or rename it.")
    return name if isinstance(name, str) else f"column_{name}"


def _direction(table: Table) -> tuple[int | None, bool | None]:
    """The column that gives each edge's direction, as Gephi's Type does, and the direction that the input declares."""
    if table.ends:  # a graph's own direction stands, whatever its attributes are called
        places = [table.sample.width - 1] * table.mixed
    else:
        places = [place for place, name in enumerate(table.names or []) if key(name) == "type"]
    for place in places:
        kinds = set(columns.text(table, place).str.to_lowercase().unique()) - {"type"}
        if kinds and kinds <= {"directed", "undirected", "mutual"}:
            return place, kinds != {"undirected"} or bool(table.directed)
    return None, table.directed
