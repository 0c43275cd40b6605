"""In what order to place a motif's nodes, so that the search meets each occurrence once.

The root may stand in any orbit of the motif, so each orbit has a plan. The symmetries that remain are broken as by
Grochow and Kellis (2007): of the positions that they exchange, the one placed first must hold the least node.
"""

from typing import NamedTuple

import numpy as np

from motifmill.graph.csr import IN, MUTUAL, OUT
from motifmill.kernels.jit import Array
from motifmill.patterns.codes import matrices
from motifmill.patterns.symmetries import node_orbits

Links = list[list[int]]


class Plans(NamedTuple):
    position: Array  # [plan, depth]: the motif's node that is placed
    link: Array  # [plan, depth, earlier depth]: their link, seen from the earlier one
    word: Array  # [plan, depth]: those links, two bits each
    above: Array  # [plan, depth]: an earlier depth whose node must be less, or 0 if there is none
    degree: Array  # [plan, depth, link - 1]: the links of each kind that the node needs


def make_plans(motif: int, size: int) -> Plans:
    arcs = matrices([motif], size)[0].astype(np.int64)
    links = arcs * OUT + arcs.T * IN
    listed = links.tolist()
    roots = sorted(set(node_orbits(motif, size)))
    orders = np.array([_order(listed, [root]) for root in roots])
    link = np.tril(links[orders[:, None, :], orders[:, :, None]])
    above = [_bounds(motif, order) for order in orders.tolist()]
    degree = np.stack([(links == kind).sum(axis=1) for kind in (OUT, IN, MUTUAL)], axis=1)
    return Plans(orders, link, link @ 4 ** np.arange(size), np.array(above), np.ascontiguousarray(degree[orders]))


def _order(links: Links, placed: list[int]) -> list[int]:
    """The most constrained node comes next. The root has the most neighbours to try, so its leaves come last."""

    def constraint(v: int) -> tuple[int, int, bool]:
        return sum(links[u][v] > 0 for u in placed), sum(link > 0 for link in links[v]), not links[placed[0]][v]

    while len(placed) < len(links):
        placed = [*placed, max((v for v in range(len(links)) if v not in placed), key=constraint)]
    return placed


def _bounds(motif: int, order: list[int]) -> list[int]:
    """Per depth, the last earlier one that a symmetry exchanges it with. The others bound that in turn."""
    above = [0] * len(order)
    for earlier in range(1, len(order) - 1):
        orbit = node_orbits(motif, len(order), order[:earlier])
        for depth in range(earlier + 1, len(order)):
            if orbit[order[depth]] == orbit[order[earlier]]:
                above[depth] = earlier
    return above
