"""A motif's symmetries, from nauty. Orbits do not depend on its labelling, which is not promised to be stable."""

import math
from collections.abc import Sequence

import pynauty

from motifmill.patterns.codes import arcs_of


def node_orbits(motif: int, size: int, fixed: Sequence[int] = ()) -> list[int]:
    """For each node, the least node that it can be taken to by a symmetry that leaves `fixed` in place."""
    arcs = arcs_of(motif, size)
    targets = {u: [v for source, v in arcs if source == u] for u in range(size)}
    graph = pynauty.Graph(size, directed=True, adjacency_dict=targets, vertex_coloring=[{u} for u in fixed])
    return pynauty.autgrp(graph)[3]


def symmetries(motif: int, size: int) -> int:
    """How many there are: the product of each node's orbit, with the nodes before it fixed."""
    return math.prod(node_orbits(motif, size, range(node)).count(node) for node in range(size))
