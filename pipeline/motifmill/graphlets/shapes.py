"""Small undirected graphs with a marked node or edge, and the operations that equations are derived from."""

import itertools
from collections.abc import Iterable, Iterator
from functools import cache

from motifmill.graphlets.catalogue import Edges

# Sorted pairs (low, high). The marked nodes are 0, or 0 and 1.
Shape = Edges


def shape_of(edges: Iterable[tuple[int, int]]) -> Shape:
    return tuple(sorted({(min(u, v), max(u, v)) for u, v in edges}))


def nodes_of(shape: Shape) -> set[int]:
    return {u for edge in shape for u in edge}


def around(shape: Shape, nodes: set[int]) -> set[int]:
    """The other nodes that are next to any of these."""
    return {u for edge in shape if nodes & set(edge) for u in edge} - nodes


def within(shape: Shape, nodes: set[int]) -> Shape:
    return tuple(edge for edge in shape if set(edge) <= nodes)


def pieces(shape: Shape, cut: set[int]) -> Iterator[set[int]]:
    """The components that are left without the nodes `cut`."""
    left = nodes_of(shape) - cut
    while left:
        piece = {min(left)}
        while more := around(shape, piece) - cut:
            piece |= more
        left -= piece
        yield piece


@cache
def rooted(shape: Shape, *marked: int) -> Shape:
    """The least numbering that starts with the marked nodes, in this order."""
    return min(_numberings(shape, marked))


def unordered(shape: Shape, marks: int) -> Shape:
    """The least numbering that keeps the first `marks` nodes first, in either order."""
    return min(rooted(shape, *marked) for marked in itertools.permutations(range(marks)))


@cache
def symmetries(shape: Shape, *marked: int) -> int:
    """The number of automorphisms that fix each marked node."""
    return list(_numberings(shape, marked)).count(rooted(shape, *marked))


def _numberings(shape: Shape, marked: tuple[int, ...]) -> Iterator[Shape]:
    for rest in itertools.permutations(nodes_of(shape) - set(marked)):
        to = {u: i for i, u in enumerate(marked + rest)}
        yield shape_of((to[u], to[v]) for u, v in shape)


def folds(shape: Shape) -> Iterator[Shape]:
    """The shapes that merging unlinked nodes gives, once for each partition of the nodes."""
    size = len(nodes_of(shape))
    maps = [[0]]
    for v in range(1, size):
        earlier = [u for u in range(v) if (u, v) in shape]
        maps = [[*to, new] for to in maps for new in range(max(to) + 2) if all(to[u] != new for u in earlier)]
    return (shape_of((to[u], to[v]) for u, v in shape) for to in maps if max(to) + 1 < size)


def fillings(shape: Shape) -> Iterator[Shape]:
    """The shapes that adding edges gives, once for each set of edges."""
    absent = [pair for pair in itertools.combinations(sorted(nodes_of(shape)), 2) if pair not in shape]
    for count in range(1, len(absent) + 1):
        for added in itertools.combinations(absent, count):
            yield tuple(sorted(shape + added))
