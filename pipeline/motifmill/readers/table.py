"""What every format is read as: a table whose columns have no meaning yet."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import polars as pl

from motifmill.errors import InputError

PART_ROWS = 2_000_000
SAMPLE_ROWS = 20_000

# Loads some rows: the columns asked for, named by their place ("0", "1", ...), and each row's number in `line`.
Part = Callable[[], pl.DataFrame]


class EmptyInput(InputError):
    """An input with no rows, which is no fault in one file of many."""


@dataclass(frozen=True)
class Table:
    origin: str  # names the input in messages
    format: str
    names: list[str] | None  # None without a header
    sample: pl.DataFrame  # the first rows, with every column, named by place
    parts: Callable[[Sequence[int]], Iterable[Part]]  # for the columns at these places
    unit: str = "row"  # what `line` counts
    directed: bool | None = None
    bipartite: bool = False  # each endpoint column numbers its own nodes
    typed: bool = False  # the cells are values and not text that was written, so ids are taken as they are
    ends: tuple[int, int] | None = None  # the columns of source and target, where the format fixes them
    mixed: bool = False  # whether a graph with such `ends` says of each edge, in its last column, if it has a direction
    label: int | None = None  # the column that the format itself defines as the edge's colour
    nodes: pl.DataFrame | None = None
    members: tuple[tuple[int, str, int], ...] = ()  # of joined files: each one's first line, name, and lines before it
    about: dict[str, Any] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    numerals: Callable[[Sequence[int]], Iterable[Part]] | None = None  # `parts`, with plain numbers as UInt64
    # `parts`, in sets that workers can read for themselves, or None. It is told whether numerals will do, and whether
    # there are other files to keep the workers busy.
    shares: Callable[[Sequence[int], bool, bool], list[Callable[[], Iterable[Part]]] | None] | None = None

    def shown(self, place: int) -> str | int:
        """A column's name, or else its number."""
        return self.names[place] if self.names and self.names[place] else place + 1


def by_place(frame: pl.DataFrame, places: Iterable[int] | None = None) -> pl.DataFrame:
    """Names the columns by `places`, since a user's names may repeat or clash with ours."""
    places = range(frame.width) if places is None else places
    return pl.DataFrame([column.alias(str(place)) for place, column in zip(places, frame.iter_columns())])


def numbered(batches: Iterable[pl.DataFrame], places: Sequence[int]) -> Iterator[Part]:
    """Parts from batches that hold the columns at `places`, in that order."""
    line = 1
    for batch in batches:
        for rows in by_place(batch, places).iter_slices(PART_ROWS):
            yield partial(_with_lines, rows, line)
            line += rows.height


def _with_lines(rows: pl.DataFrame, first: int) -> pl.DataFrame:
    return rows.with_columns(line=pl.int_range(first, first + rows.height, dtype=pl.Int64))


def in_memory(origin: str, format: str, names: list[str] | None, cells: pl.DataFrame, **traits: Any) -> Table:
    """A table that is already loaded. If it has `line`, that is its last column."""
    lines = cells.select(pl.col("^line$"))
    cells = by_place(cells.drop("line", strict=False))

    def parts(places: Sequence[int]) -> Iterable[Part]:
        chosen = cells.select(str(place) for place in places)
        if not lines.width:
            return numbered([chosen], places)
        return (partial(pl.DataFrame, rows) for rows in chosen.hstack(lines).iter_slices(PART_ROWS))

    return Table(origin, format, names, cells.head(SAMPLE_ROWS), parts, **traits)
