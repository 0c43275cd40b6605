"""Knuth's (1975) estimate of a search tree: follow one random branch, and multiply the choices on the way."""

import numpy as np

from motifmill.kernels.jit import Array, i64, kernel, routine, u64
from motifmill.kernels.random import below, draw
from motifmill.kernels.search import first_above
from motifmill.matching.lists import agree
from motifmill.matching.search import Search, begins, candidates, fits

_ENTRIES_PER_STEP = 25  # placing a node takes as long as reading these


@kernel
def descend(search: Search, edges: Array, state: int) -> Array:
    """Unbiased estimates for each root edge: [0] of its occurrences, and [1] of the entries that its search reads."""
    start, each, size = search.lists.start, search.lists.each, search.plans.position.shape[1]
    estimates, node, state = np.zeros((2, len(edges))), np.zeros(size, np.int64), u64(state)
    for i in range(len(edges)):
        node[0] = (first_above(start, 0, len(start), edges[i]) - 1) // each
        for plan in range(len(search.plans.position)):
            if not begins(search, plan, node[0], edges[i]):
                continue
            branches, at, end = 1.0, edges[i], edges[i] + 1
            for depth in range(1, size):
                state, bits = draw(state)
                branches *= end - at
                estimates[1, i] += branches
                if at == end or not _place(
                    search, node, plan, depth, search.lists.neighbour[at + below(bits, end - at)]
                ):
                    break
                if depth == search.plans.last[plan]:  # a tail is taken for one node, and a look at its lists
                    estimates[0, i] += branches
                    estimates[1, i] += branches * _ENTRIES_PER_STEP * (size - 1 - depth) ** 2
                    break
                at, end = candidates(search, node, plan, depth + 1)
                marks = search.plans.marking[plan, depth]
                degree = i64(start[each * (node[depth] + 1)]) - i64(start[each * node[depth]])
                estimates[1, i] += branches * (_ENTRIES_PER_STEP + 2 * marks * degree)
    return estimates


@routine
def _place(search: Search, node: Array, plan: int, depth: int, v: int) -> bool:
    node[depth] = v
    if len(search.chosen) and search.chosen[v] and v < node[0]:
        return False
    position = search.plans.position[plan]
    for earlier in range(depth):
        if not agree(search.lists, search.rules, position[earlier], position[depth], node[earlier], node[depth]):
            return False
    return fits(search, plan, depth, node[depth])
