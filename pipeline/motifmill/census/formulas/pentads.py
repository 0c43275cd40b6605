"""Size 5, undirected: the non-induced copies of 21 shapes, after ESCAPE, but each one summed at a root.

A shape that a node or a pair cuts into small pieces follows from the degrees and triangles there, and
this file's kernel sums those. The others are built on a cycle, on a triangle or clique, or on the
common neighbours of two nodes, and each of these families has a kernel of its own.
"""

from motifmill.census.formulas.counter import Formulas
from motifmill.census.formulas.inversion import Term
from motifmill.census.formulas.pentad_bicliques import sum_bicliques
from motifmill.census.formulas.pentad_cliques import sum_cliques
from motifmill.census.formulas.pentad_cycles import sum_cycles
from motifmill.census.formulas.pentad_terms import column, terms
from motifmill.census.formulas.ranking import Supported, own_roots, supported
from motifmill.census.formulas.work import Rates
from motifmill.graph.csr import Csr, Part, degree, entries, lower
from motifmill.kernels.jit import Array, i64, kernel, step, u64
from motifmill.kernels.sums import add_product, add_quadruples, add_triples, pairs_among

STAR, FORK, PATH, CRICKET, TADPOLE = map(column, ("star", "fork", "path", "cricket", "tadpole"))
BOWTIE, PAW, BULL, DART, BOOK, DIAMOND = map(column, ("bowtie", "paw", "bull", "dart", "book", "diamond"))


class Pentads(Formulas):
    rates = Rates(entry=40.0, down=3.0, up=24.0, across=8.0, triangle=8.0, tetrahedron=0.15, tetrahedron_word=0.2)

    def terms(self) -> list[Term]:
        return terms()

    def prepare(self, graph: Csr) -> Supported:
        return supported(graph)

    def add_terms(self, prepared: Supported, part: Part, sums: Array) -> None:
        for add_family in (_sum_cut_shapes, sum_cycles, sum_cliques, sum_bicliques):
            add_family(prepared, part, sums)

    def memory(self, nodes: int, pairs: int, threads: int) -> int:
        return 8 * pairs + 12 * nodes + (12 * nodes + 2 * pairs) * threads


@kernel
def _sum_cut_shapes(prepared: Supported, part: Part, sums: Array) -> None:
    graph = prepared.graph
    for u in own_roots(part):
        if degree(graph, u) >= 2:
            _add_node(graph, u, i64(prepared.triangles[u]), sums)
            for e in lower(graph, u):
                _add_pair(degree(graph, u), degree(graph, graph.neighbour[u64(e)]), i64(prepared.support[u64(e)]), sums)


@step
def _add_node(graph: Csr, u: int, triangles: int, sums: Array) -> None:
    arms = paths = 0  # an arm is two steps out from u
    for e in entries(graph, u):
        onward = degree(graph, graph.neighbour[u64(e)]) - 1
        paths += arms * onward
        arms += onward
    d = degree(graph, u)
    add_quadruples(sums, STAR, d)
    add_product(sums, FORK, pairs_among(d - 1), arms)
    add_product(sums, PATH, paths, 1)
    add_product(sums, CRICKET, triangles, pairs_among(d - 2))
    add_product(sums, TADPOLE, triangles, arms)
    add_product(sums, BOWTIE, pairs_among(triangles), 1)
    add_product(sums, PAW, triangles, d - 2)


@step
def _add_pair(one: int, other: int, triangles: int, sums: Array) -> None:
    """`one` and `other` are the pair's degrees."""
    add_product(sums, BULL, triangles, (one - 2) * (other - 2))
    add_product(sums, DART, pairs_among(triangles), one + other - 6)
    add_product(sums, DIAMOND, pairs_among(triangles), 1)
    add_triples(sums, BOOK, triangles)
