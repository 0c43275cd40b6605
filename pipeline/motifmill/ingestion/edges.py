"""From rows to shards of distinct edges. Rows meet in buckets by the hash of their pair of nodes.

An arc travels as one word: its lower node << 32 | its higher node << 1 | whether it points down. Sorting
then brings repeats together, and the two arcs of a mutual pair.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from motifmill.graph.graph import colours_of
from motifmill.ingestion.hashes import bucket, hash_text, mix
from motifmill.kernels.jit import Array
from motifmill.readers.source import NUMBER, TEXT
from motifmill.storage.folder import Folder, as_parquet
from motifmill.storage.spill import Spilled, deal, gather, spill
from motifmill.storage.tables import Chunk, store

NO_LABEL = "(none)"
_CACHED = 1 << 15  # elements


class Merged(NamedTuple):
    arcs: Spilled  # `key` ascending, and any `weight`, `label` and attributes
    pairs: int
    light: int  # arcs that were left out for their weight
    labels: set[str]
    mixed: int  # arcs whose rows differ in their label
    textual: set[str]  # attributes with a value that is no number


class Shard(NamedTuple):
    chunk: Chunk
    digest: tuple[int, int]  # sums over the arcs, so they do not depend on the sharding
    values: int  # the same for their weights and attributes


def in_cache(function: Callable[..., Array], *arrays: Array) -> Array:
    """Applies a function of elements a stretch at a time, which is thrice as quick: its steps stay in the cache."""
    first = function(*(array[:_CACHED] for array in arrays))
    found = np.empty(len(arrays[0]), first.dtype)
    found[:_CACHED] = first
    for at in range(_CACHED, len(found), _CACHED):
        found[at : at + _CACHED] = function(*(array[at : at + _CACHED] for array in arrays))
    return found


def _keys_of(number: Array, source: Array, target: Array) -> Array:
    """The words for arcs whose ends take a new `number`."""
    source, target = number.take(source), number.take(target)
    return np.minimum(source, target).astype(np.int64) << 32 | np.maximum(source, target) << 1 | (source > target)


def ends_of(keys: Array) -> tuple[Array, Array]:
    """The lower and the higher nodes."""
    return (keys >> 32).astype(np.uint32), keys.astype(np.uint32) >> 1


def _end(keys: Array, which: int) -> Array:
    """The sources (0) or the targets (1)."""
    low, high = ends_of(keys)
    return low ^ (low ^ high) * (keys.astype(np.uint32) & 1 ^ which)


def starts_pair(keys: Array) -> Array:
    return _starts(keys, ignored=1)


def _starts(keys: Array, ignored: int = 0) -> Array:
    """Where ascending keys differ from the one before, in more than their `ignored` last bit."""
    return np.append(np.ones(min(len(keys), 1), bool), in_cache(lambda a, b: a ^ b > ignored, keys[1:], keys[:-1]))


def route(
    work: Folder | None, buckets: int, edges: Spilled, numbers: Sequence[Spilled], offsets: Sequence[int]
) -> list[Spilled]:
    """Gives a piece's rows their provisional node numbers, drops loops, and deals the rest into buckets."""
    number = np.concatenate([part.get()["number"].to_numpy() + np.uint32(at) for part, at in zip(numbers, offsets)])
    rows = edges.get().filter(pl.col("source") != pl.col("target"))
    keys = in_cache(partial(_keys_of, number), rows["source"].to_numpy(), rows["target"].to_numpy())
    rows = rows.with_columns(key=keys).drop("source", "target")
    if buckets == 1:
        return spill(work, [rows])
    return spill(work, deal(rows, in_cache(lambda part: bucket(mix(part >> 1), buckets), keys), buckets)[0])


def is_mirrored(pieces: Sequence[Spilled]) -> bool:
    """Whether every pair comes in both directions, with equal weights."""
    rows = gather(pieces).select("key", "^label$", "weight")
    arcs = rows.sort(pl.all()).group_by(pl.exclude("weight"), maintain_order=True).sum()
    return arcs.with_columns(pl.col("key") ^ 1).sort(pl.all()).equals(arcs)


def merge(work: Folder | None, directed: bool, least: float | None, share: float, pieces: Sequence[Spilled]) -> Merged:
    """Makes one row of each arc's rows: a `share` of their numbers added, their labels joined."""
    rows = gather(pieces)
    keys = rows["key"].to_numpy() & (-1 if directed else -2)
    if rows.width == 1:
        keys.sort()
        keys = pl.Series(keys).filter(_starts(keys)).to_numpy()
        return Merged(spill(work, [pl.DataFrame({"key": keys})])[0], int(starts_pair(keys).sum()), 0, set(), 0, set())
    numbers = [name for name in rows.columns if name == "weight" or name.startswith(NUMBER)]
    texts = [name for name in rows.columns if name == "label" or name.startswith(TEXT)]
    attributes = [name.removeprefix(TEXT) for name in texts if name != "label"]
    textual = {name for name in attributes if rows[NUMBER + name].null_count() > rows[TEXT + name].null_count()}
    # Sorted, so that rounding cannot depend on the order of the rows.
    rows = rows.with_columns(key=keys).sort("key", *numbers)
    listed = rows["key"].n_unique()
    if least is not None:
        # Weights of different labels, such as synapses and gap junctions, are not of one kind. 0.7 + 0.1 reaches 0.8.
        weight = share * pl.col("weight").sum().over("key", *["label"] * ("label" in texts))
        rows, numbers = (
            rows.filter(weight >= least - 1e-12 * abs(least)),
            [each for each in numbers if each != "weight"],
        )
    folds = [pl.when(pl.col(name).count() > 0).then(share * pl.col(name).sum()).alias(name) for name in numbers]
    folds += [pl.col(name).drop_nulls().unique().sort().str.join("+") for name in texts]
    folds += [(pl.col("label").drop_nulls().n_unique() > 1).alias("mixed")] * ("label" in texts)
    arcs = rows.group_by("key", maintain_order=True).agg(folds)
    arcs = arcs.with_columns(pl.col("^label$").replace("", NO_LABEL), pl.col(f"^{TEXT}.*$").replace("", None))
    labels, mixed = (set(arcs["label"].unique()), int(arcs["mixed"].sum())) if "label" in texts else (set(), 0)
    pairs = int(starts_pair(arcs["key"].to_numpy()).sum())
    return Merged(
        spill(work, [arcs.drop("mixed", strict=False)])[0], pairs, listed - arcs.height, labels, mixed, textual
    )


def write_shard(
    folder: Folder | None,
    directed: bool,
    rank: Spilled,
    palette: list[str] | None,
    textual: set[str],
    number: int,
    merged: Spilled,
) -> Shard:
    arcs, final = merged.get(), rank.get()["rank"].to_numpy()
    keys = in_cache(
        lambda part: _keys_of(final, _end(part, 0), _end(part, 1)) & (-1 if directed else -2), arcs["key"].to_numpy()
    )
    if arcs.width > 1:
        arcs = arcs.with_columns(key=keys).sort("key")
    keys.sort()
    source, target = (in_cache(partial(_end, which=end), keys) for end in (0, 1))
    shard, hashes, values = pl.DataFrame({"source": source, "target": target}), in_cache(mix, keys), 0
    if palette is not None:
        shard, hashes = shard.with_columns(arcs["label"]), mix(hashes + colours_of(arcs["label"], palette))
    attributes = [name.removeprefix(TEXT) for name in arcs.columns if name.startswith(TEXT)]
    kept = [arcs[(TEXT if name in textual else NUMBER) + name].alias(name) for name in attributes]
    for column in [*arcs.select("^weight$"), *kept]:
        shard = shard.with_columns(column)
        values += int(mix(hashes + hash_text(f"{column.name} " + column.cast(pl.String).fill_null(""))).sum())
    name = f"edges.parquet/part-{number:06}.parquet"
    chunk = shard if folder is None else store(folder, name, as_parquet(shard, compression="lz4"))
    return Shard(chunk, (int(hashes.sum()), int(in_cache(lambda part: mix(~part), hashes).sum())), values)
