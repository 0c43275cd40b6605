"""ESU (Wernicke, 2006) on a GPU: a warp grows a subgraph to two nodes short of the size, and counts the rest.

A subgraph's candidates are its nodes' lists above the root, laid end to end, less the entries whose node an earlier
list holds. So a path and a range of positions describe a piece of the tree in full, and any warp can take it up.

A block is one warp. Its lanes meet only at barriers and atomics, so nothing rests on lockstep, and the simulator
runs this very code. All lanes hold the same values wherever a barrier depends on them. Loads are cast to int64,
and no signed product overflows. This is one file because numba's cache and simulator look no further than that.
"""

from typing import NamedTuple

import numpy as np
from numba import cuda

from motifmill.kernels.jit import Array, i64, u64

COUNTED = 2  # the levels that are not visited
LANES, REGISTERS = 32, 64  # 32 such blocks fill a multiprocessor's registers
GRAPH, LEVEL, FIRST, STOP, PATH = range(5)  # a piece: the positions FIRST..STOP below a path of LEVEL nodes
TAKEN, RETURNED, IDLE = range(3)  # a launch's counters
USED, FULL = range(2)  # a table's
WORD_BITS, HEAD_ROWS = 20, 8  # see `Table`

_TEAM = 8  # lanes that scan one candidate's list, since most lists are far shorter than a warp
_CACHE, _BAG, _NEAR_PROBES, _FAR_PROBES = 256, 128, 8, 256
_NODE, _WORD, _OFFSET, _END, _NEXT, _STOP = range(6)  # a level of the stack
_LISTED, _CACHED, _WORK, _MESSAGE = range(4)

device = cuda.jit(device=True)


class Graphs(NamedTuple):
    """Several CSRs, end to end."""

    start: Array  # int64 [graph, nodes + 1]
    neighbour: Array  # uint32
    link: Array  # uint8


class Table(NamedTuple):
    """Counts by term. A node's word has two bits for its link from each earlier node, and a term's key is:

    - 1 + the words of the nodes before HEAD_ROWS, that of node i at bit i * (i - 1), but for the last three nodes;
    - 1 + the graph's number << WORD_BITS, and the word of node HEAD_ROWS unless it is among the last three;
    - the last three words, of WORD_BITS each, and the link that is required between the last two nodes, if any.
    """

    keys: Array  # int64 [3 * slots]
    totals: Array  # uint64 [2 * slots], low word first
    counters: Array  # int64 [2]: the slots in use, and whether a term found none


class Launch(NamedTuple):
    pieces: Array  # int64 [piece, PATH + depth]
    returned: Array  # int64 [warps * depth, PATH + depth]: what the warps did not finish
    counters: Array  # int64 [3]
    scratch: Array  # uint32 [warp, 2, nodes]: each node's word, and the bag's list
    fresh: int  # whether the scratch is yet to be cleared
    depth: int  # the size less COUNTED
    share: int
    shares: int
    interval: int  # the steps between a warp's looks at the counters
    budget: int  # the steps after which it stops


class _Warp(NamedTuple):
    stack: Array
    state: Array
    cache_keys: Array  # the third words of terms that agree in the first two
    cache_counts: Array
    bag_keys: Array  # the candidates' words
    bag_counts: Array
    word: Array
    listed: Array  # word << 8 | its slot in the bag, or _BAG for a lone candidate that found none


def count_pieces(graphs: Graphs, table: Table, launch: Launch) -> None:
    """Each warp takes pieces from the queue until that is empty or the launch should end."""
    warp = _Warp(
        cuda.shared.array((10, 6), np.int64),
        cuda.shared.array(4, np.int32),
        cuda.shared.array(_CACHE, np.int64),
        cuda.shared.array(_CACHE, np.uint32),
        cuda.shared.array(_BAG, np.int64),
        cuda.shared.array(_BAG, np.uint32),
        launch.scratch[cuda.blockIdx.x, 0],
        launch.scratch[cuda.blockIdx.x, 1],
    )
    _clear(warp.state)
    _clear(warp.cache_keys)
    _clear(warp.cache_counts)
    if launch.fresh:
        _clear(warp.word)
    work, look = i64(0), launch.interval
    while look > 0:
        taken = _from_leader(warp, cuda.atomic.add(launch.counters, TAKEN, 1) if _leads() else 0)
        if taken >= len(launch.pieces):
            break
        work, look = _walk(graphs, table, launch, warp, launch.pieces[taken], work, look)
    if _leads():
        cuda.atomic.add(launch.counters, IDLE, 1)


@device
def _walk(
    graphs: Graphs, table: Table, launch: Launch, warp: _Warp, piece: Array, work: int, look: int
) -> tuple[int, int]:
    """Counts a piece, or returns its rest to the host. `look` is the work at the next look, or 0 to stop."""
    graph, base, at, stop = piece[GRAPH], piece[LEVEL], piece[FIRST], piece[STOP]
    for above in range(base):
        _attach(graphs, warp, graph, above, piece[PATH + above], 0, 0)
    level, last = base, launch.depth - 1
    while True:
        if launch.shares > 1 and level == min(last, 2):
            turn = at + (warp.stack[level - 1, _NODE] if level else 0)
            at += (launch.share + launch.shares - turn % launch.shares) % launch.shares
        if at < stop and look > 0:
            v = _candidate(graphs, warp, at) if level else at
            at, work = at + 1, work + 1
            if v >= 0:
                work += _attach(graphs, warp, graph, level, v, at, stop)
                at, stop, level = at if level else 0, warp.stack[level, _END], level + 1
                if level > last:
                    work = _count_pairs(graphs, table, warp, graph, last, at, work)
                    at = stop
            if work >= look:
                look = 0 if _from_leader(warp, _leads() and _over(table, launch, work)) else work + launch.interval
            continue
        if at < stop and _leads():
            rest = launch.returned[cuda.atomic.add(launch.counters, RETURNED, 1)]
            rest[GRAPH], rest[LEVEL], rest[FIRST], rest[STOP] = graph, level, at, stop
            for above in range(level):
                rest[PATH + above] = warp.stack[above, _NODE]
        if level == last or 2 * warp.state[_CACHED] > _CACHE:
            _flush(table, warp, graph, last)
        if level == 0:
            return work, look
        level -= 1
        at, stop = warp.stack[level, _NEXT], warp.stack[level, _STOP]
        _detach(graphs, warp, level)


@device
def _over(table: Table, launch: Launch, work: int) -> bool:
    """Whether the host should step in: to hear Ctrl-C, to cut pieces for idle warps, or to empty the table."""
    idle, used = cuda.atomic.add(launch.counters, IDLE, 0), cuda.atomic.add(table.counters, USED, 0)
    return work >= launch.budget or 4 * idle > cuda.gridDim.x or 8 * used > len(table.totals)


@device
def _candidate(graphs: Graphs, warp: _Warp, position: int) -> int:
    """The node at a position, or -1 if it has an earlier one."""
    level = _owner(warp, position)
    v = i64(graphs.neighbour[warp.stack[level, _OFFSET] + position])
    return -1 if i64(warp.word[v]) & (1 << 2 * level) - 1 else v


@device
def _owner(warp: _Warp, position: int) -> int:
    level = 0
    while position >= warp.stack[level, _END]:
        level += 1
    return level


@device
def _attach(graphs: Graphs, warp: _Warp, graph: int, level: int, v: int, at: int, stop: int) -> int:
    """Adds v to the subgraph, notes the siblings at..stop that are left, and returns the steps taken."""
    root, before = (warp.stack[0, _NODE], warp.stack[level - 1, _END]) if level else (v, i64(0))
    first, end = graphs.start[graph, v], graphs.start[graph, v + 1]
    high = end
    while first < high:
        middle = (first + high) >> 1
        first, high = (first, middle) if i64(graphs.neighbour[middle]) > root else (middle + 1, high)
    _meet()
    if _leads():
        frame = warp.stack[level]
        frame[_NODE], frame[_WORD], frame[_NEXT], frame[_STOP] = v, warp.word[v], at, stop
        frame[_OFFSET], frame[_END] = first - before, before + end - first
    for e in range(first + cuda.threadIdx.x, end, cuda.blockDim.x):
        x = graphs.neighbour[e]
        warp.word[x] = i64(warp.word[x]) | i64(graphs.link[e]) << 2 * level
    _meet()
    return 8 + (end - first) // LANES


@device
def _detach(graphs: Graphs, warp: _Warp, level: int) -> None:
    offset, before = warp.stack[level, _OFFSET], warp.stack[level - 1, _END] if level else 0
    _meet()
    for e in range(offset + before + cuda.threadIdx.x, offset + warp.stack[level, _END], cuda.blockDim.x):
        x = graphs.neighbour[e]
        warp.word[x] = i64(warp.word[x]) & (1 << 2 * level) - 1
    _meet()


@device
def _count_pairs(graphs: Graphs, table: Table, warp: _Warp, graph: int, last: int, at: int, work: int) -> int:
    """Counts the ways to add two nodes: an edge from a candidate, or any two candidates, linked or not."""
    width = min(i64(cuda.blockDim.x), _TEAM)
    team, seat, teams = cuda.threadIdx.x // width, cuda.threadIdx.x % width, cuda.blockDim.x // width
    root, newest, stem = warp.stack[0, _NODE], warp.stack[last, _NODE], warp.stack[last, _WORD] << WORD_BITS
    # The closed nodes are those in lists before the newest node's, and those up to it in its own.
    closed = (1 << 2 * _owner(warp, at - 1)) - 1
    _clear(warp.bag_keys)
    _clear(warp.bag_counts)
    _meet()
    held, run = i64(0), i64(0)  # a lane adds up a run of one term by itself
    for position in range(at + team, warp.stack[last, _END], teams):
        u, work = _candidate(graphs, warp, position), work + 1
        if u < 0:
            continue
        word = i64(warp.word[u])
        if seat == 0:
            _bag(warp, word)
        for e in range(graphs.start[graph, u] + seat, graphs.start[graph, u + 1], width):
            x, work = i64(graphs.neighbour[e]), work + 1
            other = i64(warp.word[x])
            if x <= root or other & (closed if x > newest else closed << 2 | 3):
                continue
            if other < word or (other == word and x < u):  # an edge between candidates is seen from both ends
                term = ((stem | word) << WORD_BITS | other) << 2 | i64(graphs.link[e])
                if term != held:
                    _gather(table, warp, graph, last, held, run)
                    held, run = term, 0
                run += 1
    _gather(table, warp, graph, last, held, run)
    _meet()
    listed = i64(warp.state[_LISTED])
    for a in range(team, listed, teams):
        word, count = _listed(warp, a)
        for b in range(a + seat, listed, width):
            other, others = _listed(warp, b)
            term, work = ((stem | max(word, other)) << WORD_BITS | min(word, other)) << 2, work + 1
            _gather(table, warp, graph, last, term, count * (count - 1) >> 1 if a == b else count * others)
    cuda.atomic.max(warp.state, _WORK, min(work, 1 << 30))
    _meet()
    if _leads():
        warp.state[_LISTED] = 0
    return i64(warp.state[_WORK])


@device
def _bag(warp: _Warp, word: int) -> None:
    slot, new = _near_slot(warp.bag_keys, word)
    if new or slot == _BAG:
        warp.listed[cuda.atomic.add(warp.state, _LISTED, 1)] = word << 8 | slot
    if slot < _BAG:
        cuda.atomic.add(warp.bag_counts, slot, 1)


@device
def _listed(warp: _Warp, index: int) -> tuple[int, int]:
    entry = i64(warp.listed[index])
    return entry >> 8, i64(warp.bag_counts[entry & 255]) if entry & 255 < _BAG else i64(1)


@device
def _gather(table: Table, warp: _Warp, graph: int, last: int, term: int, count: int) -> None:
    """Adds to a term in shared memory, where only 32-bit additions are native. What does not fit goes to the table."""
    if 0 < count < 1 << 32:
        slot, new = _near_slot(warp.cache_keys, term)
        if new:
            cuda.atomic.add(warp.state, _CACHED, 1)
        if slot < _CACHE:
            count = (i64(cuda.atomic.add(warp.cache_counts, slot, np.uint32(count))) + count) >> 32 << 32
    if count:
        _record(table, warp, graph, last, term, count)


@device
def _flush(table: Table, warp: _Warp, graph: int, last: int) -> None:
    _meet()
    for slot in range(cuda.threadIdx.x, _CACHE, cuda.blockDim.x):
        if warp.cache_keys[slot]:
            _record(table, warp, graph, last, warp.cache_keys[slot], i64(warp.cache_counts[slot]))
            warp.cache_keys[slot], warp.cache_counts[slot] = 0, 0
    if _leads():
        warp.state[_CACHED] = 0
    _meet()


@device
def _record(table: Table, warp: _Warp, graph: int, last: int, term: int, count: int) -> None:
    head, middle = i64(1), 1 + (graph << WORD_BITS) + (warp.stack[HEAD_ROWS, _WORD] if last > HEAD_ROWS else 0)
    for i in range(1, min(last, HEAD_ROWS)):
        head += warp.stack[i, _WORD] << i * (i - 1)
    slots = len(table.totals) >> 1
    slot = _hash(_hash(_hash(head) << 28 ^ middle) << 28 ^ term) * slots >> 32
    for _ in range(_FAR_PROBES):
        # Lanes that agree so far contend for the next word, and the losers move on. So none waits for another.
        if _claim(table.keys, 3 * slot, head) and _claim(table.keys, 3 * slot + 1, middle):
            claim = _claim(table.keys, 3 * slot + 2, term)
            if claim > 1:
                cuda.atomic.add(table.counters, USED, 1)
            if claim:
                if u64(cuda.atomic.add(table.totals, 2 * slot, u64(count))) > ~u64(count):
                    cuda.atomic.add(table.totals, 2 * slot + 1, u64(1))
                return
        slot = (slot + 1) & slots - 1
    cuda.atomic.max(table.counters, FULL, 1)


@device
def _near_slot(keys: Array, key: int) -> tuple[int, bool]:
    """A key's slot in shared memory, or the end if there is none nearby, and whether this lane opened it."""
    slot = _hash(key) * len(keys) >> 32
    for _ in range(_NEAR_PROBES):
        claim = _claim(keys, slot, key)
        if claim:
            return slot, claim > 1
        slot = (slot + 1) & len(keys) - 1
    return len(keys), False


@device
def _claim(keys: Array, at: int, key: int) -> int:
    """2 if this lane wrote the key, 1 if it was there, else 0. A key is written once, so a stale load can only be 0."""
    found = keys[at]
    if found == 0:
        found = cuda.atomic.cas(keys, at, i64(0), key)
    return 2 if found == 0 else 1 if found == key else 0


@device
def _hash(key: int) -> int:
    """32 bits, from up to 60."""
    mixed = ((key & 0x3FFFFFFF) * 0x9E3779B1 + (key >> 30) * 0x85EBCA6B) & 0xFFFFFFFF
    return (mixed ^ mixed >> 15) * 0x2C1B3C6D & 0xFFFFFFFF


@device
def _clear(array: Array) -> None:
    for i in range(cuda.threadIdx.x, len(array), cuda.blockDim.x):
        array[i] = 0


@device
def _from_leader(warp: _Warp, value: int) -> int:
    _meet()
    if _leads():
        warp.state[_MESSAGE] = value
    _meet()
    return i64(warp.state[_MESSAGE])


@device
def _leads() -> bool:
    return cuda.threadIdx.x == 0


@device
def _meet() -> None:
    if cuda.blockDim.x > 1:  # a barrier takes the simulator milliseconds, even for one lane
        cuda.syncthreads()
