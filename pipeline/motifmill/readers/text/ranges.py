"""Cuts a large text file into ranges of bytes, which workers read for themselves."""

import codecs
import io
from collections.abc import Iterator
from typing import NamedTuple

from motifmill.errors import InputError
from motifmill.readers.files import File
from motifmill.readers.text.blocks import MAX_LINE, Block, blocks

BYTES = 1 << 24


class Range(NamedTuple):
    """The lines that begin from the byte `first` up to `stop`. Their numbers are not known, and count from 1."""

    first: int
    stop: int
    aligned: bool  # whether `first` is known to begin a line

    def blocks(self, file: File, encoding: str) -> Iterator[Block]:
        with _opened(file) as raw:
            raw.seek(self.first - (not self.aligned))
            before = b"\n" if self.aligned else raw.readline(MAX_LINE)
            data = raw.read(max(0, self.stop - raw.tell()))
            data += (after := raw.readline(MAX_LINE) if data[-1:] not in (b"", b"\n") else b"")
        # If all ranges have an even number of quotes, none begins within a quoted field.
        if MAX_LINE in (len(before), len(after)) or (b'"' in data and data.count(b'"') % 2):
            raise InputError(f"{file.shown} cannot be cut at its line ends.")
        try:
            yield from blocks(io.TextIOWrapper(io.BytesIO(data), encoding), file.shown, len(data) + 1)
        except UnicodeError:
            raise InputError(f"{file.shown} is not {encoding} text throughout.") from None


def _opened(file: File) -> io.BufferedReader:
    """An object store's own files cannot bound a line."""
    return io.BufferedReader(file.system.open(file.path, "rb"))


def ranges_of(file: File, encoding: str, line: int, whole_lines: bool) -> list[Range] | None:
    """From a line on. None if it must be read from its start, or if it should end in `whole_lines` and does not."""
    if codecs.lookup(encoding).name not in ("utf-8", "utf-8-sig", "cp1252"):
        return None
    with _opened(file) as raw:
        compressed = raw.read(8) != file.read(8)
        raw.seek(0)
        above = b"".join(raw.readline(MAX_LINE) for _ in range(line - 1))
        size = raw.seek(-1, io.SEEK_END) + 1
        cut_short = whole_lines and raw.read(1) != b"\n"
    if compressed or cut_short or above.count(b"\n") != line - 1 or b"\r" in above.replace(b"\r\n", b""):
        return None
    return [Range(first, first + BYTES, first == len(above)) for first in range(len(above), size, BYTES)]
