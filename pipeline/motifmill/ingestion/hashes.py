"""Hashes that every machine and version agrees on, which polars does not promise for its own."""

import numpy as np
import polars as pl

from motifmill.kernels.jit import Array, kernel


def mix(words: Array) -> Array:
    """The finaliser of SplitMix64."""
    words = words.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words ^= words >> np.uint64(shift)
        words *= np.uint64(factor)
    return words ^ words >> np.uint64(31)


def bucket(hashes: Array, buckets: int) -> Array:
    return ((hashes >> np.uint64(32)) * np.uint64(buckets) >> np.uint64(32)).astype(np.uint16)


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
