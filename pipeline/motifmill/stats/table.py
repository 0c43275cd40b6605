"""The columns of `motifs` that describe a census."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from motifmill.patterns.names import captions


def by_size(table: pl.DataFrame, sizes: Sequence[int]) -> dict[int, pl.DataFrame]:
    return {size: table.filter(size=size) if len(sizes) > 1 else table for size in sizes}


def census_table(census: pl.DataFrame, sizes: Sequence[int], directed: bool) -> pl.DataFrame:
    """The first six columns, commonest first within each size, and then any others that the census has."""
    tables = []
    for size, table in by_size(census, sizes).items():
        counts = table["count"].to_list()
        total = float(math.fsum(counts) if table["count"].dtype.is_float() else sum(counts)) or 1.0
        shares = np.array(counts, float) / total
        order = np.argsort(-shares, kind="stable")
        own = {
            column.name: column for column in (table[order] if len(order) > 1 else table) if column.name != "replica"
        }
        first = [
            own.pop("size"),
            motifs := own.pop("motif"),
            *captions(motifs, size, directed, own.get("labels")),
            own.pop("count"),
        ]
        tables.append(pl.DataFrame([*first, pl.Series("concentration", shares[order]), *own.values()]))
    return pl.concat(tables) if tables[1:] else tables[0]


def census_in(motifs: pl.DataFrame, absent: bool = False) -> pl.DataFrame:
    """The network's own census, from a run's table. With `absent`, also the classes that it lacks."""
    return motifs.filter((pl.col("count") > 0) | absent).select(
        "size", "motif", "count", "^(count_se|labels|disjoint|is_unique)$"
    )
