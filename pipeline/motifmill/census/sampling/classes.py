"""How many classes a census will have, from the rate at which a small sample still meets new ones."""

import collections
import math

from motifmill.census.counter import Counter
from motifmill.census.forecast import expected_subgraphs
from motifmill.census.sampling.design import sampler_within
from motifmill.census.sampling.rand_esu import RandEsu
from motifmill.graph.csr import whole
from motifmill.graph.network import Network
from motifmill.graph.reduction import ORIGINAL
from motifmill.patterns.colourings import Palette

BYTES_PER_CLASS = 1000  # at the peak, while a census is added up, named and written
# The connected graphs and digraphs of 2 to 12 nodes (OEIS A001349 and A003085), the larger ones rounded up.
_EXISTING = {
    False: [1, 2, 6, 21, 112, 853, 11_117, 261_080, 11_716_571, 1.01e9, 1.65e11],
    True: [2, 13, 199, 9364, 1_530_843, 8.81e8, 1.8e12, 1.31e16, 3.42e20, 3.26e25, 1.14e31],
}
_GENEROSITY = 3  # in a sparse graph a sample is quicker than forecast, and one too small foresees too many classes
_FEW = 20_000  # classes, which are not worth a sample
# The classes grow as a power of the subgraphs seen (Heaps' law) whose exponent dwindles. On five censuses of 27,000
# to 1.9 million classes, it averaged from 0.55 to 0.67 of what the sample showed.
_DWINDLING = 0.6


def most_classes(counter: Counter) -> float:
    palette, size = getattr(counter, "palette", Palette()), counter.size
    arcs = math.comb(size, 2) * (1 + counter.directed)
    colourings = max(len(palette.nodes), 1) ** size * max(len(palette.edges), 1) ** arcs
    return _EXISTING[counter.directed][size - 2] * min(colourings, 1e100)


def expected_classes(counter: Counter, network: Network, graphs: int = 1, seconds: float = 0.5) -> float:
    """In the network and `graphs` - 1 replicas together. Finding out takes a few times `seconds`."""
    seen = graphs * getattr(counter, "fraction", 1.0)
    subgraphs = expected_subgraphs(network, counter.size)
    seen = graphs * counter.samples / max(subgraphs, 1) if hasattr(counter, "samples") else seen
    most = min(most_classes(counter), graphs * subgraphs)
    if most <= _FEW:
        return most
    sampler = sampler_within(_GENEROSITY * seconds, counter, network)
    batches = collections.Counter(
        map(sampler.class_key, sampler.count(sampler.bind(network, ORIGINAL), whole(network.csr)))
    )
    # The share of the classes that one batch alone has met is the exponent, by Good and Turing's argument.
    exponent, ratio = list(batches.values()).count(1) / max(len(batches), 1), seen / sampler.fraction
    if not isinstance(counter, RandEsu):  # a sample meets a subgraph from each of its parents
        ratio /= counter.size / 2
    return min(most, len(batches) * ratio ** (exponent * (_DWINDLING if ratio > 1 else 1)))
