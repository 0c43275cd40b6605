"""Switches that steer a graph to given numbers of triangles in each class, and then keep it there.

With in-, out- and mutual degrees fixed, the seven classes of triangles determine the whole census of size 3. The
energy depends on the gap by which each misses its target. A switch changes that only through the common
neighbours of four pairs, each found by scanning the shorter of two lists.

Each node keeps its stubs and their links, in the places that the CSR gives them. A switch only changes their mates.
"""

from typing import NamedTuple

import numpy as np

from motifmill.graph.csr import IN, MUTUAL, OUT, Csr, degree, entries, reverse
from motifmill.kernels.jit import Array, i64, kernel, routine, step, u64
from motifmill.kernels.random import below, draw, uniform
from motifmill.nulls.pairset import holds, key_of, toggle

CLASSES = 7
SIZE, TILT, SQUARE = range(3)
LONGEST_EXCURSION = 48


class Stubs(NamedTuple):
    graph: Csr  # its lists fall out of order
    owner: Array  # uint32 [stubs]
    mate: Array  # uint32 [stubs]
    by_link: Array  # uint32 [stubs]: the stubs, ordered by their link
    link_start: Array  # int64 [5]: where each link's stubs begin in `by_link`
    class_of: Array  # uint8 [64]: by the links u-v, u-w and v-w as digits in base 4
    directed: bool


class Census(NamedTuple):
    """Per class of triangle."""

    gap: Array  # int64: the triangles less their target
    weight: Array  # float64 [3, CLASSES]: the energy per unit of the gap's size, of the gap itself, and of its square
    after: Array  # int64: the gap that the switch on offer would leave


@kernel
def mark(stubs: Stubs, matrix: Array | None, table: Array | None, on: bool) -> None:
    """Enters the arcs into an empty set, or takes them all out again."""
    for x in range(len(stubs.mate)):
        if x < stubs.mate[x]:
            _toggle(stubs, matrix, table, x, on)


@kernel
def add_corners(stubs: Stubs, matrix: Array | None, table: Array | None, first: int, stop: int, sums: Array) -> float:
    """Adds the triangles on some stubs' edges; over all stubs each is found three times.

    Returns the sum of their squared numbers per edge, which says how much they clump.
    """
    squares = 0.0
    for x in range(first, stop):
        if x < stubs.mate[x]:
            u, v = i64(stubs.owner[x]), i64(stubs.graph.neighbour[x])
            before = sums.sum()
            _triangles(stubs, matrix, table, u, v, i64(stubs.graph.link[x]), u, v, sums, 1)
            squares += float(sums.sum() - before) ** 2
    return squares


@kernel
def anneal(stubs: Stubs, matrix: Array | None, table: Array | None, census: Census, attempts: int, state: int) -> int:
    """Stops when the gap closes. Random switches seldom close a triangle, so while some lack, most attempts aim to."""
    lacking = census.gap.min() < 0
    for attempt in range(attempts):  # `attempt & 3` holds three times in four
        state, x, y = _closing(stubs, state) if lacking and attempt & 3 else _any(stubs, state)
        state, made = _try(stubs, matrix, table, census, x, y, state)
        if made:
            if _energy(census.gap, census.weight) == 0:
                break
            lacking = census.gap.min() < 0
    return state


@kernel
def stir(stubs: Stubs, matrix: Array | None, table: Array | None, census: Census, attempts: int, state: int) -> int:
    """A plain Metropolis chain, under which graphs with the same census are equally likely."""
    for _ in range(attempts):
        state, x, y = _any(stubs, state)
        state, _ = _try(stubs, matrix, table, census, x, y, state)
    return state


@kernel
def wander(stubs: Stubs, matrix: Array | None, table: Array | None, census: Census, excursions: int, state: int) -> int:
    """A Metropolis chain that is watched only when the gap is 0 again, and is undone if that takes long.

    Each excursion is as likely as its reverse, so this leaves all graphs with that census equally likely.
    """
    path = np.empty((LONGEST_EXCURSION, 2), np.int64)
    for _ in range(excursions):
        count, away = 0, False
        for _ in range(LONGEST_EXCURSION):
            state, x, y = _any(stubs, state)
            state, made = _try(stubs, matrix, table, census, x, y, state)
            if made:
                path[count, 0], path[count, 1] = x, y
                count, away = count + 1, _energy(census.gap, census.weight) > 0
            if not away:
                break
        if away:
            for i in range(count - 1, -1, -1):
                _switch(stubs, matrix, table, path[i, 0], path[i, 1])
            for k in range(CLASSES):
                census.gap[k] = 0
    return state


@step
def _any(stubs: Stubs, state: int) -> tuple[int, int, int]:
    """Two stubs with the same link."""
    state, bits = draw(state)
    x = below(bits, len(stubs.mate))
    first, stop = stubs.link_start[stubs.graph.link[u64(x)]], stubs.link_start[stubs.graph.link[u64(x)] + 1]
    state, bits = draw(state)
    return state, x, i64(stubs.by_link[u64(first + below(bits, stop - first))])


@step
def _closing(stubs: Stubs, state: int) -> tuple[int, int, int]:
    """Two stubs whose switch links the first one's node to a neighbour's neighbour; one stub twice if none is found."""
    graph = stubs.graph
    state, bits = draw(state)
    # The path often starts on a link of a random kind, or a few mutual pairs would seldom get their triangles.
    # The two lowest bits choose the kind, and the high bits the stub.
    first, stop = stubs.link_start[bits & u64(3)], stubs.link_start[i64(bits & u64(3)) + 1]
    if first == stop:
        first, stop = 0, len(stubs.mate)
    path = stubs.by_link[u64(first + below(bits, stop - first))]
    state, x = _stub_of(graph, i64(stubs.owner[path]), state)
    state, z = _stub_of(graph, i64(graph.neighbour[path]), state)
    node = i64(graph.neighbour[u64(z)])
    for _ in range(4):
        state, z = _stub_of(graph, node, state)
        if graph.link[u64(z)] == reverse(i64(graph.link[u64(x)])):
            return state, x, i64(stubs.mate[u64(z)])
    return state, x, x


@step
def _stub_of(graph: Csr, u: int, state: int) -> tuple[int, int]:
    state, bits = draw(state)
    return state, i64(graph.start[u]) + below(bits, degree(graph, u))


@routine
def _try(
    stubs: Stubs, matrix: Array | None, table: Array | None, census: Census, x: int, y: int, state: int
) -> tuple[int, bool]:
    """Offers to turn a-b and c-d into a-d and c-b, by the rule of Metropolis."""
    a, b = i64(stubs.owner[u64(x)]), i64(stubs.graph.neighbour[u64(x)])
    c, d = i64(stubs.owner[u64(y)]), i64(stubs.graph.neighbour[u64(y)])
    if a == d or c == b or _link(stubs, matrix, table, a, d) or _link(stubs, matrix, table, c, b):
        return state, False
    link = i64(stubs.graph.link[u64(x)])
    for k in range(CLASSES):
        census.after[k] = census.gap[k]
    # The new pairs close nothing with the other two nodes, since that would need an edge that is going.
    for u, v, one, other, sign in ((a, b, c, d, -1), (c, d, a, b, -1), (a, d, b, c, 1), (c, b, a, d, 1)):
        _triangles(stubs, matrix, table, u, v, link, one, other, census.after, sign)
    rise = _energy(census.after, census.weight) - _energy(census.gap, census.weight)
    if rise > 0:
        state, bits = draw(state)
        if uniform(bits) >= np.exp(-rise):
            return state, False
    for k in range(CLASSES):
        census.gap[k] = census.after[k]
    _switch(stubs, matrix, table, x, y)
    return state, True


@step
def _triangles(
    stubs: Stubs,
    matrix: Array | None,
    table: Array | None,
    u: int,
    v: int,
    link: int,
    one: int,
    other: int,
    sums: Array,
    sign: int,
) -> None:
    """Adds or subtracts the triangles on a link from u to v, but for those through two given nodes."""
    graph = stubs.graph
    if degree(graph, v) > degree(graph, u):
        u, v, link = v, u, reverse(link)
    found = 0
    for e in entries(graph, v):
        w = i64(graph.neighbour[u64(e)])
        closing = _link(stubs, matrix, table, u, w) * i64((w != one) & (w != other) & (w != u))
        if not stubs.directed:
            found += closing & 1  # a link is 0 or MUTUAL here, so this counts it without a branch
        elif closing:
            sums[stubs.class_of[u64(link << 4 | closing << 2 | graph.link[u64(e)])]] += sign
    sums[0] += sign * found


@step
def _link(stubs: Stubs, matrix: Array | None, table: Array | None, u: int, v: int) -> int:
    n = len(stubs.graph.split)
    if not stubs.directed:
        return MUTUAL * i64(holds(matrix, table, key_of(u, v, n, False)))
    forth, back = key_of(u, v, n, True), key_of(v, u, n, True)
    return OUT * i64(holds(matrix, table, forth)) | IN * i64(holds(matrix, table, back))


@step
def _toggle(stubs: Stubs, matrix: Array | None, table: Array | None, x: int, on: bool) -> None:
    u, v, link = i64(stubs.owner[u64(x)]), i64(stubs.graph.neighbour[u64(x)]), stubs.graph.link[u64(x)]
    n = len(stubs.graph.split)
    if link != IN:
        toggle(matrix, table, key_of(u, v, n, stubs.directed), on)
    if link != OUT and stubs.directed:
        toggle(matrix, table, key_of(v, u, n, True), on)


@routine
def _switch(stubs: Stubs, matrix: Array | None, table: Array | None, x: int, y: int) -> None:
    """Exchanges two stubs' mates. Doing so again undoes it."""
    for z in (x, y):
        _toggle(stubs, matrix, table, z, False)
    for z, new in ((x, i64(stubs.mate[y])), (y, i64(stubs.mate[x]))):
        stubs.mate[z], stubs.mate[new] = new, z
        stubs.graph.neighbour[z], stubs.graph.neighbour[new] = stubs.owner[new], stubs.owner[z]
        _toggle(stubs, matrix, table, z, True)


@step
def _energy(gap: Array, weight: Array) -> float:
    energy = 0.0
    for k in range(CLASSES):
        energy += weight[SIZE, k] * abs(gap[k]) + (weight[TILT, k] + weight[SQUARE, k] * gap[k]) * gap[k]
    return energy
