"""Random walks between the ends of a pair, which set out from both and meet in the middle.

A step moves each node's mass to its neighbours in equal shares. Shares below 1 / `budget` are not all sent: evenly
spaced entries each get 1 / `budget`, which is systematic sampling. So no step costs more than the budget, whatever the
hubs, and walks in a sparse neighbourhood are exact.
"""

from typing import Any, NamedTuple

import numpy as np

from motifmill.graph.csr import Csr, degree, entries
from motifmill.kernels.jit import Array, i64, kernel, routine, step, u64

BUDGET = 1024


class Spread(NamedTuple):
    """Where a walk may be after each step."""

    nodes: Array  # uint32 [step, place]
    masses: Array  # float32 [step, place]
    sizes: Array  # [step]: the places in use
    arriving: Array  # float32 [n], all 0 between steps


def empty_spread(nodes: int, steps: int, budget: int) -> Spread:
    shape = steps + 1, budget + 8  # each place holds 1 / budget at least
    return Spread(
        np.empty(shape, np.uint32), np.empty(shape, np.float32), np.zeros(steps + 1, int), np.zeros(nodes, "f4")
    )


@routine
def walk_from(graph: Csr, origin: int, budget: int, spread: Spread) -> None:
    """Masses are in units of 1 / budget."""
    spread.nodes[0, 0], spread.masses[0, 0], spread.sizes[0] = origin, budget, 1
    for after in range(1, len(spread.sizes)):
        reached, due = 0, 0.5  # the mass that must pass before the next entry is sampled
        for place in range(spread.sizes[after - 1]):
            w, mass = i64(spread.nodes[after - 1, place]), spread.masses[after - 1, place]
            size = degree(graph, w)
            if mass >= size:
                for e in entries(graph, w):
                    reached = _arrive(spread, after, reached, graph.neighbour[u64(e)], mass / np.float32(size))
                continue
            first, stride = i64(graph.start[w]), size / mass
            while due < mass:
                e = first + min(i64(due * stride), size - 1)
                reached = _arrive(spread, after, reached, graph.neighbour[u64(e)], np.float32(1))
                due += 1
            due -= mass
        spread.sizes[after] = reached
        for place in range(reached):
            w = spread.nodes[after, place]
            spread.masses[after, place], spread.arriving[w] = spread.arriving[w], 0


@step
def _arrive(spread: Spread, after: int, reached: int, node: int, mass: Any) -> int:
    """Each node is written, and kept only if new, which is faster than a branch."""
    before = spread.arriving[node]
    spread.nodes[u64(after), u64(reached)], spread.arriving[node] = node, before + mass
    return reached + (before == 0)


def walks(graph: Csr, pairs: Array, steps: int, budget: int = BUDGET) -> tuple[Array, Array]:
    """[pair, length]: the chance that a walk of up to twice the `steps` from one end stops at the other, divided by
    the latter's degree, which makes it the same from either. And [pair, end, step]: that of a walk out and back.

    Pairs that share their first end should be together, as its walk is then made once.
    """
    nodes, between, home = len(graph.split), np.zeros((len(pairs), 2 * steps + 1)), np.zeros((len(pairs), 2, steps + 1))
    first, second = (empty_spread(nodes, steps, budget) for _ in range(2))
    _meet(graph, pairs, budget, first, second, np.zeros((nodes, steps + 2), np.float32), between, home)
    return between / budget**2, home / budget**2


@kernel
def _meet(
    graph: Csr, pairs: Array, budget: int, first: Spread, second: Spread, held: Array, between: Array, home: Array
) -> None:
    """`held` [node, step] has the first end's masses over their nodes' degrees."""
    steps = len(first.sizes)
    for i in range(len(pairs)):
        fresh = i == 0 or pairs[i, 0] != pairs[i - 1, 0]
        for after in range(steps if fresh else 0):
            for place in range(first.sizes[after]):
                held[first.nodes[after, place], after] = 0
        if fresh:
            walk_from(graph, pairs[i, 0], budget, first)
        for after in range(steps):
            back = 0.0
            for place in range(first.sizes[after] if fresh else 0):
                w, mass = first.nodes[after, place], first.masses[after, place]
                held[w, after] = mass / max(degree(graph, i64(w)), 1)
                back += mass * held[w, after]
            home[i, 0, after] = back if fresh else home[i - 1, 0, after]
        walk_from(graph, pairs[i, 1], budget, second)
        for after in range(steps):
            even = odd = back = 0.0
            for place in range(second.sizes[after]):
                w, mass = second.nodes[after, place], second.masses[after, place]
                even, odd = even + mass * held[w, after], odd + mass * held[w, after + 1]
                back += mass * mass / max(degree(graph, i64(w)), 1)
            between[i, 2 * after], home[i, 1, after] = even, back
            if after + 1 < steps:
                between[i, 2 * after + 1] = odd
