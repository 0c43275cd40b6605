"""Tables whose columns have names and types: polars, pandas, Dask and Arrow, in memory or in a file."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from motifmill.readers.table import PART_ROWS, SAMPLE_ROWS, Part, Table, by_place, in_memory, numbered

# Gives the named columns, or all, in batches of about so many rows: polars frames or Arrow's batches.
Batches = Callable[[Sequence[str] | None, int], Iterable[Any]]


def from_batches(origin: str, format: str, batches: Batches) -> Table:
    sample = next((frame for frame in _joined(batches(None, SAMPLE_ROWS), SAMPLE_ROWS)), pl.DataFrame())
    names = sample.columns

    def parts(places: Sequence[int]) -> Iterator[Part]:
        wanted = [names[place] for place in places]
        return numbered((frame[:, wanted] for frame in _joined(batches(wanted, PART_ROWS), PART_ROWS // 2)), places)

    return Table(origin, format, _given_names(names), by_place(sample.head(SAMPLE_ROWS)), parts, typed=True)


def _joined(batches: Iterable[Any], rows: int) -> Iterator[pl.DataFrame]:
    """Joins small batches, so that a file of many does not become as many tasks."""
    held: list[pl.DataFrame] = []
    count = 0
    for batch in batches:
        held.append(pl.DataFrame(batch))
        count += held[-1].height
        if count >= rows:
            yield pl.concat(held, how="vertical_relaxed")
            held, count = [], 0
    if count:
        yield pl.concat(held, how="vertical_relaxed")


def _given_names(names: list[str]) -> list[str] | None:
    """None for the names that libraries make up."""
    return None if all(re.fullmatch(r"(column_)?[0-9]+", name) for name in names) else names


def from_polars(frame: pl.DataFrame | pl.LazyFrame, origin: str, format: str = "polars table") -> Table:
    if isinstance(frame, pl.DataFrame):
        return in_memory(origin, format, _given_names(frame.columns), by_place(frame), typed=True)

    def batches(names: Sequence[str] | None, rows: int) -> Iterable[pl.DataFrame]:
        if names is None:
            return [frame.head(rows).collect()]
        return frame.select(pl.selectors.by_name(names)).collect_batches(chunk_size=rows)

    return from_batches(origin, "polars table", batches)


def from_arrow(table: Any, origin: str) -> Table:
    if hasattr(table, "to_batches") and hasattr(table, "scanner"):  # a dataset, which need not fit in memory
        return from_batches(origin, "Arrow", lambda names, rows: table.to_batches(columns=names, batch_size=rows))
    return from_polars(pl.DataFrame(table), origin, "Arrow table")


def from_pandas(frame: Any, origin: str, indexed: bool) -> Table:
    """An `indexed` table is a matrix, whose index names its rows."""
    cells = _converted(frame.reset_index(allow_duplicates=True) if indexed else _with_index(frame))
    table = from_polars(cells, origin, "pandas table")
    return replace(table, names=["", *map(str, frame.columns)]) if indexed else table


def from_dask(frame: Any, origin: str) -> Table:
    frame = _with_index(frame)

    def batches(names: Sequence[str] | None, rows: int) -> Iterator[pl.DataFrame]:
        chosen = frame if names is None else frame[[name for name in frame.columns if str(name) in names]]
        for partition in chosen.partitions:
            yield _converted(partition.head(rows) if names is None else partition.compute())

    return from_batches(origin, "Dask table", batches)


def _with_index(frame: Any) -> Any:
    """An index that has names, as grouping leaves one, holds columns of the table."""
    names = list(getattr(frame.index, "names", [frame.index.name]))
    if len(names) > 1 or (names[0] is not None and names[0] not in frame.columns):
        return frame.reset_index()
    return frame


def _converted(frame: Any) -> pl.DataFrame:
    import pyarrow as pa

    columns = {}
    for place, name in enumerate(map(str, frame.columns)):
        values = frame.iloc[:, place]
        try:
            column = pl.Series(pa.array(values, from_pandas=True))
        except (pa.ArrowException, OverflowError, TypeError):  # objects of several types, or integers past 64 bits
            column = None
        if column is None or column.dtype.is_nested():
            column = from_values(values.astype(object).where(values.notna(), None).tolist())
        columns[name if name not in columns else f"{name}.{place}"] = column
    return pl.DataFrame(columns)


def from_values(values: Sequence[Any]) -> pl.Series:
    """Python objects as integers if all are, else as floats if all are numbers, else as text."""
    values = [value if type(value) in (int, str) else _plain(value) for value in values]
    kinds = set(map(type, values)) - {type(None)}
    small = all(abs(value) < 2 ** (63 if kinds == {int} else 53) for value in values if type(value) is int)
    if small and kinds and kinds <= {int, float}:
        return pl.Series(values, dtype=pl.Int64 if kinds == {int} else pl.Float64, strict=False)
    return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    value = value.item() if hasattr(value, "item") and getattr(value, "ndim", 1) == 0 else value
    return None if isinstance(value, float) and value != value else value


def about_ids(nodes: Iterable[Any]) -> dict[str, str]:
    """Tuples are stored as the text that Python writes for them. `as_given` needs to know that."""
    kinds = set(map(type, nodes))
    return {"ids": "tuples"} if any(issubclass(kind, tuple) for kind in kinds) and str not in kinds else {}
