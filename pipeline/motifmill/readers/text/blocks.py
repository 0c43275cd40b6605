"""Cuts a text into blocks of whole rows."""

from collections.abc import Iterator
from typing import NamedTuple, TextIO

import numpy as np

from motifmill.errors import InputError
from motifmill.readers.files import File
from motifmill.readers.table import EmptyInput

BLOCK_CHARS = 1 << 24
MAX_LINE = 4_000_000


class Block(NamedTuple):
    data: bytes  # UTF-8, with a line feed after each line but perhaps the file's last
    line: int  # the number of its first line
    lines: int


def blocks(text: TextIO, origin: str, size: int | None = None, line: int = 1) -> Iterator[Block]:
    while chunk := text.read(size or BLOCK_CHARS):
        chunk += text.readline(MAX_LINE + 1)
        if '"' in chunk and chunk.count('"') % 2:
            chunk += _rest_of_quotation(text)
        _check_lengths(chunk, origin, line)
        data = chunk.encode()
        lines = int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10)) + (not data.endswith(b"\n"))
        yield Block(data, line, lines)
        line += lines


def all_blocks(file: File, encoding: str | None) -> list[Block]:
    with file.text(encoding) as text:
        if found := list(blocks(text, file.shown)):
            return found
    raise EmptyInput(f"{file.shown} has no edges: it is empty.")


def _rest_of_quotation(text: TextIO) -> str:
    """The lines up to the one that closes a quoted field. A stray quote has none, so the search is bounded."""
    lines = []
    for _ in range(1000):
        lines.append(text.readline(MAX_LINE + 1))
        if lines[-1].count('"') % 2 or not lines[-1].endswith("\n"):
            break
    return "".join(lines)


def _check_lengths(chunk: str, origin: str, line: int) -> None:
    start = 0
    while len(chunk) - start > MAX_LINE:
        end = chunk.rfind("\n", start, start + MAX_LINE + 1)
        if end < 0:
            number = line + chunk.count("\n", 0, start)
            raise InputError(
                f"{origin}, line {number}: the line is longer than the limit of {MAX_LINE:,} characters. "
                "An edge list has one edge on each line."
            )
        start = end + 1
