"""Fixes the length of the switching chain from one pilot chain, before any replica is drawn.

The pilot follows a few statistics that remember the original graph, and runs until each has been level for
three quarters of its time. Replicas then run several times as long as the slowest took to level off, or as
the slowest edges took to move. A length chosen by each replica for itself would depend on where it stood,
and bias it.
"""

import math
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

import numpy as np

from motifmill.graph.csr import MUTUAL, Csr, degree, lower
from motifmill.kernels.jit import Array, i64, kernel

STATISTICS = ("original one-way edges", "original two-way edges", "degree correlation", "triangles")
MARGIN, FEWEST_SWEEPS, MOST_SWEEPS = 3, 10, 4096
_POINTS = 16
_FEWEST_SWITCHES = 30  # in one replica's chain, for graphs that allow hardly any
_NEARLY_ALL, _LONGEST_WAIT, _MOST_STARTS, _EDGES_TO_WATCH = 0.99, 128, 32, 70_000
_ENTRIES_FOR_TRIANGLES = 4_000_000  # a larger graph's triangles are estimated from some of its nodes
_PATIENCE = 20_000_000  # attempts spent looking for them


def sweeps_to_move(mutual: Array, changes: Callable[[], Generator[Array, None, None]]) -> int:
    """The sweeps by which nearly all edges of either kind have moved, of those that move at all.

    A few stuck edges hide in a statistic's noise, and still bias the classes that they are part of.
    A small graph has few of them, so it is started several times.
    """
    kinds = [kind for kind in (mutual, ~mutual) if kind.sum() > 1]
    waits: list[list[Array]] = [[] for _ in kinds]
    for _ in range(min(_MOST_STARTS, _EDGES_TO_WATCH // max(len(mutual), 1) + 1)):
        wait = np.zeros(len(mutual), np.uint8)
        with closing(changes()) as sweeps:
            for done, changed in zip(range(1, _LONGEST_WAIT + 1), sweeps):
                wait[changed & (wait == 0)] = done
                if all((wait[kind] == 0).sum() <= (1 - _NEARLY_ALL) / 2 * kind.sum() for kind in kinds):
                    break
        for found, kind in zip(waits, kinds):
            found.append(wait[kind & (wait > 0)])
    moved = [each for each in map(np.concatenate, waits) if len(each)]
    return max((int(np.quantile(each, _NEARLY_ALL, method="higher")) for each in moved), default=0)


def run_pilot(original: Csr, advance: Callable[[int], tuple[Csr, int, int]], moved_after: int) -> dict[str, Any]:
    """`advance(sweeps)` goes on with one chain, and returns its graph and those sweeps' attempts and switches."""
    # No shorter window would be level while edges are still to move.
    stride = max(1, 4 * moved_after // _POINTS)
    trace, attempts, accepted = [_measure(original, original)], 0, 0
    while True:
        while len(trace) <= _POINTS:
            graph, tried, made = advance(stride)
            trace.append(_measure(original, graph))
            attempts, accepted = attempts + tried, accepted + made
        level = _level_from(np.array(trace))
        settled = 4 * level <= _POINTS
        starved = accepted < 4 * _FEWEST_SWITCHES and 0 < attempts < _PATIENCE
        if (settled and not starved) or stride * _POINTS >= MOST_SWEEPS:
            break
        trace, stride = trace[::2], 2 * stride
    enough = math.ceil(_FEWEST_SWITCHES * stride * _POINTS / accepted) if accepted else 0
    return {
        "swaps_per_edge": min(MOST_SWEEPS, max(FEWEST_SWEEPS, MARGIN * max(level * stride, moved_after), enough)),
        "pilot": {
            "settled": settled,
            "level_after": level * stride,
            "moved_after": moved_after,
            "acceptance_rate": accepted / max(attempts, 1),
            "swaps_per_edge": list(range(0, stride * _POINTS + 1, stride)),
            "statistics": dict(zip(STATISTICS, np.array(trace).T.tolist())),
        },
    }


def _level_from(trace: Array) -> int:
    """The first point by which every statistic has come within two SDs of its later mean, or crossed it."""
    later = trace[_POINTS // 2 + 1 :]
    gap = trace - later.mean(0)
    arrived = gap * np.sign(gap[0]) <= 2 * later.std(0, ddof=1) + 1e-12 * np.abs(trace[0])
    return int(arrived.argmax(0).max())


@kernel
def _measure(original: Csr, graph: Csr) -> tuple[float, float, float, float]:
    link_to = np.zeros(len(graph.split), np.uint8)
    one_way = two_way = triangles = 0
    correlation, every = 0.0, len(graph.link) // _ENTRIES_FOR_TRIANGLES + 1
    for u in range(len(graph.split)):
        for e in lower(graph, u):
            link_to[graph.neighbour[e]] = graph.link[e]
        for e in lower(original, u):
            kept = link_to[original.neighbour[e]] == original.link[e]
            one_way += kept & (original.link[e] != MUTUAL)
            two_way += kept & (original.link[e] == MUTUAL)
        for e in lower(graph, u):
            v = i64(graph.neighbour[e])
            correlation += float(degree(original, u) * degree(original, v))
            if u % every == 0:
                for f in lower(graph, v):
                    triangles += every * (link_to[graph.neighbour[f]] != 0)
        for e in lower(graph, u):
            link_to[graph.neighbour[e]] = 0
    return float(one_way), float(two_way), correlation, float(triangles)
