"""The cliques of one size, by pivoting (Jain and Seshadhri, 2020). In a directed graph all their pairs are mutual.

A clique's root is its highest node, so the rest lie among the root's few lower neighbours, which fit in rows of bits.
A clique among some candidates either holds one that is not linked to the pivot, or lies among the pivot's neighbours,
and is then a clique with the pivot and without it. So a branch ends with nodes that it holds and pivots that are
optional, and a binomial counts its cliques.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from motifmill.census.counter import Counter, Tally
from motifmill.census.formulas.ranking import Ordered, lower_degree, ordered
from motifmill.census.formulas.work import Rates, seconds
from motifmill.graph.csr import MUTUAL, Csr, Pairs, Part, from_pairs, lower, pairs_of
from motifmill.graph.scans import clear, marked, number
from motifmill.kernels.bits import bit
from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array, i64, kernel, lowest_bit, popcount, routine, step, u64
from motifmill.patterns.codes import code_of

_BUDGET = 20_000_000  # steps in one call, which Ctrl-C cannot interrupt
_NEEDED, _OPTIONAL, _PIVOT = range(3)


class Search(NamedTuple):
    place: Array  # uint32 [n]: from 1 for the root's lower neighbours, while their rows are made
    hits: Array  # uint32 [most_lower]
    rows: Array  # uint64 [most_lower, words]
    candidates: Array  # uint64 [depth, words]
    branches: Array  # uint64 [depth, words]: the candidates still to take
    frames: Array  # int64 [depth, 3]: the nodes still needed, the optional ones, and the pivot
    position: Array  # int64 [2]: the root, and the depth (-1 between roots)
    ends: Array  # int64 [needed, optional]: the branches that ended so


class Cliques(Counter):
    canonical = True

    def prepare(self, graph: Csr) -> Ordered:
        if self.directed:
            pairs = pairs_of(graph)
            graph = from_pairs(len(graph.split), Pairs(*(column[pairs.link == MUTUAL] for column in pairs)))
        return ordered(graph)

    def costs(self, graph: Csr) -> Array:
        """How far pivots prune cannot be foreseen from degrees, so this is rough for a dense core."""
        return seconds(graph, Rates(entry=5.0, down=1.0, triangle=6.0, tetrahedron_word=0.1 * max(self.size - 3, 0)))

    def memory(self, nodes: int, pairs: int, threads: int) -> int:
        return 28 * pairs * self.directed + threads * (4 * nodes + pairs)

    def count(self, prepared: Ordered, part: Part) -> Tally:
        graph, width, total, done = prepared.graph, prepared.most_lower + 2, 0, False
        search = Search(
            np.zeros(len(graph.split), np.uint32),
            np.empty(width, np.uint32),
            *np.empty((3, width, width // 64 + 1), np.uint64),
            np.empty((width, 3), np.int64),  # type: ignore[call-arg]
            np.array([part.first, -1]),
            np.zeros((self.size, width), np.int64),
        )
        while not done:
            check_interrupt()
            done = _advance(graph, part, search)
            for needed, optional in np.argwhere(search.ends).tolist():
                total += int(search.ends[needed, optional]) * math.comb(optional, needed)
            search.ends.fill(0)
        return {code_of(itertools.permutations(range(self.size), 2), self.size): total} if total else {}


@kernel
def _advance(graph: Csr, part: Part, search: Search) -> bool:
    rows, candidates, branches, frames = search.rows, search.candidates, search.branches, search.frames
    root, depth, work = search.position[0], search.position[1], 0
    while root < part.stop and work < _BUDGET:
        words = (lower_degree(graph, root) + 63) >> 6
        if depth < 0:
            if lower_degree(graph, root) >= len(search.ends) - 1:
                work += _make_rows(graph, root, search, words)
                frames[0, _NEEDED], frames[0, _OPTIONAL], depth = len(search.ends) - 1, 0, 0
                _open(search, depth, words, i64(part.share == 0))
            else:
                root += 1
            continue
        v = _take(branches, depth, words)
        if v < 0:
            root, depth = root + (depth == 0), depth - 1
            continue
        candidates[depth, v >> 6] ^= bit(v)
        if depth or v % part.shares == part.share:
            optional = v == frames[depth, _PIVOT]
            frames[depth + 1, _NEEDED] = frames[depth, _NEEDED] - 1 + optional
            frames[depth + 1, _OPTIONAL] = frames[depth, _OPTIONAL] + optional
            for word in range(words):
                candidates[depth + 1, word] = candidates[depth, word] & rows[v, word]
            depth += 1
            work += 8 + words * _open(search, depth, words, i64(1))
    search.position[0], search.position[1] = root, depth
    return root >= part.stop


@routine
def _make_rows(graph: Csr, root: int, search: Search, words: int) -> int:
    rows, work = search.rows, 0
    number(graph, lower(graph, root), search.place)
    for word in range(words):
        search.candidates[0, word] = 0
    for i, e in enumerate(lower(graph, root)):
        v = graph.neighbour[u64(e)]
        for word in range(words):
            rows[i, word] = 0
        search.candidates[0, i >> 6] |= bit(i)
        for hit in range(marked(graph, lower(graph, v), search.place, search.hits)):
            j = i64(search.place[graph.neighbour[search.hits[hit]]]) - 1
            rows[u64(i), u64(j >> 6)] |= bit(j)
            rows[u64(j), u64(i >> 6)] |= bit(i)
        work += lower_degree(graph, v)
    clear(graph, lower(graph, root), search.place)
    return work


@step
def _take(sets: Array, depth: int, words: int) -> int:
    for word in range(words):
        if sets[depth, word]:
            v = 64 * word + lowest_bit(sets[depth, word])
            sets[depth, word] ^= bit(v)
            return v
    return -1


@routine
def _open(search: Search, depth: int, words: int, weight: int) -> int:
    """Chooses a frame's pivot and branches, or ends it. Returns the candidates looked at."""
    rows, candidates, branches = search.rows, search.candidates[depth], search.branches[depth]
    needed, optional, count = search.frames[depth, _NEEDED], search.frames[depth, _OPTIONAL], 0
    for word in range(words):
        count, branches[word] = count + popcount(candidates[word]), 0
    if optional + count < needed:
        return 0
    most, pivot, ends, universal = -1, 0, 0, 0
    for word in range(words):
        rest = candidates[word]
        while rest:
            v, links = 64 * word + lowest_bit(rest), 0
            rest &= rest - u64(1)
            for other in range(words):
                links += popcount(rows[u64(v), other] & candidates[other])
            ends += links
            if links == count - 1:  # linked to all, so it would be a pivot with no other branch
                branches[word] |= bit(v)
                universal += 1
            elif links > most:
                most, pivot = links, v
    left, optional = count - universal, optional + universal
    pairs = (ends - universal * (count - 1 + left)) >> 1
    ended = needed <= 2 or pairs <= 1
    for word in range(words):
        candidates[word] ^= branches[word]
        branches[word] = u64(0) if ended else candidates[word] & ~rows[pivot, word]
    if ended:  # no triangle of those left is needed, or there is none
        search.ends[needed, optional] += weight
        search.ends[needed - 1, optional] += weight * left
        search.ends[max(needed - 2, 0), optional] += weight * pairs * (needed > 1)
    search.frames[depth, _OPTIONAL], search.frames[depth, _PIVOT] = optional, pivot
    return count
