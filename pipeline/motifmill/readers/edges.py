"""Gives a table's columns their meaning, which makes it a source of edges."""

from functools import partial
from typing import Any

import polars as pl

from motifmill.errors import InputError
from motifmill.options.reading import Reading
from motifmill.readers import columns, cytoscape
from motifmill.readers.ids import exact, id_rules
from motifmill.readers.names import key
from motifmill.readers.selection import Selection
from motifmill.readers.source import Source
from motifmill.readers.table import EmptyInput, Table
from motifmill.readers.values import Condition


def edge_source(table: Table, reading: Reading, typed: bool = False) -> Source:
    """`typed` is for Python's objects, which mean what they say."""
    two_mode = "declared" if table.bipartite or (table.nodes is not None and "side" in table.nodes.columns) else None
    may_be_empty = typed or table.nodes is not None
    if table.sample.is_empty():
        if may_be_empty:
            about: dict[str, Any] = {
                "input": table.origin,
                "format": table.format,
                "columns": {"source": 1, "target": 2},
            }
            return Source([], table.directed, about | {"places": [1, 2]}, [], table.nodes, None, two_mode, True)
        raise EmptyInput(f"{table.origin} has no edges: it has no rows of data.")
    table = cytoscape.with_endpoints(table)
    weight = None if reading.weight is None else columns.place_of(reading.weight, table, "--weight")
    label = table.label if reading.edge_label is None else columns.place_of(reading.edge_label, table, "--edge-label")
    conditions = [Condition.parse(text) for text in reading.where]
    tested = [columns.place_of(condition.column, table, "--where") for condition in conditions]
    kept = [columns.place_of(column, table, "--edge-attribute") for column in reading.edge_attribute]
    kind, declared = _direction(table)
    taken = {place for place in (weight, label, kind, *kept) if place is not None}
    source, target = columns.endpoints(table, reading, taken)
    ends = [exact(table.sample[str(place)], table.origin).cast(pl.String) for place in (source, target)]
    for place in (source, target):
        if not columns.text(table, place).len() and table.sample[str(place)].dtype != pl.Binary:
            raise InputError(f"Column {_shown(table, place)!r} of {table.origin} has no ids. {columns.listed(table)}")
    missing = reading.missing or table.missing
    rules = id_rules(pl.concat(ends), missing)
    selection = Selection(
        origin=table.origin,
        unit=table.unit,
        members=table.members,
        source=str(source),
        target=str(target),
        ids=rules._replace(numeric=False) if table.missing and table.nodes is not None else rules,
        header=(table.names[source], table.names[target]) if table.names and not table.missing else None,
        weight=None if weight is None else str(weight),
        label=None if label is None else str(label),
        attributes=tuple((_attribute_name(table, place, reading), str(place)) for place in dict.fromkeys(kept)),
        conditions=tuple(each._replace(column=str(place)) for each, place in zip(conditions, tested)),
        kind=None if kind is None else str(kind),
        directed=reading.directed,
        declared=declared,
        bipartite=table.bipartite,
        doubt_names=not missing and not rules.numeric,
    )
    roles = {"source": source, "target": target, "weight": weight, "label": label}
    chosen = {role: _shown(table, place) for role, place in roles.items() if place is not None}
    about = {"input": table.origin, "format": table.format, "columns": chosen, "places": [source + 1, target + 1]}
    about |= table.about
    pieces = (partial(selection.rows, part) for part in table.parts(sorted({source, target, *taken, *tested})))
    remarks = table.remarks + columns.two_kinds(table, source, target)
    return Source(pieces, declared, about, remarks, table.nodes, None, two_mode, may_be_empty)


def _attribute_name(table: Table, place: int, reading: Reading) -> str:
    name = _shown(table, place)
    if name in ("source", "target", "label") or (name == "weight" and reading.min_weight is None):
        raise InputError(f"--edge-attribute cannot be called {name!r}. Use --weight or --edge-label, or rename it.")
    return name if isinstance(name, str) else f"column_{name}"


def _shown(table: Table, place: int) -> str | int:
    return table.names[place] if table.names and table.names[place] else place + 1


def _direction(table: Table) -> tuple[int | None, bool | None]:
    """Gephi's Type column, if there is one, and the direction that the input declares."""
    if table.ends and not table.mixed:  # a graph's own direction stands, whatever its attributes are called
        return None, table.directed
    for place, name in enumerate(table.names or []):
        if key(name) == "type":
            kinds = set(columns.text(table, place).str.to_lowercase().unique()) - {"type"}
            if kinds and kinds <= {"directed", "undirected", "mutual"}:
                return place, kinds != {"undirected"}
    return None, table.directed
