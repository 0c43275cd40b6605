"""The sums over covers: ESU lists each connected set, and the nodes around it are chosen by multiplying counts.

A node's word is its kinds of link from the set. With a histogram of the words, the ways to add free nodes are
products. The largest covers have a quicker way, in last.py.

A node of degree 1 is in no minimal cover, so it is never a candidate, and a star costs no more than its edges.
"""

from typing import NamedTuple

import numpy as np

from motifmill.census.covers.last import Last, add_baseline, add_products, clear_baseline, list_near, scan
from motifmill.census.covers.typed import Typed
from motifmill.graph.csr import Part, degree, entries
from motifmill.kernels.jit import Array, high_product, i64, kernel, routine, step, u64
from motifmill.kernels.sums import add_product

_FIRST, _NEXT, _STOP, _NUMBER, _DEAL = range(5)


class Scratch(NamedTuple):
    """Words have a digit for each node of the largest cover. A member of the set has `words` added to its own."""

    word: Array  # uint16 [n]
    extension: Array  # uint32 [n]: the candidates of all levels, one level after another
    stack: Array  # int64 [level, 5]: the range of candidates, the next to take, the set's number, and its nodes' sum
    around: Array  # int64 [2 * words]: the nodes that have each word
    listed: Array  # uint16 [words]: the words that some have
    counts: Array  # int64 [words]: how many have each of those
    picks: Array  # int64 [size, 5]: a free node's place in `listed`, its equals before it, the number, a wide product
    power: Array  # int64 [size]: of the base


def new_scratch(typed: Typed) -> Scratch:
    nodes, words = len(typed.colour), typed.base ** (typed.size - 2)
    return Scratch(
        np.zeros(nodes, np.uint16),
        np.empty(nodes, np.uint32),
        np.zeros((typed.size, 5), np.int64),
        np.zeros(2 * words, np.int64),
        np.empty(words, np.uint16),
        np.empty(words, np.int64),
        np.zeros((typed.size, 5), np.int64),
        typed.base ** np.arange(typed.size),
    )


@kernel
def sum_covers(
    typed: Typed, part: Part, scratch: Scratch, last: Last, small: Array, offsets: Array, large: Array
) -> None:
    """`large` takes the sums of the largest covers, by their set's number.

    `small` takes the others, those of j nodes from `offsets[j - 1]`. Like free nodes count there in every order.
    """
    graph, (word, extension, stack), power, depth = typed.graph, scratch[:3], scratch.power, len(offsets)
    for root in range(part.first, part.stop):
        extension[0], level, baseline = root, 0 if degree(graph, root) > 1 else -1, 0
        _set_level(stack, 0, 0, 1, i64(typed.colour[root]), 0)
        while level >= 0:
            at, stop = stack[level, _NEXT], stack[level, _STOP]
            if level == depth or at == stop:
                level -= 1
                if level >= 0:
                    _shift(typed, scratch, root, i64(extension[stack[level, _NEXT] - 1]), level, i64(-1), stop)
                    for x in extension[stack[level, _STOP] : stop]:
                        last.place[x] = 0
                continue
            v, stack[level, _NEXT] = i64(extension[at]), at + 1
            deal = stack[level, _DEAL] + v
            ours, number = deal % part.shares == part.share, stack[level, _NUMBER] * power[level]
            if not ours and level + 1 == depth:
                continue
            number, near = number + word[v] // power[typed.size - 2 - level], -1
            if level == typed.size - 4:
                near = list_near(typed, last, word, v, at + 1, stop)
            else:
                baseline = 0  # else where the candidates begin that it holds
            if near >= 0:
                if baseline:
                    scan(typed, last, word, extension[baseline : at + 1], i64(-1), last.base_linear, last.base_sums)
                else:
                    clear_baseline(last)
                    scan(typed, last, word, extension[at + 1 : stop], i64(1), last.base_linear, last.base_sums)
                baseline = at + 1
                add_baseline(last, large[number])
                scan(typed, last, word, last.near[:near], i64(-1), last.linear, large[number])
            end = _shift(typed, scratch, root, v, level, i64(1), stop)
            for i in range(stop, end):
                last.place[extension[i]] = i
            level += 1
            _set_level(stack, level, at + 1, end, number, deal)
            if ours:
                _add_free_nodes(typed, scratch, level, number, small, offsets[level - 1])
            if level == typed.size - 3:
                scan(typed, last, word, last.near[: max(near, 0)], i64(1), last.linear, large[number])
                scan(
                    typed, last, word, extension[at + 1 if near < 0 else stop : end], i64(1), last.linear, large[number]
                )
                add_products(last, typed.base, scratch.around, large[number])


@step
def _set_level(stack: Array, level: int, first: int, stop: int, number: int, deal: int) -> None:
    stack[level, _FIRST] = stack[level, _NEXT] = first
    stack[level, _STOP], stack[level, _NUMBER], stack[level, _DEAL] = stop, number, deal


@routine
def _shift(typed: Typed, scratch: Scratch, root: int, v: int, level: int, sign: int, stop: int) -> int:
    """Puts v into the set or takes it out. Returns where the candidates end with its new neighbours."""
    graph, weight = typed.graph, sign * scratch.power[typed.size - 3 - level]
    _move(scratch, u64(v), sign * scratch.power[typed.size - 2])
    for e in entries(graph, v):
        x = u64(graph.neighbour[u64(e)])
        if scratch.word[x] == 0 and i64(x) > root and degree(graph, i64(x)) > 1:
            scratch.extension[stop] = x
            stop += 1
        _move(scratch, x, weight * typed.kind[u64(e)])
    return stop


@step
def _move(scratch: Scratch, x: int, change: int) -> None:
    scratch.around[scratch.word[x]] -= 1
    scratch.word[x] += change
    scratch.around[scratch.word[x]] += 1


@step
def _list_words(scratch: Scratch, stride: int) -> int:
    count = 0
    for word in range(stride, len(scratch.around) >> 1, stride):
        scratch.listed[count] = word
        count += scratch.around[word] > 0
    return count


@routine
def _add_free_nodes(typed: Typed, scratch: Scratch, covering: int, number: int, sums: Array, offset: int) -> None:
    """An odometer over the free nodes' words, in ascending order."""
    picks, stride, radix = scratch.picks, scratch.power[typed.size - 2 - covering], scratch.power[covering]
    count, last, level = _list_words(scratch, stride), typed.size - covering - 1, 0
    for i in range(count):
        word = scratch.listed[i]
        scratch.listed[i], scratch.counts[i] = word // stride, scratch.around[word]
    picks[0, 0], picks[0, 1], picks[0, 2], picks[0, 3], picks[0, 4] = 0, 0, number * radix, 1, 0
    while level >= 0:
        i, equals, number, low, high = (
            picks[level, 0],
            picks[level, 1],
            picks[level, 2],
            picks[level, 3],
            picks[level, 4],
        )
        if level == last:
            for j in range(i, count):
                term, ways = u64(offset + number + scratch.listed[u64(j)]), scratch.counts[u64(j)] - equals * (j == i)
                add_product(sums, term, low, ways)
                sums[1, term] += high * ways
        if level == last or i == count:
            level -= 1
            continue
        picks[level, 0], picks[level, 1], ways = i + 1, 0, scratch.counts[i] - equals
        if ways:
            level += 1
            picks[level, 0], picks[level, 1], picks[level, 2] = i, equals + 1, (number + scratch.listed[i]) * radix
            picks[level, 3], picks[level, 4] = low * ways, high * ways + i64(high_product(u64(low), u64(ways)))
