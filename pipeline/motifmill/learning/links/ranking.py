"""The rows that score highest."""

import polars as pl

from motifmill.kernels.jit import Array


def leading(pairs: Array, scores: Array, top: int, each: bool) -> pl.DataFrame:
    return highest(pl.DataFrame({"source": pairs[:, 0], "target": pairs[:, 1], "score": scores}), top, each)


def highest(rows: pl.DataFrame, top: int, each: bool) -> pl.DataFrame:
    """The `top` rows by falling `score`: overall, or of `each` source. Other columns break ties."""
    by, falling = ["score", *(name for name in rows.columns if name != "score")], [True] + [False] * (rows.width - 1)
    if not each:
        return rows.bottom_k(top, by=by, reverse=falling).sort(by, descending=falling)
    rows = rows.sort(by, descending=falling).filter(pl.int_range(pl.len()).over("source") < top)
    return rows.sort("source", maintain_order=True)
