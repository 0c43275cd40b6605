"""Joins small text files that are plainly parts of one table, as a file's layout costs more to find than its rows."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import IO

from motifmill.readers.files import File
from motifmill.readers.names import is_familiar
from motifmill.readers.table import EmptyInput, Member, Table
from motifmill.readers.text.dialect import SEPARATORS

_SMALL, _MOST_JOINED = 1 << 18, 1 << 23  # bytes of a file, and of those that are read as one


def tables_in(files: list[File], read: Callable[[File], Table]) -> Iterator[Table | EmptyInput]:
    at, latest = 0, dict[_Parts, list[bytes]]()
    while at < len(files):
        try:
            table = read(files[at])
        except EmptyInput as error:
            yield error
            at += 1
            continue
        parts = _Parts(table, files[at], latest) if at + 1 < len(files) and table.format == "delimited text" else None
        if parts and not parts.add(files[at]):
            parts = None
        while parts and at + len(parts.members) < len(files) and parts.add(files[at + len(parts.members)]):
            pass
        if parts and len(parts.members) > 1:
            table = replace(read(replace(files[at], system=parts)), members=tuple(parts.members))
        yield table
        at += len(table.members) or 1


class _Parts:
    """Files that begin as the first does and then hold only plain rows of its width. It opens like a file system."""

    def __init__(self, table: Table, first: File, latest: dict["_Parts", list[bytes]]) -> None:
        # A reader opens its file several times, and the rows of all the files together might not fit in memory.
        self._latest = latest
        self.members: list[Member] = []
        self._files: list[File] = []
        self._bytes = 0
        head = first.read(_SMALL)
        above = re.match(rb"(?:#.*\n)*+" + rb".*\n" * table.about["header"], head)
        self._above = above[0] if above else b""
        self._next_line = self._above.count(b"\n") + 1
        separator = re.escape(SEPARATORS.get(table.about["separator"], table.about["separator"]).encode()[:1])
        self._cells = re.compile(separator + rb"|\r")
        # Where ids are numbers, any other first row is a header or a title, and needs a closer look.
        numbered = re.match(rb"[0-9]+" + separator + rb"[0-9]+\b", head[len(self._above) :])
        cell = rb"[^\"\r\n\t" + separator + rb"]"
        end = rb"[0-9]++" if numbered else rb"(?![#%])" + cell + rb"++"
        row = end + separator + end + (separator + cell + rb"*+") * (table.sample.width - 2) + rb"\r?\n"
        self._rows = re.compile(rb"(?:" + row + rb")++")

    def _body(self, file: File) -> bytes:
        data = file.read(_SMALL)
        if len(data) == _SMALL or not data.startswith(self._above):
            return b""
        return data[len(self._above) :] + b"\n" * (not data.endswith(b"\n"))

    def add(self, file: File) -> bool:
        body = self._body(file)
        if self._bytes > _MOST_JOINED or not self._rows.fullmatch(body) or not _is_utf_8(body):
            return False
        if any(is_familiar(cell.decode()) for cell in self._cells.split(body[: body.index(b"\n")])[:2]):
            return False
        self.members.append(Member(self._next_line, file.shown, self._above.count(b"\n") + 1))
        self._files.append(file)
        self._bytes, self._next_line = self._bytes + len(body), self._next_line + body.count(b"\n")
        self._latest.setdefault(self, [self._above]).append(body)
        return True

    def open(self, path: str, mode: str) -> IO[bytes]:
        bodies = self._latest.get(self) or [self._above, *map(self._body, self._files)]
        self._latest.clear()
        self._latest[self] = bodies
        return io.BytesIO(b"".join(bodies))


def _is_utf_8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data
