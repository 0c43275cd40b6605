"""The directed subgraphs of up to four nodes around an edge u - v, from typed counts and not one by one.

Another node's *class* is 4 * (its link from u) + (its link from v), with 0 for no link. A subgraph of four nodes
is two more nodes a and b, so it is a cell [link a-b, class of a, class of b], and the ordered pairs fill the cells.

Linked pairs are first counted with 0 meaning "any link or none". Those counts are wedges, triangles and 4-cycles
that `typed` holds, and sums over the edge's common neighbours; only 4-cliques are listed. Subtracting the three
kinds from "any", digit by digit, makes them exact. Unlinked pairs are all the pairs less the linked ones.
u and v are counted like other nodes, and taken out at the end. It is all linear, so a node adds up its edges of
one kind before the subtraction. No step reads the list of the busier end.
"""

from typing import NamedTuple

import numpy as np

from motifmill.graph.csr import Csr, degree, entries, reverse
from motifmill.graphlets.typed import Typed, kind, turned
from motifmill.kernels.jit import Array, i64, kernel, routine, step, u64
from motifmill.kernels.search import place_of

# Where the subgraphs of each size start among an edge's cells. Those of three nodes are the classes.
FOURS, THREES, TWOS, CELLS = 0, 1024, 1040, 1041


class Columns(NamedTuple):
    orbit: Array  # int64 [kind of u-v, cell]: -1 for the cells that are left out
    divisor: Array  # int64 [orbit]: how often each of its subgraphs is met


class Scratch(NamedTuple):
    row: Array  # int64 [orbit]
    cells: Array  # int64 [CELLS]
    classes: Array  # int64 [16]: one edge's
    entry_to: Array  # int64 [node]: from u, or -1
    class_of: Array  # uint8 [node]: of the common neighbours, else 0
    linked: Array  # uint32: places in `Typed.higher`
    common: Array  # int64 [common neighbour, 2]: its entries from u and from v


def empty_scratch(typed: Typed, orbits: int) -> Scratch:
    n, most = len(typed.graph.split), int(np.diff(typed.graph.start).max(initial=0))
    return Scratch(
        np.zeros(orbits, np.int64),
        np.zeros(CELLS, np.int64),
        np.zeros(16, np.int64),
        np.full(n, -1, np.int64),
        np.zeros(n, np.uint8),
        np.empty(most, np.uint32),
        np.empty((most, 2), np.int64),
    )


@kernel
def count_around(typed: Typed, size: int, spans: Array, columns: Columns, scratch: Scratch, counts: Array) -> None:
    """Counts around the edges of each span (node, first entry, stop entry), into zeros [orbit, span]."""
    marked = -1
    for row in range(len(spans)):
        if spans[row, 0] != marked:
            _mark(typed.graph, marked, False, scratch)
            marked = spans[row, 0]
            _mark(typed.graph, marked, True, scratch)
        for uv in range(3):
            for e in range(spans[row, 1], spans[row, 2]):
                if kind(typed.graph, e) == uv:
                    _gather(typed, size, marked, e, scratch)
            if scratch.cells[TWOS]:
                _sort(size, uv, columns, scratch)
        for orbit in range(len(scratch.row)):
            if scratch.row[orbit]:
                counts[orbit, row], scratch.row[orbit] = scratch.row[orbit] // columns.divisor[orbit], 0
    _mark(typed.graph, marked, False, scratch)


@step
def _mark(graph: Csr, u: int, marked: bool, scratch: Scratch) -> None:
    if u >= 0:
        for e in entries(graph, u):
            scratch.entry_to[graph.neighbour[e]] = e if marked else -1


@step
def _sort(size: int, uv: int, columns: Columns, scratch: Scratch) -> None:
    """Moves the cells of the edges of one kind into the row."""
    if size == 4:
        _settle(scratch.cells, uv + 1)
    for cell in range(FOURS if size == 4 else THREES, CELLS):
        if scratch.cells[cell] and columns.orbit[uv, cell] >= 0:
            scratch.row[columns.orbit[uv, cell]] += scratch.cells[cell]
        scratch.cells[cell] = 0


@step
def _cell(ab: int, a: int, b: int) -> int:
    return u64(256 * ab + 16 * a + b)


@routine
def _gather(typed: Typed, size: int, u: int, e: int, scratch: Scratch) -> None:
    graph, cells, classes = typed.graph, scratch.cells, scratch.classes
    v, uv = i64(graph.neighbour[e]), kind(graph, e)
    for i in range(3):
        classes[4 * i + 4], classes[i + 1] = typed.degrees[u, i] - (i == uv), typed.degrees[v, i] - (i == turned(uv))
    for ua in range(3):
        for va in range(3):
            count = i64(typed.triangles[e, ua, va])
            classes[4 * ua + va + 5] = count
            classes[4 * ua + 4] -= count
            classes[va + 1] -= count
    cells[TWOS] += 1
    for a in range(1, 16):
        cells[THREES + a] += classes[a]
    if size == 4:
        for a in range(1, 16):
            for b in range(16 if classes[a] else 0):
                cells[_cell(0, a, b)] += classes[a] * classes[b]
        _look_up(typed, u, v, e, cells)
        _visit_common(typed, _find_common(typed, u, v, scratch), scratch)


@step
def _look_up(typed: Typed, u: int, v: int, e: int, cells: Array) -> None:
    """The linked pairs in which each node is known by one link at most."""
    uv, mirror = kind(typed.graph, e), typed.mirror[e]
    for i in range(3):
        for ab in range(3):
            cells[_cell(ab + 1, 4 * i + 4, 0)] += typed.wedges[u, i, ab]
            cells[_cell(ab + 1, i + 1, 0)] += typed.wedges[v, i, ab]
            for j in range(3):
                cells[_cell(ab + 1, 4 * i + 4, 4 * j + 4)] += typed.corners[u, i, j, ab]
                cells[_cell(ab + 1, i + 1, j + 1)] += typed.corners[v, i, j, ab]
                cycles = i64(typed.squares[e, 9 * i + 3 * ab + turned(j)])
                cycles += i64(typed.squares[mirror, 9 * j + 3 * turned(ab) + turned(i)])
                cells[_cell(ab + 1, 4 * i + 4, j + 1)] += cycles
        # The walks u, a, b, v in which a is v, or b is u.
        cells[_cell(i + 1, 4 * uv + 4, i + 1)] += typed.degrees[v, i]
        cells[_cell(turned(i) + 1, 4 * i + 4, turned(uv) + 1)] += typed.degrees[u, i] - (i == uv)


@step
def _find_common(typed: Typed, u: int, v: int, scratch: Scratch) -> int:
    graph, found = typed.graph, 0
    if degree(graph, v) <= 16 * degree(graph, u):
        for f in entries(graph, v):
            e = scratch.entry_to[graph.neighbour[f]]
            scratch.common[found, 0], scratch.common[found, 1] = e, f
            found += e >= 0
        return found
    low = i64(graph.start[v])
    for e in entries(graph, u):
        low = place_of(graph.neighbour, low, i64(graph.start[v + 1]), i64(graph.neighbour[e]))
        scratch.common[found, 0], scratch.common[found, 1] = e, low
        found += graph.neighbour[low] == graph.neighbour[e]
    return found


@step
def _visit_common(typed: Typed, found: int, scratch: Scratch) -> None:
    """The linked pairs in which a is next to both u and v."""
    graph, cells = typed.graph, scratch.cells
    for k in range(found):
        e, f = scratch.common[k, 0], scratch.common[k, 1]
        scratch.class_of[graph.neighbour[e]] = 4 * graph.link[e] + graph.link[f]
    for k in range(found):
        e, f = scratch.common[k, 0], scratch.common[k, 1]
        node = i64(graph.neighbour[e])
        a = i64(scratch.class_of[node])
        for ab in range(3):
            cells[_cell(ab + 1, a, 0)] += typed.degrees[node, ab]
            for i in range(3):
                cells[_cell(ab + 1, a, 4 * i + 4)] += i64(typed.triangles[u64(e), i, ab])
                cells[_cell(ab + 1, a, i + 1)] += i64(typed.triangles[u64(f), i, ab])
        # A branch on whether a higher node is a common neighbour would often be mispredicted.
        linked = u64(0)
        for j in range(u64(typed.higher_start[node]), u64(typed.higher_start[node + 1])):
            scratch.linked[linked] = j
            linked += u64(scratch.class_of[typed.higher_node[j]] != 0)
        for i in range(linked):
            j = scratch.linked[i]
            cells[_cell(i64(graph.link[typed.higher[j]]), a, i64(scratch.class_of[typed.higher_node[j]]))] += 1
    for k in range(found):
        scratch.class_of[graph.neighbour[scratch.common[k, 0]]] = 0


@routine
def _settle(cells: Array, uv: int) -> None:
    """Makes the cells of four nodes exact, from linked pairs in one order each. Disconnected ones end up arbitrary."""
    for a in range(16):
        for b in range(a + 1):
            for ab in range(1, 4 if b < a else 2):
                both = cells[_cell(ab, a, b)] + cells[_cell(reverse(ab), b, a)]
                cells[_cell(ab, a, b)] = cells[_cell(reverse(ab), b, a)] = both
        cells[_cell(3, a, a)] *= 2
    _exclude(cells, 64)
    _exclude(cells, 16)
    _exclude(cells, 4)
    _exclude(cells, 1)
    class_of_u, class_of_v = reverse(uv), 4 * uv
    _remove(cells, uv, class_of_u, class_of_v, cells[TWOS])
    for b in range(1, 16):
        if b >> 2:
            _remove(cells, b >> 2, class_of_u, b, cells[THREES + b])
        if b & 3:
            _remove(cells, b & 3, class_of_v, b, cells[THREES + b])
        cells[_cell(0, b, b)] -= cells[THREES + b]
    for cell in range(256):
        cells[cell] -= cells[cell + 256] + cells[cell + 512] + cells[cell + 768]


@step
def _exclude(cells: Array, stride: int) -> None:
    """Turns "any" into "none" in one digit of the linked pairs' cells."""
    for block in range(256, 1024, 4 * stride):
        for cell in range(block, block + stride):
            cells[u64(cell)] -= (
                cells[u64(cell + stride)] + cells[u64(cell + 2 * stride)] + cells[u64(cell + 3 * stride)]
            )


@step
def _remove(cells: Array, ab: int, a: int, b: int, count: int) -> None:
    cells[_cell(ab, a, b)] -= count
    cells[_cell(reverse(ab), b, a)] -= count
