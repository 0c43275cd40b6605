"""Columns that hold several: Cytoscape's `source (interaction) target`, and NetworkX's `{'weight': 3}`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from motifmill.errors import InputError
from motifmill.readers.columns import text
from motifmill.readers.names import endpoint_pairs, key
from motifmill.readers.table import Part, Table


def unpacked(table: Table) -> Table:
    """Adds the columns that are packed in others, if there are any."""
    if table.names is None and table.sample.width == 3 and text(table, 2).str.contains(r"^\{.*\}$").any():
        keys = text(table, 2).str.extract_all(r"[{ ]'[^']+': ").explode().drop_nulls().unique(maintain_order=True)
        value = r"(?:np\.\w+\()?(?:'([^']*)'|\"([^\"]*)\"|([^,)}]*))"
        found = {each[2:-3]: pl.col("2").str.extract_groups(re.escape(each[1:]) + value) for each in keys[:50]}
        values = {name: pl.coalesce(each.struct.unnest()) for name, each in found.items()}
        return _extended(replace(table, ends=(0, 1), format="NetworkX edge list"), [2], values, None)
    places = {key(name): place for place, name in enumerate(table.names or [])}
    name = places.get("sharedname", places.get("name"))
    kind = places.get("sharedinteraction", places.get("interaction"))
    if name is None or (kind is None and "suid" not in places) or endpoint_pairs(table.names or []):
        return table
    # Editing an interaction leaves the name as it was, so a name's only bracket serves too.
    halves = pl.col(str(name)).cast(pl.String).str.split(r" \([^()]+\) ", literal=False)
    if kind is not None:
        known = pl.col(str(name)).cast(pl.String).str.split(pl.format(" ({}) ", str(kind)))
        halves = pl.when(known.list.len() == 2).then(known).otherwise(halves)
    halves = pl.when(halves.list.len() == 2).then(halves)
    ends = {"source": halves.list.first(), "target": halves.list.last()}
    wider = _extended(replace(table, format="Cytoscape edge table"), [name, name if kind is None else kind], ends, name)
    return wider if wider.sample[:, -1].count() else table


def _extended(table: Table, needs: list[int], added: dict[str, pl.Expr], name: int | None) -> Table:
    width = table.sample.width
    columns = [column.alias(str(place)) for place, column in enumerate(added.values(), width)]

    def parts(wanted: Sequence[int]) -> Iterator[Part]:
        for part in table.parts(sorted({*needs, *(place for place in wanted if place < width)})):
            yield partial(_unpack, part, columns, name, f"{table.origin}, {table.unit}")

    names = [*(table.names or [""] * width), *added]
    return replace(
        table, names=names, sample=table.sample.with_columns(columns), parts=parts, numerals=None, shares=None
    )


def _unpack(part: Part, columns: list[pl.Expr], name: int | None, where: str) -> pl.DataFrame:
    cells = part().with_columns(columns)
    if name is not None and (broken := cells.filter(pl.last().is_null() & pl.col(str(name)).is_not_null())).height:
        raise InputError(f"{where} {broken['line'][0]}: the edge's name is not `source (interaction) target`.")
    return cells
