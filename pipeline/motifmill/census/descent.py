"""The steps that both random descents of the ESU tree take. They differ in how they choose a branch."""

from motifmill.graph.csr import Csr, entries
from motifmill.kernels.jit import Array, i64, step

BUCKETS = 1021  # a prime, by which words are told apart well enough for a forecast


@step
def descend_to(graph: Csr, root: int, v: int, level: int, words: Array, extension: Array, stop: int) -> int:
    """Adds v to the subgraph and its new neighbours to the candidates, and returns where those now end."""
    for e in entries(graph, v):
        x = graph.neighbour[e]
        if x > root:
            if words[x] == 0:
                extension[stop] = x
                stop += 1
            words[x] |= i64(graph.link[e]) << 2 * level
    return stop


@step
def distinct_words(words: Array, candidates: Array, seen: Array, stamp: int) -> int:
    """About how many ways the candidates attach. `seen` has BUCKETS cells, none of which holds this stamp yet."""
    count = 0
    for x in candidates:
        bucket = words[x] % BUCKETS
        count += seen[bucket] != stamp
        seen[bucket] = stamp
    return count
