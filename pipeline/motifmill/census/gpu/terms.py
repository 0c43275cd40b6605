"""From the kernel's terms to counts of induced patterns.

The kernel counts any two candidates as if they were unlinked, so each edge between candidates is taken off that
term. Its patterns are numbered in the order of the walk, which gives a class hundreds of them. They are merged
here, so that tasks return and store few rows.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import polars as pl

from motifmill.census.gpu.kernel import HEAD_ROWS, WORD_BITS
from motifmill.graph.csr import IN, OUT
from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array, kernel
from motifmill.patterns.colourings import Palette, packed_keys

_WORD, _BATCH = (1 << WORD_BITS) - 1, 1 << 13
_PATTERN = ["head", "middle", "tail"]


def settle(keys: Array, totals: Array, size: int) -> Iterator[tuple[int, int, int]]:
    """The graph's number, a motif id and a count, from the rows of a `Table` that are in use."""
    head, middle, tail = keys[:, 0] - 1, keys[:, 1] - 1, keys[:, 2]
    low, high = (pl.Series(totals[:, i]).cast(pl.Int128) for i in range(2))
    count = low + high * pl.Series([1 << 64], dtype=pl.Int128)
    terms = pl.DataFrame(
        {"graph": middle >> WORD_BITS, "head": head, "middle": middle & _WORD, "tail": tail, "count": count}
    )
    linked = terms.filter((tail & 3 != 0) & (tail >> 2 & _WORD != 0))
    terms = pl.concat([terms, linked.with_columns(pl.col("tail") & ~3, count=0 - pl.col("count"))])
    if terms.is_empty():
        return iter(())
    patterns, batches = terms.select(_PATTERN).unique(), []
    # A GPU worker takes one task at a time, so its other cores are free.
    with ThreadPoolExecutor(pl.thread_pool_size()) as threads:
        for batch in threads.map(partial(_with_motifs, size), patterns.iter_slices(_BATCH)):
            check_interrupt()
            batches.append(batch)
    sums = terms.join(pl.concat(batches), on=_PATTERN).group_by("graph", "motif").agg(pl.col("count").sum())
    return ((graph, int.from_bytes(motif, "little"), count) for graph, motif, count in sums.iter_rows() if count)


def _with_motifs(size: int, patterns: pl.DataFrame) -> pl.DataFrame:
    """Adds each pattern's motif id, as bytes."""
    codes = packed_keys(_matrices(patterns.to_numpy(order="c", writable=True), size), Palette())
    return patterns.with_columns(motif=pl.Series(codes.view(f"V{codes.shape[1]}").ravel().tolist(), dtype=pl.Binary))


@kernel
def _matrices(patterns: Array, size: int) -> Array:
    arcs = np.zeros((len(patterns), size, size), np.uint32)
    for p in range(len(patterns)):
        head, middle, tail = patterns[p]
        for j in range(1, size):
            if j == size - 1:
                word = tail >> 2 & _WORD | (tail & 3) << 2 * (size - 2)
            elif j >= size - 3:
                word = tail >> 2 + WORD_BITS * (size - 1 - j)
            else:
                word = head >> j * (j - 1) if j < HEAD_ROWS else middle
            for i in range(j):
                arcs[p, i, j], arcs[p, j, i] = word >> 2 * i & OUT != 0, word >> 2 * i & IN != 0
    return arcs
