"""Parquet and Arrow's file and stream formats, streamed a batch at a time and only in the columns that are needed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from motifmill.errors import InputError
from motifmill.options.reading import Reading
from motifmill.readers.files import File
from motifmill.readers.frames import from_batches
from motifmill.readers.matrices import from_typed
from motifmill.readers.table import Table

Names = Sequence[str] | None


def parquet(file: File, reading: Reading) -> Table:
    return _read(
        file, reading, "Parquet", lambda data, names, rows: pq.ParquetFile(data).iter_batches(rows, None, names)
    )


def arrow(file: File, reading: Reading) -> Table:
    seekable = file.read(6) == b"ARROW1"

    def batches(stream: IO[bytes], names: Names, rows: int) -> Iterator[pa.RecordBatch]:
        reader = pa.ipc.open_file(stream) if seekable else pa.ipc.open_stream(stream)
        for batch in map(reader.get_batch, range(reader.num_record_batches)) if seekable else reader:
            yield batch if names is None else batch.select(names)

    return _read(file, reading, "Arrow", batches)


def _read(file: File, reading: Reading, format: str, read: Callable[[IO[bytes], Names, int], Iterable]) -> Table:
    def batches(names: Names, rows: int) -> Iterator[pa.RecordBatch]:
        with file.open() as stream:
            try:
                yield from read(stream, names, rows)
            except (pa.ArrowException, OSError) as error:
                raise InputError(f"{file.shown} is truncated, damaged or not {format}: {error}") from None

    return from_typed(from_batches(file.shown, format, batches), reading)
