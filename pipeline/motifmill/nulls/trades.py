"""Moves for crowded pools, where an edge of another kind blocks nearly every switch.

Two like nodes b and d trade links, as in Curveball. Count "no link" as a kind of link. Each third node w then makes an
offer: to swap its link to b with its link to d. That keeps w's degrees, and turns one of b's links from one kind into
another, so offers are arcs between kinds. Taking a cycle of them keeps b's and d's degrees too. For example:

    K -> none -> K        a switch
    K -> L -> K           two kinds change places around a 4-cycle
    K -> L -> none -> K   a hub that is linked to everything changes two of its links

A link between b and d offers to turn round, which reverses directed triangles.

A cycle is found by a random walk from a random offer. Taking it reverses its arcs, so each kind keeps its number of
arcs out, and the walk finds the reversed cycle with the same chance. All reachable graphs stay equally likely.
"""

from typing import NamedTuple

import numpy as np

from motifmill.kernels.jit import Array, i64, kernel, routine, step
from motifmill.kernels.random import below, draw
from motifmill.nulls.layout import Layout, kinds_of

_LONGEST_CYCLE, _FEWEST_TRADES = 12, 8


class Market(NamedTuple):
    """Who trades with whom. In ordered pairs, a node's arcs out and its arcs in are two traders, 2u and 2u + 1."""

    kind: Array  # int64 [ends + nodes]: of each end; the place len(ends) + w stands for no link to w
    entries: Array  # int64 [entries, 3]: a trader, and the range of entries that it draws partners from
    trades: int  # in a round
    sides: int  # traders per node
    start: Array  # int64 [traders + 1]: where each trader's ends begin in `owned`
    shelf: Array  # int64 [kinds]: where each kind's offers begin in `shelved`
    # The rest is room to work in.
    owned: Array  # int64 [ends]
    cursor: Array  # int64 [traders]
    link_to: Array  # int64 [nodes]: d's end of its link to each node
    offers: Array  # int64 [offers, 3]: the end at b, the end at d, and the offer's place in `shelved`
    shelved: Array  # int64: the offers, by the kind that they lead from
    stock: Array  # int64 [kinds]: how many offers lead from each
    held: Array  # bool [kinds]: whether b has the kind to give
    path: Array  # int64 [_LONGEST_CYCLE]


def open_market(layout: Layout) -> Market:
    """Nodes meet if they have ends of one kind in a crowded pool, so the few that have a rare kind do meet."""
    kind, nodes, sides = kinds_of(layout), layout.pools.nodes, 1 + layout.pools.ordered
    trader = layout.ends.astype(np.int64) * sides + np.arange(len(kind)) % sides
    chosen = np.flatnonzero(layout.pools.crowded[kind >> 1])
    # A key holds a kind above a node or trader, so that sorting brings each kind's traders together.
    keys, links = np.unique(kind[chosen] << 32 | trader[chosen], return_counts=True)
    # A node that is linked to all that its kind reaches has nothing to trade, and would only keep rare gaps apart.
    reached = np.unique(kind[chosen] << 32 | layout.ends[chosen ^ 1])
    itself = np.isin(keys >> 32 << 32 | (keys & 0xFFFFFFFF) // sides, reached)
    keys = keys[links + itself < np.bincount(reached >> 32)[keys >> 32]]
    ranges = (np.searchsorted(keys >> 32, keys >> 32, side) for side in ("left", "right"))
    entries = np.stack([keys & 0xFFFFFFFF, *ranges], 1)
    # A gap can only be filled from a node of the same colour, so each colour has its own kind of gap.
    colours = np.zeros(nodes, np.int64) if layout.node_colours is None else layout.node_colours[:nodes]
    kind = np.concatenate([kind, kind.max() + 1 + np.unique(colours, return_inverse=True)[1]])
    start, shelf = (np.append(0, np.bincount(each, minlength=nodes * sides).cumsum()) for each in (trader, kind))
    # A trade reads all of both traders' links, so a round is kept in proportion to the crowded pools.
    worth = len(chosen) * len(keys) // max(int(np.diff(start)[entries[:, 0]].sum()), 1)
    trades = max(min(len(np.unique(entries[:, 0])), worth), _FEWEST_TRADES) if len(keys) else 0
    shapes = len(trader), nodes * sides, nodes, (nodes, 3), len(kind), len(shelf)
    owned, cursor, link_to, offers, shelved, stock = (np.zeros(shape, np.int64) for shape in shapes)
    link_to += len(trader) + np.arange(nodes)
    room = owned, cursor, link_to, offers, shelved, stock, np.zeros(len(shelf), bool), np.zeros(_LONGEST_CYCLE, int)
    return Market(kind, entries, trades, sides, start, shelf, *room)


@kernel
def trade(ends: Array, market: Market, state: int) -> tuple[int, int, int]:
    """One round of trades. Returns the state, the walks tried and the cycles taken."""
    for trader in range(len(market.cursor)):
        market.cursor[trader] = market.start[trader]
    for end in range(len(ends)):
        trader = i64(ends[end]) * market.sides + (end & 1 if market.sides == 2 else 0)
        market.owned[market.cursor[trader]] = end
        market.cursor[trader] += 1
    attempts = accepted = 0
    for _ in range(market.trades):
        state, bits = draw(state)
        entry = below(bits, len(market.entries))
        one, first, stop = market.entries[entry, 0], market.entries[entry, 1], market.entries[entry, 2]
        state, bits = draw(state)
        other = market.entries[first + below(bits, stop - first), 0]
        if one == other:
            continue
        offers = _shelve(market, _gather(ends, market, one, other))
        # The low bit is a coin: with a fixed number of walks, a lone cycle would always end the same way round.
        for _ in range(offers // 2 + (i64(bits) & 1) if offers > 1 else 0):
            state, taken = _take_cycle(market, offers, state)
            attempts, accepted = attempts + 1, accepted + taken
        _settle(ends, market, one, other, offers)
    for _ in range(market.trades if market.sides == 2 else 0):
        state = _reverse_triangle(ends, market, state)
    return state, attempts, accepted


@step
def _ends_of(market: Market, trader: int) -> range:
    return range(market.start[trader], market.start[trader + 1])


@routine
def _gather(ends: Array, market: Market, one: int, other: int) -> int:
    """Lists the offers of two traders' neighbours, and returns their number."""
    b, d, link_to, count = one // market.sides, other // market.sides, market.link_to, i64(0)
    for i in _ends_of(market, other):
        link_to[ends[market.owned[i] ^ 1]] = market.owned[i]
    for i in _ends_of(market, one):
        w = i64(ends[market.owned[i] ^ 1])
        if w != d or market.sides == 1:  # turning an arc of an ordered pair round would change two more traders
            w = b if w == d else w
            count = _offer(market, count, market.owned[i], link_to[w])
            link_to[w] = len(ends) + w
    for i in _ends_of(market, other):
        w = i64(ends[market.owned[i] ^ 1])
        if w != b:
            count = _offer(market, count, len(ends) + w, link_to[w])
        link_to[w] = len(ends) + w
    return count


@step
def _offer(market: Market, count: int, near: int, far: int) -> int:
    if market.kind[near] == market.kind[far]:
        return count
    market.offers[count, 0], market.offers[count, 1], market.held[market.kind[near]] = near, far, True
    return count + 1


@routine
def _shelve(market: Market, count: int) -> int:
    """Sorts the offers by kind. Dead ends go to the back, or a hub's many would hide its few cycles."""
    offers, kept = market.offers, 0
    for t in range(count):
        near, far = offers[t, 0], offers[t, 1]
        if market.held[market.kind[far]]:
            place = market.shelf[market.kind[near]] + market.stock[market.kind[near]]
            offers[t, 0] = offers[kept, 0]
            offers[kept, 0], offers[kept, 1], offers[kept, 2], market.shelved[place] = near, far, place, kept
            market.stock[market.kind[near]] += 1
            kept += 1
    for t in range(count):
        market.held[market.kind[offers[t, 0]]] = False
    return kept


@step
def _take_cycle(market: Market, count: int, state: int) -> tuple[int, bool]:
    """Walks from a random offer, and takes the offers on the way if the first kind to come again is its own."""
    offers, path, length = market.offers, market.path, 1
    state, bits = draw(state)
    path[0] = below(bits, count)
    while market.kind[offers[path[length - 1], 1]] != market.kind[offers[path[0], 0]]:
        kind = market.kind[offers[path[length - 1], 1]]
        for i in range(1, length):
            if market.kind[offers[path[i], 0]] == kind:
                return state, False
        if length == _LONGEST_CYCLE or market.stock[kind] == 0:
            return state, False
        state, bits = draw(state)
        path[length] = market.shelved[market.shelf[kind] + below(bits, market.stock[kind])]
        length += 1
    # Each offer now leads from the kind that the next one led from, and so takes that one's place.
    place = offers[path[0], 2]
    for i in range(length):
        t = path[length - 1 - i]
        market.shelved[place] = t
        offers[t, 0], offers[t, 1], offers[t, 2], place = offers[t, 1], offers[t, 0], place, offers[t, 2]
    return state, True


@routine
def _settle(ends: Array, market: Market, one: int, other: int, count: int) -> None:
    """Writes the offers back as edges, and gives each trader the ends that are now its own."""
    b, d, owned = one // market.sides, other // market.sides, market.owned
    for t in range(count):
        near, far = market.offers[t, 0], market.offers[t, 1]
        market.stock[market.kind[near]] = 0
        if near < len(ends):
            ends[near] = b
        if far < len(ends):
            ends[far] = d
    j = market.start[other]
    for i in _ends_of(market, one):
        if ends[owned[i]] != b:
            while ends[owned[j]] != b:
                j += 1
            owned[i], owned[j] = owned[j], owned[i]


@routine
def _reverse_triangle(ends: Array, market: Market, state: int) -> int:
    """For ordered pairs: turns a -> b -> c -> a round, and with it the arcs back if they too are all of one kind.

    Any of its nodes may start it, which makes both ways round equally likely. Only heads move, and only tails are read.
    """
    state, bits = draw(state)
    a = b = c = below(bits, len(market.link_to))
    for _ in range(2):
        first, stop = market.start[2 * c], market.start[2 * c + 1]
        state, bits = draw(state)
        if first == stop or i64(bits) & 3 == 0:  # a coin again
            return state
        b, c = c, i64(ends[market.owned[first + below(bits, stop - first)] + 1])
    ab, bc, ca = _head(ends, market, a, b), _head(ends, market, b, c), _head(ends, market, c, a)
    ac, ba, cb = _head(ends, market, a, c), _head(ends, market, b, a), _head(ends, market, c, b)
    kind = market.kind
    if a != c and kind[ab] == kind[bc] == kind[ca] != kind[ac] == kind[ba] == kind[cb]:
        ends[ab], ends[bc], ends[ca] = c, a, b
        if ac < len(ends):
            ends[ac], ends[ba], ends[cb] = b, c, a
    return state


@routine
def _head(ends: Array, market: Market, u: int, v: int) -> int:
    for i in _ends_of(market, 2 * u):
        if ends[market.owned[i] + 1] == v:
            return market.owned[i] + 1
    return len(ends) + v
