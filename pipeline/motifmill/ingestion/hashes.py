"""Hashes that every machine and version agrees on, which polars does not promise for its own."""

from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from motifmill.kernels.jit import Array, kernel

_CACHED = 1 << 15  # elements


def in_cache(function: Callable[..., Array], *arrays: Array) -> Array:
    """Applies a function of elements a stretch at a time, which is thrice as quick: its steps stay in the cache."""
    first = function(*(array[:_CACHED] for array in arrays))
    found = np.empty(len(arrays[0]), first.dtype)
    found[:_CACHED] = first
    for at in range(_CACHED, len(found), _CACHED):
        found[at : at + _CACHED] = function(*(array[at : at + _CACHED] for array in arrays))
    return found


def mix(words: Array) -> Array:
    """The finaliser of SplitMix64."""
    words = words.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words ^= words >> np.uint64(shift)
        words *= np.uint64(factor)
    return words ^ words >> np.uint64(31)


def bucket(hashes: Array, buckets: int) -> Array:
    return ((hashes >> np.uint64(32)) * np.uint64(buckets) >> np.uint64(32)).astype(np.uint16)


def bucket_of_ids(ids: pl.Series, buckets: int) -> Array:
    """A number has the same bucket when it is written as text."""
    numbers = ids.cast(pl.Int64, strict=False)
    hashes = in_cache(mix, numbers.fill_null(0).to_numpy())
    if numbers.has_nulls():
        hashes = np.where(numbers.is_null().to_numpy(), hash_text(ids), hashes)
    return in_cache(partial(bucket, buckets=buckets), hashes)


def hash_text(texts: pl.Series) -> Array:
    offsets, data = text_buffers(texts)
    return mix(_fold(offsets, data))


def text_buffers(texts: pl.Series) -> tuple[Array, Array]:
    """Where each text starts, and all their bytes."""
    offsets = np.concatenate([[0], texts.str.len_bytes().to_numpy().cumsum(dtype=np.int64)])
    return offsets, np.frombuffer(bytearray(texts.str.join("").cast(pl.Binary).item()), np.uint8)


@kernel
def _fold(offsets: Array, data: Array) -> Array:
    hashes = np.empty(len(offsets) - 1, np.int64)
    for i in range(len(hashes)):
        value = 1
        for at in range(offsets[i], offsets[i + 1]):
            value = (value ^ data[at]) * 0x100000001B3
        hashes[i] = value
    return hashes
