"""The occurrences that each pair of nodes shares, and those that clusters cut."""

import math
from collections.abc import Iterable

import numpy as np
import polars as pl

from motifmill.kernels.jit import Array, i64, kernel, u64
from motifmill.kernels.table import Table, contents, doubled, locate, new_table


def shared_pairs(blocks: Iterable[Array]) -> pl.DataFrame:
    """`pair`, as low << 32 | high, and `weight`: the rows that hold both nodes."""
    table = new_table(12)
    for rows in blocks:
        while len(rows):
            if 3 * table.size[0] > 2 * len(table.used):
                table = doubled(table, 2)
            room = (len(table.used) - table.size[0]) // math.comb(rows.shape[1], 2)
            _add_pairs(table, rows[:room])
            rows = rows[room:]
    pair, weight = contents(table)
    return pl.DataFrame({"pair": pair, "weight": weight.view(np.int64)})


@kernel
def _add_pairs(table: Table, rows: Array) -> None:
    """Rows in a run differ in one node, so the other pairs are added once for the run."""
    for i in range(rows.shape[1]):
        for j in range(i):
            last = run = 0
            for row in range(len(rows)):
                u, v = i64(rows[row, i]), i64(rows[row, j])
                pair = min(u, v) << 32 | max(u, v)
                if pair != last and run:
                    table.cells[locate(table, last)] += u64(run)
                    run = 0
                last, run = pair, run + 1
            if run:
                table.cells[locate(table, last)] += u64(run)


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
