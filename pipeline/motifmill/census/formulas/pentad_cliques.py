"""The shapes of five nodes that are built on a triangle or a tetrahedron, summed at its highest node, the root.

Each of the root's few lower neighbours gets a row of bits: which of all the root's neighbours it is
linked to. Two linked rows are a triangle, and the bits that they share are its tetrahedra. Two of
those make a near clique, and two that are linked make a clique. A triangle's degrees and supports
give its kites and gems, and a tetrahedron's give its tails and hats.
"""

from typing import NamedTuple

import numpy as np

from motifmill.census.formulas.pentad_terms import column
from motifmill.census.formulas.ranking import Supported, lower_degree, own_roots
from motifmill.graph.csr import Csr, Part, degree, entries, lower
from motifmill.graph.scans import clear, marked, number, read_ahead
from motifmill.kernels.bits import bit
from motifmill.kernels.jit import Array, i64, kernel, lowest_bit, popcount, routine, step, u64
from motifmill.kernels.sums import add_product, pairs_among

TRIANGLE, KITE, GEM, FOLDED, TETRAHEDRON = map(column, ("triangle", "kite", "gem", "folded pentagon", "tetrahedron"))
TAILED, HATTED, NEAR, CLIQUE = map(column, ("tailed clique", "hatted clique", "near clique", "clique"))


class Scratch(NamedTuple):
    place: Array  # uint32 [n]: from 1 for the root's lower neighbours, else 0
    hits: Array  # uint32 [most_lower]
    rows: Array  # uint64: a row for each lower neighbour, end to end
    shared: Array  # uint64 [most_lower / 64]: the bits of two rows that are below both
    through: Array  # int64 [most_lower]: twice the root's tetrahedra that hold a lower neighbour


def sum_cliques(prepared: Supported, part: Part, sums: Array) -> None:
    graph, width = prepared.graph, prepared.most_lower
    scratch = Scratch(
        np.zeros(len(graph.split), np.uint32),
        np.empty(width, np.uint32),
        np.empty(width + len(graph.link) // 32, np.uint64),  # the ranking bounds it
        np.empty(width // 64 + 1, np.uint64),
        np.zeros(width, np.int64),
    )
    _sum_cliques(prepared, part, scratch, sums)


@kernel
def _sum_cliques(prepared: Supported, part: Part, scratch: Scratch, sums: Array) -> None:
    graph = prepared.graph
    for root in own_roots(part):
        if lower_degree(graph, root) >= 2 and prepared.triangles[root]:
            number(graph, lower(graph, root), scratch.place)
            _fill_rows(graph, root, scratch)
            for i in range(1, lower_degree(graph, root)):
                _add_triangles(prepared, root, i, scratch, sums)
            _add_tetrahedra(prepared, root, scratch.through, sums)
            clear(graph, lower(graph, root), scratch.place)


@step
def _words(graph: Csr, root: int) -> int:
    return (degree(graph, root) + 63) >> 6


@routine
def _fill_rows(graph: Csr, root: int, scratch: Scratch) -> None:
    rows, words = scratch.rows, _words(graph, root)
    for word in range(words * lower_degree(graph, root)):
        rows[word] = 0
    for i, e in enumerate(entries(graph, root)):
        read_ahead(graph, e, 0, False)
        for hit in range(marked(graph, lower(graph, graph.neighbour[u64(e)]), scratch.place, scratch.hits)):
            j = i64(scratch.place[graph.neighbour[scratch.hits[hit]]]) - 1
            rows[u64(j * words + (i >> 6))] |= bit(i)
            if e < graph.split[root]:
                rows[u64(i * words + (j >> 6))] |= bit(j)


@routine
def _add_triangles(prepared: Supported, root: int, i: int, scratch: Scratch, sums: Array) -> None:
    """The triangles of the root, its i-th neighbour v, and a w below v. Each sum here is below 2^63."""
    graph, support, start = prepared.graph, prepared.support, i64(prepared.graph.start[root])
    v, words = graph.neighbour[u64(start + i)], _words(graph, root)
    found = marked(graph, lower(graph, v), scratch.place, scratch.hits)
    kites = gems = folded = hats = near = cliques = 0
    for hit in range(found):
        f = i64(scratch.hits[hit])
        w = graph.neighbour[u64(f)]
        j = i64(scratch.place[w]) - 1
        rv, rw, vw = i64(support[u64(start + i)]) - 1, i64(support[u64(start + j)]) - 1, i64(support[u64(f)]) - 1
        kites += (degree(graph, root) - 2) * vw + (degree(graph, v) - 2) * rw + (degree(graph, w) - 2) * rv
        gems += rv * rw + rv * vw + rw * vw
        folded += j + f - i64(graph.start[v]) + lower_degree(graph, w)
        tetrahedra, rooted = _intersect(scratch, words, i, j, lower_degree(graph, root))
        near += pairs_among(tetrahedra)
        hats += rooted * (vw - 1)
        scratch.through[u64(i)] += rooted
        scratch.through[u64(j)] += rooted
        cliques += _linked_among_shared(scratch, words, j)
    sums[0, TRIANGLE] += found
    for term, value in ((KITE, kites), (GEM, gems), (FOLDED, folded), (HATTED, hats), (NEAR, near), (CLIQUE, cliques)):
        add_product(sums, term, value, 1)


@step
def _intersect(scratch: Scratch, words: int, i: int, j: int, lowers: int) -> tuple[int, int]:
    """The number of bits that rows i and j share, and of those that are lower neighbours."""
    everywhere = below_root = 0
    for word in range(words):
        both = scratch.rows[u64(i * words + word)] & scratch.rows[u64(j * words + word)]
        everywhere += popcount(both)
        if 64 * word < lowers:
            below_root += popcount(both & _bits_below(lowers - 64 * word))
            scratch.shared[word] = both & _bits_below(j - 64 * word)
    return everywhere, below_root


@step
def _bits_below(position: int) -> int:
    return ~u64(0) if position >= 64 else (u64(1) << u64(max(position, 0))) - u64(1)


@step
def _linked_among_shared(scratch: Scratch, words: int, j: int) -> int:
    linked = 0
    for word in range((j >> 6) + 1):
        rest = scratch.shared[word]
        while rest:
            row = (64 * word + lowest_bit(rest)) * words
            rest &= rest - u64(1)
            linked += popcount(rest & scratch.rows[u64(row + word)])
            for earlier in range(word):
                linked += popcount(scratch.shared[earlier] & scratch.rows[u64(row + earlier)])
    return linked


@routine
def _add_tetrahedra(prepared: Supported, root: int, through: Array, sums: Array) -> None:
    """Tails at each node, and hats on the root's own pairs. Leaves `through` 0."""
    graph, thrice = prepared.graph, 0
    for i, e in enumerate(lower(graph, root)):
        tetrahedra, through[i] = through[i] >> 1, 0
        add_product(sums, TAILED, tetrahedra, degree(graph, graph.neighbour[u64(e)]) - 3)
        add_product(sums, HATTED, tetrahedra, i64(prepared.support[u64(e)]) - 2)
        thrice += tetrahedra
    add_product(sums, TAILED, thrice // 3, degree(graph, root) - 3)
    sums[0, TETRAHEDRON] += thrice // 3
