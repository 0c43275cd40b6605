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
from motifmill.graph.csr import Csr, entries
from motifmill.graph.order import degrees
from motifmill.kernels.interrupts import check_interrupt
from motifmill.kernels.jit import Array, i64, kernel, routine
from motifmill.kernels.table import locate, take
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
    undo: Array  # [change, 2]: a node, and the word that it had
    frames: Array  # [depth, 4]: the next candidate, the end of the candidates, the changes so far, and the state


def small_censuses(
    graph: Csr, colours: Colours, starts: Array, members: Array, patterns: Patterns, directed: bool
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The classes that occur, in order of their ids; and `member`, `class` (a row of those) and `count`, in order."""
    nodes, ends = int((starts[members + 1] - starts[members]).max(initial=0)), graph.start[starts]
    changes = int((ends[members + 1] - ends[members]).max(initial=0))
    shapes = nodes, nodes + 1, (changes + 1, 2), (patterns.size + 1, 4)
    found, done = [np.zeros((0, 3), np.int64)], 0
    while done < len(members):
        check_interrupt()
        walk = _Walk(*(np.zeros(shape, np.int64) for shape in shapes))
        rows = np.empty((_ROWS_AT_ONCE + len(patterns.trie.totals.used), 3), np.int64)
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
    cells = pl.DataFrame({"cell": member << 32 | place[number], "count": count}).group_by("cell").sum().sort("cell")
    cell = cells["cell"].to_numpy()
    cells = pl.DataFrame({"member": cell >> 32, "class": cell & 0xFFFFFFFF, "count": cells["count"]})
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
    """Fills rows of member, state and count, until they or the trie need room. Gives the networks done, and the rows."""
    filled = 0
    while done < len(members) and filled < _ROWS_AT_ONCE and has_room(trie):
        first = starts[members[done]]
        for root in range(first, starts[members[done] + 1]):
            _from_root(graph, colours, first, root, size, trie, walk)
        while trie.totals.size[0]:
            state, count = take(trie.totals)
            rows[filled, 0], rows[filled, 1], rows[filled, 2] = members[done], state, count
            filled += 1
        done += 1
    return done, filled


@routine
def _from_root(graph: Csr, colours: Colours, first: int, root: int, size: int, trie: Trie, walk: _Walk) -> None:
    word, candidates, undo, frames = walk
    candidates[0], word[root - first] = root, colours.node[root] + 1
    frames[0, 0], frames[0, 1], frames[0, 2], frames[0, 3] = 0, 1, 0, EMPTY
    depth = changes = 0
    while depth >= 0:
        while changes > frames[depth, 2]:
            changes -= 1
            word[undo[changes, 0]] = undo[changes, 1]
        at, end = frames[depth, 0], frames[depth, 1]
        if depth == size - 1:
            for i in range(at, end):
                trie.totals.cells[locate(trie.totals, grown(trie, frames[depth, 3], word[candidates[i] - first]))] += 1
        if depth == size - 1 or at == end:
            depth -= 1
            continue
        # Taking a candidate closes it to its later siblings, so each connected set is reached once.
        u, frames[depth, 0] = candidates[at], at + 1
        state = grown(trie, frames[depth, 3], word[u - first])
        for e in entries(graph, u):
            v = i64(graph.neighbour[e])
            if v > root:
                before = word[v - first]
                undo[changes, 0], undo[changes, 1], candidates[end] = v - first, before, v
                changes, end = changes + 1, end + (before == 0)
                word[v - first] = linked(trie, before or i64(colours.node[v]) + 1, depth, i64(colours.kind[e]))
        depth += 1
        frames[depth, 0], frames[depth, 1], frames[depth, 2], frames[depth, 3] = at + 1, end, changes, state
    word[root - first] = 0
