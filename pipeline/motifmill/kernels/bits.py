"""Sets of small numbers, called places, as bits: place p is bit p % 64 of word p // 64."""

from typing import NamedTuple

import numpy as np

from motifmill.kernels.jit import Array, popcount, step, u64


class SparseRows(NamedTuple):
    """A matrix of bits that keeps only its words that are not 0, so it takes no more room than its bits."""

    start: Array  # uint32 [row]: the row's first block
    stop: Array  # uint32 [row]
    word: Array  # uint32 [block]: which word of the row this is
    bits: Array  # uint64 [block]


def empty_rows(rows: int, blocks: int) -> SparseRows:
    start, stop = np.empty((2, rows), np.uint32)
    return SparseRows(start, stop, np.empty(blocks, np.uint32), np.empty(blocks, np.uint64))


@step
def bit(place: int) -> int:
    """A place's bit within its word."""
    return u64(1) << u64(place & 63)


@step
def blocks(rows: SparseRows, row: int) -> range:
    return range(u64(rows.start[u64(row)]), u64(rows.stop[u64(row)]))


@step
def append(rows: SparseRows, row: int, place: int) -> None:
    """A row's places must come in ascending order, and it must have room."""
    stop = u64(rows.stop[u64(row)])
    if stop == rows.start[u64(row)] or rows.word[stop - u64(1)] != place >> 6:
        rows.word[stop], rows.bits[stop], rows.stop[u64(row)] = place >> 6, bit(place), stop + u64(1)
    else:
        rows.bits[stop - u64(1)] |= bit(place)


@step
def shared(rows: SparseRows, row: int, mask: Array) -> int:
    """How many of a row's places are in a set."""
    count = 0
    for block in blocks(rows, row):
        count += popcount(rows.bits[block] & mask[rows.word[block]])
    return count
