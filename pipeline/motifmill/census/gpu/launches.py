"""The host's side of a census: it launches the kernel until no piece is left, and empties the table in between."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import cuda

from motifmill.census.counter import Tally
from motifmill.census.gpu.device import Shape, compiled, require_device, shape_for
from motifmill.census.gpu.kernel import (
    COUNTED,
    FIRST,
    FULL,
    GRAPH,
    PATH,
    RETURNED,
    STOP,
    TAKEN,
    USED,
    Graphs,
    Launch,
    Table,
)
from motifmill.census.gpu.terms import settle
from motifmill.errors import MotifmillError
from motifmill.graph.csr import Csr, Part
from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array

_PIECES_PER_WARP, _GROWTH = 8, 4
_LARGEST_ROUTINE_TABLE = 1 << 24  # slots; only an overflow makes it larger, because the host must hold a copy
_turn = threading.Lock()  # a census sizes itself to the whole GPU


def count_on_device(graphs: Sequence[Csr], size: int, part: Part | None = None) -> list[Tally]:
    """The censuses of some graphs, whole or of the same part of each, with all of them in every launch."""
    require_device()
    pieces = np.zeros((len(graphs), PATH + size - COUNTED), np.int64)
    pieces[:, GRAPH] = np.arange(len(graphs))
    pieces[:, FIRST], pieces[:, STOP] = (part.first, part.stop) if part else (0, [len(each.split) for each in graphs])
    entries, nodes = sum(len(each.link) for each in graphs), max(len(each.split) for each in graphs)
    if entries == 0:
        return [{} for _ in graphs]
    with _turn:
        shape, uploaded = shape_for(nodes, entries), _upload(graphs, nodes)
        scratch = cuda.device_array((shape.warps, 2, nodes), np.uint32)
        returned = cuda.device_array((shape.warps * (size - COUNTED), pieces.shape[1]), np.int64)
        share, shares = (part.share, part.shares) if part else (0, 1)
        fixed = Launch(
            pieces, returned, pieces, scratch, 1, size - COUNTED, share, shares, shape.interval, shape.budget
        )
        while (tallies := _attempt(uploaded, fixed, shape)) is None:
            grown = shape.slots * _GROWTH if shape.slots * _GROWTH <= shape.most_slots else shape.slots
            if grown == shape.slots and shape.interval == 1:
                raise MotifmillError(
                    f"The patterns of size {size} do not fit in the GPU's memory. Use a smaller --size, "
                    "or leave --device out."
                )
            # Warps that look at the table more often add less to it before they stop.
            shape = shape._replace(slots=grown, interval=max(shape.interval // _GROWTH, 1))
            fixed = fixed._replace(interval=shape.interval)
        return tallies


def _attempt(graphs: Graphs, launch: Launch, shape: Shape) -> list[Tally] | None:
    """None if the table overflowed within a launch, and so lost a count."""
    tallies: list[Tally] = [{} for _ in range(len(launch.pieces))]
    pieces, slots, table = launch.pieces, shape.slots, _new_table(shape.slots)
    while len(pieces := split(pieces, _PIECES_PER_WARP * shape.warps)):
        check_interrupt()
        launch = launch._replace(pieces=cuda.to_device(pieces), counters=cuda.to_device(np.zeros(3, np.int64)))
        compiled()[shape.warps, shape.lanes](graphs, table, launch)
        launch, counters, filling = launch._replace(fresh=0), _fetch(launch.counters), _fetch(table.counters)
        if filling[FULL]:
            return None
        pieces = np.concatenate([_fetch(launch.returned)[: counters[RETURNED]], pieces[counters[TAKEN] :]])
        if len(pieces) and 4 * filling[USED] > slots:
            _collect(table, launch.depth + COUNTED, tallies)
            del table
            slots *= _GROWTH if slots * _GROWTH <= min(shape.most_slots, _LARGEST_ROUTINE_TABLE) else 1
            table = _new_table(slots)
    _collect(table, launch.depth + COUNTED, tallies)
    return tallies


def split(pieces: Array, wanted: int) -> Array:
    """Cuts the pieces' ranges evenly, toward `wanted` pieces in all, and drops the empty ones."""
    lengths = pieces[:, STOP] - pieces[:, FIRST]
    ways = np.minimum(lengths, -(-wanted // max(len(pieces), 1)))
    cut, index = np.repeat(pieces, ways, axis=0), np.arange(ways.sum()) - np.repeat(np.cumsum(ways) - ways, ways)
    lengths, ways = np.repeat(lengths, ways), np.repeat(ways, ways)
    cut[:, STOP] = cut[:, FIRST] + lengths * (index + 1) // ways
    cut[:, FIRST] += lengths * index // ways
    return cut


def _upload(graphs: Sequence[Csr], nodes: int) -> Graphs:
    start, before = np.zeros((len(graphs), nodes + 1), np.int64), 0
    for row, graph in zip(start, graphs):
        row[: len(graph.start)] = graph.start
        row += before
        before += len(graph.link)
    neighbour, link = (
        np.concatenate([each.neighbour for each in graphs]),
        np.concatenate([each.link for each in graphs]),
    )
    return Graphs(*map(cuda.to_device, (start, neighbour, link)))


def _new_table(slots: int) -> Table:
    empty = np.zeros(3 * slots, np.int64), np.zeros(2 * slots, np.uint64), np.zeros(2, np.int64)
    return Table(*map(cuda.to_device, empty))


def _collect(table: Table, size: int, tallies: list[Tally]) -> None:
    keys, totals = _fetch(table.keys).reshape(-1, 3), _fetch(table.totals).reshape(-1, 2)
    used = np.flatnonzero(keys[:, 2])
    for graph, code, count in settle(keys[used], totals[used], size):
        tallies[graph][code] = tallies[graph].get(code, 0) + count


def _fetch(array: Any) -> Array:
    """Waits for the launch, as any copy on the default stream does."""
    return array.copy_to_host()
