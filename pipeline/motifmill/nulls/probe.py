"""Finds the pools in which switches are blocked, by looking at what a few edges of each would meet."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from motifmill.kernels.jit import Array
from motifmill.nulls.layout import Layout, kinds_of

_EDGES, _GLANCE, _PARTNERS = 2048, 3, 48  # looked at in a pool; partners for each; and for each that found no switch
_FEWEST_STUCK, _SHARE_STUCK = 4, 0.005
_EDGES_AT_ONCE = 8192
_SWEEPS = np.array([1, 2, 3, 4, 6, 8, 12, 16, 24, 32])
_BULK, _MOST_WORK = 0.8, 1.5  # the share of the edges that are swept once; and the most attempts for each edge


class Crowding(NamedTuple):
    """For each pool."""

    crowded: Array  # whether it needs trades
    full: Array  # whether it fills most of the pairs that it could, so that its gaps move more than its edges
    blocked: Array  # whether edges of other kinds stop switches that its own degrees allow
    fixed: Array  # whether its own degrees seem to allow no switch, as in a star
    slowness: Array  # about the sweeps until nearly all of its edges have moved


def probe(layout: Layout, sampled: Array | None = None) -> Crowding:
    """Depends on the network alone, and not on a seed.

    The layout may be part of a network: each pool's first `sampled` edges, and then all others among their nodes.
    """
    ends, (bounds, symmetric, _, nodes, ordered) = layout.ends, layout.pools[:5]
    kind, sizes, random = kinds_of(layout), np.diff(bounds) if sampled is None else sampled, np.random.PCG64(0)

    def end_at(place: Array, side: Array | int) -> Array:
        return 2 * place + 1 - side if layout.order is None else layout.order[place]

    looked = np.minimum(sizes, _EDGES)
    pool = np.repeat(np.arange(len(sizes)), looked)
    turn = np.arange(len(pool)) - (looked.cumsum() - looked)[pool]
    x = end_at(bounds[pool] + turn * sizes[pool] // looked[pool], 0)
    # Only the links of these edges' nodes can block them, which spares a large graph most of the sort.
    near = np.zeros(nodes, bool)
    near[ends[x]] = near[ends[x ^ 1]] = True
    heads = 2 * np.flatnonzero(near[ends[0::2]] | near[ends[1::2]]) + 1
    heads = heads if ordered else np.concatenate([heads, heads - 1])
    keys = ends[heads ^ 1].astype(np.int64) * nodes + ends[heads]
    by = np.argsort(keys)
    keys, kinds = keys[by], kind[heads[by]]

    def kind_of(u: Array, v: Array) -> Array:
        key = u.astype(np.int64) * nodes + v
        at = np.searchsorted(keys, key).clip(max=len(keys) - 1)
        return np.where(keys[at] == key, kinds[at], -1)

    def meet(x: Array, pool: Array, partners: int) -> Array:
        """How many of each end's switches are free, blocked only by other kinds, and blocked by its own."""
        found = np.zeros((3, len(x)), np.int64)
        for first in range(0, len(x), _EDGES_AT_ONCE):
            part = slice(first, first + _EDGES_AT_ONCE)
            own, p = x[part, None], pool[part, None]
            bits = (random.random_raw((len(own), partners)) >> 1).astype(np.int64)
            # As in a sweep, the lowest bit chooses the end of a symmetric edge.
            y = end_at(bounds[p] + (bits >> 1) % sizes[p], bits & symmetric[p])
            a, b, c, d = ends[own ^ 1], ends[own], ends[y ^ 1], ends[y]
            ad, cb, apart = kind_of(a, d), kind_of(c, b), (a != c) & (a != d) & (b != c) & (b != d)
            free, same = (ad < 0) & (cb < 0), (ad == kind[own]) | (cb == kind[own])
            found[:, part] = (np.stack([free, ~free & ~same, same]) & apart).sum(2)
        return found

    met = meet(x, pool, _GLANCE)
    doubtful = np.flatnonzero((met[0] == 0) & (sizes[pool] > 1))
    met[:, doubtful] = meet(x[doubtful], pool[doubtful], _PARTNERS)
    free, other, same = met

    def edges(flags: Array) -> Array:
        return np.bincount(pool[flags], minlength=len(sizes))

    # A round of trades costs about ten sweeps, so it pays where most edges seldom switch, or where some never do.
    most = np.maximum(_FEWEST_STUCK, looked / 2)
    crowded = edges(10 * free < other + same) >= most
    crowded |= edges((free == 0) & (8 * other >= _PARTNERS)) >= np.maximum(_FEWEST_STUCK, _SHARE_STUCK * looked)
    full = crowded & (edges(10 * (free + other) < same) >= most)
    # The edges that a glance found no switch for are the slow ones. One that its own degrees fix is not waited for.
    stays = np.where(free + other > 0, 1 - (free + 0.5) / (met.sum(0) + 1), 0)
    left = np.array([np.bincount(pool, stays ** (2 * sweeps), len(sizes)) for sweeps in _SWEEPS]) / looked.clip(1)
    slowness = _SWEEPS[(left[:-1] > 0.01).sum(0)]
    return Crowding(crowded, full, edges(other > 0) > 0, edges(free + other > 0) == 0, slowness)


def slow_pools(crowding: Crowding, sizes: Array) -> list[list[int]]:
    """Pools, each with the times that it is swept in one sweep of the graph, so that it does not hold up the rest."""
    order = np.argsort(crowding.slowness, kind="stable")
    bulk = order[np.searchsorted(sizes[order].cumsum(), _BULK * sizes.sum())] if len(sizes) else order
    wanted = np.where(crowding.crowded, 1, crowding.slowness // crowding.slowness[bulk]).clip(1)
    while wanted @ sizes > _MOST_WORK * sizes.sum():
        wanted = wanted.clip(max=wanted.max() - 1)
    return [[pool, times] for pool, times in enumerate(wanted.tolist()) if times > 1]


def sweeps_by_pool(slow: Sequence[Sequence[int]], pools: int) -> Array:
    times = np.ones(pools, np.int64)
    times[[pool for pool, _ in slow]] = [each for _, each in slow]
    return times
