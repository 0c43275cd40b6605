"""The shapes of five nodes in which two nodes, the root r and a b above it, have three common neighbours.

Any three of those neighbours make a biclique, and a linked pair with any third a braced biclique.
One that is linked to two others is the hub of a wheel, which is summed at the least node of its rim.
The links among the root's neighbours are kept as sparse rows of bits.

A share takes the nodes b in its own range.
"""

from typing import NamedTuple

import numpy as np

from motifmill.census.formulas.pentad_terms import column
from motifmill.census.formulas.ranking import Supported, last_below, lower_degree, own_nodes
from motifmill.graph.csr import Csr, Part, degree, entries, entry_of, lower
from motifmill.graph.scans import Wedges, add_wedges_down, clear, empty_wedges, marked, number, read_ahead
from motifmill.kernels.bits import SparseRows, append, bit, blocks, empty_rows
from motifmill.kernels.jit import Array, i64, kernel, popcount, routine, u64
from motifmill.kernels.sums import add_product, add_triples, pairs_among

BICLIQUE, BRACED, WHEEL = map(column, ("biclique", "braced biclique", "wheel"))
LOOK_UP = 16  # a look-up costs about as much as scanning so many entries


class Scratch(NamedTuple):
    place: Array  # uint32 [n]: from 1 for the root's neighbours, else 0
    rows: SparseRows  # by place
    hits: Array  # uint32 [most_entries + 1]
    common: Array  # uint64 [most_entries / 64, 2]: the places of the common neighbours, and of those above the root


def sum_bicliques(prepared: Supported, part: Part, sums: Array) -> None:
    n, places = len(prepared.graph.split), prepared.most_entries + 1
    rows, common = empty_rows(places, 2 * prepared.most_triangles), np.zeros((places // 64 + 1, 2), np.uint64)
    scratch = Scratch(np.zeros(n, np.uint32), rows, np.empty(places, np.uint32), common)
    _sum_bicliques(prepared, part, empty_wedges(n), scratch, sums)


@kernel
def _sum_bicliques(prepared: Supported, part: Part, wedges: Wedges, scratch: Scratch, sums: Array) -> None:
    graph = prepared.graph
    for root in range(part.first, part.stop):
        if degree(graph, root) < 3:
            continue
        partners = _add_bicliques(wedges, _count_wedges(graph, part, root, wedges), sums)
        if partners and prepared.triangles[root]:
            number(graph, entries(graph, root), scratch.place)
            _fill_rows(prepared, root, scratch)
            for i in range(partners):
                _add_braces(graph, root, wedges.ends[i], scratch, sums)
            clear(graph, entries(graph, root), scratch.place)


@routine
def _count_wedges(graph: Csr, part: Part, root: int, wedges: Wedges) -> int:
    """A node with three wedges has one that avoids the root's two largest neighbours, so those need no scan."""
    first, stop = own_nodes(graph, part, root)
    start, ends = i64(graph.start[root]), i64(0)
    for e in range(i64(graph.start[root + 1]) - 1, start - 1, -1):
        v = graph.neighbour[u64(e)]
        if e < start + 2 and degree(graph, v) > LOOK_UP * ends:
            for i in range(ends):
                wedges.counts[wedges.ends[i]] += entry_of(graph, wedges.ends[i], v) >= 0
        else:
            ends = add_wedges_down(graph, last_below(graph, v, stop), first, wedges, ends)
    return ends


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
def _fill_rows(prepared: Supported, root: int, scratch: Scratch) -> None:
    (place, rows, hits, _), graph, used = scratch, prepared.graph, 0
    for e in entries(graph, root):
        read_ahead(graph, e, 0, False)
        i = i64(place[graph.neighbour[u64(e)]])
        rows.start[u64(i)] = rows.stop[u64(i)] = used
        used += min(i64(prepared.support[u64(e)]), (degree(graph, root) >> 6) + 1)
        for hit in range(marked(graph, lower(graph, graph.neighbour[u64(e)]), place, hits)):
            j = i64(place[graph.neighbour[hits[hit]]])
            append(rows, i, j)
            append(rows, j, i)


@routine
def _add_braces(graph: Csr, root: int, b: int, scratch: Scratch, sums: Array) -> None:
    places, rows, hits, bits = scratch
    found = marked(graph, entries(graph, b), places, hits)
    for hit in range(found):
        place = hits[hit] = places[graph.neighbour[hits[hit]]]
        bits[u64(place >> 6), 0] |= bit(place)
        bits[u64(place >> 6), 1] |= bit(place) * u64(place > lower_degree(graph, root))
    twice = wheels = 0
    for hit in range(found):
        spokes = 0
        for k in blocks(rows, hits[hit]):
            twice += popcount(rows.bits[k] & bits[rows.word[k], 0])
            spokes += popcount(rows.bits[k] & bits[rows.word[k], 1])
        wheels += pairs_among(spokes)
    for hit in range(found):
        bits[u64(hits[hit] >> 6), 0] = bits[u64(hits[hit] >> 6), 1] = 0
    add_product(sums, BRACED, twice >> 1, found - 2)
    add_product(sums, WHEEL, wheels, 1)
