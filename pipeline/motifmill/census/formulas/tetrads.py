"""Size 4, undirected: the non-induced copies of six shapes, as in ESCAPE, but each one summed at a root.

Looking up from a root r, one scan of each upper neighbour v gives the wedges r-v-w. Two wedges with
the same far end are a 4-cycle whose least node is r. The same scan gives the triangles on the pair
r-v, and two of those are a diamond. Looking down from a root, its few lower neighbours fit in rows of
bits, where a 4-clique is a bit that two linked rows share. Stars and paths follow from degrees.

A share takes the far ends and the neighbours v in its own range of nodes.
"""

from typing import NamedTuple

import numpy as np

from motifmill.census.formulas.counter import Formulas
from motifmill.census.formulas.inversion import Term, plain
from motifmill.census.formulas.ranking import Ordered, last_below, lower_degree, own_nodes, own_roots
from motifmill.census.formulas.work import Rates
from motifmill.graph.csr import Csr, Part, degree, lower, upper
from motifmill.graph.scans import clear, marked, number, read_ahead
from motifmill.kernels.bits import bit
from motifmill.kernels.jit import Array, i64, kernel, popcount, routine, u64
from motifmill.kernels.sums import add_triples, pairs_among

SHAPES = ("01 02 03", "01 02 13", "01 02 12 23", "01 13 02 23", "01 02 12 03 13", "01 02 12 03 13 23")
STAR, PATH, PAW, CYCLE, DIAMOND, CLIQUE, TRIANGLE = range(7)


class Tetrads(Formulas):
    rates = Rates(entry=18.0, down=0.8, up=0.8, triangle=2.2, tetrahedron_word=0.02)

    def terms(self) -> list[Term]:
        # The sum of paths takes in three walks around each triangle.
        return [*([(1, plain(4, shape))] for shape in SHAPES), [(-3, plain(4, SHAPES[PATH]))]]

    def add_terms(self, prepared: Ordered, part: Part, sums: Array) -> None:
        (place, level), width = np.zeros((2, len(prepared.graph.split)), np.uint32), prepared.most_lower
        scratch = Scratch(place, level, np.empty(width, np.uint32), np.empty((width, width // 64 + 1), np.uint64))
        _sum_terms(prepared.graph, part, scratch, sums)

    def memory(self, nodes: int, pairs: int, threads: int) -> int:
        return (8 * nodes + pairs // 2) * threads


class Scratch(NamedTuple):
    place: Array  # uint32 [n]: from 1 for the root's lower neighbours, else 0
    level: Array  # uint32 [n]: the wedges that end at a node, on top of a floor that rises with each root
    hits: Array  # uint32 [most_lower]
    rows: Array  # uint64 [most_lower, words]: bit j of row i is set if j < i and they are linked


@kernel
def _sum_terms(graph: Csr, part: Part, scratch: Scratch, sums: Array) -> None:
    floor = i64(0)  # at most the number of pairs
    for root in range(part.first, part.stop):
        number(graph, lower(graph, root), scratch.place)
        _look_up(graph, part, root, floor, scratch, sums[0])
        floor += len(upper(graph, root))
        clear(graph, lower(graph, root), scratch.place)
    for root in own_roots(part):
        add_triples(sums, STAR, degree(graph, root))
        if lower_degree(graph, root) >= 2:
            number(graph, lower(graph, root), scratch.place)
            _look_down(graph, root, scratch, sums[0])
            clear(graph, lower(graph, root), scratch.place)


@routine
def _look_up(graph: Csr, part: Part, root: int, floor: int, scratch: Scratch, sums: Array) -> None:
    first, stop = own_nodes(graph, part, root)
    neighbour, level = graph.neighbour, scratch.level
    cycles = paths = diamonds = 0
    for e in upper(graph, root):
        read_ahead(graph, e, 1, False)
        f = last_below(graph, neighbour[u64(e)], stop)
        while neighbour[u64(f)] >= first:  # the root ends the scan
            w = neighbour[u64(f)]
            before = max(i64(level[w]), floor)
            level[w] = before + 1
            cycles += before - floor
            f -= 1
    for e in upper(graph, root):
        v = neighbour[u64(e)]
        if first <= v < stop:
            triangles, f = max(i64(level[v]) - floor, 0), i64(graph.start[v])
            while neighbour[u64(f)] < root:
                triangles += scratch.place[neighbour[u64(f)]] != 0
                f += 1
            diamonds += pairs_among(triangles)
            paths += (degree(graph, root) - 1) * (degree(graph, v) - 1)
    sums[CYCLE] += cycles
    sums[PATH] += paths
    sums[DIAMOND] += diamonds


@routine
def _look_down(graph: Csr, root: int, scratch: Scratch, sums: Array) -> None:
    place, _, hits, rows = scratch
    triangles = paws = cliques = 0
    for i, e in enumerate(lower(graph, root)):
        read_ahead(graph, e, 0, False)
        v = graph.neighbour[u64(e)]
        for word in range((i >> 6) + 1):
            rows[i, word] = 0
        found = marked(graph, lower(graph, v), place, hits)
        triangles += found
        paws += found * (degree(graph, root) + degree(graph, v) - 6)
        for hit in range(found):
            w = graph.neighbour[hits[hit]]
            j = i64(place[w]) - 1
            paws += degree(graph, w)
            for word in range((j >> 6) + 1):
                cliques += popcount(rows[i, word] & rows[u64(j), word])
            rows[i, u64(j >> 6)] |= bit(j)
    sums[TRIANGLE] += triangles
    sums[PAW] += paws
    sums[CLIQUE] += cliques
