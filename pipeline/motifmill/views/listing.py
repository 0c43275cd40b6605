"""The report's table of all classes, as compact columns. The browser draws only the rows in sight."""

from typing import Any

import numpy as np
import polars as pl

from motifmill.patterns.codes import matrices
from motifmill.views.findings import ANTI_MOTIF, MOTIF
from motifmill.views.layout import MOST_SEATED, node_radius, place
from motifmill.views.sketch import Inks

MOST_ROWS = 50_000
_MOST_RELAXED = 400  # of a size's classes get the slower layout; the others sit on a ring
_DIGITS = {"concentration": 3, "count_se": 3, "q": 2, "q_under": 2}


def listing(judged: pl.DataFrame, directed: bool, palette: Inks) -> dict[str, Any]:
    weight = pl.struct(pl.col("verdict").is_null(), -pl.col("strength").abs()).rank("ordinal")
    rows = judged.with_columns(rank=weight.over("size")).filter(pl.col("rank").rank("ordinal") <= MOST_ROWS)
    count = pl.col("count")
    columns = rows.select(
        "size",
        "motif",
        pl.col("name").fill_null(""),
        "^labels$",
        # As text, because JavaScript's numbers would round a large count.
        count.round_sig_figs(6) if rows["count"].dtype.is_float() else count.cast(pl.String),
        *(_rounded(name) for name in ("null_mean", "null_sd")),
        *(pl.col(name).round_sig_figs(digits) for name, digits in _DIGITS.items() if name in rows.columns),
        pl.col("z").round(1),
        pl.col("verdict").replace_strict({MOTIF: 1, ANTI_MOTIF: -1}, default=0),
    ).to_dict(as_series=False)
    layouts, columns["layout"] = _layouts(rows)
    return {
        "columns": columns,
        "directed": directed,
        "palette": [list(colours.items()) for colours in palette],
        "layouts": layouts,
        "radii": {size: node_radius(size) for size in rows["size"].unique()},
    }


def _rounded(name: str) -> pl.Expr:
    return pl.when(pl.col(name) >= 100).then(pl.col(name).round()).otherwise(pl.col(name).round_sig_figs(3))


def _layouts(rows: pl.DataFrame) -> tuple[list[list[int]], list[int]]:
    """The distinct layouts, and each row's among them or -1."""
    layouts: list[list[int]] = []
    chosen = np.full(rows.height, -1)
    placed = rows.with_row_index().filter((pl.col("size") <= MOST_SEATED) | (pl.col("rank") <= _MOST_RELAXED))
    for (size,), group in placed.group_by("size", maintain_order=True):
        points = place(matrices([int(motif) for motif in group["motif"]], size)).reshape(group.height, -1)
        distinct, which = np.unique(points, axis=0, return_inverse=True)
        chosen[group["index"].to_numpy()] = len(layouts) + which
        layouts += distinct.tolist()
    return layouts, chosen.tolist()
