"""The graphlets, and the numbers of their orbits."""

import itertools
from functools import cache
from typing import NamedTuple

import numpy as np

from motifmill.kernels.jit import Array
from motifmill.patterns.numberings import GRAPHLETS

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


def parse(text: str) -> Edges:
    return tuple((int(pair[0]), int(pair[1])) for pair in text.split())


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


def renumbered(codes: Array, size: int) -> tuple[Array, Array]:
    """Every numbering, as each node's new number, and each pattern code under each: [numbering, code]."""
    numberings = np.array(list(itertools.permutations(range(size))))
    moved = (numberings[:, :, None] * size + numberings[:, None, :]).reshape(len(numberings), -1)
    return numberings, (1 << moved) @ (codes >> np.arange(size * size)[:, None] & 1)


def _code(edges: Edges, size: int, directed: bool) -> Array:
    arcs = edges if directed else edges + tuple((v, u) for u, v in edges)
    return np.array([sum(1 << (u * size + v) for u, v in arcs)])


def _symmetries(graphlet: Graphlet, directed: bool) -> list[list[int]]:
    numberings, codes = renumbered(_code(graphlet.edges, graphlet.size, directed), graphlet.size)
    return numberings[codes[:, 0] == codes[0, 0]].tolist()


def _undirected(text: str) -> tuple[int, Edges, int]:
    edges = parse(text)
    size = max(map(max, edges)) + 1
    return size, edges, int(renumbered(_code(edges, size, False), size)[1].min())


def _directed() -> list[tuple[int, Edges, int]]:
    found: list[tuple[int, Edges, int]] = []
    for size in (2, 3, 4):
        codes = np.arange(1 << size * size)
        codes = codes[codes & sum(1 << u * (size + 1) for u in range(size)) == 0]
        for motif in np.unique(renumbered(codes, size)[1].min(axis=0)).tolist():
            arcs = tuple(divmod(bit, size) for bit in range(size * size) if motif >> bit & 1)
            reached = {0}
            for _ in range(size):
                reached |= {u for arc in arcs if reached & set(arc) for u in arc}
            if len(reached) == size:
                found.append((size, arcs, motif))
    return found
