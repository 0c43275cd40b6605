"""Size 3: wedges follow from degrees, and only triangles are listed.

A triangle is found once, from its highest node u: mark u's lower neighbours, then scan the lower
neighbours of each. Both lists are short, since few nodes outrank any node. In a directed graph a pair
has one of three links, and wedges and triangles are summed by their links.
"""

import numpy as np

from motifmill.census.formulas.counter import Formulas
from motifmill.census.formulas.inversion import Term, plain, typed
from motifmill.census.formulas.ranking import Ordered, lower_degree, own_roots
from motifmill.census.formulas.work import Rates
from motifmill.graph.csr import IN, OUT, Csr, Part, degree, entries, lower
from motifmill.graph.scans import clear, read_ahead
from motifmill.kernels.jit import Array, i64, kernel, step, u64
from motifmill.kernels.sums import pairs_among

WEDGE, TRIANGLE = "01 02", "01 12 02"
WEDGES, TRIANGLES = 0, 9  # where the typed terms begin
BATCH = 4096


class Triads(Formulas):
    @property
    def rates(self) -> Rates:
        return Rates(entry=4.5, down=0.9 if self.directed else 0.55)

    def terms(self) -> list[Term]:
        if self.directed:
            return typed(3, WEDGE) + typed(3, TRIANGLE)
        return [[(1, plain(3, WEDGE))], [(1, plain(3, TRIANGLE))]]

    def add_terms(self, prepared: Ordered, part: Part, sums: Array) -> None:
        graph, marks = prepared.graph, np.zeros(len(prepared.graph.split), np.uint8)
        if self.directed:
            _sum_typed(graph, part, marks, np.empty(BATCH + prepared.most_lower + 1, np.uint8), sums[0])
        else:
            _sum_plain(graph, part, marks, sums[0])

    def memory(self, nodes: int, pairs: int, threads: int) -> int:
        return nodes * threads


@kernel
def _sum_plain(graph: Csr, part: Part, marks: Array, sums: Array) -> None:
    wedges = triangles = 0
    for u in own_roots(part):
        wedges += pairs_among(degree(graph, u))
        for e in lower(graph, u):
            read_ahead(graph, e, 0, False)
            v = graph.neighbour[u64(e)]
            for f in lower(graph, v):
                triangles += marks[graph.neighbour[u64(f)]]
            marks[v] = 1
        clear(graph, lower(graph, u), marks)
    sums[0], sums[1] = wedges, triangles


@kernel
def _sum_typed(graph: Csr, part: Part, marks: Array, batch: Array, sums: Array) -> None:
    found = i64(0)
    for u in own_roots(part):
        add_wedges(typed_degree(graph, u), sums)
        if lower_degree(graph, u) < 2:
            continue
        for e in lower(graph, u):
            read_ahead(graph, e, 0, True)
            v, link = i64(graph.neighbour[u64(e)]), graph.link[u64(e)]
            base = TRIANGLES + 9 * i64(link) - 13  # the three links, each less 1, are digits in base 3
            for f in lower(graph, v):
                closing = marks[graph.neighbour[u64(f)]]
                batch[u64(found)] = base + 3 * graph.link[u64(f)] + closing
                found += closing != 0
            marks[v] = link
            if found >= BATCH:
                found = _drain(batch, found, sums)
        clear(graph, lower(graph, u), marks)
    _drain(batch, found, sums)


@step
def _drain(batch: Array, found: int, sums: Array) -> int:
    for i in range(found):
        sums[batch[i]] += 1
    return 0


@step
def typed_degree(graph: Csr, u: int) -> tuple[int, int, int]:
    """The numbers of u's out, in and mutual links."""
    outward = inward = 0
    for e in entries(graph, u):
        outward += graph.link[u64(e)] == OUT
        inward += graph.link[u64(e)] == IN
    return outward, inward, degree(graph, u) - outward - inward


@step
def add_wedges(degrees: tuple[int, int, int], sums: Array) -> None:
    for a in range(3):
        sums[WEDGES + 4 * a] += pairs_among(degrees[a])
        for b in range(a):
            sums[WEDGES + 3 * a + b] += degrees[a] * degrees[b]
