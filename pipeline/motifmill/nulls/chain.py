"""The Markov chain behind every switching model.

Edges lie end by end in one array. A switch exchanges the nodes at two ends from the same pool, turning
a-b and c-d into a-d and c-b, so each node keeps its number of ends in each pool. A model is its choice of
pools. A switch that would make a loop or link a pair twice is rejected, and still counts as a step: each
move is then as likely as its reverse, and all reachable graphs are equally likely.

Switches alone cannot reverse a directed triangle, so when the second edge starts where the first ends,
the move is to reverse their triangle instead (Rao, Jana and Bandyopadhyay, 1996).
"""

from typing import NamedTuple

import numpy as np

from motifmill.graph.order import first_above
from motifmill.kernels.jit import Array, i64, kernel, prefetch, routine, step, u64
from motifmill.kernels.random import below, draw
from motifmill.nulls.pairset import bucket_of, exchange, holds, key_of, toggle

_AHEAD = 32  # attempts whose memory is asked for together


class Pools(NamedTuple):
    """Pools as ranges of edges, of which the second ends take part, or both ends if the edges are symmetric.

    A model whose pools cut across the edges passes the ends in an `order`, and the ranges then refer to that.
    """

    bounds: Array  # int64 [pools + 1]
    symmetric: Array  # bool [pools]
    fewest: int  # attempts per sweep in a pool, so that a small one mixes too
    nodes: int
    ordered: bool  # whether u -> v leaves v -> u free
    crowded: Array  # bool [pools]: those in which trades are made, and which leave their triangles to them
    ascending: bool  # whether the first ends lie sorted in each pool; an `order` or a trade moves them


@step
def end_at(order: Array | None, place: int, side: int) -> int:
    if order is not None:
        return i64(order[u64(place)])
    return 2 * place + 1 - side


@kernel
def mark(ends: Array, pools: Pools, matrix: Array | None, table: Array | None, on: bool) -> None:
    """Enters the edges into an empty set, or takes them all out again."""
    for e in range(0, len(ends), 2):
        toggle(matrix, table, key_of(i64(ends[e]), i64(ends[e + 1]), pools.nodes, pools.ordered), on)


@kernel
def sweep(
    ends: Array, order: Array | None, pools: Pools, matrix: Array | None, table: Array | None, sweeps: int, state: int
) -> tuple[int, int, int]:
    """Offers each edge in turn a switch with a random partner. Returns the state, attempts and switches made."""
    attempts = accepted = 0
    partners = np.empty(_AHEAD, np.int64)
    for _ in range(sweeps):
        for p in range(len(pools.symmetric)):
            first, stop = pools.bounds[p], pools.bounds[p + 1]
            for _ in range((pools.fewest - 1) // (stop - first) + 1 if stop - first > 1 else 0):
                state, made = _sweep_pool(ends, order, pools, matrix, table, p, partners, state)
                attempts, accepted = attempts + stop - first, accepted + made
    return state, attempts, accepted


@step
def _sweep_pool(
    ends: Array,
    order: Array | None,
    pools: Pools,
    matrix: Array | None,
    table: Array | None,
    p: int,
    partners: Array,
    state: int,
) -> tuple[int, int]:
    first, stop, flip = pools.bounds[p], pools.bounds[p + 1], i64(pools.symmetric[p])
    n, ordered, accepted = pools.nodes, pools.ordered, 0
    for block in range(first, stop, _AHEAD):
        count = min(_AHEAD, stop - block)
        for i in range(count):
            state, bits = draw(state)
            # The high bits choose the edge, and the lowest its end if it is symmetric.
            partners[i] = end_at(order, first + below(bits, stop - first), i64(bits) & flip)
            prefetch(ends, partners[i])
        if table is not None:
            for i in range(count):
                a, b, c, d = _nodes(ends, end_at(order, block + i, 0), partners[i])
                for u, v in ((a, d), (c, b), (a, b), (c, d)):
                    prefetch(table, bucket_of(table, key_of(u, v, n, ordered)))
        for i in range(count):
            x, y = end_at(order, block + i, 0), partners[i]
            a, b, c, d = _nodes(ends, x, y)
            if b == c and not flip:
                accepted += not pools.crowded[p] and _reverse_triangle(ends, order, pools, matrix, table, p, x, y)
                continue
            ad, cb = key_of(a, d, n, ordered), key_of(c, b, n, ordered)
            free = (a != d) & (c != b) & ~holds(matrix, table, ad) & ~holds(matrix, table, cb)
            exchange(matrix, table, key_of(a, b, n, ordered), ad, free)
            exchange(matrix, table, key_of(c, d, n, ordered), cb, free)
            # A branch on `free` would often be mispredicted. The mask is all ones to swap b and d, and 0 to keep them.
            change = (b ^ d) & -i64(free)
            ends[u64(x)], ends[u64(y)] = b ^ change, d ^ change
            accepted += free
    return state, accepted


@step
def _nodes(ends: Array, x: int, y: int) -> tuple[int, int, int, int]:
    # An edge's ends lie at 2e and 2e + 1, so x ^ 1 is the other end.
    return i64(ends[u64(x ^ 1)]), i64(ends[u64(x)]), i64(ends[u64(y ^ 1)]), i64(ends[u64(y)])


@routine
def _reverse_triangle(
    ends: Array, order: Array | None, pools: Pools, matrix: Array | None, table: Array | None, p: int, x: int, y: int
) -> bool:
    """Turns a -> b -> c -> a round, if its third arc is in the pool too."""
    a, b, _, c = _nodes(ends, x, y)
    n, ordered = pools.nodes, pools.ordered
    if a == c or not holds(matrix, table, key_of(c, a, n, ordered)):
        return False
    for u, v in ((a, c), (b, a), (c, b)):
        if ordered and holds(matrix, table, key_of(u, v, n, ordered)):
            return False
    z = _find(ends, order, pools, p, c, a)
    if z < 0:
        return False
    for u, v in ((a, b), (b, c), (c, a)):
        exchange(matrix, table, key_of(u, v, n, ordered), key_of(v, u, n, ordered), ordered)
    ends[x], ends[y], ends[z] = c, a, b
    return True


@step
def _find(ends: Array, order: Array | None, pools: Pools, p: int, source: int, target: int) -> int:
    first, stop = pools.bounds[p], pools.bounds[p + 1]
    for place in range(first_above(ends[::2], first, stop, source - 1) if pools.ascending else first, stop):
        z = end_at(order, place, 0)
        if ends[z ^ 1] == source and ends[z] == target:
            return z
        if pools.ascending and ends[z ^ 1] != source:
            break
    return -1
