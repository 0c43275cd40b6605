"""Which counter serves a job."""

from motifmill.census.coloured_esu.disjoint import Disjoint
from motifmill.census.coloured_esu.exact import Coloured
from motifmill.census.counter import Counter
from motifmill.census.esu import Esu
from motifmill.census.formulas import FORMULAS
from motifmill.census.non_induced import NonInduced
from motifmill.errors import InputError
from motifmill.graph.graph import Graph
from motifmill.options.counting import Means, Method
from motifmill.patterns.colourings import Palette


def palette_of(graph: Graph) -> Palette:
    return Palette.of(graph.info["node_labels"], graph.info["edge_labels"])


def choose_counters(graph: Graph, spec: Method) -> list[Counter]:
    """The counters that leave nothing to chance. sampling/design.py puts samplers in their place."""
    if graph.coloured:
        spec.require_enumeration("a network that has labels")
    if spec.packing:
        return disjoint_counters(graph, spec, by_edge=spec.frequency == "edge-disjoint")
    if graph.coloured:
        palette = palette_of(graph)
        return [Coloured(size, graph.directed, palette=palette, non_induced=spec.non_induced) for size in spec.size]
    plain = [_plain(size, graph.directed, spec) for size in spec.size]
    return [NonInduced(each.size, each.directed, each) for each in plain] if spec.non_induced else plain


def disjoint_counters(graph: Graph, spec: Method, by_edge: bool = False) -> list[Counter]:
    return [Disjoint(size, graph.directed, by_edge, palette=palette_of(graph)) for size in spec.size]


def _plain(size: int, directed: bool, means: Means) -> Counter:
    formulas = FORMULAS.get((size, directed))
    if means.method == "formulas" and formulas is None:
        raise InputError("Formulas exist for sizes 3 and 4, and for size 5 undirected. Leave --method out.")
    if means.device == "cuda":
        from motifmill.census.gpu import cuda_counter

        return cuda_counter(size, directed, means.method)
    return Esu(size, directed) if means.method == "esu" or formulas is None else formulas(size, directed)
