"""Each class against its counts in the replicas. See docs/statistics.md.

Sums and differences are taken in exact integers before anything is rounded, and floats are added in a fixed
order, so that the table does not depend on how the work was cut.
"""

import math

import numpy as np
import polars as pl

from motifmill.kernels.jit import Array
from motifmill.notices import counted
from motifmill.options.scoring import Scoring
from motifmill.stats.representative import with_representative
from motifmill.stats.table import by_id, census_table, class_columns, wide


def motif_table(
    census: pl.DataFrame, null: pl.DataFrame, size: int, directed: bool, replicas: int, scoring: Scoring
) -> pl.DataFrame:
    """For one size. `null` has a row for each replica and each class that it holds."""
    keys = class_columns(census)
    unseen = null.select(keys).unique().join(census, on=keys, how="anti")
    classes = pl.concat([census, unseen], how="diagonal").with_columns(pl.col("^count.*$").fill_null(0))
    table = census_table(classes, size, directed)
    table = table.hstack(against_replicas(table, null, replicas, scoring.score))
    count, scored = pl.col("count").cast(pl.Float64), pl.col(scoring.score).cast(pl.Float64)
    table = table.with_columns(q=benjamini_hochberg(table["p_over"].to_numpy()), profile=_unit(table["z"]))
    table = table.with_columns(
        is_motif=(pl.col("q") <= scoring.max_q * _SLACK)
        & (scored * _SLACK >= scoring.min_ratio * pl.col("null_mean"))
        & (count >= scoring.min_count),
        ratio_profile=_unit(table["abundance"]),
    )
    # A motif with no z never varied in the replicas, which is as strong as evidence gets.
    strength = pl.col("z").fill_null(pl.col("abundance").sign() * math.inf).fill_nan(0)
    table = with_representative(table.sort(~pl.col("is_motif"), -strength, -count, *by_id(table)))
    last = ["abundance", "ratio_profile", "representative", *census.drop("motif", "count").columns]
    return table.select(pl.exclude(last), *last)


_SLACK = 1 + 1e-12  # so that rounding cannot decide a tie with a threshold
_DAMPING = 4  # Milo's epsilon, in occurrences, which keeps the abundance of a rare class small


def against_replicas(table: pl.DataFrame, null: pl.DataFrame, replicas: int, score: str) -> pl.DataFrame:
    """The columns null_mean to p_under, and abundance, for the rows of a table of one size.

    `score` is the column that is compared: count or concentration.
    """
    keys, damping = class_columns(table), float(_DAMPING)
    null = null.join(table.select(keys).with_row_index("row"), on=keys).sort("row", "replica")
    if score == "concentration":
        null = null.with_columns(concentration=_shares(null))
        # Both sides are divided in the same way, so that equal shares tie to the last bit.
        table = table.with_columns(concentration=_shares(table.with_columns(replica=0)))
        damping /= math.fsum(table["count"].cast(pl.Float64)) or 1.0
    return _against(table[score], null["row"].to_numpy(), null[score], replicas, damping)


def _shares(censuses: pl.DataFrame) -> Array:
    """Each count as a share of its replica's total."""
    floats = censuses["count"].dtype.is_float()
    summed = censuses if floats else wide(censuses).group_by("replica").agg(pl.col("count").sum())
    totals = np.bincount(summed["replica"].to_numpy(), summed["count"].cast(pl.Float64).to_numpy())
    return (
        censuses["count"].cast(pl.Float64).to_numpy() / np.where(totals > 0, totals, 1)[censuses["replica"].to_numpy()]
    )


def _unit(values: pl.Series) -> pl.Series:
    return (values / (math.hypot(*values.drop_nulls()) or math.nan)).fill_nan(None)


def _against(observed: pl.Series, row: Array, values: pl.Series, replicas: int, damping: float) -> pl.DataFrame:
    def per_class(weights: pl.Series) -> Array:
        return np.bincount(row, weights.cast(pl.Float64).to_numpy(), len(observed))

    absent = replicas - np.bincount(row, minlength=len(observed))
    # Deviations are taken from a value that occurs, so a constant has an SD of exactly 0.
    first = np.searchsorted(row, np.arange(len(observed)))
    padded = pl.concat([values, pl.Series([0], dtype=values.dtype)])
    centre = padded.gather(np.where(absent == replicas, len(values), first))
    deviation, of_zero = (values - centre.gather(row)).cast(pl.Float64), -centre.cast(pl.Float64).to_numpy()
    shift = (per_class(deviation) + absent * of_zero) / replicas
    squares = per_class((deviation - shift[row]) ** 2) + absent * (of_zero - shift) ** 2
    sd = np.sqrt(squares / (replicas - 1)) if replicas > 1 else np.full(len(observed), np.nan)
    excess, mine = (observed - centre).cast(pl.Float64).to_numpy() - shift, observed.gather(row)
    mean = per_class(values) / replicas
    return pl.DataFrame(
        {
            "null_mean": mean,
            "null_sd": sd,
            "z": excess / np.where(sd > 0, sd, np.nan),
            "p_over": (1 + per_class(values >= mine) + absent * (observed == 0).to_numpy()) / (replicas + 1),
            "p_under": (1 + per_class(values <= mine) + absent) / (replicas + 1),
            "abundance": excess / (observed.cast(pl.Float64).to_numpy() + mean + damping),
        }
    ).fill_nan(None)


def benjamini_hochberg(p: Array) -> Array:
    order, q = np.argsort(-p), np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q


def too_few_replicas(table: pl.DataFrame, replicas: int, max_q: float) -> str | None:
    """Says so if no class of one size passes, and more replicas could change that."""
    if table.is_empty() or (table["q"] <= max_q * _SLACK).any():
        return None
    unbeaten = int((table["p_over"] < 1.5 / (replicas + 1)).sum())
    needed = math.ceil(table.height / (max_q * max(unbeaten, 1)) / _SLACK) - 1
    if needed <= replicas:
        return None
    who = {0: "even one that beat every replica", 1: "the one that beat every replica"}.get(
        unbeaten, f"the {unbeaten:,} that beat every replica"
    )
    return (
        f"{counted(replicas, 'replica is', 'replicas are')} too few for size {table['size'][0]}: "
        f"among {counted(table.height, 'class', 'classes')}, {who} "
        f"cannot reach q <= {max_q:g}. --replicas {needed} would do; the same --out computes only the new ones."
    )
