"""Joins small files that are plainly parts of one table, as a file's layout costs more to find than its rows."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import IO, Any

import polars as pl

from motifmill.readers.files import File
from motifmill.readers.names import is_familiar
from motifmill.readers.table import EmptyInput, Member, Table
from motifmill.readers.text.dialect import SEPARATORS

_SMALL, _MOST_JOINED = 1 << 18, 1 << 23  # bytes of a file, and of those that are read as one


def tables_in(files: list[File], read: Callable[[File], Table]) -> Iterator[Table | EmptyInput]:
    at, latest = 0, dict[_Joined, bytes]()
    while at < len(files):
        try:
            table = read(files[at])
        except EmptyInput as error:
            yield error
            at += 1
            continue
        kind = {"delimited text": _Text, "Parquet": _Parquet}.get(table.format) if at + 1 < len(files) else None
        if kind and len((joined := _Joined(kind(table, files[at]), files[at:], latest)).members) > 1:
            table = replace(read(replace(files[at], system=joined)), members=tuple(joined.members))
        yield table
        at += len(table.members) or 1


class _Text:
    """Files that begin as the first does and then hold only plain rows of its width."""

    def __init__(self, table: Table, first: File) -> None:
        head = first.read(_SMALL)
        above = re.match(rb"(?:#.*\n)*+" + rb".*\n" * table.about["header"], head)
        self._above = above[0] if above else b""
        self.first_line = self._above.count(b"\n") + 1
        separator = re.escape(SEPARATORS.get(table.about["separator"], table.about["separator"]).encode()[:1])
        self._cells = re.compile(separator + rb"|\r")
        # Where ids are numbers, any other first row is a header or a title, and needs a closer look.
        numbered = re.match(rb"[0-9]+" + separator + rb"[0-9]+\b", head[len(self._above) :])
        cell = rb"[^\"\r\n\t" + separator + rb"]"
        end = rb"[0-9]++" if numbered else rb"(?![#%])" + cell + rb"++"
        row = end + separator + end + (separator + cell + rb"*+") * (table.sample.width - 2) + rb"\r?\n"
        self._rows = re.compile(rb"(?:" + row + rb")++")

    def rows(self, data: bytes) -> tuple[bytes, int]:
        """The rows and their number, which is 0 if they do not fit."""
        body = data[len(self._above) :] + b"\n" * (not data.endswith(b"\n"))
        plain = (
            data.startswith(self._above)
            and self._rows.fullmatch(body)
            and body.decode(errors="ignore").encode() == body
        )
        first = self._cells.split(body.partition(b"\n")[0])[:2] if plain else []
        # pandas heads each file with 0,1.
        fits = plain and not any(is_familiar(cell.decode()) for cell in first) and not body.startswith(b"0,1")
        return body, body.count(b"\n") if fits else 0

    def joined(self, bodies: list[bytes]) -> bytes:
        return self._above + b"".join(bodies)


class _Parquet:
    """Files that have the columns of the first."""

    first_line = 1

    def __init__(self, table: Table, first: File) -> None:
        self._schema: list[tuple[str, pl.DataType]] = []

    def rows(self, data: bytes) -> tuple[pl.DataFrame, int]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        try:
            frame = pl.DataFrame(pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False))
        except (pa.ArrowException, OSError):  # to be explained when the file is read alone
            return pl.DataFrame(), 0
        self._schema = self._schema or list(frame.schema.items())
        return frame, frame.height * (self._schema == list(frame.schema.items()))

    def joined(self, bodies: list[pl.DataFrame]) -> bytes:
        pl.concat(bodies, rechunk=True).write_parquet(data := io.BytesIO(), compression="lz4")
        return data.getvalue()


class _Joined:
    """The first files that fit together. It opens like a file system."""

    def __init__(self, kind: _Text | _Parquet, files: list[File], latest: dict["_Joined", bytes]) -> None:
        self.members, bodies, line, size = list[Member](), list[Any](), kind.first_line, 0
        for file in files:
            data = file.read(_SMALL)
            body, rows = kind.rows(data) if len(data) < _SMALL and size <= _MOST_JOINED else (b"", 0)
            if not rows:
                break
            self.members.append(Member(line, file.shown, kind.first_line))
            bodies.append(body)
            line, size = line + rows, size + len(data)
        # A reader opens its file several times, and the rows of all the files together might not fit in memory.
        self._latest, self._again = latest, partial(_Joined, kind, files[: len(bodies)], latest)
        if len(bodies) > 1:
            latest.clear()
            latest[self] = kind.joined(bodies)

    def open(self, path: str, mode: str) -> IO[bytes]:
        if self not in self._latest:
            self._latest[self] = self._latest.pop(self._again())
        return io.BytesIO(self._latest[self])
