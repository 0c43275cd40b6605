"""Tables of counts by class: what names a class, and the types that keep counts exact."""

import polars as pl


def class_columns(frame: pl.DataFrame) -> list[str]:
    """What identifies a class within a size."""
    return [column for column in ("motif", "labels") if column in frame.columns]


def by_id(frame: pl.DataFrame) -> list[pl.Expr]:
    """Sort keys that order classes by their id as a number."""
    return [pl.col("motif").str.len_bytes(), *map(pl.col, class_columns(frame))]


def wide(frame: pl.DataFrame) -> pl.DataFrame:
    """Counts in the type that sums cannot overflow."""
    return frame if frame["count"].dtype.is_float() else frame.with_columns(pl.col("count").cast(pl.Int128))


def stored(frame: pl.DataFrame) -> pl.DataFrame:
    """Counts in a type that any Parquet reader knows: Int64, or Decimal if one is too large for that."""
    if frame["count"].dtype != pl.Int128:
        return frame
    narrow = frame["count"].cast(pl.Int64, strict=False)
    return frame.with_columns(frame["count"].cast(pl.Decimal(38, 0)) if narrow.has_nulls() else narrow)
