"""The occurrences that each pair of nodes shares, and those that clusters cut."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from motifmill.kernels.jit import Array, i64, kernel, step, u64

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def shared_pairs(blocks: Iterable[Array]) -> pl.DataFrame:
    """`pair`, as low << 32 | high, and `weight`: the rows that hold both nodes."""
    table, used = np.zeros((1 << 12, 2), np.int64), 0  # open addressing; no pair is 0
    for rows in blocks:
        while len(rows):
            room = (len(table) * 5 // 8 - used) // (rows.shape[1] * (rows.shape[1] - 1) // 2)
            if used > len(table) // 2:
                table = _grown(table)
                continue
            used += _add_pairs(table, rows[:room])
            rows = rows[room:]
    pair, weight = table[table[:, 0] != 0].T
    return pl.DataFrame({"pair": pair, "weight": weight})


@kernel
def _add_pairs(table: Array, rows: Array) -> int:
    """Rows in a run differ in one node, so the other pairs are added once for the run."""
    new = 0
    for i in range(rows.shape[1]):
        for j in range(i):
            last = run = 0
            for row in range(len(rows)):
                u, v = i64(rows[row, i]), i64(rows[row, j])
                pair = min(u, v) << 32 | max(u, v)
                if pair != last and run:
                    new += _add(table, last, run)
                    run = 0
                last, run = pair, run + 1
            if run:
                new += _add(table, last, run)
    return new


@kernel
def _grown(table: Array) -> Array:
    larger = np.zeros((4 * len(table), 2), np.int64)
    for slot in range(len(table)):
        if table[slot, 0]:
            _add(larger, table[slot, 0], table[slot, 1])
    return larger


@step
def _add(table: Array, pair: int, weight: int) -> bool:
    mask = u64(len(table) - 1)
    slot = (u64(pair) * _GOLDEN >> u64(32)) * u64(len(table)) >> u64(32)
    while table[slot, 0] != pair and table[slot, 0] != 0:
        slot = slot + u64(1) & mask
    table[slot, 0] = pair
    table[slot, 1] += weight
    return table[slot, 1] == weight


@kernel
def add_cuts(rows: Array, cluster: Array, cuts: Array) -> None:
    """Counts for each cluster the rows that have nodes both inside it and outside."""
    counted = np.full(len(cuts), -1)
    for row in range(len(rows)):
        whole = True
        for i in range(1, rows.shape[1]):
            whole &= cluster[rows[row, i]] == cluster[rows[row, 0]]
        if not whole:
            for i in range(rows.shape[1]):
                own = cluster[rows[row, i]]
                cuts[own] += counted[own] != row
                counted[own] = row
