"""Takes the edges out of one part of a table. This runs on the workers, a column at a time."""

import re
from dataclasses import dataclass
from typing import NoReturn

import polars as pl

from motifmill.errors import InputError
from motifmill.readers.ids import DOUBTFUL, as_ids
from motifmill.readers.source import NUMBER, TEXT, Rows
from motifmill.readers.table import Member, Part
from motifmill.readers.values import Condition, as_labels, as_numbers, why_no_number


@dataclass(frozen=True)
class Selection:
    """Columns are given by the names that they have in a part."""

    origin: str
    unit: str
    members: tuple[Member, ...]
    source: str
    target: str
    typed: bool
    missing: tuple[str, ...]
    header: tuple[str, str] | None  # the names of the endpoints' columns, which recur where files were joined
    weight: str | None
    grouped: bool  # whether a point may mark thousands, as it does where semicolons separate
    label: str | None
    attributes: tuple[tuple[str, str], ...]  # their names and columns
    conditions: tuple[Condition, ...]
    kind: str | None  # says of each row whether it is Directed or Undirected
    directed: bool | None  # as the user gave it
    declared: bool | None
    bipartite: bool

    def rows(self, part: Part) -> Rows:
        cells = part()
        source, target = (
            as_ids(cells[name], self.typed, self.missing, self.origin) for name in (self.source, self.target)
        )
        if source.dtype != target.dtype:
            source, target = source.cast(pl.String), target.cast(pl.String)
        cells = self._without_headers(cells.with_columns(source=source, target=target))
        if self.weight is not None and cells[self.weight].dtype == pl.String and not (self.typed or self.missing):
            # R fills a row that has no edge with NA.
            absent = pl.any_horizontal(pl.col("source", "target").cast(pl.String).is_in(DOUBTFUL))
            absent &= pl.col(self.weight).is_in(DOUBTFUL).fill_null(True)
            cells = cells.with_columns(source=pl.when(~absent.fill_null(False)).then("source"))
        dropped = {}
        if cells["source"].has_nulls() or cells["target"].has_nulls():
            cells = cells.filter(~pl.all_horizontal(pl.exclude("line").is_null()))
            whole = cells.drop_nulls(["source", "target"])
            dropped["lacked an endpoint"], cells = cells.height - whole.height, whole
        if not (self.typed or self.missing) and _ends_with_totals(cells):
            dropped["held totals"], cells = 1, cells.head(-1)
        if self.conditions:
            kept = self._filtered(cells)
            dropped["failed --where"], cells = cells.height - kept.height, kept
        return Rows(self._edges(cells), {reason: count for reason, count in dropped.items() if count})

    def _edges(self, cells: pl.DataFrame) -> pl.DataFrame:
        edges = cells.select("source", "target")
        if self.bipartite:
            edges = edges.select(source=pl.format("L{}", "source"), target=pl.format("R{}", "target"))
        if self.weight is not None:
            weights = as_numbers(cells[self.weight], self.grouped)
            if weights.null_count():
                row = cells.filter(weights.is_null())
                self._refuse(row, f"the weight {why_no_number(row[self.weight][0])}. Write it as in 1234.5.")
            edges = edges.with_columns(weight=weights)
        if self.label is not None:
            edges = edges.with_columns(label=as_labels(cells[self.label]))
        for name, column in self.attributes:
            both = as_numbers(cells[column]).alias(NUMBER + name), as_labels(cells[column]).alias(TEXT + name)
            edges = edges.with_columns(both)
        return self._mirrored(edges, cells)

    def _mirrored(self, edges: pl.DataFrame, cells: pl.DataFrame) -> pl.DataFrame:
        """In a directed graph, an undirected edge is two arcs."""
        if self.directed is False or (self.kind is None and not (self.directed and self.declared is False)):
            return edges
        both_ways = edges
        if self.kind is not None:
            kinds = as_labels(cells[self.kind]).str.to_lowercase()
            if self.directed is None and self.declared is False:
                if (kinds == "directed").any():
                    self._refuse(
                        cells.filter(kinds == "directed"),
                        "a directed edge follows undirected ones. Give --directed or --undirected.",
                    )
                return edges
            both_ways = edges.filter(kinds.is_in(["undirected", "mutual"]))
        back = both_ways.filter(pl.col("source") != pl.col("target")).with_columns(source="target", target="source")
        return pl.concat([edges, back])

    def _without_headers(self, cells: pl.DataFrame) -> pl.DataFrame:
        if self.header is None or cells["source"].dtype != pl.String:
            return cells
        first, second = self.header
        if (cells["source"] == second).any():
            swapped = cells.filter(source=second, target=first)
            if swapped.height:
                self._refuse(swapped, "a second header has its columns in another order. Give the tables as two files.")
        repeated = (cells["source"] == first) & (cells["target"] == second)
        return cells.filter(~repeated.fill_null(False)) if repeated.any() else cells

    def _filtered(self, cells: pl.DataFrame) -> pl.DataFrame:
        """Every condition must hold, except that several `=` on one column are alternatives."""
        groups: dict[object, pl.Series] = {}
        for condition in self.conditions:
            holds = condition.holds(cells[condition.column])
            if holds.null_count():
                row = cells.filter(holds.is_null())
                self._refuse(row, f"the value for --where {why_no_number(row[condition.column][0])}.")
            group = condition.column if condition.relation == "=" else condition
            groups[group] = groups[group] | holds if group in groups else holds
        return cells.filter(*groups.values())

    def _refuse(self, rows: pl.DataFrame, cause: str) -> NoReturn:
        origin, line = self.origin, rows["line"][0]
        for member in self.members:
            if member.first <= rows["line"][0]:
                origin, line = member.origin, rows["line"][0] - member.first + member.own_first
        raise InputError(f"{origin}, {self.unit} {line}: {cause}")


def _ends_with_totals(cells: pl.DataFrame) -> bool:
    if cells.is_empty():
        return False
    source, target = cells["source"][-1], cells["target"][-1]
    summed = re.fullmatch(r"(?i)((grand )?totals?|sum):?\t[0-9][0-9.,]*", f"{source}\t{target}")
    return summed is not None and (cells["source"] == source).sum() == 1
