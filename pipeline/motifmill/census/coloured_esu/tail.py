"""The last two levels of ESU, counted instead of visited.

Candidates with one word share a slot. Products of the slots' sizes count all pairs of candidates as if unlinked,
and one scan of a candidate's list corrects the linked pairs and adds the nodes one step further out.
"""

from typing import NamedTuple

import numpy as np

from motifmill.census.coloured_esu.chances import Odds, weight_of
from motifmill.census.coloured_esu.colours import Colours
from motifmill.census.coloured_esu.patterns import BATCH_BITS, Trie, grown, linked
from motifmill.graph.csr import Csr, degree, entries
from motifmill.kernels.jit import Array, i64, lowest_bit, popcount, routine, step, u64
from motifmill.kernels.sums import add_under
from motifmill.kernels.table import locate, take


class Tail(NamedTuple):
    slot_of: Array  # uint32 [words]: the word's slot + 1
    word: Array  # int64 [slots]
    size: Array  # int64 [slots]: the candidates still open
    links: Array  # int64 [slots]: those of them that the scans met
    newest: Array  # int64 [slots]: the slot's last candidate + 1
    older: Array  # int64 [candidates]: the one before it


class Subgraph(NamedTuple):
    """The subgraph to complete."""

    root: int
    nodes: int
    state: int


def new_tail(nodes: int, trie: Trie) -> Tail:
    return Tail(np.zeros(len(trie.words.used) + 1, np.uint32), *np.zeros((5, nodes), np.int64))


@routine
def count_all(
    graph: Csr, colours: Colours, trie: Trie, tail: Tail, words: Array, candidates: Array, subgraph: Subgraph
) -> int:
    """Takes the candidates slot by slot, so that each slot is settled once. Returns the work done."""
    slots = _assign_slots(tail, words, candidates)
    work = slots * slots
    for a in range(slots):
        at = tail.newest[a]
        while at:
            v = i64(candidates[at - 1])
            words[v], at = -words[v], tail.older[at - 1]
            work += _scan(graph, colours, trie, words, v, subgraph.root)
        _settle(trie, tail, subgraph, a, tail.size[a], a, slots, 1, u64(1))
    _release(tail, words, candidates, slots)
    return work


@routine
def count_chosen(
    graph: Csr,
    colours: Colours,
    trie: Trie,
    tail: Tail,
    words: Array,
    candidates: Array,
    subgraph: Subgraph,
    odds: Odds,
    chances: Array,
    masks: Array,
) -> int:
    slots, work = _assign_slots(tail, words, candidates), len(candidates)
    for i in range(len(candidates)):
        v = i64(candidates[i])
        a, words[v] = i64(tail.slot_of[words[v]]) - 1, -words[v]
        if masks[i]:
            work += _scan(graph, colours, trie, words, v, subgraph.root) + 8 * slots
            weight = weight_of(odds, chances[i]) * (1 if odds.batched else popcount(masks[i]))
            _settle(trie, tail, subgraph, a, 1, 0, slots, weight, masks[i] if odds.batched else u64(1))
        else:
            tail.size[a] -= 1
    _release(tail, words, candidates, slots)
    return work


@step
def _assign_slots(tail: Tail, words: Array, candidates: Array) -> int:
    slots = 0
    for i in range(len(candidates)):
        word = u64(words[candidates[i]])
        if tail.slot_of[word] == 0:
            tail.word[slots], tail.size[slots], tail.newest[slots] = word, 0, 0
            slots += 1
            tail.slot_of[word] = slots
        a = u64(tail.slot_of[word] - 1)
        tail.older[i], tail.newest[a] = tail.newest[a], i + 1
        tail.size[a] += 1
    return slots


@step
def _release(tail: Tail, words: Array, candidates: Array, slots: int) -> None:
    for v in candidates:
        words[v] = -words[v]
    for a in range(slots):
        tail.slot_of[tail.word[a]] = 0


@step
def _scan(graph: Csr, colours: Colours, trie: Trie, words: Array, v: int, root: int) -> int:
    for e in entries(graph, v):
        x = graph.neighbour[u64(e)]
        # Closed nodes are counted under the word 0, which is faster than a branch.
        word = max(i64(words[x]), 0) * (x > root)
        trie.bag.cells[locate(trie.bag, word << 32 | i64(colours.kind[u64(e)]))] += u64(1)
    return degree(graph, v)


@routine
def _settle(
    trie: Trie, tail: Tail, subgraph: Subgraph, a: int, taken: int, first: int, slots: int, weight: int, batches: int
) -> None:
    """Adds the subgraphs that some candidates of slot a, just scanned, make with one more open node."""
    state = grown(trie, subgraph.state, tail.word[a])
    tail.size[a] -= taken
    while trie.bag.size[0]:
        cell, count = take(trie.bag)
        word = cell >> 32
        if word:
            if tail.slot_of[word] and subgraph.nodes:  # a lone root has the word of an outer node
                tail.links[tail.slot_of[word] - 1] += i64(count)
            _add(trie, state, linked(trie, word, subgraph.nodes, cell & 0xFFFFFFFF), i64(count), weight, batches)
    for b in range(first, slots):
        apart = taken * tail.size[b] + (a == b) * (taken * (taken - 1) >> 1) - tail.links[b]
        tail.links[b] = 0
        if apart:
            _add(trie, state, tail.word[b], apart, weight, batches)


@step
def _add(trie: Trie, state: int, word: int, count: int, weight: int, batches: int) -> None:
    pattern, rest = grown(trie, state, word), u64(batches)
    while rest:
        add_under(trie.totals, pattern << BATCH_BITS | lowest_bit(rest), count, weight)
        rest &= rest - u64(1)
