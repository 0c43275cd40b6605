"""Counts the ways to fill a tail of twins from its candidates, without listing them.

Where twins may be linked in any way, that is a binomial. In an induced motif they may not, and a choice is an
independent set. Candidates that clash with no other are then set aside as *free*, to be chosen by a binomial, and only
the rest are branched on. The last two twins are all pairs, less those that clash.
"""

from typing import NamedTuple

import numpy as np

from motifmill.kernels.jit import Array, i64, routine, step, u64
from motifmill.matching.lists import Lists

_WORK_PER_CALL = 1 << 25


class Tails(NamedTuple):
    binomials: Array  # [n, k]: how often n choose k is to be added
    candidates: Array  # uint32 [level, place], ascending. A level is the number of twins chosen.
    level: Array  # uint8 [node]: one more than the deepest level at which it is a candidate, else 0
    frames: Array  # [level]: its candidates, the next of them to choose, and the free ones so far
    unfinished: Array  # [1]: the level at which to go on, or -1


def empty_tails(nodes: int, longest: int, twins: int) -> Tails:
    binomials, candidates = np.zeros((longest + 1, twins + 1), np.int64), np.empty((twins, longest + 1), np.uint32)
    return Tails(binomials, candidates, np.zeros(nodes, np.uint8), np.zeros((twins, 3), np.int64), np.full(1, -1))


@routine
def count_tail(lists: Lists, barred: Array, tails: Tails, count: int, twins: int) -> int:
    """For `count` candidates at level 0, which clash through the `barred` lists. Returns the work done.

    That is bounded, and a further call goes on with what is `unfinished`.
    """
    clashing = False
    for which in range(lists.each):
        clashing |= barred[which]
    level, work = tails.unfinished[0], 0
    if level < 0 and clashing and count >= twins:
        level, work = 0, _enter(lists, barred, tails, i64(0), count, i64(0), twins)
    elif level < 0:
        tails.binomials[count, twins] += 1
    while level >= 0 and work < _WORK_PER_CALL:
        count, place, free = tails.frames[level, 0], tails.frames[level, 1], tails.frames[level, 2]
        if place == count:
            level -= 1
            continue
        tails.frames[level, 1] += 1
        v, kept = i64(tails.candidates[level, place]), 0
        tails.level[v] = level
        # Its neighbours are raised for a moment, to tell them from the candidates that stay.
        _raise(lists, barred, tails, v, level + 1)
        for later in range(place + 1, count):
            w = tails.candidates[level + 1, kept] = tails.candidates[level, later]
            kept += tails.level[w] == level + 1
            tails.level[w] = level + 1
        level += 1
        work += count + _enter(lists, barred, tails, level, kept, free, twins - level)
    tails.unfinished[0] = level
    return work


@routine
def _enter(lists: Lists, barred: Array, tails: Tails, level: int, count: int, free: int, twins: int) -> int:
    """Counts the choices that take only free candidates, and keeps the others to branch on."""
    for place in range(count):
        tails.level[tails.candidates[level, place]] = level + 1
    clashes = kept = work = 0
    for place in range(count):
        v, own = i64(tails.candidates[level, place]), 0
        for which in range(lists.each):
            at = lists.each * v + which
            for e in range(i64(lists.start[at]), i64(lists.start[at + 1]) if barred[which] else 0):
                own += tails.level[lists.neighbour[u64(e)]] == level + 1
                work += 1
        clashes += own
        if twins > 2 and own:
            tails.candidates[level, kept] = v
            kept += 1
        else:  # with two twins left, each clash is met from its first end alone
            tails.level[v] = level
    tails.binomials[free + count - kept, twins] += 1
    if twins == 2:
        tails.binomials[0, 0] -= clashes
    tails.frames[level, 0], tails.frames[level, 1], tails.frames[level, 2] = kept, 0, free + count - kept
    return work


@step
def _raise(lists: Lists, barred: Array, tails: Tails, v: int, mark: int) -> None:
    for which in range(lists.each):
        at = lists.each * v + which
        for e in range(i64(lists.start[at]), i64(lists.start[at + 1]) if barred[which] else 0):
            w = lists.neighbour[u64(e)]
            tails.level[w] += tails.level[w] == mark
