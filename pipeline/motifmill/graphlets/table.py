"""Orbit counts as a table, exact past 64 bits."""

from typing import NamedTuple

import numpy as np
import polars as pl

from motifmill.kernels.jit import Array

WORD = 2**63  # counts below this need no more than a machine word


class Counts(NamedTuple):
    keys: tuple[Array, ...]  # each row's node, or its source and target
    narrow: Array  # 64 bits [orbit, row]; arbitrary in the wide rows
    wide_rows: Array
    wide: Array  # Python's integers [orbit, wide row]


def as_table(counts: Counts, columns: list[str], decimal: bool = False) -> pl.DataFrame:
    """A column is Int64, or Decimal(38, 0) if it needs that or `decimal` is set. It takes the arrays over."""
    names = ["node"] if len(counts.keys) == 1 else ["source", "target"]
    series = [pl.Series(name, key, pl.UInt32) for name, key in zip(names, counts.keys)]
    order = np.argsort(counts.wide_rows)
    for name, narrow, wide in zip(columns, counts.narrow.view(np.int64), counts.wide):
        if decimal or max(wide, default=0) >= 2**63:
            exact = pl.Series(wide[order].tolist(), dtype=pl.Int128)
            column = pl.Series(name, narrow).cast(pl.Int128).scatter(counts.wide_rows[order], exact)
            series.append(column.cast(pl.Decimal(38, 0)))
        else:
            narrow[counts.wide_rows] = wide
            series.append(pl.Series(name, narrow))
    return pl.DataFrame(series)
