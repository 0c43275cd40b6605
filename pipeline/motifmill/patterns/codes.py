"""Pattern codes and motif ids.

A pattern's code is the sum of 2^(i * size + j) over its arcs i -> j, and a motif's id is the least code
over all numberings of its nodes. The last node's row of the adjacency matrix weighs most, so the search
places nodes from last to first. Nodes that the rows so far cannot tell apart stay together in a cell, and
each new row is made least by moving its targets to the end of every cell. Only ties branch.
"""

import itertools
import math
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from motifmill.kernels.jit import Array, i64, kernel, lowest_bit, popcount, routine, step, u64

MAX_SIZE = 12
_MOST_TRIED = 1 << 17  # numberings of small patterns that are tried sooner than the search is compiled


def code_of(arcs: Iterable[tuple[int, int]], size: int, directed: bool = True) -> int:
    return sum({1 << (i * size + j) for u, v in arcs for i, j in [(u, v), (v, u)][: 2 - directed]})


def pairs_in(shape: str) -> tuple[tuple[int, int], ...]:
    """Reads a shape written as its pairs, such as "01 12" for a path."""
    return tuple((int(pair[0]), int(pair[-1])) for pair in shape.split())


def arcs_of(code: int, size: int) -> list[tuple[int, int]]:
    return [divmod(bit, size) for bit in range(code.bit_length()) if code >> bit & 1]


def matrices(codes: Sequence[int], size: int) -> Array:
    """The adjacency matrices, as booleans [pattern, source, target]."""
    return bits_of(codes, size * size).view(bool).reshape(-1, size, size)


def codes_of(adjacency: Array) -> list[int]:
    count, size, _ = adjacency.shape
    return integers(np.packbits(adjacency.reshape(count, size * size), axis=1, bitorder="little"))


def bits_of(numbers: Sequence[int], count: int) -> Array:
    """The low bits of integers of any size: [number, bit]."""
    width = (count + 7) // 8
    packed = np.frombuffer(b"".join([number.to_bytes(width, "little") for number in numbers]), np.uint8)
    return np.unpackbits(packed.reshape(-1, width), axis=1, count=count, bitorder="little")


def integers(packed: Array) -> list[int]:
    """From rows of bytes, the lowest first."""
    return [int.from_bytes(row, "little") for row in packed.view(f"V{packed.shape[1]}").ravel().tolist()]


def least_orders(adjacency: Array) -> Array:
    """For each matrix a numbering with the least code: `order[i]` is the node that takes the number i."""
    count, size, _ = adjacency.shape
    order = np.empty((count, size), np.int64)
    search = _Search(*(np.zeros(shape, np.int64) for shape in [size, size, size, (size + 1, size + 1), (size + 1, 3)]))
    # Slices keep each call short, so that Ctrl-C is heard.
    for first in range(0, count, 4096):
        _order_all(np.ascontiguousarray(adjacency[first : first + 4096]), search, order[first : first + 4096])
    return order


def renumberings(codes: Sequence[int] | Array, size: int) -> tuple[Array, Array]:
    """By brute force: every numbering, as each node's new number, and each code under each: [numbering, code]."""
    numberings, weights = _numberings(size)
    return numberings, weights @ (np.asarray(codes, np.int64) >> np.arange(size * size)[:, None] & 1)


@cache
def _numberings(size: int) -> tuple[Array, Array]:
    """With each numbering, what each bit of a code is worth under it."""
    numberings = np.array(list(itertools.permutations(range(size))))
    return numberings, 1 << (numberings[:, :, None] * size + numberings[:, None, :]).reshape(len(numberings), -1)


def motif_ids(codes: Sequence[int], size: int) -> list[int]:
    if size <= 5 and len(codes) * math.factorial(size) <= _MOST_TRIED:
        return renumberings(codes, size)[1].min(axis=0).tolist()
    adjacency = matrices(codes, size)
    order = least_orders(adjacency)
    return codes_of(adjacency[np.arange(len(order))[:, None, None], order[:, :, None], order[:, None, :]])


class _Search(NamedTuple):
    targets: Array  # per node, as a set of bits
    twins: Array  # per node, the nodes that it can swap with while all others stay
    best: Array  # the least rows so far, weightiest first
    cells: Array  # per depth, sets of nodes in order, closed by an empty one
    frames: Array  # per depth: nodes placed, the first cell not placed, and its nodes still to try


@kernel
def _order_all(adjacency: Array, search: _Search, order: Array) -> None:
    for p in range(len(adjacency)):
        _describe(adjacency[p], search)
        _least(search, order[p])


@routine
def _describe(adjacency: Array, search: _Search) -> None:
    size, sources = len(adjacency), search.best
    for u in range(size):
        search.targets[u] = sources[u] = search.twins[u] = 0
        for v in range(size):
            search.targets[u] |= i64(adjacency[u, v]) << v
            sources[u] |= i64(adjacency[v, u]) << v
    for u in range(size):
        for v in range(size):
            differ = (search.targets[u] ^ search.targets[v] | sources[u] ^ sources[v]) & ~(1 << u | 1 << v)
            search.twins[u] |= i64((differ == 0) & (adjacency[u, v] == adjacency[v, u])) << v


@routine
def _least(search: _Search, order: Array) -> None:
    size, cells, frames, best = len(order), search.cells, search.frames, search.best
    for i in range(size):
        best[i] = 1 << size
    cells[0, 0], cells[0, 1] = (1 << size) - 1, 0
    _enter(search, 0, 0)
    depth = 0
    while depth >= 0:
        placed, current, untried = frames[depth, 0], frames[depth, 1], frames[depth, 2]
        if untried == 0:
            depth -= 1
            continue
        v = lowest_bit(u64(untried))
        # Nodes with the same targets follow each other in any order, so later rows may choose it.
        group = 0
        for u in range(size):
            group |= i64(search.targets[u] == search.targets[v]) << u & cells[depth, current]
        frames[depth, 2] &= ~(group | search.twins[v])
        row, stop = _row(search, depth, v), placed + popcount(u64(group))
        if _keeps_up(best, row, placed, stop):
            _refine(search, depth, group, search.targets[v])
            if stop == size:
                _write_order(cells, depth + 1, order)
            else:
                depth += 1
                _enter(search, depth, stop)


@step
def _enter(search: _Search, depth: int, placed: int) -> None:
    """Finds the first cell not placed, and those of its nodes whose row would be least."""
    current = passed = 0
    while passed < placed:
        passed += popcount(u64(search.cells[depth, current]))
        current += 1
    search.frames[depth, 0], search.frames[depth, 1] = placed, current
    rest, least, ties = search.cells[depth, current], 1 << MAX_SIZE, 0
    while rest:
        v = lowest_bit(u64(rest))
        rest &= rest - 1
        row = _row(search, depth, v)
        ties = 1 << v if row < least else ties | i64(row == least) << v
        least = min(least, row)
    search.frames[depth, 2] = ties


@step
def _row(search: _Search, depth: int, v: int) -> int:
    row = c = 0
    while search.cells[depth, c]:
        cell = search.cells[depth, c]
        row = row << popcount(u64(cell)) | (1 << popcount(u64(cell & search.targets[v]))) - 1
        c += 1
    return row


@step
def _keeps_up(best: Array, row: int, first: int, stop: int) -> bool:
    """Whether `row`, standing at first..stop, is no worse than the best. A better one replaces it."""
    for i in range(first, stop):
        if row > best[i]:
            return False
        if row < best[i]:
            for j in range(i, len(best)):
                best[j] = row if j < stop else 1 << MAX_SIZE
    return True


@step
def _refine(search: _Search, depth: int, group: int, targets: int) -> None:
    c = made = 0
    while search.cells[depth, c]:
        cell = search.cells[depth, c]
        for piece in (cell & group, cell & ~group & ~targets, cell & targets):
            search.cells[depth + 1, made] = piece
            made += piece != 0
        c += 1
    search.cells[depth + 1, made] = 0


@step
def _write_order(cells: Array, depth: int, order: Array) -> None:
    c, number = 0, len(order)
    while number:
        cell = cells[depth, c]
        while cell:
            number -= 1
            order[number] = lowest_bit(u64(cell))
            cell &= cell - 1
        c += 1
