"""The last two levels of ESU, counted instead of visited.

Candidates with one word share a slot. Products of the slots' sizes count all pairs of candidates as if unlinked,
and one scan of a candidate's list corrects the linked pairs and adds the nodes one step further out.
"""

from typing import NamedTuple

import numpy as np

from motifmill.census.coloured_esu.chances import Odds, weight_of
from motifmill.census.coloured_esu.colours import Colours
from motifmill.census.coloured_esu.patterns import BATCH_BITS, EMPTY, Trie, grown, linked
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
    words: Array  # int32 [n], if sampling: the walk's words, but with only the subgraph's own nodes closed
    around: Array  # uint32 [n], if sampling: its neighbours


class Subgraph(NamedTuple):
    """The subgraph to complete."""

    root: int
    nodes: int
    state: int


def new_tail(colours: Colours, trie: Trie, sampling: bool) -> Tail:
    words = (colours.node[: len(colours.node) * sampling] + 1).astype(np.int32)
    slots = np.zeros((5, len(colours.node)), np.int64)
    return Tail(np.zeros(len(trie.words.used) + 1, np.uint32), *slots, words, np.empty(len(words), np.uint32))  # type: ignore[call-arg]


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
    members: Array,
    candidates: Array,
    odds: Odds,
    chances: Array,
    masks: Array,
) -> int:
    """Completes each chosen candidate's subgraph by all of its neighbours, closed or not."""
    chosen = u64(0)
    for mask in masks:
        chosen |= mask
    if not chosen:
        return len(candidates)
    words, work = tail.words, 0
    count, state = _surround(graph, colours, trie, tail, members)
    subgraph = Subgraph(i64(-1), len(members), state)
    around = tail.around[:count] if len(members) else candidates
    slots = _assign_slots(tail, words, around)
    for i in range(len(candidates)):
        if masks[i]:
            v = i64(candidates[i])
            a, words[v] = i64(tail.slot_of[words[v]]) - 1, -words[v]
            work += _scan(graph, colours, trie, words, v, subgraph.root) + 8 * slots
            weight = weight_of(odds, chances[i]) * (1 if odds.batched else popcount(masks[i]))
            _settle(trie, tail, subgraph, a, 1, 0, slots, weight, masks[i] if odds.batched else u64(1))
            tail.size[a], words[v] = tail.size[a] + 1, -words[v]
    _release(tail, words, around, slots)
    for nodes in (around, members):
        for v in nodes:
            words[v] = colours.node[v] + 1
    return work + 4 * count


@step
def _surround(graph: Csr, colours: Colours, trie: Trie, tail: Tail, members: Array) -> tuple[int, int]:
    """Gives the subgraph's neighbours their words and lists them. Returns their number, and its state."""
    words, met, count, state = tail.words, 0, 0, EMPTY
    for position in range(len(members)):
        v = i64(members[position])
        state, words[v] = grown(trie, state, i64(words[v])), -words[v]
        for e in entries(graph, v):
            x = graph.neighbour[u64(e)]
            if words[x] > 0:
                tail.around[met], met = x, met + (words[x] <= colours.node_colours)
                words[x] = linked(trie, i64(words[x]), position, i64(colours.kind[u64(e)]))
    for x in tail.around[:met]:
        tail.around[count], count = x, count + (words[x] > 0)
    return count, state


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
