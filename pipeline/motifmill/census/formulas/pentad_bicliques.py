"""The shapes of five nodes in which two nodes, the root r and a b above it, have three common neighbours.

Any three of those neighbours make a biclique, and a linked pair with any third a braced biclique.
One that is linked to two others is the hub of a wheel, which is summed at the least node of its rim.
The links among the root's neighbours are kept as rows of bits. A row holds only its words that are
not 0, so the rows of a hub take no more room than its triangles.

A share takes the nodes b in its own range.
"""

from typing import NamedTuple

import numpy as np

from motifmill.census.formulas.pentad_terms import column
from motifmill.census.formulas.ranking import (
    clear,
    last_below,
    lower_degree,
    marked,
    number,
    own_nodes,
    read_ahead,
)
from motifmill.census.formulas.sums import add_product, add_triples, pairs_among
from motifmill.census.formulas.support import Supported
from motifmill.graph.csr import Csr, Part, degree, entries, lower
from motifmill.graph.order import first_above
from motifmill.kernels.jit import Array, i64, kernel, popcount, routine, step, u64

BICLIQUE, BRACED, WHEEL = map(column, ("biclique", "braced biclique", "wheel"))
LOOK_UP = 16  # a look-up costs about as much as scanning so many entries


class Wedges(NamedTuple):
    counts: Array  # uint32 [n]: the neighbours in common with the root
    ends: Array  # uint32 [n]: the nodes where that is not 0


class Rows(NamedTuple):
    place: Array  # uint32 [n]: from 1 for the root's neighbours, else 0
    first: Array  # uint32 [most_entries + 1]: where the row of each place begins
    stop: Array  # uint32 [most_entries + 1]
    word: Array  # uint32 [2 * most_triangles]: which 64 places the bits stand for
    bits: Array  # uint64 [2 * most_triangles]


class Common(NamedTuple):
    hits: Array  # uint32 [most_entries + 1]
    bits: Array  # uint64 [most_entries / 64, 2]: the places of the common neighbours, and of those above the root


@kernel
def sum_bicliques(prepared: Supported, part: Part, sums: Array) -> None:
    graph, n = prepared.graph, len(prepared.graph.split)
    places, room = prepared.most_entries + 1, 2 * prepared.most_triangles
    wedges = Wedges(np.zeros(n, np.uint32), np.empty(n, np.uint32))
    first, stop = np.empty(places, np.uint32), np.empty(places, np.uint32)
    rows = Rows(np.zeros(n, np.uint32), first, stop, np.empty(room, np.uint32), np.empty(room, np.uint64))
    common = Common(np.empty(places, np.uint32), np.zeros((places // 64 + 1, 2), np.uint64))
    for root in range(part.first, part.stop):
        if degree(graph, root) < 3:
            continue
        partners = _add_bicliques(wedges, _count_wedges(graph, part, root, wedges), sums)
        if partners and prepared.triangles[root]:
            number(graph, entries(graph, root), rows.place)
            _fill_rows(prepared, root, rows, common.hits)
            for i in range(partners):
                _add_braces(graph, root, wedges.ends[i], rows, common, sums)
            clear(graph, entries(graph, root), rows.place)


@routine
def _count_wedges(graph: Csr, part: Part, root: int, wedges: Wedges) -> int:
    """A node with three wedges has one that avoids the root's two largest neighbours, so those need no scan."""
    first, stop = own_nodes(graph, part, root)
    neighbour, start, ends = graph.neighbour, i64(graph.start[root]), 0
    for e in range(i64(graph.start[root + 1]) - 1, start - 1, -1):
        v = neighbour[u64(e)]
        if e < start + 2 and degree(graph, v) > LOOK_UP * ends:
            for i in range(ends):
                wedges.counts[wedges.ends[i]] += _linked(graph, wedges.ends[i], v)
            continue
        f = last_below(graph, v, stop)
        while neighbour[u64(f)] >= first:  # the root ends the scan
            b = neighbour[u64(f)]
            wedges.ends[u64(ends)] = b
            ends += wedges.counts[b] == 0
            wedges.counts[b] += 1
            f -= 1
    return ends


@step
def _linked(graph: Csr, u: int, v: int) -> bool:
    last = i64(graph.start[u + 1]) - 1
    return graph.neighbour[u64(first_above(graph.neighbour, i64(graph.start[u]), last, i64(v) - 1))] == v


@routine
def _add_bicliques(wedges: Wedges, ends: int, sums: Array) -> int:
    """Keeps the ends of three wedges or more, says how many they are, and leaves the counts 0."""
    partners = 0
    for i in range(ends):
        b = wedges.ends[i]
        count, wedges.counts[b] = i64(wedges.counts[b]), 0
        if count >= 3:
            add_triples(sums, BICLIQUE, count)
            wedges.ends[u64(partners)] = b
            partners += 1
    return partners


@routine
def _fill_rows(prepared: Supported, root: int, rows: Rows, hits: Array) -> None:
    graph, used = prepared.graph, 0
    for e in entries(graph, root):
        read_ahead(graph, e, 0, False)
        i = i64(rows.place[graph.neighbour[u64(e)]])
        rows.first[u64(i)] = rows.stop[u64(i)] = used
        used += min(i64(prepared.support[u64(e)]), (degree(graph, root) >> 6) + 1)
        for hit in range(marked(graph, lower(graph, graph.neighbour[u64(e)]), rows.place, hits)):
            j = i64(rows.place[graph.neighbour[hits[hit]]])
            _set_bit(rows, i, j)
            _set_bit(rows, j, i)


@step
def _set_bit(rows: Rows, row: int, place: int) -> None:
    """A row's places must come in ascending order."""
    stop, bit = i64(rows.stop[u64(row)]), u64(1) << u64(place & 63)
    if stop > rows.first[u64(row)] and rows.word[u64(stop - 1)] == place >> 6:
        rows.bits[u64(stop - 1)] |= bit
    else:
        rows.word[u64(stop)], rows.bits[u64(stop)], rows.stop[u64(row)] = place >> 6, bit, stop + 1


@routine
def _add_braces(graph: Csr, root: int, b: int, rows: Rows, common: Common, sums: Array) -> None:
    hits, bits = common
    found = marked(graph, entries(graph, b), rows.place, hits)
    for hit in range(found):
        place = hits[hit] = rows.place[graph.neighbour[hits[hit]]]
        bits[u64(place >> 6), 0] |= u64(1) << u64(place & 63)
        bits[u64(place >> 6), 1] |= u64(place > lower_degree(graph, root)) << u64(place & 63)
    twice = wheels = 0
    for hit in range(found):
        spokes = 0
        for k in range(rows.first[hits[hit]], rows.stop[hits[hit]]):
            twice += popcount(rows.bits[k] & bits[rows.word[k], 0])
            spokes += popcount(rows.bits[k] & bits[rows.word[k], 1])
        wheels += pairs_among(spokes)
    for hit in range(found):
        bits[u64(hits[hit] >> 6), 0] = bits[u64(hits[hit] >> 6), 1] = 0
    add_product(sums, BRACED, twice >> 1, found - 2)
    add_product(sums, WHEEL, wheels, 1)
