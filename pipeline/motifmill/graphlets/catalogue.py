"""The graphlets, and the numbers of their orbits."""

from functools import cache
from typing import NamedTuple

from motifmill.patterns.codes import arcs_of, code_of, motif_ids, pairs_in, renumberings
from motifmill.patterns.numberings import GRAPHLETS, all_motifs

Edges = tuple[tuple[int, int], ...]


class Graphlet(NamedTuple):
    number: int
    size: int
    edges: Edges  # arcs, if directed
    motif: int


class Orbit(NamedTuple):
    number: int
    graphlet: Graphlet
    nodes: tuple[int, ...]  # a node in the orbit, or the ends of an edge in it, as numbered in `graphlet.edges`


@cache
def graphlets(directed: bool = False) -> tuple[Graphlet, ...]:
    """G0 to G29, or the 214 directed graphlets of 2 to 4 nodes by size and motif id."""
    found = _directed() if directed else map(_undirected, GRAPHLETS)
    return tuple(Graphlet(number, *facts) for number, facts in enumerate(found))


@cache
def catalogue(size: int, directed: bool = False, edges: bool = False) -> tuple[Orbit, ...]:
    """The orbits of the graphlets of up to `size` nodes. Edge orbits start at three nodes."""
    found: list[Orbit] = []
    for graphlet in graphlets(directed):
        if 2 + edges <= graphlet.size <= size:
            symmetries = _symmetries(graphlet, directed)
            seen: set[tuple[int, ...]] = set()
            for nodes in graphlet.edges if edges else [(u,) for u in range(graphlet.size)]:
                if nodes not in seen:
                    found.append(Orbit(len(found), graphlet, nodes))
                    seen |= {tuple(to[u] for u in nodes) for to in symmetries}
                    seen |= set() if directed else {each[::-1] for each in seen}
    return tuple(found)


def _symmetries(graphlet: Graphlet, directed: bool) -> list[list[int]]:
    numberings, codes = renumberings([code_of(graphlet.edges, graphlet.size, directed)], graphlet.size)
    return numberings[codes[:, 0] == codes[0, 0]].tolist()


def _undirected(text: str) -> tuple[int, Edges, int]:
    edges, size = pairs_in(text), int(max(text)) + 1
    return size, edges, motif_ids([code_of(edges, size, directed=False)], size)[0]


def _directed() -> list[tuple[int, Edges, int]]:
    return [(size, tuple(arcs_of(motif, size)), motif) for size in (2, 3, 4) for motif in all_motifs(size, True)]
