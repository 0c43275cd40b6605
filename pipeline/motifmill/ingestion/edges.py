"""From rows to shards of distinct edges. Rows meet in buckets by the hash of their pair of nodes.

An arc travels as one word: its lower node << 32 | its higher node << 1 | whether it points down. Sorting
then brings repeats together, and the two arcs of a mutual pair.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from motifmill.graph.store import colours_of
from motifmill.ingestion.hashes import bucket, mix
from motifmill.kernels.jit import Array
from motifmill.storage.folder import Folder, as_parquet, checksum
from motifmill.storage.spill import Spilled, deal, gather, spill

NO_LABEL = "(none)"


class Merged(NamedTuple):
    arcs: Spilled  # `key` ascending, and any `weight` and `label`
    pairs: int
    mirrored: bool  # whether every pair came in both directions, with equal weights
    labels: set[str]
    mixed: int  # arcs whose rows differ in their label


class Shard(NamedTuple):
    name: str
    checksum: str
    digest: tuple[int, int]  # sums over the arcs, so they do not depend on the sharding


def keys_of(source: Array, target: Array) -> Array:
    return np.minimum(source, target).astype(np.int64) << 32 | np.maximum(source, target) << 1 | (source > target)


def ends_of(keys: Array) -> tuple[Array, Array]:
    """The lower and the higher nodes."""
    return (keys >> 32).astype(np.uint32), keys.astype(np.uint32) >> 1


def _arcs_of(keys: Array) -> tuple[Array, Array]:
    (low, high), down = ends_of(keys), (keys & 1).astype(bool)
    return np.where(down, high, low), np.where(down, low, high)


def starts_pair(keys: Array) -> Array:
    return np.diff(keys >> 1, prepend=-1) != 0


def route(
    work: Folder | None, buckets: int, edges: Spilled, numbers: Sequence[Spilled], offsets: Sequence[int]
) -> list[Spilled]:
    """Gives a piece's rows their provisional node numbers, drops loops, and deals the rest into buckets."""
    number = np.concatenate([part.get()["number"].to_numpy() + np.uint32(at) for part, at in zip(numbers, offsets)])
    rows = edges.get().filter(pl.col("source") != pl.col("target"))
    keys = keys_of(number[rows["source"].to_numpy()], number[rows["target"].to_numpy()])
    rows = rows.with_columns(key=keys).drop("source", "target")
    return spill(work, deal(rows, bucket(mix(keys >> 1), buckets), buckets)[0])


def merge(work: Folder | None, directed: bool, pieces: Sequence[Spilled]) -> Merged:
    """Makes one row of each arc's rows: their weights added, their labels joined."""
    rows = gather(pieces)
    if rows.width == 1:
        keys = np.sort(rows["key"].to_numpy() & (-1 if directed else -2))
        return _merged(work, pl.DataFrame({"key": keys[np.diff(keys, prepend=-1) != 0]}), False)
    folds, mirrored = [], False
    if "weight" in rows.columns:
        # Sorted, so that rounding cannot depend on the order of the rows.
        rows, folds = rows.sort("key", "weight"), [pl.col("weight").sum()]
        if not directed:
            arcs = rows.group_by("key", maintain_order=True).agg(folds)
            up, down = arcs.gather_every(2), arcs.gather_every(2, 1)
            mirrored = up.with_columns(pl.col("key") ^ 1).equals(down)
    if not directed:
        rows = rows.with_columns(pl.col("key") & -2)
    if "label" in rows.columns:
        labels = pl.col("label").drop_nulls().unique().sort()
        folds += [labels.str.join("+"), (labels.len() > 1).alias("mixed")]
    arcs = rows.group_by("key").agg(folds).sort("key")
    return _merged(work, arcs.with_columns(pl.col("^label$").replace("", NO_LABEL)), mirrored)


def threshold(work: Folder | None, least: float, arcs: Spilled) -> Merged:
    # 0.7 + 0.1 should reach 0.8.
    return _merged(work, arcs.get().filter(pl.col("weight") >= least - 1e-12 * abs(least)).drop("weight"), False)


def _merged(work: Folder | None, arcs: pl.DataFrame, mirrored: bool) -> Merged:
    labels, mixed = (set(arcs["label"].unique()), arcs["mixed"].sum()) if "label" in arcs.columns else (set(), 0)
    pairs = int(starts_pair(arcs["key"].to_numpy()).sum())
    return Merged(spill(work, [arcs])[0], pairs, mirrored, labels, int(mixed))


def write_shard(
    store: Folder, directed: bool, rank: Spilled, palette: list[str] | None, number: int, merged: Spilled
) -> Shard:
    arcs, final = merged.get(), rank.get()["rank"].to_numpy()
    source, target = _arcs_of(arcs["key"].to_numpy())
    keys = keys_of(final[source], final[target]) & (-1 if directed else -2)
    if palette is not None:
        arcs = arcs.with_columns(key=keys).sort("key")
    keys.sort()
    source, target = _arcs_of(keys)
    shard, hashes = pl.DataFrame({"source": source, "target": target}), mix(keys)
    if palette is not None:
        shard, hashes = shard.with_columns(arcs["label"]), mix(hashes + colours_of(arcs["label"], palette))
    name, data = f"edges.parquet/part-{number:05}.parquet", as_parquet(shard, compression="lz4")
    store.write(name, data)
    return Shard(name, checksum(data), (int(hashes.sum()), int(mix(~hashes).sum())))
