"""Backtracking for the induced occurrences of one motif.

An occurrence belongs to its root: its least node, or its least chosen one if some are chosen. A *root edge* is an entry
of a root's lists, and so fixes the first two nodes. Any range of them is a piece of work, which cuts a hub as well, and
the occurrences come in one order whatever the cut.

Each node has a word with its links to the nodes placed, so one comparison tests a candidate's links and non-links.
"""

from typing import NamedTuple

import numpy as np

from motifmill.kernels.jit import Array, i64, kernel, routine, step, u64
from motifmill.kernels.search import first_above
from motifmill.matching.lists import Lists, length
from motifmill.matching.plans import Plans

ROWS_PER_CALL = 1 << 15
_WORK_PER_CALL = 1 << 25
_TAKEN = 1 << 30
EDGE, _PLAN, _DEPTH, _ROOT = range(4)


class Search(NamedTuple):
    lists: Lists
    plans: Plans
    chosen: Array  # bool [n], or empty for all the occurrences


class Branch(NamedTuple):
    """Where the search stands between calls."""

    place: Array  # by EDGE, _PLAN, _DEPTH and _ROOT
    word: Array  # uint32 [n]
    node: Array  # [depth]
    marked: Array  # [depth]: whether the words hold that node's links
    at: Array  # [depth]: the next candidate's entry
    end: Array


def first_branch(search: Search, edge: int) -> Branch:
    word = np.zeros(len(search.lists.start) // 3, np.uint32)
    if len(search.chosen):
        before = (np.searchsorted(search.lists.start, np.uint32(edge), side="right") - 1) // 3
        word[np.flatnonzero(search.chosen[:before])] = _TAKEN
    return Branch(np.array([edge, -1, 0, -1]), word, *np.zeros((4, search.plans.position.shape[1]), np.int64))


@kernel
def advance(search: Search, branch: Branch, stop: int, rows: Array, found: Array) -> int:
    """Searches on for a bounded time, and returns the number of rows written.

    `rows` needs room for ROWS_PER_CALL and the longest list. If it is empty, occurrences are only counted:
    in `found`, whose last cell is the root edge before `stop`.
    """
    lists, plans = search.lists, search.plans
    edge, plan, depth = branch.place[EDGE], branch.place[_PLAN], branch.place[_DEPTH]
    last, made, work = len(branch.node) - 1, 0, 0
    while edge < stop and made < ROWS_PER_CALL and work < _WORK_PER_CALL:
        work += 4
        if depth == 0:
            plan += 1
            if plan == len(plans.position):
                edge, plan = edge + 1, -1
            elif not _rooted(search, branch, edge):
                edge, plan = i64(lists.start[3 * branch.place[_ROOT] + 3]), -1
            elif begins(search, plan, branch.node[0], edge):
                depth, branch.at[1], branch.end[1] = 1, edge, edge + 1
        elif depth == last:
            work += branch.end[last] - branch.at[last]
            word = plans.word[plan, last]
            if last > 1 and not branch.marked[last - 1]:
                word &= ~(3 << 2 * (last - 1))
            if len(rows):
                made = _write(lists, branch, plans.position[plan], word, rows, made)
            else:
                found[len(found) + edge - stop] += _count(lists, branch, word)
            depth -= 1
        else:
            if branch.marked[depth]:
                work += _toggle(search, branch, depth)
            work -= branch.at[depth]
            more = _place_next(search, branch, plan, depth)
            work += branch.at[depth]
            if not more:
                depth -= 1
            elif _open(search, branch, plan, depth + 1):
                # The last node's candidates come from this node's own list if they can, and then need no marks.
                if depth + 1 < last or plans.link[plan, last, depth] == 0:
                    work += _toggle(search, branch, depth)
                depth += 1
    branch.place[EDGE], branch.place[_PLAN], branch.place[_DEPTH] = edge, plan, depth
    return made


@step
def floor(search: Search, root: int) -> int:
    """The other nodes lie above this."""
    return -1 if len(search.chosen) else root


@step
def fits(search: Search, plan: int, depth: int, v: int) -> bool:
    lists, degree = search.lists, search.plans.degree
    return (
        length(lists, 3 * v) >= degree[plan, depth, 0]
        and length(lists, 3 * v + 1) >= degree[plan, depth, 1]
        and length(lists, 3 * v + 2) >= degree[plan, depth, 2]
    )


@step
def begins(search: Search, plan: int, root: int, edge: int) -> bool:
    lists, which = search.lists, 3 * root + search.plans.link[plan, 1, 0] - 1
    return (
        lists.neighbour[edge] > floor(search, root)
        and lists.start[which] <= edge < lists.start[which + 1]
        and fits(search, plan, 0, root)
    )


@step
def candidates(search: Search, node: Array, plan: int, depth: int) -> tuple[int, int]:
    """The entries to try: those of the shortest list that must hold the node, above its bound."""
    lists, link, which = search.lists, search.plans.link, -1
    for earlier in range(depth - 1, -1, -1):
        if link[plan, depth, earlier]:
            other = 3 * node[earlier] + link[plan, depth, earlier] - 1
            if which < 0 or length(lists, other) < length(lists, which):
                which = other
            if earlier == len(node) - 2:
                break
    above = search.plans.above[plan, depth]
    bound, end = node[above] if above else floor(search, node[0]), i64(lists.start[which + 1])
    return first_above(lists.neighbour, i64(lists.start[which]), end, bound), end


@step
def _open(search: Search, branch: Branch, plan: int, depth: int) -> bool:
    branch.at[depth], branch.end[depth] = candidates(search, branch.node, plan, depth)
    return branch.at[depth] < branch.end[depth]


@step
def _rooted(search: Search, branch: Branch, edge: int) -> bool:
    """Moves on to the root edge's root, and says whether it is chosen. A root stays taken, as its work is done."""
    start, root = search.lists.start, branch.place[_ROOT]
    if root >= 0 and edge < start[3 * root + 3]:
        return True
    if branch.marked[0]:
        _toggle(search, branch, 0)
        branch.word[root] |= _TAKEN
    root = max(root, 0)
    if edge >= start[min(3 * root + 6, len(start) - 1)]:
        root = (first_above(start, 0, len(start), edge) - 1) // 3
    branch.place[_ROOT] = branch.node[0] = root = root + (edge >= start[3 * root + 3])
    if len(search.chosen) and not search.chosen[root]:
        return False
    _toggle(search, branch, 0)
    return True


@routine
def _toggle(search: Search, branch: Branch, depth: int) -> int:
    """Writes a placed node's links into its neighbours' words, or takes them out."""
    (start, neighbour), v, bound = search.lists, branch.node[depth], floor(search, branch.node[0])
    branch.marked[depth] ^= 1
    branch.word[v] ^= _TAKEN
    for link in range(1, 4):
        for e in range(i64(start[3 * v + link]) - 1, i64(start[3 * v + link - 1]) - 1, -1):
            w = neighbour[u64(e)]
            if w <= bound:
                break
            branch.word[w] ^= link << 2 * depth
    return i64(start[3 * v + 3]) - i64(start[3 * v])


@step
def _place_next(search: Search, branch: Branch, plan: int, depth: int) -> bool:
    word = search.plans.word[plan, depth]
    for e in range(branch.at[depth], branch.end[depth]):
        v = search.lists.neighbour[u64(e)]
        if branch.word[v] == word and fits(search, plan, depth, i64(v)):
            branch.node[depth], branch.at[depth] = v, e + 1
            return True
    branch.at[depth] = branch.end[depth]
    return False


@step
def _count(lists: Lists, branch: Branch, word: int) -> int:
    count = 0
    for e in range(branch.at[-1], branch.end[-1]):
        count += branch.word[lists.neighbour[u64(e)]] == word
    return count


@step
def _write(lists: Lists, branch: Branch, position: Array, word: int, rows: Array, made: int) -> int:
    first, column = made, u64(position[-1])
    for e in range(branch.at[-1], branch.end[-1]):
        v = lists.neighbour[u64(e)]
        rows[u64(made), column] = v
        made += branch.word[v] == word
    for depth in range(len(position) - 1):
        for row in range(first, made):
            rows[u64(row), u64(position[depth])] = branch.node[depth]
    return made
