"""The shapes of five nodes that are built on a cycle, summed at the cycle's least node r.

Let W(w) be the number of wedges r-v-w above r. Each such wedge lies on W(w) - 1 squares, which a
further link of any node makes a banner, and a triangle on any side a house.

A linked pair b-c closes W(b) * W(c) walks r-a-b-c-d-r. They are pentagons unless they fold. Those in
which a is c, or b is d, are summed here; a triangle at r folds both ways at once. Those in which a is d
are a triangle with a link to a node below all three, and are summed where triangles are listed.

Each share finds all of W, which is quick, and then takes every so-manyth neighbour and far end.
"""

from motifmill.census.formulas.pentad_terms import column
from motifmill.census.formulas.ranking import Supported
from motifmill.graph.csr import Csr, Part, degree, lower, upper
from motifmill.graph.scans import Wedges, add_wedges_down, empty_wedges, read_ahead
from motifmill.kernels.jit import Array, i64, kernel, routine, u64
from motifmill.kernels.sums import add_product, pairs_among

SQUARE, BANNER, HOUSE, PENTAGON, FOLDED = map(column, ("square", "banner", "house", "pentagon", "folded pentagon"))


def sum_cycles(prepared: Supported, part: Part, sums: Array) -> None:
    _sum_cycles(prepared, part, empty_wedges(len(prepared.graph.split)), sums)


@kernel
def _sum_cycles(prepared: Supported, part: Part, wedges: Wedges, sums: Array) -> None:
    graph = prepared.graph
    for root in range(part.first, part.stop):
        ends = _count_wedges(graph, root, wedges)
        for e in range(i64(graph.split[root]) + part.share, i64(graph.start[root + 1]), part.shares):
            _add_middle(prepared, root, e, wedges.counts, sums)
        _add_ends(graph, part, root, wedges, ends, sums)
        for i in range(ends):
            wedges.counts[wedges.ends[i]] = 0


@routine
def _count_wedges(graph: Csr, root: int, wedges: Wedges) -> int:
    ends = i64(0)
    for e in upper(graph, root):
        read_ahead(graph, e, 1, False)
        ends = add_wedges_down(graph, i64(graph.start[graph.neighbour[u64(e)] + 1]) - 1, root + 1, wedges, ends)
    return ends


@routine
def _add_middle(prepared: Supported, root: int, e: int, counts: Array, sums: Array) -> None:
    """What the wedges through one neighbour of the root add, for that neighbour and their two pairs."""
    graph, support = prepared.graph, prepared.support
    v = graph.neighbour[u64(e)]
    f = last = i64(graph.start[v + 1]) - 1
    squares = houses = 0
    while graph.neighbour[u64(f)] > root:
        others = i64(counts[graph.neighbour[u64(f)]]) - 1
        squares += others
        houses += others * i64(support[u64(f)])
        f -= 1
    add_product(sums, BANNER, squares, degree(graph, v) - 2)
    add_product(sums, HOUSE, squares, support[u64(e)])
    add_product(sums, HOUSE, houses, 1)
    add_product(sums, FOLDED, counts[v], last - f)


@routine
def _add_ends(graph: Csr, part: Part, root: int, wedges: Wedges, ends: int, sums: Array) -> None:
    counts = wedges.counts
    for i in range(part.share, ends, part.shares):
        b, beyond = wedges.ends[u64(i)], 0
        for f in lower(graph, b):
            beyond += counts[graph.neighbour[u64(f)]]
        add_product(sums, PENTAGON, counts[b], beyond)
        add_product(sums, BANNER, pairs_among(counts[b]), degree(graph, root) + degree(graph, b) - 4)
        sums[0, SQUARE] += pairs_among(counts[b])
