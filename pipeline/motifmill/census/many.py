"""The censuses of many small networks in one kernel call.

Plain ESU (Wernicke, 2006) visits each subgraph. In a network of a few thousand subgraphs that beats any counter that
must first prepare, and the networks share one trie, so a pattern is labelled once for all of them.
"""

import math
from typing import NamedTuple

import numpy as np
import polars as pl

from motifmill.census.coloured_esu.colours import Colours
from motifmill.census.coloured_esu.patterns import EMPTY, Patterns, Trie, grown, has_room, linked
from motifmill.census.counts import by_id
from motifmill.graph.collection import Collection
from motifmill.graph.csr import Csr
from motifmill.graph.order import degrees
from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array, i64, kernel, routine, u64
from motifmill.patterns.colourings import described

_ROWS_AT_ONCE = 1 << 19


def most_subgraphs(collection: Collection, size: int) -> Array:
    """Roughly a bound for each network: each tree of this size grows from an edge as freely as a star does."""
    degree, nodes = degrees(collection.network.csr).astype(float), np.diff(collection.starts)
    trees = collection.sums(degree * np.maximum(degree - 1, 0) ** (size - 2)) * size ** (size - 2)
    subsets = np.prod([np.maximum(nodes - i, 0.0) for i in range(size)], axis=0)
    return np.minimum(trees, subsets) / math.factorial(size)


class _Walk(NamedTuple):
    word: Array  # by node of the network: how it attaches to the subgraph, or 0 if it is no candidate
    candidates: Array  # of all depths, in order of arrival
    changed: Array  # the nodes whose words were changed on the way down
    before: Array  # the words that they had
    frames: Array  # [depth, 4]: the next candidate, the end of the candidates, the changes so far, and the state
    counts: Array  # by state
    listed: Array  # the states whose counts are not 0


def small_censuses(
    graph: Csr, colours: Colours, starts: Array, members: Array, patterns: Patterns, directed: bool
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The classes that occur, in order of their ids; and `member`, `class` (a row of those) and `count`, in order."""
    from scipy import sparse

    nodes, ends = int((starts[members + 1] - starts[members]).max(initial=0)), graph.start[starts]
    changes = int((ends[members + 1] - ends[members]).max(initial=0))
    found, done = [np.zeros((0, 3), np.int64)], 0
    while done < len(members):
        check_interrupt()
        states = len(patterns.trie.states.used) + 2
        shapes = nodes, nodes + 1, changes + 1, changes + 1, (patterns.size + 1, 4), states, states
        walk = _Walk(*(np.zeros(shape, np.int64) for shape in shapes))
        rows = np.empty((_ROWS_AT_ONCE + states, 3), np.int64)
        done, filled = _count(graph, colours, starts, members, done, patterns.size, patterns.trie, walk, rows)
        if patterns.make_room():
            rows[:filled, 1] = patterns.classes(rows[:filled, 1])
            found.append(rows[:filled].copy())
        else:
            found, done = found[:1], 0
    member, number, count = np.concatenate(found).T
    met = np.flatnonzero(np.bincount(number, minlength=len(patterns.keys)))
    keys = pl.Series([str(patterns.keys[each]) for each in met.tolist()], dtype=pl.String)
    classes = described(keys, patterns.size, directed, patterns.palette).with_columns(number=met)
    classes, place = classes.sort(by_id(classes)), np.zeros(len(patterns.keys), np.int64)
    place[classes["number"].to_numpy()] = np.arange(classes.height)
    summed = sparse.csr_array((count, (member, place[number])), shape=(len(starts), len(met))).tocoo()
    cells = pl.DataFrame({"member": summed.row, "class": summed.col, "count": summed.data}).cast(pl.Int64)
    return classes.select(pl.lit(patterns.size, pl.Int64).alias("size"), "motif", "^labels$").head(len(met)), cells


@kernel
def _count(
    graph: Csr,
    colours: Colours,
    starts: Array,
    members: Array,
    done: int,
    size: int,
    trie: Trie,
    walk: _Walk,
    rows: Array,
) -> tuple[int, int]:
    """Fills rows of member, state and count, until they or the trie need room. Gives the networks and rows done."""
    filled = 0
    while done < len(members) and filled < _ROWS_AT_ONCE and has_room(trie):
        first, met = starts[members[done]], 0
        for root in range(first, starts[members[done] + 1]):
            met = _from_root(graph, colours, first, root, size, trie, walk, met)
        for i in range(met):
            state = walk.listed[i]
            rows[filled, 0], rows[filled, 1], rows[filled, 2] = members[done], state, walk.counts[state]
            walk.counts[state], filled = 0, filled + 1
        done += 1
    return done, filled


@routine
def _from_root(
    graph: Csr, colours: Colours, first: int, root: int, size: int, trie: Trie, walk: _Walk, met: int
) -> int:
    """Adds to the counts, of which `met` are listed so far. Gives how many are listed then."""
    word, candidates, changed, before, frames, counts, listed = walk
    candidates[0], word[root - first] = root - first, colours.node[root] + 1
    depth, at, end, changes, state = 0, 0, 1, 0, EMPTY
    while (at < end) | (depth > 0):
        if at < end:
            # Taking a candidate closes it to its later siblings, so each connected set is reached once.
            u, at = candidates[u64(at)], at + 1
            frames[u64(depth), 0], frames[u64(depth), 1], frames[u64(depth), 2] = at, end, changes
            frames[u64(depth), 3], state = state, grown(trie, state, word[u64(u)])
            for e in range(u64(graph.start[u64(first + u)]), u64(graph.start[u64(first + u + 1)])):
                v = i64(graph.neighbour[e])
                if v > root:
                    old = word[u64(v - first)]
                    changed[u64(changes)], before[u64(changes)], candidates[u64(end)] = v - first, old, v - first
                    changes, end, own = changes + 1, end + (old == 0), i64(colours.node[u64(v)]) + 1
                    word[u64(v - first)] = linked(trie, old + own * (old == 0), depth, i64(colours.kind[e]))
            depth += 1
            if depth < size - 1:
                continue
            for i in range(u64(at), u64(end)):
                whole = grown(trie, state, word[u64(candidates[i])])
                listed[u64(met)] = whole
                met += counts[u64(whole)] == 0
                counts[u64(whole)] += 1
        depth -= 1
        while changes > frames[u64(depth), 2]:
            changes -= 1
            word[u64(changed[u64(changes)])] = before[u64(changes)]
        at, end, state = frames[u64(depth), 0], frames[u64(depth), 1], frames[u64(depth), 3]
    word[root - first] = 0
    return met
