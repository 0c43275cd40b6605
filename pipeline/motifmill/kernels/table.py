"""An open-addressing table from nonzero words to words, which can be walked and emptied by what it holds."""

from typing import NamedTuple

import numpy as np

from motifmill.kernels.jit import Array, i64, kernel, step, u64

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Table(NamedTuple):
    cells: Array  # uint64 [2 * (capacity + 1)]: key and value side by side; the last pair takes what does not fit
    used: Array  # uint32 [3/4 capacity]: the cells in use, in order of arrival
    size: Array  # int64 [2]: how many are in use, and whether a key was turned away
    shift: int


def new_table(bits: int) -> Table:
    return Table(
        np.zeros((2 << bits) + 2, np.uint64), np.empty(3 << bits >> 2, np.uint32), np.zeros(2, np.int64), 64 - bits
    )


def bits_of(table: Table) -> int:
    return 64 - table.shift


@step
def locate(table: Table, key: int) -> int:
    """Where the key's value stands in `cells`. A new key starts with the value 0."""
    word = u64(key)
    at = u64(2) * (word * _GOLDEN >> u64(table.shift))
    while table.cells[at] != word:
        if table.cells[at] == 0:
            return _claim(table, at, word)
        at = (at + u64(2)) & u64(len(table.cells) - 3)
    return at + u64(1)


@step
def _claim(table: Table, at: int, word: int) -> int:
    if table.size[0] == len(table.used):
        table.size[1] = 1
        return u64(len(table.cells) - 1)
    table.cells[at] = word
    table.used[table.size[0]] = at
    table.size[0] += 1
    return at + u64(1)


@step
def crowded(table: Table) -> bool:
    """Whether a quarter of the cells are in use. Past that, probes mispredict."""
    return 3 * table.size[0] > len(table.used)


@step
def take(table: Table) -> tuple[int, int]:
    """Removes the newest entry, which lies on no other key's probe path."""
    table.size[0] -= 1
    at = i64(table.used[table.size[0]])
    key, value = table.cells[at], table.cells[at + 1]
    table.cells[at] = table.cells[at + 1] = 0
    return i64(key), value


def contents(table: Table) -> tuple[Array, Array]:
    """The keys as int64, and their values, in order of arrival."""
    keys, values = table.cells.reshape(-1, 2).take(table.used[: table.size[0]] >> 1, axis=0).T
    return keys.view(np.int64), values


def doubled(table: Table, times: int = 1) -> Table:
    larger = new_table(bits_of(table) + times)
    _copy(table, larger)
    return larger


@kernel
def _copy(table: Table, larger: Table) -> None:
    for i in range(table.size[0]):
        at = i64(table.used[i])
        larger.cells[locate(larger, i64(table.cells[at]))] = table.cells[at + 1]
