"""What every reader hands to ingest."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl

from motifmill.readers.files import File

NUMBER, TEXT = "number:", "text:"  # before an attribute's name


class Rows(NamedTuple):
    """One piece of an edge list, with its loops and repeats still in.

    `edges` has `source` and `target`, with no nulls: text, Int64 if the input's own type is integer, or UInt64 for
    much text that spells numbers. It has `weight` (Float64) and `label` (text, null where missing) if asked for.
    An attribute comes both as numbers and as text, since only all its rows tell which it is.
    """

    edges: pl.DataFrame
    dropped: Mapping[str, int] = {}  # rows left out, by a reason that completes "3 rows ..."


# Parses a bounded piece of the input. It is pickled and may run on a worker; it raises InputError on a broken row.
Piece = Callable[[], Rows]
# Reads some of the input by itself, on a worker. Its errors need not be exact: on any, `pieces` is read instead.
Share = Callable[[], Iterable[Piece]]


@dataclass(frozen=True)
class Source:
    pieces: Iterable[Piece]  # lazy, and walked once
    directed: bool | None  # as the input declares it
    about: dict[str, Any]  # for run.json and the user: `input`, `format`, `columns`, and what else was decided
    remarks: list[str] = field(default_factory=list)  # sentences for the user
    nodes: pl.DataFrame | None = None  # nodes declared apart from the edges: `node`, and any `label` and `side`
    labels: pl.DataFrame | None = None  # `node` and `label` from --node-labels, which adds no node
    two_mode: str | None = None  # `declared` if the input says that it has two sides
    may_be_empty: bool = False  # a table of edges that yields none has more likely been misread
    written: bool = False  # the ids were text, which may have placeholders and a spreadsheet's damage
    shares: Callable[[bool], Iterable[Share]] | None = None  # the same rows; told whether the files are several
    files: Sequence[File] = ()
