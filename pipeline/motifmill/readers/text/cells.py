"""Parses a block of a table's rows: by polars' CSV reader if it is regular, or else field by field."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from motifmill.errors import InputError
from motifmill.readers.ids import written_length
from motifmill.readers.text.blocks import Block
from motifmill.readers.text.fields import FIELDS, SPACES, Dialect, split_fields

# What may follow a row's last column: a comment, NetworkX's attributes, or a weight that only some rows have.
TRAILER = r"^([#%{]|//|-?[0-9]*\.[0-9]+$)"
_LEAST_NUMERALS = 1 << 16  # bytes


class Shape(NamedTuple):
    origin: str
    dialect: Dialect
    width: int
    least: int  # the fields that a row must have where short rows are a habit
    ragged: bool = False  # whether fields past `width` are ignored


def parse_block(block: Block, shape: Shape, places: Sequence[int]) -> pl.DataFrame:
    cells = _regular(block, shape)
    if cells is None and shape.dialect.separator == SPACES and b'"' not in block.data:
        cells = _regular(block._replace(data=_single_spaced(block.data)), shape)
    if cells is None:
        return _irregular(block, shape, places)
    lines = pl.int_range(block.line, block.line + block.lines, dtype=pl.Int64)
    return cells.select(*map(str, places), line=lines)


def parse_numerals(block: Block, shape: Shape, places: Sequence[int]) -> pl.DataFrame:
    """`parse_block`, but much quicker and with UInt64 for text, if the block is long and all plain numbers."""
    data, separator = block.data, shape.dialect.separator.encode()
    separator = b"\t" if separator == b" " and b" " not in data else separator
    if len(data) < _LEAST_NUMERALS or len(separator) > 1 or data[:999].translate(None, b"0123456789\n" + separator):
        return parse_block(block, shape, places)
    try:
        schema = {str(place): pl.UInt64 for place in range(shape.width)}
        cells = pl.read_csv(data, has_header=False, separator=separator.decode(), schema=schema, quote_char=None)
    except pl.exceptions.PolarsError:
        return parse_block(block, shape, places)
    # Any other spelling, such as 007, would be longer.
    whole = cells.height == block.lines and not any(each.has_nulls() or each.max() >= 2**63 for each in cells)  # type: ignore[operator]
    if not whole or sum(written_length(each.to_numpy()) + len(each) for each in cells) != len(data) + (data[-1] != 10):
        return parse_block(block, shape, places)
    return cells.select(*map(str, places), line=pl.int_range(block.line, block.line + block.lines, dtype=pl.Int64))


def _regular(block: Block, shape: Shape) -> pl.DataFrame | None:
    """The cells, if each line is one row of the full width, with nothing that the CSV reader might mistake."""
    data, separator = block.data, shape.dialect.separator.encode()
    if separator == b" ":
        data = data.replace(b"\t", b" ")
    if len(separator) > 1 or any(_begins_a_field(data, marker, separator) for marker in (b"#", b"%", b"`", b"(", b"{")):
        return None
    if b'"' in data and separator != b" " and (b' "' in data or b'\t"' in data.replace(separator, b",")):
        return None
    schema = {str(place): pl.String for place in range(shape.width)}
    try:
        cells = pl.read_csv(data, has_header=False, separator=separator.decode(), schema=schema)
    except pl.exceptions.PolarsError:
        return None
    if cells.height != block.lines or (b'"' in data and data.count(b'"') % 2):
        return None
    if separator == b" ":
        return None if any(cells.null_count().row(0)) else cells
    # The reader fills a short row with nulls, as if its last fields were there but empty.
    if cells[:, -1].null_count() and (b'"' in data or data.count(separator) != block.lines * (shape.width - 1)):
        return None
    return cells


def _begins_a_field(data: bytes, marker: bytes, separator: bytes) -> bool:
    return marker in data and (
        data.startswith(marker) or any(each + marker in data for each in (b"\n", b" ", separator))
    )


def _single_spaced(data: bytes) -> bytes:
    """Aligned columns, with one space between them and none at a line's ends."""
    chars = np.frombuffer(b"\n" + data.replace(b"\t", b" ").rstrip(b" "), np.uint8)
    chars = chars[1:][(chars[1:] != 32) | ((chars[:-1] != 32) & (chars[:-1] != 10))]
    return chars.tobytes().replace(b" \n", b"\n")


def _irregular(block: Block, shape: Shape, places: Sequence[int]) -> pl.DataFrame:
    rows = split_fields(block, shape.dialect)
    _check_widths(rows, shape)
    cells = rows.select(*(FIELDS.get(place, null_on_oob=True).alias(str(place)) for place in places), "line")
    if b'"' in block.data:
        unclosed = cells.filter(pl.any_horizontal(pl.exclude("line").str.contains(r'^"[^"]*$')))
        for line in unclosed["line"].head(20):
            if _line(block, line).count('"') % 2:
                raise InputError(f"{shape.origin}, line {line}: a quote is never closed. Close or remove it.")
    for marker in shape.dialect.markers:
        _check_marker(block, rows, marker, shape)
    return cells


def _check_widths(rows: pl.DataFrame, shape: Shape) -> None:
    # Some programs leave off a row's empty last fields. Unless the block shows that habit, a short row is broken.
    short, gap = rows.select((FIELDS.len() < shape.width).sum(), gap=FIELDS.last().is_null().any()).row(0)
    habit = shape.ragged or (shape.dialect.separator != SPACES and (gap or short >= max(2, rows.height / 10)))
    extra = FIELDS.slice(shape.width).list.drop_nulls().list.first()
    long = pl.lit(False) if shape.ragged else ~extra.str.contains(TRAILER).fill_null(True)
    broken = rows.filter((FIELDS.len() < (shape.least if habit else shape.width)) | long)
    if broken.is_empty():
        return
    line, cells = broken.row(0)
    shown = shape.dialect.separator.join(cell or "" for cell in cells)[:80]
    mend = "Complete or remove the row; if it is the last, the file may be truncated."
    if len(cells) > shape.width:
        mend = "Remove what is too much, or put a name that holds the separator in double quotes."
    found = f"{len(cells)} field{'s' * (len(cells) != 1)}"
    raise InputError(f"{shape.origin}, line {line}: {shown!r} has {found}, where the table has {shape.width}. {mend}")


def _check_marker(block: Block, rows: pl.DataFrame, marker: str, shape: Shape) -> None:
    """Hashtags far down a file: a target that begins with a marker shows that a source may too."""
    if shape.dialect.insisted or not re.search(rb"(?m)^%b[^\s#%%]" % marker.encode(), block.data):
        return
    tagged = rows.filter(FIELDS.get(1, null_on_oob=True).str.contains(tag(marker)))
    if tagged.height:
        raise InputError(
            f"{shape.origin}, line {tagged['line'][0]}: an id begins with {marker}, and so do lines that would be "
            "skipped as comments. Give --no-comments to read them, or --comments to skip them."
        )


def tag(marker: str) -> str:
    """The pattern for an id that begins with a comment marker, and is no spreadsheet's error."""
    return rf"^{marker}\w[^/!?]*$"


def _line(block: Block, number: int) -> str:
    return block.data.split(b"\n", number - block.line + 1)[number - block.line].decode()
