"""Splits lines into fields as people write them: padded, quoted, ragged and among comments.

A regular expression cuts the whole block into fields, each with the separator or line end that follows it, so no
Python runs per row. CSV readers cannot serve here: they take no runs of spaces and no padding around quotes.
"""

import polars as pl

from motifmill.readers.text.blocks import Block
from motifmill.readers.text.dialect import BRACKETED, SPACES, Dialect

FIELDS = pl.col("fields").list


def split_fields(block: Block, dialect: Dialect) -> pl.DataFrame:
    """`line` and `fields` for each row that is no comment and not empty. An empty field is null."""
    text = block.data.decode().removesuffix("\x1a")  # DOS ends a file with Ctrl-Z
    tokens = pl.Series("token", [text + "\n"]).str.extract_all(_pattern(dialect)).explode()
    token = pl.col("token")
    breaks = token.str.count_matches("\n", literal=True).cast(pl.Int64)
    rows = tokens.to_frame().with_columns(
        line=breaks.cum_sum() - breaks + block.line,
        first=token.str.ends_with("\n").shift(fill_value=True),
    )
    rows = rows.filter(~(pl.col("first") & token.str.contains("^" + dialect.comment)))
    field = (token if dialect.separator == SPACES else token.str.head(-1)).str.strip_chars(" \t\n")
    if '"' in text:
        quoted = field.str.contains(r'^"(?:[^"]|"")*"$')
        inner = field.str.slice(1).str.head(-1).str.replace_all('""', '"', literal=True)
        field = pl.when(quoted).then(inner).otherwise(field)
    rows = rows.select(pl.when("first").then("line").forward_fill().set_sorted(), fields=field.replace("", None))
    rows = rows.group_by("line", maintain_order=True).agg("fields")
    return rows.filter(FIELDS.drop_nulls().list.len() > 0)


def split_blocks(blocks: list[Block], dialect: Dialect) -> pl.DataFrame:
    """The same for a whole file, without its empty fields."""
    return pl.concat(split_fields(block, dialect) for block in blocks).with_columns(FIELDS.drop_nulls())


def _pattern(dialect: Dialect) -> str:
    comment = rf"(?m:^){dialect.comment}[^\n]*\n"
    if dialect.separator == SPACES:
        return rf'{comment}|[ \t]*(?:"(?:[^"\n]|"")*"|{BRACKETED}|[^ \t\n]*)(?:[ \t]*\n|[ \t]+)'
    separator, padding = rf"\x{{{ord(dialect.separator):x}}}", dialect.padding
    brackets = f"{BRACKETED}|" * (dialect.separator == ",")
    return rf'{comment}|(?:{padding}*"(?:[^"]|"")*"{padding}*|{brackets}[^{separator}\n]*)[{separator}\n]'
