"""The covers that leave two nodes free, which are nearly all the work. Their last node is never put into the set.

One scan of its list splits the histogram of words, and only the products that hold a neighbour of it are summed, as a
minimal cover has no others. The products of two neighbours are summed at once. Those of one are summed for all last
nodes together, as if the other free node were not linked to them, and `settle` mends that.

Beside a hub, most last nodes are more than two steps from the set's newest node, but for the way through the set. They
add what they would without it. That is summed once for all its siblings, as a baseline, and only the rest are scanned.
"""

import math
from typing import NamedTuple

import numpy as np

from motifmill.census.covers.typed import Typed
from motifmill.graph.csr import degree, entries
from motifmill.kernels.jit import Array, i64, lowest_bit, routine, step, u64
from motifmill.kernels.lanes import LANES, MOST_COUNTED, STRIDE, add_multiple, aligned_zeros, count_cells, lane_table

FEW = 16  # last nodes, which are scanned sooner than a baseline is added
_ENTRIES_PER_NODE = 16  # that can be searched in a fraction of the time of a last node


class Last(NamedTuple):
    """A slot is a word without the last node's digit, and a lane is a word in which that digit is not 0.

    A set's sums are [the last node's slot, the lanes and then the slots, lane].
    """

    width: int  # the lanes, and some that fill the last STRIDE
    slots: int
    slot: Array  # uint8 [words]
    table: Array  # uint8: from `lane_table`
    counts: Array  # int32 [windows * LANES]: a last node's neighbours by lane
    met: Array  # uint64 [windows]: the lanes that have any, as bits
    linear: Array  # int64 [slots * width]: `counts`, summed over the last nodes of a slot
    base_linear: Array  # the baseline's
    base_sums: Array  # int64, as a set's
    place: Array  # uint32 [n]: a candidate's place in the extension, else 0
    near: Array  # uint32 [n]


def new_last(typed: Typed) -> tuple[Last, Array]:
    """With the sums of all sets, by their numbers."""
    base, size, nodes = typed.base, typed.size, len(typed.colour)
    slots, (slot, digit) = base ** (size - 3), np.divmod(np.arange(2 * base ** (size - 2)), base)
    table = lane_table(np.where((digit > 0) & (slot < slots), slot * (base - 1) + digit - 1, -1))
    width = -(-max(slots * (base - 1), 1) // STRIDE) * STRIDE
    sets, sums = (
        (int(typed.colour.max(initial=0)) + 1) * base ** math.comb(size - 3, 2),
        slots * (width + slots) * width,
    )
    return Last(
        width,
        slots,
        slot.astype(np.uint8),
        table,
        aligned_zeros(len(table) * LANES, np.int32),
        np.zeros(len(table), np.uint64),
        aligned_zeros(slots * width, np.int64),
        aligned_zeros(slots * width, np.int64),
        aligned_zeros(sums, np.int64),
        np.zeros(nodes, np.uint32),
        np.empty(nodes, np.uint32),
    ), aligned_zeros(sets * sums, np.int64).reshape(sets, sums)


@routine
def scan(typed: Typed, last: Last, word: Array, nodes: Array, sign: int, linear: Array, sums: Array) -> None:
    """Adds some last nodes to one set's sums, or takes them away."""
    graph, counts, width = typed.graph, last.counts, last.width
    for v in nodes:
        slot, start, stop = i64(last.slot[word[v]]), i64(graph.start[v]), i64(graph.start[u64(v) + u64(1)])
        for window in range(u64(len(last.table))):
            table, out, first, met = last.table[window], counts[window * u64(LANES) :], start, u64(0)
            while first < stop:
                end = min(first + MOST_COUNTED, stop)
                met |= count_cells(table, word, graph.neighbour, typed.kind, first, end, out, first > start)
                first = end
            last.met[window] = met
        _add_row(linear, slot * width, counts, 0, width, sign)
        for window in range(u64(len(last.table))):
            met = last.met[window]
            while met:
                lane, met = i64(window) * LANES + lowest_bit(met), met & met - u64(1)
                _add_row(sums, (slot * (width + last.slots) + lane) * width, counts, 0, width, sign * counts[u64(lane)])


@step
def _add_row(sums: Array, at: int, values: Array, first: int, width: int, factor: int) -> None:
    done = 0
    while done < width:
        add_multiple(sums, at + done, values, first + done, factor)
        done += STRIDE


@routine
def list_near(typed: Typed, last: Last, word: Array, v: int, first: int, stop: int) -> int:
    """Lists the candidates first..stop whose scans v would change, and says how many. -1 if they are too many."""
    graph, words, reach, count = typed.graph, last.slots * typed.base, 0, 0
    for e in entries(graph, v):
        reach += degree(graph, i64(graph.neighbour[u64(e)])) * (word[graph.neighbour[u64(e)]] < words)
    if stop - first <= FEW or reach > _ENTRIES_PER_NODE * (stop - first):
        return -1
    for e in range(i64(graph.start[v]) - 1, i64(graph.start[v + 1])):
        x = v if e < graph.start[v] else i64(graph.neighbour[u64(e)])
        if word[x] < words and 2 * count + FEW <= stop - first:
            for f in range(u64(graph.start[x]), u64(graph.start[x + 1])):
                y = graph.neighbour[f]
                if u64(i64(last.place[y]) - first) < u64(stop - first):
                    last.near[u64(count)], count = y, count + 1
                    last.place[y] ^= 1 << 31  # out of range, while it is listed
    for y in last.near[:count]:
        last.place[y] ^= 1 << 31
    return count if 2 * count + FEW <= stop - first else -1


@step
def clear_baseline(last: Last) -> None:
    for cells in (last.base_linear, last.base_sums):
        for i in range(len(cells)):
            cells[i] = 0


@routine
def add_baseline(last: Last, sums: Array) -> None:
    for slot in range(last.slots):
        for lane in range(last.width):
            if last.base_linear[u64(slot * last.width + lane)]:
                last.linear[u64(slot * last.width + lane)] += last.base_linear[u64(slot * last.width + lane)]
                line = (slot * (last.width + last.slots) + lane) * last.width
                _add_row(sums, line, last.base_sums, line, last.width, 1)


@routine
def add_products(last: Last, base: int, around: Array, sums: Array) -> None:
    """Multiplies `linear` by the set's histogram of words, and clears it. Slot 0 is free, and takes it as it is."""
    width = last.width
    for own in range(1, last.slots):
        if around[own * base]:
            for other in range(last.slots):
                if nodes := around[other * base] - (other == own) if other else 1:
                    _add_row(
                        sums,
                        (own * (width + last.slots) + width + other) * width,
                        last.linear,
                        own * width,
                        width,
                        nodes,
                    )
            for lane in range(u64(own * width), u64(own * width + width)):
                last.linear[lane] = 0


def settle(last: Last, sums: Array, base: int) -> Array:
    """Turns all sets' sums into those of typed.py's numbering, and clears them."""
    slots, lanes = last.slots, last.slots * (base - 1)
    rows = sums.reshape(-1, last.width + slots, last.width)[:, :, :lanes]
    paired, mixed, shape = rows[:, :lanes], rows[:, last.width :], (len(rows), slots, base - 1)
    settled = np.zeros((len(rows), slots, base, slots, base), np.int64)
    # A neighbour of the last node is not among the nodes unlinked to it; nor is it a pair with itself.
    unlinked = mixed - paired.reshape(*shape, lanes).sum(axis=2)
    settled[:, 1:, 0, :, 1:] = unlinked.reshape(len(rows), slots, *shape[1:])[:, 1:]
    lane = np.arange(lanes)
    paired[:, lane, lane] = (paired[:, lane, lane] - mixed[:, 0]) // 2
    settled[:, :, 1:, :, 1:] = np.tril(paired).reshape(*shape, *shape[1:])
    sums.fill(0)
    return settled.ravel()
