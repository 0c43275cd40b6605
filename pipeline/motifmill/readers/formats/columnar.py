"""Parquet and Arrow's file and stream formats, streamed a batch at a time and only in the columns that are needed."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import IO

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from motifmill.errors import InputError
from motifmill.options.reading import Reading
from motifmill.readers.files import File
from motifmill.readers.frames import batch_parts, from_batches, rows_like
from motifmill.readers.matrices import from_typed
from motifmill.readers.table import Part, Table

Names = Sequence[str] | None
Read = Callable[[IO[bytes], Names, int], Iterable[pa.RecordBatch]]

SHARE_ROWS = 1_000_000


def parquet(file: File, reading: Reading) -> Table:
    table = _read(file, "Parquet", partial(_row_groups, None))
    return from_typed(replace(table, shares=partial(_shares, file, table.sample)), reading)


def _row_groups(groups: Sequence[int] | None, data: IO[bytes], names: Names, rows: int) -> Iterable[pa.RecordBatch]:
    # Buffered, since one row group may be larger than the memory.
    return pq.ParquetFile(data, pre_buffer=False, buffer_size=1 << 20).iter_batches(rows, groups, names)


def _shares(
    file: File, sample: pl.DataFrame, places: Sequence[int], numerals: bool, several: bool
) -> list[Callable[[], Iterable[Part]]] | None:
    if (version := file.version()) is None:
        return None
    with file.open() as data:
        layout = pq.ParquetFile(data)
    names, about = [layout.schema_arrow.names[place] for place in places], layout.metadata
    before = itertools.accumulate((about.row_group(i).num_rows for i in range(about.num_row_groups)), initial=0)
    runs = itertools.groupby(zip(range(about.num_row_groups), before), lambda each: each[1] // SHARE_ROWS)
    reads = (partial(_batches, file, "Parquet", partial(_row_groups, [group for group, _ in run])) for _, run in runs)
    parts = [partial(batch_parts, read, names, places, rows_like(sample, places, SHARE_ROWS)) for read in reads]
    return [partial(file.unchanged, version, each) for each in parts] if parts[1:] or several else None


def arrow(file: File, reading: Reading) -> Table:
    seekable = file.read(6) == b"ARROW1"

    def batches(stream: IO[bytes], names: Names, rows: int) -> Iterator[pa.RecordBatch]:
        reader = pa.ipc.open_file(stream) if seekable else pa.ipc.open_stream(stream)
        for batch in map(reader.get_batch, range(reader.num_record_batches)) if seekable else reader:
            yield batch if names is None else batch.select(names)

    return from_typed(_read(file, "Arrow", batches), reading)


def _read(file: File, format: str, read: Read) -> Table:
    return from_batches(file.shown, format, partial(_batches, file, format, read))


def _batches(file: File, format: str, read: Read, names: Names, rows: int) -> Iterator[pa.RecordBatch]:
    with file.open() as stream:
        try:
            yield from read(stream, names, rows)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{file.shown} is truncated, damaged or not {format}: {error}") from None
