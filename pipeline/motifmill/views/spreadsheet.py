"""motifs.csv, the copy of the table that people open in a spreadsheet."""

import itertools

import polars as pl

from motifmill.storage.tables import Tables

_MOST_ROWS = 2**20 - 1  # that a spreadsheet holds


def csv_file(result: Tables) -> dict[str, bytes]:
    """A collection's is left out if no spreadsheet could open it."""
    rows = itertools.accumulate(frame.height for frame in result.frames("motifs"))
    if "networks" in result.tables and any(height > _MOST_ROWS for height in rows):
        return {}
    return {"motifs.csv": as_csv(result.table("motifs"))}


def as_csv(table: pl.DataFrame) -> bytes:
    # A spreadsheet runs a cell that starts with one of these; after an apostrophe it is text.
    text = pl.col(pl.String).str.replace(r"^(\s*[=+\-@]|[\t\r])", "'$1")
    table = table.with_columns(text)
    # Excel takes a file for UTF-8 only if it is marked. Plain ASCII goes unmarked, for other programs' sake.
    written = table.write_csv()
    return written.encode("utf-8" if written.isascii() else "utf-8-sig")
