"""Uniform draws among occurrences that are too many to count.

The maps of a spanning tree of the pattern into the network can be counted node by node, and so drawn uniformly. Those
that are occurrences are kept, and every occurrence is met by equally many. If nodes are chosen, any position
may lead, and a map is kept only if it leads with the least chosen node that it holds.
"""

from typing import NamedTuple

import numpy as np

from motifmill.kernels.jit import Array, i64, kernel, step, u64
from motifmill.kernels.random import draw, uniform
from motifmill.kernels.search import first_above
from motifmill.matching.lists import Lists, agree
from motifmill.matching.search import Search


class Trees(NamedTuple):
    """Nodes are known by their depth in the search's first plan."""

    link: Array  # [node, node]: the first one's list that holds the second
    steps: Array  # [leader, step]: a node, its parent, and the row of `running` to draw it by
    running: Array  # [branch, entry]: the maps of the branch through the entries of this list so far
    leading: Array  # [leader * n + node]: the maps that lead with the nodes so far


def count_trees(search: Search) -> Trees:
    position, nodes = search.plans.position[0], len(search.lists.able)
    link = search.rules.needed[position][:, position]
    # Joining each node to the last that it can makes a path rather than a star, which a hub would swamp.
    parents = [(int(np.flatnonzero(link[v, :v] >= 0)[-1]), v) for v in range(1, len(link))]
    branches = parents + [(v, u) for u, v in parents if len(search.chosen)]
    running, totals = np.empty((len(branches), len(search.lists.neighbour))), dict[tuple[int, int], Array]()

    def maps(v: int, parent: int) -> Array:
        """For each node of the network, the maps that put v there, of the tree on v's side of its parent."""
        product = np.ones(nodes)
        for row, (u, child) in enumerate(branches):
            if u == v and child != parent:
                if (v, child) not in totals:
                    totals[v, child] = _accumulate(search.lists, link[v, child], maps(child, v), running[row])
                product *= totals[v, child]
        return product

    def steps(v: int, parent: int) -> list[tuple[int, int, int]]:
        own = [(child, v, row) for row, (u, child) in enumerate(branches) if u == v and child != parent]
        return own + [each for child, _, _ in own for each in steps(child, v)]

    leaders = range(len(link) if len(search.chosen) else 1)
    chosen = search.chosen if len(search.chosen) else 1
    leading = np.cumsum([maps(v, -1) * chosen * (search.lists.able >> position[v] & 1) for v in leaders])
    return Trees(np.ascontiguousarray(link), np.array([steps(v, -1) for v in leaders]), running, leading)


@kernel
def _accumulate(lists: Lists, link: int, maps: Array, running: Array) -> Array:
    totals = np.zeros(len(maps))
    for u in range(len(maps)):
        for e in range(i64(lists.start[lists.each * u + link]), i64(lists.start[lists.each * u + link + 1])):
            totals[u] += maps[lists.neighbour[e]]
            running[e] = totals[u]
    return totals


@kernel
def draw_occurrences(search: Search, trees: Trees, trials: int, state: int) -> Array:
    """The occurrences that some trials meet, with any repeats, as rows in the motif's order."""
    lists, position = search.lists, search.plans.position[0]
    rows, node, made = np.empty((trials, len(position)), np.uint32), np.empty(len(position), np.int64), 0
    state = u64(state)
    for _ in range(trials if trees.leading[-1] else 0):
        state, bits = draw(state)
        leader, first = divmod(_pick(trees.leading, 0, len(trees.leading), bits), len(lists.able))
        node[:] = -1
        node[leader] = first
        for i in range(len(position) - 1):
            v, parent, branch = trees.steps[leader, i]
            which = lists.each * node[parent] + trees.link[parent, v]
            state, bits = draw(state)
            w = i64(lists.neighbour[_pick(trees.running[branch], lists.start[which], lists.start[which + 1], bits)])
            if (len(search.chosen) and search.chosen[w] and w < first) or not _agrees(search, node, v, w):
                break
            node[v] = w
        else:
            for v in range(len(position)):
                rows[made, position[v]] = node[v]
            made += 1
    return rows[:made].copy()


@step
def _pick(running: Array, low: int, high: int, bits: int) -> int:
    return first_above(running, i64(low), i64(high) - 1, uniform(bits) * running[i64(high) - 1])


@step
def _agrees(search: Search, node: Array, v: int, w: int) -> bool:
    position = search.plans.position[0]
    for u in range(len(node)):
        if node[u] >= 0 and not agree(search.lists, search.rules, position[v], position[u], w, node[u]):
            return False
    return True
