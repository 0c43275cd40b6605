"""ESU (Wernicke, 2006), down to three nodes short of the size.

A subgraph grows from its lowest node, the root. Taking a candidate closes it to all later siblings, and
makes candidates of its outer neighbours, those that the subgraph did not yet touch. So each connected set
is reached exactly once. The stack is explicit, which lets the walk stop and go on.
"""

from typing import NamedTuple

import numpy as np

from motifmill.census.esu.forms import EMPTY, Forms, extend, has_room
from motifmill.census.esu.tail import (
    CLOSED,
    OUTER,
    Frontier,
    Tail,
    assign_slots,
    count_at_candidates,
    count_at_outer_nodes,
    count_triangles,
    count_unlinked,
    new_tail,
)
from motifmill.census.esu.triangles import Triangles
from motifmill.graph.csr import Csr, Part, entries, reverse
from motifmill.kernels.jit import Array, i64, kernel, step
from motifmill.kernels.table import Table, crowded

COUNTED = 3  # the levels that are not visited
_SHARED_AT = 3  # subgraphs of this size are dealt round among a part's shares
_BUDGET = 20_000_000  # steps in one call, which Ctrl-C cannot interrupt

_FIRST, _NEXT, _STOP, _FORM, _PLACES = range(5)
_ROOT, _LEVEL, _DEALT = range(3)


class EsuWalk(NamedTuple):
    frontier: Frontier
    tail: Tail
    stack: Array  # int64 [level, 5]: the level's range of candidates, the next to take, and the subgraph's form
    position: Array  # int64 [3]: the root, the level (-1 between roots), and the subgraphs dealt


def start_walk(graph: Csr, size: int, part: Part) -> EsuWalk:
    n, depth = len(graph.split), size - COUNTED
    slot = np.full(n, OUTER, np.uint32)
    slot[: part.first] = CLOSED
    frontier = Frontier(np.zeros(n, np.uint32), slot, _open_links(graph, part.first), np.empty(n, np.uint32))
    stack = np.zeros((depth + 1, 5), np.int64)
    return EsuWalk(frontier, new_tail(n, len(graph.link), depth), stack, np.array([part.first, -1, 0]))


@kernel
def _open_links(graph: Csr, first: int) -> Array:
    links = np.zeros(4 * len(graph.split), np.uint32)
    for u in range(first, len(graph.split)):
        for e in entries(graph, u):
            links[4 * u + graph.link[e]] += graph.neighbour[e] >= first
    return links


@kernel
def advance(
    graph: Csr, triangles: Triangles, part: Part, walk: EsuWalk, forms: Forms, attachments: Table, terms: Table
) -> bool:
    """Walks until the part is done (True), a table needs attention, or the budget is spent."""
    frontier, tail, stack, position = walk
    depth, work = len(stack) - 1, 0
    root, level, dealt = position[_ROOT], position[_LEVEL], position[_DEALT]
    while root < part.stop and work < _BUDGET and has_room(forms) and not crowded(terms) and not crowded(attachments):
        if level < 0:
            level, frontier.slot[root], frontier.extension[0] = 0, CLOSED, root
            _set_level(stack, 0, 0, 1, EMPTY, 0)
            if depth == 0:
                dealt += 1
        first, at, stop = stack[level, _FIRST], stack[level, _NEXT], stack[level, _STOP]
        if level < depth and at < stop:
            v = i64(frontier.extension[at])
            stack[level, _NEXT] = at + 1
            _shift_open_links(graph, frontier, v, -1)
            if level + 1 == min(depth, _SHARED_AT):
                dealt += 1
                if dealt % part.shares != part.share:
                    continue
            form, places = extend(forms, stack[level, _FORM], stack[level, _PLACES], level, i64(frontier.word[v]))
            _set_level(stack, level + 1, at + 1, _attach(graph, frontier, v, level, stop), form, places)
            level += 1
            continue
        if level == depth and (depth > 0 or dealt % part.shares == part.share):
            slots = assign_slots(frontier, tail, attachments, first, stop, stack[level, _FORM], stack[level, _PLACES])
            count_unlinked(tail, terms, slots)
            reached, visits = count_at_candidates(graph, frontier, tail, terms, slots)
            count_at_outer_nodes(frontier, tail, terms, slots, reached)
            work += count_triangles(graph, triangles, frontier, tail, terms, first, stop)
            work += 4 * visits + (stop - first) * slots * slots
        level, work = level - 1, work + 16
        if level < 0:
            if depth == 0:
                _shift_open_links(graph, frontier, root, -1)
            root += 1
            continue
        for i in range(first, at):
            _shift_open_links(graph, frontier, i64(frontier.extension[i]), 1)
        _detach(graph, frontier, i64(frontier.extension[first - 1]), level)
    position[_ROOT], position[_LEVEL], position[_DEALT] = root, level, dealt
    return root >= part.stop


@step
def _set_level(stack: Array, level: int, first: int, stop: int, form: int, places: int) -> None:
    stack[level, _FIRST] = stack[level, _NEXT] = first
    stack[level, _STOP], stack[level, _FORM], stack[level, _PLACES] = stop, form, places


@step
def _attach(graph: Csr, frontier: Frontier, v: int, level: int, stop: int) -> int:
    """Adds v to the subgraph and its outer neighbours to the candidates, and returns where those now end."""
    for e in entries(graph, v):
        x = graph.neighbour[e]
        outer = frontier.slot[x] == OUTER
        # Nodes below the root keep no word, so a word of 0 later tells which nodes go back outside.
        frontier.word[x] |= graph.link[e] * (outer | (frontier.word[x] != 0)) << 2 * level
        frontier.slot[x] = CLOSED
        if outer:
            frontier.extension[stop] = x
            stop += 1
    return stop


@step
def _detach(graph: Csr, frontier: Frontier, v: int, level: int) -> None:
    for e in entries(graph, v):
        x = graph.neighbour[e]
        word = i64(frontier.word[x])
        frontier.word[x] = word & ~(3 << 2 * level)
        frontier.slot[x] = OUTER if (word != 0) & (frontier.word[x] == 0) else CLOSED


@step
def _shift_open_links(graph: Csr, frontier: Frontier, v: int, change: int) -> None:
    for e in entries(graph, v):
        frontier.open_links[4 * i64(graph.neighbour[e]) + reverse(i64(graph.link[e]))] += change
